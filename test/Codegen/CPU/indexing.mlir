// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s

// One unsigned comparison masks the lanes whose index is out of range.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: func.func @gather
// CHECK: func.func @argand_gather_0_dense
// CHECK: arith.cmpi ult, {{.*}} : vector<
// CHECK: masked.gather
func.func @gather(%x: !x, %i: !i) -> !picked {
  %0 = argand.gather %x[%i] along [0] keep [] : !x, !i
  return %0 : !picked
}

// -----

// Updates that may meet are merged one at a time, with no atomics.

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!picked = !argand.tensor<[N], f32>

// CHECK-LABEL: func.func @scatter
// CHECK: func.func @argand_scatter_1_dense
// CHECK-NOT: atomicrmw
// CHECK: arith.addf %{{.*}} : f32
// CHECK-NOT: atomicrmw
// CHECK: return
func.func @scatter(%x: !x, %u: !picked, %i: !i) -> !x {
  %0 = argand.scatter add %u into %x[%i] along [0] keep [] : !picked, !x, !i
  return %0 : !x
}

// -----

// A failed check writes its flag and its value.

!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>

// CHECK-LABEL: func.func @check
// CHECK: func.func @argand_check_0_dense
// CHECK: scf.if
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<2xi64>
func.func @check(%fits: !mask, %j: !j) {
  argand.assert %fits, %j "{} is wrong" : !mask, !j
  return
}
