// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s

!x = !argand.tensor<[B, S], f32>

// Lanes past the end of the row keep their old total.
// CHECK-LABEL: func.func @lanes_share_a_row
// CHECK: func.func @argand_reduce_0_dense
// CHECK: llvm.intr.masked.load
// CHECK: arith.select {{.*}} : vector<8xi1>, vector<8xf32>
// CHECK: arith.mulf {{.*}} : vector<4xf32>
// CHECK: llvm.store {{.*}} : f32
// CHECK: func.func @argand_reduce_0_strided
func.func @lanes_share_a_row(%x: !x) -> !argand.tensor<[B], f32> {
  %0 = argand.prod %x over [1] : !x
  return %0 : !argand.tensor<[B], f32>
}

// -----

!x = !argand.tensor<[B, S], f32>

// CHECK-LABEL: func.func @each_lane_takes_a_column
// CHECK: func.func @argand_reduce_0_dense
// CHECK-NOT: gather
// CHECK: arith.addf {{.*}} : vector<8xf32>
// CHECK: llvm.store {{.*}} : vector<8xf32>
// CHECK: func.func @argand_reduce_0_strided
func.func @each_lane_takes_a_column(%x: !x) -> !argand.tensor<[S], f32> {
  %0 = argand.sum %x over [0] : !x
  return %0 : !argand.tensor<[S], f32>
}
