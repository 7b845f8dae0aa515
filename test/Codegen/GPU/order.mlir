// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-gpu-kernels | FileCheck %s

// A warp shares each row, and passes its last total on to the next step.

!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @along_rows
// CHECK: gpu.func @argand_scan_0_dense
// CHECK: gpu.shuffle up
// CHECK: gpu.shuffle idx
func.func @along_rows(%x: !ints) -> !ints {
  %0 = argand.cumsum %x axis 1 : !ints
  return %0 : !ints
}

// -----

// Across rows, a thread walks a column alone.

!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @across_rows
// CHECK: gpu.func @argand_scan_0_dense
// CHECK-NOT: gpu.shuffle
// CHECK: gpu.return
func.func @across_rows(%x: !ints) -> !ints {
  %0 = argand.cumsum %x axis 0 : !ints
  return %0 : !ints
}

// -----

// A thread searches for the start of its piece of a merge.

!matrix = !argand.tensor<[S, D], f32>
!ints = !argand.tensor<[S, D], i64>

// CHECK-LABEL: func.func @argsort
// CHECK: gpu.func @argand_sort_1_dense
// CHECK: scf.while
func.func @argsort(%x: !matrix) -> !ints {
  %0 = argand.argsort %x axis 1 : !matrix
  return %0 : !ints
}
