// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"

!single = !argand.tensor<[S], complex<f32>>
!double = !argand.tensor<[S], complex<f64>>

// CHECK-LABEL: @widen
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-NEXT: %[[RE:.*]] = arith.extf %[[A]] : f32 to f64
// CHECK-NEXT: %[[IM:.*]] = arith.extf %[[B]] : f32 to f64
// CHECK-NEXT: argand.yield %[[RE]], %[[IM]]
func.func @widen(%z: !single) {
  %0 = argand.convert %z : !single -> !double
  return
}

// CHECK-LABEL: @narrow
// CHECK-COUNT-2: arith.truncf %{{.*}} : f64 to f32
func.func @narrow(%z: !double) {
  %0 = argand.convert %z : !double -> !single
  return
}

// CHECK-LABEL: @a_constant_keeps_every_digit
// CHECK: arith.constant 0.12345678901234{{[0-9]+}} : f64
func.func @a_constant_keeps_every_digit() {
  %0 = argand.constant(0.1234567890123456, 0.0) : !argand.tensor<[], complex<f64>>
  return
}
