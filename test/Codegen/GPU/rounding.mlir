// RUN: argand-compile %s --target=sm_90 --emit=ptx | FileCheck %s --implicit-check-not=fma

// Only with its products rounded is `z * conj(z)` exactly real. `ptxas` may
// contract a `mul` that names no rounding.

!z = !argand.tensor<[S], complex<f32>>

// CHECK: mul.rn.f32
func.func @product(%z: !z, %w: !z) -> !z {
  %0 = argand.mul %z, %w : !z, !z
  return %0 : !z
}
