// RUN: argand-opt %s --canonicalize | FileCheck %s

!x = !argand.tensor<[S], f32>
!pairs = !argand.tensor<[S, 2], f32>

// CHECK-LABEL: @map_drops_unused_results_and_operands
// CHECK-NEXT: %[[Y:.*]] = argand.map(%arg1)
// CHECK-NEXT: ^bb0(%[[B:[^:]*]]: f32):
// CHECK-NEXT: math.cos %[[B]]
// CHECK: return %[[Y]]
func.func @map_drops_unused_results_and_operands(%x: !x, %y: !x) -> !x {
  %0:2 = argand.map(%x, %y) : (!x, !x) -> (!x, !x) {
  ^bb0(%a: f32, %b: f32):
    %sin = math.sin %a : f32
    %cos = math.cos %b : f32
    argand.yield %sin, %cos : f32, f32
  }
  return %0#1 : !x
}

// CHECK-LABEL: @map_forwards_operands
// CHECK-NEXT: return %arg1, %arg0
func.func @map_forwards_operands(%x: !x, %y: !x) -> (!x, !x) {
  %0:2 = argand.map(%x, %y) : (!x, !x) -> (!x, !x) {
  ^bb0(%a: f32, %b: f32):
    argand.yield %b, %a : f32, f32
  }
  return %0#0, %0#1 : !x, !x
}

// CHECK-LABEL: @map_that_changes_signedness_stays
// CHECK-NEXT: argand.map
func.func @map_that_changes_signedness_stays(%x: !argand.tensor<[S], ui8>)
    -> !argand.tensor<[S], i8> {
  %0 = argand.map(%x) : (!argand.tensor<[S], ui8>) -> !argand.tensor<[S], i8> {
  ^bb0(%a: i8):
    argand.yield %a : i8
  }
  return %0 : !argand.tensor<[S], i8>
}

// CHECK-LABEL: @only_the_identity_reindex_folds
// CHECK-NEXT: %[[FLIPPED:.*]] = argand.reindex
// CHECK-NEXT: return %arg0, %[[FLIPPED]]
func.func @only_the_identity_reindex_folds(%x: !x) -> (!x, !x) {
  %0 = argand.reindex %x by (i) -> (i) : !x -> !x
  %1 = argand.reindex %x by (i) -> (S - 1 - i) : !x -> !x
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @interleave_of_deinterleave
// CHECK-NEXT: return %arg0
func.func @interleave_of_deinterleave(%pairs: !pairs) -> !pairs {
  %re, %im = argand.deinterleave %pairs : !pairs
  %0 = argand.interleave %re, %im : !x
  return %0 : !pairs
}

// CHECK-LABEL: @swapped_halves_stay
// CHECK: argand.interleave %im, %re
func.func @swapped_halves_stay(%pairs: !pairs) -> !pairs {
  %re, %im = argand.deinterleave %pairs : !pairs
  %0 = argand.interleave %im, %re : !x
  return %0 : !pairs
}

// CHECK-LABEL: @deinterleave_of_interleave
// CHECK-NEXT: return %arg0, %arg1
func.func @deinterleave_of_interleave(%a: !x, %b: !x) -> (!x, !x) {
  %0 = argand.interleave %a, %b : !x
  %re, %im = argand.deinterleave %0 : !pairs
  return %re, %im : !x, !x
}
