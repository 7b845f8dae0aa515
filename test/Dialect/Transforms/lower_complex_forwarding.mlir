// RUN: argand-opt %s --argand-lower-complex --canonicalize | FileCheck %s
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-lower-complex --canonicalize | FileCheck %t

// Taking numbers apart and putting them together leaves no arithmetic behind.

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>
!pairs = !argand.tensor<[S, 2], f32>

// CHECK-LABEL: @real_and_imag
// CHECK-NEXT: %re, %im = argand.deinterleave %arg0
// CHECK-NEXT: return %re, %im
func.func @real_and_imag(%z: !z) -> (!x, !x) {
  %0 = argand.real %z : !z
  %1 = argand.imag %z : !z
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @complex_from_a_changed_part
// CHECK: %[[TWICE:.*]] = argand.add %re, %re
// CHECK-NEXT: %[[PAIRS:.*]] = argand.interleave %[[TWICE]], %im
// CHECK-NEXT: return %[[PAIRS]]
func.func @complex_from_a_changed_part(%z: !z) -> !z {
  %re = argand.real %z : !z
  %im = argand.imag %z : !z
  %twice = argand.add %re, %re : !x, !x
  %0 = argand.complex %twice, %im : !x, !x
  return %0 : !z
}

// CHECK-LABEL: @view_as_complex
// CHECK-NEXT: %re, %im = argand.deinterleave %arg0
// CHECK-NEXT: return %im
func.func @view_as_complex(%pairs: !pairs) -> !x {
  %0 = argand.view_as_complex %pairs : !pairs
  %1 = argand.imag %0 : !z
  return %1 : !x
}
