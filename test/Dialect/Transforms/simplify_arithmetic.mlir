// RUN: argand-opt %s --argand-simplify-arithmetic --canonicalize | FileCheck %s

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>
!c = !argand.tensor<[], complex<f32>>

// CHECK-LABEL: @squared_modulus
// CHECK-NOT: argand.abs
// CHECK: argand.map
// CHECK-NOT: math.sqrt
// CHECK: return
func.func @squared_modulus(%z: !z) -> !x {
  %0 = argand.abs %z : !z
  %1 = argand.mul %0, %0 : !x, !x
  return %1 : !x
}

// CHECK-LABEL: @two_moduli
// CHECK-COUNT-2: argand.abs
func.func @two_moduli(%z: !z, %w: !z) -> !x {
  %0 = argand.abs %z : !z
  %1 = argand.abs %w : !z
  %2 = argand.mul %0, %1 : !x, !x
  return %2 : !x
}

// CHECK-LABEL: @imaginary_exponent
// CHECK-NOT: argand.exp
// CHECK: argand.polar
func.func @imaginary_exponent(%x: !x, %y: !x) -> !z {
  %j = argand.constant(0.0, 2.0) : !c
  %0 = argand.mul %x, %j : !x, !c
  %1 = argand.div %0, %y : !z, !x
  %2 = argand.exp %1 : !z
  return %2 : !z
}

// CHECK-LABEL: @complex_exponent
// CHECK: argand.exp
func.func @complex_exponent(%z: !z) -> !z {
  %j = argand.constant(0.0, 2.0) : !c
  %0 = argand.mul %z, %j : !z, !c
  %1 = argand.exp %0 : !z
  return %1 : !z
}
