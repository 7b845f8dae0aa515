// RUN: argand-opt %s --argand-cpu-pipeline=cpu=x86-64-v3 | FileCheck %s
// RUN: argand-opt %s --argand-cpu-pipeline=cpu=x86-64 \
// RUN:   | FileCheck %s --check-prefix=SSE --implicit-check-not=argand_rare

!z = !argand.tensor<[S], complex<f32>>

// The loop stays in f32, and calls no library. All variants share one rare path.
// CHECK-LABEL: llvm.func @argand_map_0_dense
// CHECK-NOT: {{fpext|Sleef}}
// CHECK: llvm.call @argand_rare(
// CHECK-LABEL: llvm.func @argand_map_0_strided
// CHECK-NOT: {{fpext|Sleef}}
// CHECK: llvm.call @argand_rare(
// CHECK-LABEL: llvm.func internal @argand_rare(
// CHECK: Sleef_expd4

// Without multiply-adds, the careful formula is the only one.
// SSE-LABEL: llvm.func @argand_map_0_dense
// SSE: Sleef_expd2
func.func @exp(%z: !z) -> !z {
  %0 = argand.exp %z : !z
  return %0 : !z
}
