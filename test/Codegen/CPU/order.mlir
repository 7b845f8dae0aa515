// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s

// A scan along a row shifts its lanes.

!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @along_rows
// CHECK: func.func @argand_scan_0_dense
// CHECK: vector.shuffle
func.func @along_rows(%x: !ints) -> !ints {
  %0 = argand.cumsum %x axis 1 : !ints
  return %0 : !ints
}

// -----

// A scan across rows gives each lane a column.

!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @across_rows
// CHECK: func.func @argand_scan_0_dense
// CHECK-NOT: vector.shuffle
// CHECK: arith.addi %{{.*}} : vector<
// CHECK-NOT: vector.shuffle
// CHECK: return
func.func @across_rows(%x: !ints) -> !ints {
  %0 = argand.cumsum %x axis 0 : !ints
  return %0 : !ints
}

// -----

// A piece of a merge searches for its start, and then has no branch.

!matrix = !argand.tensor<[S, D], f32>
!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @argsort
// CHECK: func.func @argand_sort_1_dense
// CHECK: scf.while
// CHECK: scf.for
// CHECK-NOT: scf.if
// CHECK: llvm.store
func.func @argsort(%x: !matrix) -> !ints {
  %0 = argand.argsort %x axis 1 : !matrix
  return %0 : !ints
}
