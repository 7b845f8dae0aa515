// RUN: argand-opt %s --canonicalize | FileCheck %s

!z = !argand.tensor<[S], complex<f32>>

// CHECK-LABEL: @no_axes
// CHECK-NEXT: return %arg0
func.func @no_axes(%z: !z) -> !z {
  %0 = argand.sum %z over [] : !z
  %1 = argand.prod %0 over [] : !z
  return %1 : !z
}
