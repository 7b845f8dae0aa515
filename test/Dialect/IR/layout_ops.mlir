// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!x = !argand.tensor<[B, S], f32>

// CHECK-LABEL: @cast
// CHECK-NEXT: argand.cast %arg0 : !argand.tensor<[B, S], f32> -> !argand.tensor<[S, 8], f32>
func.func @cast(%x: !x) {
  %0 = argand.cast %x : !x -> !argand.tensor<[S, 8], f32>
  return
}

// CHECK-LABEL: @reshape
// CHECK-NEXT: argand.reshape %arg0 : !argand.tensor<[B, S], f32> -> !argand.tensor<[B*S], f32>
func.func @reshape(%x: !x) {
  %0 = argand.reshape %x : !x -> !argand.tensor<[B*S], f32>
  return
}

// CHECK-LABEL: @broadcast
// CHECK-NEXT: argand.broadcast %arg0 : !argand.tensor<[S, 1], f32> -> !argand.tensor<[4, S, S], f32>
func.func @broadcast(%x: !argand.tensor<[S, 1], f32>) {
  %0 = argand.broadcast %x : !argand.tensor<[S, 1], f32> -> !argand.tensor<[4, S, S], f32>
  return
}

// CHECK-LABEL: @transpose
// CHECK-NEXT: argand.transpose %arg0 [2, 0, 1] : !argand.tensor<[A, B, C], f32>
func.func @transpose(%x: !argand.tensor<[A, B, C], f32>) -> !argand.tensor<[C, A, B], f32> {
  %0 = argand.transpose %x [2, 0, 1] : !argand.tensor<[A, B, C], f32>
  return %0 : !argand.tensor<[C, A, B], f32>
}

!head = !argand.tensor<[min(B, 4), S], f32>
!even = !argand.tensor<[B, (S + 1) floordiv 2], f32>

// CHECK-LABEL: @slice
// CHECK-NEXT: argand.slice %arg0 axis 0 from 0 to min(B, 4) :
// CHECK-NEXT: argand.slice %arg0 axis 1 from 0 to S step 2 :
func.func @slice(%x: !x) -> (!head, !even) {
  %0 = argand.slice %x axis 0 from 0 to min(4, B) : !x
  %1 = argand.slice %x axis 1 from 0 to S step 2 : !x
  return %0, %1 : !head, !even
}

// CHECK-LABEL: @concat
// CHECK-NEXT: argand.concat %arg0, %arg1, %arg0 axis 1 : !argand.tensor<[B, S], f32>, !argand.tensor<[B, 1], f32>
func.func @concat(%x: !x, %y: !argand.tensor<[B, 1], f32>) -> !argand.tensor<[B, 2*S + 1], f32> {
  %0 = argand.concat %x, %y, %x axis 1 : !x, !argand.tensor<[B, 1], f32>, !x
  return %0 : !argand.tensor<[B, 2*S + 1], f32>
}

!z = !argand.tensor<[S], complex<f64>>

// CHECK-LABEL: @pair_views
// CHECK-NEXT: argand.view_as_real %arg0 : !argand.tensor<[S], complex<f64>>
// CHECK-NEXT: argand.view_as_complex %0 : !argand.tensor<[S, 2], f64>
func.func @pair_views(%z: !z) -> !z {
  %0 = argand.view_as_real %z : !z
  %1 = argand.view_as_complex %0 : !argand.tensor<[S, 2], f64>
  return %1 : !z
}
