// REQUIRES: libdevice
// RUN: argand-compile %s --target=sm_90 --emit=llvm | FileCheck %s --check-prefix=LLVM
// RUN: argand-compile %s --target=sm_90 --emit=ptx \
// RUN:   | FileCheck %s --implicit-check-not=.extern --implicit-check-not=sin.approx

// The sine is libdevice's accurate one, and is linked in.

!x = !argand.tensor<[S], f32>

// LLVM: call float @__nv_sinf(
// CHECK: .entry argand_map_0_
// CHECK: fma.rn.f32
func.func @sin(%x: !x) -> !x {
  %0 = argand.sin %x : !x
  return %0 : !x
}
