// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse | FileCheck %s

// A scan takes in its producers, and the consumers that walk it in order.

!matrix = !argand.tensor<[S, D], f32>

// CHECK-LABEL: argand.kernel @scan_0
// CHECK: math.exp
// CHECK: argand.prefix(%{{.*}}) along i1
// CHECK: arith.negf
// CHECK-NOT: argand.kernel
// CHECK-LABEL: func.func @scan
func.func @scan(%x: !matrix) -> !matrix {
  %0 = argand.exp %x : !matrix
  %1 = argand.cumsum %0 axis 1 : !matrix
  %2 = argand.neg %1 : !matrix
  return %2 : !matrix
}

// -----

// For any other consumer it is stored, after it has been rounded.

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: func.func @reversed_scan
// CHECK-NEXT: argand.launch @scan_0 {{.*}} -> !argand.tensor<[S], f32>
// CHECK-NEXT: argand.launch @copy_1
func.func @reversed_scan(%x: !x) -> !x {
  %0 = argand.cumsum %x axis 0 : !x
  %1 = argand.flip %0 axis 0 : !x
  return %1 : !x
}

// -----

// Scans along two axes cannot share a kernel.

!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @two_axes
// CHECK-NEXT: argand.launch @scan_0
// CHECK-NEXT: argand.launch @scan_1
func.func @two_axes(%x: !ints) -> !ints {
  %0 = argand.cumsum %x axis 0 : !ints
  %1 = argand.cumsum %0 axis 1 : !ints
  return %1 : !ints
}

// -----

// One kernel writes the positions and the keys, and another sorts them in place.

!matrix = !argand.tensor<[S, D], f32>
!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: argand.kernel @sort_1
// CHECK-NEXT: argand.sort_rows
// CHECK-LABEL: func.func @argsort
// CHECK-NEXT: %[[ROWS:.*]]:2 = argand.launch @map_0
// CHECK-NEXT: %[[SORTED:.*]]:4 = argand.launch @sort_1 [S, D] (%[[ROWS]]#0, %[[ROWS]]#1)
// CHECK-NEXT: return %[[SORTED]]#0
func.func @argsort(%x: !matrix) -> !ints {
  %0 = argand.argsort %x axis 1 : !matrix
  return %0 : !ints
}
