// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!z = !argand.tensor<[A, B, C], complex<f32>>
!middle = !argand.tensor<[B], complex<f32>>
!scalar = !argand.tensor<[], complex<f32>>

// CHECK-LABEL: @reduced_axes_disappear
// CHECK-NEXT: argand.sum %arg0 over [0, 2] : !argand.tensor<[A, B, C], complex<f32>>
// CHECK-NEXT: argand.prod %0 over [0] : !argand.tensor<[B], complex<f32>>
func.func @reduced_axes_disappear(%z: !z) -> !scalar {
  %0 = argand.sum %z over [0, 2] : !z
  %1 = argand.prod %0 over [0] : !middle
  return %1 : !scalar
}

// CHECK-LABEL: @running_totals_keep_the_type
// CHECK-NEXT: argand.cumsum %arg0 axis 1
// CHECK-NEXT: argand.cumprod %0 axis 2
func.func @running_totals_keep_the_type(%z: !z) -> !z {
  %0 = argand.cumsum %z axis 1 : !z
  %1 = argand.cumprod %0 axis 2 : !z
  return %1 : !z
}

!x = !argand.tensor<[B, S], f32>

// CHECK-LABEL: @searches_give_values_and_positions
// CHECK-NEXT: argand.extreme %arg0 axis 1 least
// CHECK-NEXT: argand.cumextreme %arg0 axis 0 :
func.func @searches_give_values_and_positions(%x: !x)
    -> (!argand.tensor<[B], f32>, !argand.tensor<[B], i64>, !argand.tensor<[B, S], i64>) {
  %min, %at = argand.extreme %x axis 1 least : !x
  %max, %since = argand.cumextreme %x axis 0 : !x
  return %min, %at, %since
      : !argand.tensor<[B], f32>, !argand.tensor<[B], i64>, !argand.tensor<[B, S], i64>
}
