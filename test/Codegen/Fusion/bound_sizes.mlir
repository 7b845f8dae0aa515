// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse | FileCheck %s

// A size from data is stored, and read before the kernels that need it.

!j = !argand.tensor<[S], i64>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: func.func @from_data
// CHECK-NEXT: %[[COUNT:.*]] = argand.launch @reduce_0
// CHECK-NEXT: argand.bind u0 = %[[COUNT]]
// CHECK-NEXT: argand.launch @{{.*}} [u0]
func.func @from_data(%j: !j) -> !argand.tensor<[u0], i64> {
  %count = argand.sum %j over [0] : !j
  argand.bind u0 = %count : !n
  %0 = argand.arange 0 to u0
  return %0 : !argand.tensor<[u0], i64>
}

// -----

// Float arithmetic on sizes and numbers stays on the host.

!x = !argand.tensor<[S], f32>
!n = !argand.tensor<[], i64>
!f64 = !argand.tensor<[], f64>

// CHECK-LABEL: func.func @from_a_float
// CHECK-NOT: argand.launch
// CHECK: arith.mulf
// CHECK-NOT: argand.launch
// CHECK: argand.bind u0
// CHECK-NEXT: argand.launch @{{.*}} [u0]
func.func @from_a_float(%x: !x, %scale: !f64 {argand.scalar}) -> !argand.tensor<[u0], i64> {
  %0 = argand.size S
  %1 = argand.convert %0 : !n -> !f64
  %2 = argand.mul %1, %scale : !f64, !f64
  %3 = argand.convert %2 : !f64 -> !n
  argand.bind u0 = %3 : !n
  %4 = argand.arange 0 to u0
  return %4 : !argand.tensor<[u0], i64>
}

// -----

// A kernel takes a number by value.

!j = !argand.tensor<[S], i64>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: argand.kernel @map_0
// CHECK-SAME: : scalar !argand.tensor<[], i64>
// CHECK-LABEL: func.func @number
func.func @number(%j: !j, %n: !n {argand.scalar}) -> !j {
  %0 = argand.add %j, %n : !j, !n
  return %0 : !j
}

// -----

// A kernel's symbol is signed if its size may be negative.

!x = !argand.tensor<[S], f32>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: argand.kernel @copy_0 [n0, signed(n1)]
// CHECK-LABEL: func.func @signed_shift
// CHECK: argand.launch @copy_0 [S, signed(n)]
func.func @signed_shift(%x: !x, %n: !n {argand.scalar}) -> !x {
  argand.bind signed(n) = %n : !n
  %0 = argand.roll %x axis 0 by signed(n) : !x
  return %0 : !x
}

// -----

// A constraint can rule that out.

!x = !argand.tensor<[S], f32>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: argand.kernel @copy_0 [n0, n1]
// CHECK-LABEL: func.func @bounded_shift
func.func @bounded_shift(%x: !x, %n: !n {argand.scalar}) -> !x {
  argand.bind signed(n) = %n : !n
  argand.require signed(n) >= 0
  %0 = argand.roll %x axis 0 by signed(n) : !x
  return %0 : !x
}
