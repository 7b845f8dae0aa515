// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!x = !argand.tensor<[B, S], f32>

// CHECK-LABEL: @flip
// CHECK-NEXT: argand.flip %arg0 axis 1 :
func.func @flip(%x: !x) -> !argand.tensor<[B, S], f32> {
  %0 = argand.flip %x axis 1 : !x
  return %0 : !argand.tensor<[B, S], f32>
}

// CHECK-LABEL: @roll
// CHECK-NEXT: argand.roll %arg0 axis 1 by B - 3 :
func.func @roll(%x: !x) -> !argand.tensor<[B, S], f32> {
  %0 = argand.roll %x axis 1 by B - 3 : !x
  return %0 : !argand.tensor<[B, S], f32>
}

// CHECK-LABEL: @tile
// CHECK-NEXT: argand.tile %arg0 axis 1 times B :
func.func @tile(%x: !x) -> !argand.tensor<[B, B*S], f32> {
  %0 = argand.tile %x axis 1 times B : !x
  return %0 : !argand.tensor<[B, B*S], f32>
}

// CHECK-LABEL: @repeat_interleave
// CHECK-NEXT: argand.repeat_interleave %arg0 axis 0 times 3 :
func.func @repeat_interleave(%x: !x) -> !argand.tensor<[3*B, S], f32> {
  %0 = argand.repeat_interleave %x axis 0 times 3 : !x
  return %0 : !argand.tensor<[3*B, S], f32>
}

// CHECK-LABEL: @unfold_adds_a_last_axis
// CHECK-NEXT: argand.unfold %arg0 axis 0 size 5 step 3 :
func.func @unfold_adds_a_last_axis(%x: !x) -> !argand.tensor<[(B - 2) floordiv 3, S, 5], f32> {
  %0 = argand.unfold %x axis 0 size 5 step 3 : !x
  return %0 : !argand.tensor<[(B - 2) floordiv 3, S, 5], f32>
}

// CHECK-LABEL: @unfold_steps_by_one
// CHECK-NEXT: argand.unfold %arg0 axis 1 size B :
func.func @unfold_steps_by_one(%x: !x) -> !argand.tensor<[B, S - B + 1, B], f32> {
  %0 = argand.unfold %x axis 1 size B : !x
  return %0 : !argand.tensor<[B, S - B + 1, B], f32>
}

// CHECK-LABEL: @reflect
// CHECK-NEXT: argand.pad %arg0 axis 1 reflect before 2 after B :
func.func @reflect(%x: !x) -> !argand.tensor<[B, B + S + 2], f32> {
  %0 = argand.pad %x axis 1 reflect before 2 after B : !x
  return %0 : !argand.tensor<[B, B + S + 2], f32>
}

// CHECK-LABEL: @replicate_and_drop
// CHECK-NEXT: argand.pad %arg0 axis 1 replicate before -1 after 3 :
func.func @replicate_and_drop(%x: !x) -> !argand.tensor<[B, S + 2], f32> {
  %0 = argand.pad %x axis 1 replicate before -1 after 3 : !x
  return %0 : !argand.tensor<[B, S + 2], f32>
}

// CHECK-LABEL: @circular
// CHECK-NEXT: argand.pad %arg0 axis 1 circular before S after 0 :
func.func @circular(%x: !x) -> !argand.tensor<[B, 2*S], f32> {
  %0 = argand.pad %x axis 1 circular before S after 0 : !x
  return %0 : !argand.tensor<[B, 2*S], f32>
}
