// RUN: argand-opt %s --argand-check-sizes | FileCheck %s --implicit-check-not=argand.require
// RUN: argand-opt %s --argand-check-sizes --canonicalize \
// RUN:   | FileCheck %s --implicit-check-not=argand.require

// The second run shows that a constraint outlives the op that caused it.

!x = !argand.tensor<[S], f32>
!y = !argand.tensor<[T], f32>
!matrix = !argand.tensor<[B, S], f32>
!halves = !argand.tensor<[B, S floordiv 2, 2], f32>

// CHECK-LABEL: @provable
func.func @provable(%x: !matrix) {
  %0 = argand.reshape %x : !matrix -> !argand.tensor<[B*S], f32>
  %1 = argand.slice %x axis 1 from S floordiv 2 to S : !matrix
  %2 = argand.slice %x axis 1 from min(S, 1) to S : !matrix
  %3 = argand.arange 0 to B*S
  %4 = argand.reindex %x by (i, j) -> (i, S - 1 - j) : !matrix -> !matrix
  return
}

// CHECK-LABEL: @cast
// CHECK: argand.require S == T
func.func @cast(%x: !x, %y: !y) {
  %0 = argand.cast %y : !y -> !x
  return
}

// CHECK-LABEL: @reshape
// CHECK: argand.require S mod 2 == 0
func.func @reshape(%x: !x) {
  %0 = argand.reshape %x : !x -> !argand.tensor<[S floordiv 2, 2], f32>
  return
}

// CHECK-LABEL: @an_empty_tensor_reshapes_freely
// CHECK: argand.require B == 0 or S mod 2 == 0
func.func @an_empty_tensor_reshapes_freely(%x: !matrix) {
  %0 = argand.reshape %x : !matrix -> !halves
  return
}

// CHECK-LABEL: @refuted_alternatives_are_dropped
// CHECK: argand.require B >= 1
// CHECK: argand.require S mod 2 == 0
func.func @refuted_alternatives_are_dropped(%x: !matrix) {
  argand.require B >= 1
  %0 = argand.reshape %x : !matrix -> !halves
  return
}

// CHECK-LABEL: @slice
// CHECK: argand.require S <= 4096
func.func @slice(%x: !x, %table: !argand.tensor<[4096], f32>) {
  %0 = argand.slice %table axis 0 from 0 to S : !argand.tensor<[4096], f32>
  return
}

// CHECK-LABEL: @arange
// CHECK: argand.require S >= 2
func.func @arange(%x: !x) {
  %0 = argand.arange 2 to S
  return
}

// CHECK-LABEL: @reindex
// CHECK: argand.require S >= 7
func.func @reindex(%x: !x) {
  %0 = argand.reindex %x by (i) -> (2*i) : !x -> !argand.tensor<[4], f32>
  return
}

// CHECK-LABEL: @no_size_is_negative
// CHECK: argand.require S >= 1
// CHECK: argand.require S >= 2
// CHECK: argand.require S >= 3
// CHECK: argand.require S >= 4
func.func @no_size_is_negative(%x: !x) {
  %0 = argand.constant(1.0) : !argand.tensor<[S - 1], f32>
  %1 = argand.broadcast %x : !x -> !argand.tensor<[S - 2, S], f32>
  %2 = argand.index (i) -> (i) : !argand.tensor<[S - 3], i64>
  %3 = argand.map() : () -> !argand.tensor<[S - 4], f32> {
    %one = arith.constant 1.0 : f32
    argand.yield %one : f32
  }
  return
}

// CHECK-LABEL: @implied_by_an_earlier_op
// CHECK: argand.require S mod 4 == 0
func.func @implied_by_an_earlier_op(%x: !x) {
  %0 = argand.reshape %x : !x -> !argand.tensor<[S floordiv 4, 4], f32>
  %1 = argand.reshape %x : !x -> !argand.tensor<[S floordiv 2, 2], f32>
  return
}

// CHECK-LABEL: @implied_by_a_later_constraint
// CHECK: argand.require S >= 8
func.func @implied_by_a_later_constraint(%x: !x) {
  %0 = argand.slice %x axis 0 from 0 to 4 : !x
  argand.require S >= 8
  return
}

// CHECK-LABEL: @declaration
func.func private @declaration(!x) -> !x

// CHECK-LABEL: @constraints_stand_in_the_entry_block
// CHECK: argand.require S == 3
// CHECK: scf.if
func.func @constraints_stand_in_the_entry_block(%x: !x, %flag: i1) {
  scf.if %flag {
    %0 = argand.cast %x : !x -> !argand.tensor<[3], f32>
    %1 = func.call @declaration(%x) : (!x) -> !x
  }
  return
}
