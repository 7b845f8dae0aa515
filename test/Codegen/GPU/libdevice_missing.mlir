// UNSUPPORTED: libdevice
// RUN: not argand-compile %s --target=sm_90 --emit=ptx 2>&1 | FileCheck %s

!x = !argand.tensor<[S], f32>

// CHECK: __nv_sinf needs libdevice, which was not found when Argand was built
func.func @sin(%x: !x) -> !x {
  %0 = argand.sin %x : !x
  return %0 : !x
}
