// RUN: argand-opt %s --argand-cpu-pipeline=cpu=x86-64 | FileCheck %s -DISA=sse2 -DF=f4 -DD=d2
// RUN: argand-opt %s --argand-cpu-pipeline=cpu=x86-64-v3 | FileCheck %s -DISA=avx2 -DF=f8 -DD=d4
// RUN: argand-opt %s --argand-cpu-pipeline=cpu=x86-64-v4 | FileCheck %s -DISA=avx512f -DF=f16 -DD=d8

!single = !argand.tensor<[S], f32>
!double = !argand.tensor<[S], f64>

// CHECK-LABEL: llvm.func @argand_map_0_dense
// CHECK: llvm.mlir.addressof @argand_import_Sleef_tan[[F]]_u10[[ISA]]
func.func @tan(%x: !single) -> !single {
  %0 = argand.tan %x : !single
  return %0 : !single
}

// CHECK-LABEL: llvm.func @argand_map_1_dense
// CHECK: llvm.mlir.addressof @argand_import_Sleef_pow[[D]]_u10[[ISA]]
func.func @pow(%x: !double) -> !double {
  %0 = argand.pow %x, %x : !double, !double
  return %0 : !double
}

// CHECK-LABEL: llvm.func @argand_map_2_dense
// CHECK: llvm.intr.sqrt
func.func @sqrt_is_an_instruction(%x: !single) -> !single {
  %0 = argand.sqrt %x : !single
  return %0 : !single
}
