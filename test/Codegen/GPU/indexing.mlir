// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-gpu-kernels | FileCheck %s

// An element is loaded only if its index is in range.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: func.func @gather
// CHECK: gpu.func @argand_gather_0_dense
// CHECK: arith.cmpi ult, {{.*}} : i64
// CHECK: scf.if
// CHECK: llvm.load {{.*}} -> f32
func.func @gather(%x: !x, %i: !i) -> !picked {
  %0 = argand.gather %x[%i] along [0] keep [] : !x, !i
  return %0 : !picked
}

// -----

// Updates are merged by atomics.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: func.func @scatter
// CHECK: gpu.func @argand_scatter_1_dense
// CHECK: llvm.atomicrmw fadd {{.*}} syncscope("device") monotonic
func.func @scatter(%x: !x, %u: !picked, %i: !i) -> !x {
  %0 = argand.scatter add %u into %x[%i] along [0] keep [] : !picked, !x, !i
  return %0 : !x
}

// -----

// The host does not wait for a check, so the flag and the value are one store.

!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>

// CHECK-LABEL: func.func @check
// CHECK: gpu.func @argand_check_0_
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<2xi64>
func.func @check(%fits: !mask, %j: !j) {
  argand.assert %fits, %j "{} is wrong" : !mask, !j
  return
}

// -----

// A number is a parameter, not an address.

!j = !argand.tensor<[S], i64>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: func.func @number
// CHECK: gpu.func @argand_map_0_strided(
// CHECK-SAME: %arg0: !llvm.ptr<1>{{.*}}, %arg1: i64, %arg2: !llvm.ptr<1>
func.func @number(%j: !j, %n: !n {argand.scalar}) -> !j {
  %0 = argand.add %j, %n : !j, !n
  return %0 : !j
}
