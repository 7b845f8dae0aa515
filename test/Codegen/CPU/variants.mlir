// RUN: argand-opt %s --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-cpu-kernels=cpu=x86-64-v3 | FileCheck %s

// The dense variant collapses its loops into one row. The last variant takes any
// strides and signs.

!x = !argand.tensor<[B, S], f32>

// CHECK: name = "dense", entry = "argand_map_0_dense", dense_from = [0, 0]
// CHECK-SAME: signs = false, condition = 0 eq 0, work = (n0*n1 + {{[0-9]+}}) floordiv
// CHECK-SAME: name = "rows", entry = "argand_map_0_rows", dense_from = [1, 0]
// CHECK-SAME: name = "strided", entry = "argand_map_0_strided", dense_from = [2, 0]
// CHECK-SAME: signs = true, condition = 0 eq 0

// Each takes its parameters and a range of work.
// CHECK: module @cpu_kernels
// CHECK: func.func @argand_map_0_dense(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64)
// CHECK: func.func @argand_map_0_rows(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64)
// CHECK: func.func @argand_map_0_strided(%arg0: !llvm.ptr, %arg1: i64, %arg2: i64)
func.func @negate(%x: !x) -> !x {
  %0 = argand.neg %x : !x
  return %0 : !x
}
