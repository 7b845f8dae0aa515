// RUN: argand-opt %s --argand-decompose | FileCheck %s

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: @flip
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (S - d0 - 1)
func.func @flip(%x: !x) {
  %0 = argand.flip %x axis 0 : !x
  return
}

// CHECK-LABEL: @roll
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> ((d0 - 2 mod S) mod S)
func.func @roll(%x: !x) {
  %0 = argand.roll %x axis 0 by 2 : !x
  return
}

// CHECK-LABEL: @tile
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (d0 mod S)
func.func @tile(%x: !x) {
  %0 = argand.tile %x axis 0 times 3 : !x
  return
}

// CHECK-LABEL: @repeat_interleave
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (d0 floordiv S)
func.func @repeat_interleave(%x: !x) {
  %0 = argand.repeat_interleave %x axis 0 times S : !x
  return
}

// CHECK-LABEL: @unfold
// CHECK-NEXT: argand.reindex %arg0 by (d0, d1) -> (3*d0 + d1)
func.func @unfold(%x: !x) {
  %0 = argand.unfold %x axis 0 size 5 step 3 : !x
  return
}

// CHECK-LABEL: @circular
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> ((d0 - 2) mod S)
func.func @circular(%x: !x) {
  %0 = argand.pad %x axis 0 circular before 2 after 1 : !x
  return
}

// CHECK-LABEL: @replicate
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (min(
func.func @replicate(%x: !x) {
  %0 = argand.pad %x axis 0 replicate before 2 after 1 : !x
  return
}

// CHECK-LABEL: @reflect
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (min(
func.func @reflect(%x: !x) {
  %0 = argand.pad %x axis 0 reflect before 2 after 1 : !x
  return
}

// CHECK-LABEL: @no_repetitions_divide_by_nothing
// CHECK-NEXT: argand.reindex %arg0 by (d0) -> (d0)
func.func @no_repetitions_divide_by_nothing(%x: !x) {
  %0 = argand.repeat_interleave %x axis 0 times 0 : !x
  return
}
