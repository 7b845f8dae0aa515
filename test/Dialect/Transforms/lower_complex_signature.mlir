// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-lower-complex | FileCheck %t --implicit-check-not="complex<"

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>
!pairs = !argand.tensor<[S, 2], f32>

// CHECK-LABEL: @only_what_was_complex_is_marked(
// CHECK-SAME: %arg0: !argand.tensor<[S, 2], f32> {argand.complex, argand.name = "z"},
// CHECK-SAME: %arg1: !argand.tensor<[S, 2], f32>)
// CHECK-SAME: -> (!argand.tensor<[S, 2], f32>, !argand.tensor<[S, 2], f32> {argand.complex})
func.func @only_what_was_complex_is_marked(%z: !z {argand.name = "z"}, %p: !pairs)
    -> (!pairs, !z) {
  return %p, %z : !pairs, !z
}

// CHECK: @declaration(!argand.tensor<[S, 2], f32> {argand.complex})
// CHECK-SAME: -> (!argand.tensor<[S, 2], f32> {argand.complex})
func.func private @declaration(!z) -> !z

// CHECK-LABEL: @call
// CHECK: %[[IN:.*]] = argand.interleave %re, %im
// CHECK: %[[OUT:.*]] = call @declaration(%[[IN]])
// CHECK: argand.deinterleave %[[OUT]]
func.func @call(%z: !z) -> !x {
  %0 = call @declaration(%z) : (!z) -> !z
  %1 = argand.imag %0 : !z
  return %1 : !x
}

!odd = !argand.tensor<[B, 2*S + 1], complex<f32>>

// CHECK-LABEL: @sizes_and_constraints_stay(
// CHECK-SAME: !argand.tensor<[B, 2*S + 1, 2], f32>
// CHECK: argand.require S mod 4 == 0 and B <= 64
// CHECK: argand.arange 0 to 2*S + 1
// CHECK: return %{{.*}} : !argand.tensor<[B, 2*S + 1, 2], f32>
func.func @sizes_and_constraints_stay(%z: !odd) -> !odd {
  argand.require S mod 4 == 0 and B <= 64
  %i = argand.arange 0 to 2*S + 1
  %w = argand.convert %i : !argand.tensor<[2*S + 1], i64> -> !argand.tensor<[2*S + 1], complex<f32>>
  %0 = argand.mul %z, %w : !odd, !argand.tensor<[2*S + 1], complex<f32>>
  return %0 : !odd
}

// CHECK-LABEL: @real_ops_stay
// CHECK-NEXT: argand.mul %arg0, %arg0
func.func @real_ops_stay(%x: !x) {
  %0 = argand.mul %x, %x : !x, !x
  return
}
