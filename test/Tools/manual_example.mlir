// The function that the manual follows compiles as it says: a kernel for the
// table, and one for the batch.

// RUN: argand-compile %S/../../docs/examples/rotate.mlir --emit=fused | FileCheck %s

// CHECK: argand.kernel @map_0 [n0]
// CHECK: math.sincos
// CHECK: argand.kernel @map_1 [n0, n1]
// CHECK-NOT: math.sincos
// CHECK: func.func @rotate
