// RUN: argand-opt %s --argand-decompose | FileCheck %s

!x = !argand.tensor<[B, S], f32>
!cube = !argand.tensor<[A, B, C], f32>
!flat = !argand.tensor<[B*S], f32>

// CHECK-LABEL: @transpose
// CHECK-NEXT: argand.reindex %arg0 by (d0, d1, d2) -> (d1, d2, d0)
func.func @transpose(%x: !cube) {
  %0 = argand.transpose %x [2, 0, 1] : !cube
  return
}

// CHECK-LABEL: @slice
// CHECK-NEXT: argand.reindex %arg0 by (d0, d1) -> (d0, 2*d1 + 1)
func.func @slice(%x: !x) {
  %0 = argand.slice %x axis 1 from 1 to S step 2 : !x
  return
}

// CHECK-LABEL: @broadcast
// CHECK-NEXT: argand.reindex %arg0 by (d0, d1, d2) -> (d1, 0)
func.func @broadcast(%x: !argand.tensor<[S, 1], f32>) {
  %0 = argand.broadcast %x : !argand.tensor<[S, 1], f32> -> !argand.tensor<[4, S, 8], f32>
  return
}

// CHECK-LABEL: @reshape
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (d0 floordiv S, d0 mod S)
// CHECK-NEXT: argand.reindex %0 by (d0, d1) -> (S*d0 + d1)
func.func @reshape(%x: !x) {
  %0 = argand.reshape %x : !x -> !flat
  %1 = argand.reshape %0 : !flat -> !x
  return
}

// CHECK-LABEL: @a_new_axis_needs_no_division
// CHECK-NEXT: argand.reindex %arg0 by (d0, d1, d2) -> (d0, d2)
func.func @a_new_axis_needs_no_division(%x: !x) {
  %0 = argand.reshape %x : !x -> !argand.tensor<[B, 1, S], f32>
  return
}

// CHECK-LABEL: @arange_keeps_its_symbols
// CHECK-NEXT: argand.index (d0) -> (B + 2*S - 2*d0) : !argand.tensor<[S], i64>
func.func @arange_keeps_its_symbols(%x: !x) {
  %0 = argand.arange B + 2*S to B step -2
  return
}

// CHECK-LABEL: @size
// CHECK-NEXT: argand.index () -> (B*S) : !argand.tensor<[], i64>
func.func @size(%x: !x) {
  %0 = argand.size B*S
  return
}

// CHECK-LABEL: @core_ops_stay
// CHECK-NEXT: argand.cast
// CHECK-NEXT: argand.concat
func.func @core_ops_stay(%x: !x) {
  %0 = argand.cast %x : !x -> !argand.tensor<[S, S], f32>
  %1 = argand.concat %x, %x axis 0 : !x, !x
  return
}
