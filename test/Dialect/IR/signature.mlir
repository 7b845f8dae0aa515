// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!pairs = !argand.tensor<[S, 2], f32>

// CHECK-LABEL: @attributes
// CHECK-SAME: {argand.complex, argand.name = "z"}) -> ({{.*}} {argand.complex})
func.func @attributes(%z: !pairs {argand.complex, argand.name = "z"})
    -> (!pairs {argand.complex}) {
  return %z : !pairs
}

// CHECK-LABEL: @a_linear_size_binds_its_symbol
// CHECK: argand.size S
func.func @a_linear_size_binds_its_symbol(%x: !argand.tensor<[2*S + 1], f32>) {
  %n = argand.size S
  return
}

// CHECK-LABEL: @numbers
// CHECK-SAME: i64> {argand.scalar}, {{.*}}f64> {argand.scalar})
func.func private @numbers(!argand.tensor<[], i64> {argand.scalar}, !argand.tensor<[], f64> {argand.scalar})
