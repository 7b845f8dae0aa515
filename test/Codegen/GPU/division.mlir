// RUN: argand-compile %S/../../Compiler/Inputs/divisions.mlir --target=sm_90 --emit=ptx \
// RUN:   | FileCheck %s --implicit-check-not="{{(div|rem)\.[su]}}"

// A division by a size is a multiplication by its reciprocal, in every variant.
// CHECK-LABEL: .entry argand_copy_0_dense(
// CHECK: mul.hi.u64
// CHECK-LABEL: .entry argand_copy_0_strided(
// CHECK: mul.hi.u64
