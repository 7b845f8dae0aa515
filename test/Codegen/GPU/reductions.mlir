// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-gpu-kernels | FileCheck %s

!z = !argand.tensor<[B, 129], complex<f32>>

// Five exchanges of both parts, and then one thread stores.
// CHECK-LABEL: func.func @a_warp_shares_a_row
// CHECK-COUNT-10: gpu.shuffle xor {{.*}} : f32
// CHECK-NOT: {{gpu.shuffle|gpu.barrier}}
// CHECK: scf.if
// CHECK: llvm.store
func.func @a_warp_shares_a_row(%z: !z) -> !argand.tensor<[B], complex<f32>> {
  %0 = argand.prod %z over [1] : !z
  return %0 : !argand.tensor<[B], complex<f32>>
}

// -----

!x = !argand.tensor<[B, 129], f64>

// CHECK-LABEL: func.func @a_double_moves_in_two_halves
// CHECK-COUNT-10: gpu.shuffle xor {{.*}} : i32
// CHECK-NOT: gpu.shuffle
// CHECK: llvm.store
func.func @a_double_moves_in_two_halves(%x: !x) -> !argand.tensor<[B], f64> {
  %0 = argand.sum %x over [1] : !x
  return %0 : !argand.tensor<[B], f64>
}

// -----

!x = !argand.tensor<[50, S], f32>

// CHECK-LABEL: func.func @each_thread_takes_a_short_column
// CHECK-NOT: {{gpu.shuffle|gpu.barrier}}
// CHECK: gpu.return
func.func @each_thread_takes_a_short_column(%x: !x) -> !argand.tensor<[S], f32> {
  %0 = argand.sum %x over [0] : !x
  return %0 : !argand.tensor<[S], f32>
}

// -----

!x = !argand.tensor<[B, S], f32>

// CHECK: argand.kernel
// CHECK: derived = [length : {{.*}}, team : {{.*}}, pieces : {{.*}}], passes = 2, scratch =
// CHECK-LABEL: func.func @the_host_picks_teams_and_pieces
// CHECK: llvm.mlir.global internal @{{.*}} {addr_space = 3
// CHECK: gpu.shuffle xor
// CHECK: gpu.barrier
// CHECK-NOT: llvm.atomicrmw
func.func @the_host_picks_teams_and_pieces(%x: !x) -> !argand.tensor<[B], f32> {
  %0 = argand.sum %x over [1] : !x
  return %0 : !argand.tensor<[B], f32>
}
