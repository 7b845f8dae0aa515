// RUN: argand-compile %S/../../Compiler/Inputs/divisions.mlir --target=x86-64-v3 --emit=llvm \
// RUN:   | FileCheck %s --implicit-check-not="{{ [su](div|rem) }}"

// A division by a size is a multiplication by its reciprocal, in every variant.
// CHECK-LABEL: define {{.*}} @argand_copy_0_dense(
// CHECK: mul {{.*}}i128
// CHECK-LABEL: define {{.*}} @argand_copy_0_strided(
// CHECK: mul {{.*}}i128
