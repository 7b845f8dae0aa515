// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

// CHECK-LABEL: @elements
// CHECK-SAME: <[], i1>, {{.*}}<[], ui8>, {{.*}}<[], i8>, {{.*}}<[], i16>, {{.*}}<[], i32>, {{.*}}<[], i64>
// CHECK-SAME: <[], f16>, {{.*}}<[], bf16>, {{.*}}<[], f32>, {{.*}}<[], f64>
// CHECK-SAME: <[], complex<f32>>, {{.*}}<[], complex<f64>>
func.func private @elements(
    !argand.tensor<[], i1>, !argand.tensor<[], ui8>, !argand.tensor<[], i8>,
    !argand.tensor<[], i16>, !argand.tensor<[], i32>, !argand.tensor<[], i64>,
    !argand.tensor<[], f16>, !argand.tensor<[], bf16>, !argand.tensor<[], f32>,
    !argand.tensor<[], f64>, !argand.tensor<[], complex<f32>>,
    !argand.tensor<[], complex<f64>>)

// CHECK: @polynomials(!argand.tensor<[2*S + 2, B*S, S*S - 1, 0], f32>)
func.func private @polynomials(!argand.tensor<[2*(S + 1), S*B, (S + 1)*(S - 1), S - S], f32>)

// CHECK: @precedence(!argand.tensor<[7, 3, 3, 1, 2], f32>)
func.func private @precedence(
    !argand.tensor<[1 + 2*3, 6 - 2 - 1, 2*3 floordiv 2, -7 mod 2, 5 + -3], f32>)

// CHECK: @floor_division(!argand.tensor<[S, S floordiv 2 + 1, S floordiv 6, B], f32>)
func.func private @floor_division(
    !argand.tensor<[(2*S + 1) floordiv 2, (4*S + 11) floordiv 8,
                    S floordiv 2 floordiv 3, B*S floordiv S], f32>)

// CHECK: @remainder(!argand.tensor<[1, S mod 3, 2*(S mod 2)], f32>)
func.func private @remainder(!argand.tensor<[(2*S + 1) mod 2, S mod 6 mod 3, 2*S mod 4], f32>)

// CHECK: @extrema(!argand.tensor<[S, max(S, 1), min(B, S)], f32>)
func.func private @extrema(!argand.tensor<[min(S + 1, S), max(1, S), min(S, B)], f32>)

// CHECK: @names_that_mlir_reserves(!argand.tensor<[i1, f32, to, x_0], f32>)
func.func private @names_that_mlir_reserves(!argand.tensor<[i1, f32, to, x_0], f32>)

// CHECK-LABEL: @equal_forms_are_one_type
// CHECK: return %arg0 : !argand.tensor<[2*S + 2], f32>
func.func @equal_forms_are_one_type(%x: !argand.tensor<[2*(S + 1)], f32>)
    -> !argand.tensor<[2 + S + S], f32> {
  return %x : !argand.tensor<[S*2 + 2], f32>
}
