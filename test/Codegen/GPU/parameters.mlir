// RUN: argand-opt %s --argand-real-pipeline --argand-fuse --argand-emit-gpu-kernels | FileCheck %s

!x = !argand.tensor<[B, S], f32>

// Addresses come first, then sizes.
// CHECK: gpu.func @argand_map_0_dense(
// CHECK-SAME: %arg0: !llvm.ptr<1>{{.*}}, %arg1: !llvm.ptr<1>{{.*}}, %arg2: i64, %arg3: i64) kernel

// A strided buffer adds a stride for each axis, and its signs. Last come the
// reciprocal and the shift that stand for a division by a size.
// CHECK: gpu.func @argand_map_0_strided(
// CHECK-SAME: %arg0: !llvm.ptr<1>{{.*}}, %arg1: !llvm.ptr<1>{{.*}}, %arg2: i64, %arg3: i64,
// CHECK-SAME: %arg4: i64, %arg5: i64, %arg6: i64, %arg7: i64, %arg8: i64) kernel

// Its indices have 64 bits.
// CHECK: arith.mului_extended {{.*}} : i64
func.func @negate(%x: !x) -> !x {
  %0 = argand.neg %x : !x
  return %0 : !x
}
