// RUN: argand-opt %s --canonicalize | FileCheck %s

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>
!scalar = !argand.tensor<[], f32>

// CHECK-LABEL: @neg_of_neg
// CHECK-NEXT: return %arg0
func.func @neg_of_neg(%z: !z) -> !z {
  %0 = argand.neg %z : !z
  %1 = argand.neg %0 : !z
  return %1 : !z
}

// CHECK-LABEL: @conj_of_conj
// CHECK-NEXT: return %arg0
func.func @conj_of_conj(%z: !z) -> !z {
  %0 = argand.conj %z : !z
  %1 = argand.conj %0 : !z
  return %1 : !z
}

// CHECK-LABEL: @conj_and_real_of_real
// CHECK-NEXT: return %arg0, %arg0
func.func @conj_and_real_of_real(%x: !x) -> (!x, !x) {
  %0 = argand.conj %x : !x
  %1 = argand.real %x : !x
  return %0, %1 : !x, !x
}

// CHECK-LABEL: @parts_of_complex
// CHECK-NEXT: return %arg0, %arg1
func.func @parts_of_complex(%a: !x, %b: !x) -> (!x, !x) {
  %z = argand.complex %a, %b : !x, !x
  %re = argand.real %z : !z
  %im = argand.imag %z : !z
  return %re, %im : !x, !x
}

// CHECK-LABEL: @a_broadcast_part_stays
// CHECK: %[[IM:.*]] = argand.imag
// CHECK: return %arg0, %[[IM]]
func.func @a_broadcast_part_stays(%a: !x, %b: !scalar) -> (!x, !x) {
  %z = argand.complex %a, %b : !x, !scalar
  %re = argand.real %z : !z
  %im = argand.imag %z : !z
  return %re, %im : !x, !x
}

// CHECK-LABEL: @complex_of_parts
// CHECK-NEXT: return %arg0
func.func @complex_of_parts(%z: !z) -> !z {
  %re = argand.real %z : !z
  %im = argand.imag %z : !z
  %0 = argand.complex %re, %im : !x, !x
  return %0 : !z
}

// CHECK-LABEL: @swapped_or_mixed_parts_stay
// CHECK-COUNT-2: argand.complex
func.func @swapped_or_mixed_parts_stay(%z: !z, %w: !z) -> (!z, !z) {
  %re = argand.real %z : !z
  %im = argand.imag %z : !z
  %other = argand.imag %w : !z
  %0 = argand.complex %im, %re : !x, !x
  %1 = argand.complex %re, %other : !x, !x
  return %0, %1 : !z, !z
}

// CHECK-LABEL: @convert_to_own_type
// CHECK-NEXT: return %arg0
func.func @convert_to_own_type(%x: !x) -> !x {
  %0 = argand.convert %x : !x -> !x
  return %0 : !x
}

// CHECK-LABEL: @rounding_there_and_back_stays
// CHECK-COUNT-2: argand.convert
func.func @rounding_there_and_back_stays(%x: !x) -> !x {
  %0 = argand.convert %x : !x -> !argand.tensor<[S], bf16>
  %1 = argand.convert %0 : !argand.tensor<[S], bf16> -> !x
  return %1 : !x
}
