// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-lower-complex | FileCheck %t --implicit-check-not="complex<"

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>
!pairs = !argand.tensor<[S, 2], f32>

// CHECK-LABEL: @conj
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-NEXT: %[[IM:.*]] = arith.negf %[[B]]
// CHECK-NEXT: argand.yield %[[A]], %[[IM]]
func.func @conj(%z: !z) {
  %0 = argand.conj %z : !z
  return
}

// CHECK-LABEL: @polar
// CHECK: ^bb0(%[[R:.*]]: f32, %[[ANGLE:.*]]: f32):
// CHECK-NEXT: %[[SIN:.*]], %[[COS:.*]] = math.sincos %[[ANGLE]]
// CHECK-DAG: %[[RE:.*]] = arith.mulf %[[R]], %[[COS]]
// CHECK-DAG: %[[IM:.*]] = arith.mulf %[[R]], %[[SIN]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @polar(%r: !x, %angle: !x) {
  %0 = argand.polar %r, %angle : !x, !x
  return
}

// CHECK-LABEL: @view_as_real
// CHECK-NEXT: %re, %im = argand.deinterleave %arg0
// CHECK-NEXT: %[[PAIRS:.*]] = argand.interleave %re, %im
// CHECK-NEXT: return %[[PAIRS]]
func.func @view_as_real(%z: !z) -> !pairs {
  %0 = argand.view_as_real %z : !z
  return %0 : !pairs
}

// CHECK-LABEL: @real_to_complex
// CHECK: ^bb0(%[[X:.*]]: f32):
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-NEXT: argand.yield %[[X]], %[[ZERO]]
func.func @real_to_complex(%x: !x) {
  %0 = argand.convert %x : !x -> !z
  return
}

// CHECK-LABEL: @complex_to_real
// CHECK: ^bb0(%[[A:.*]]: f32, %{{.*}}: f32):
// CHECK-NEXT: argand.yield %[[A]] : f32
func.func @complex_to_real(%z: !z) {
  %0 = argand.convert %z : !z -> !x
  return
}

// CHECK-LABEL: @complex_to_bool
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK: %[[RE:.*]] = arith.cmpf une, %[[A]]
// CHECK: %[[IM:.*]] = arith.cmpf une, %[[B]]
// CHECK: arith.ori %[[RE]], %[[IM]]
func.func @complex_to_bool(%z: !z) {
  %0 = argand.convert %z : !z -> !argand.tensor<[S], i1>
  return
}
