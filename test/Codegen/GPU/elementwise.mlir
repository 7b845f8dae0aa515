// RUN: argand-opt %s --argand-real-pipeline --argand-fuse --argand-emit-gpu-kernels | FileCheck %s
// RUN: argand-compile %s --target=sm_90 --emit=ptx | FileCheck %s --check-prefix=PTX

!z = !argand.tensor<[B, S], complex<f32>>

// The wide variant takes two numbers at once, so it needs an even count.
// CHECK: name = "wide", {{[^>]*}} alignment = [16, 16], {{[^>]*}} condition = (n0*n1) mod 2 eq 0
// CHECK-SAME: name = "strided", {{[^>]*}} signs = true, condition = 0 eq 0

// CHECK-LABEL: gpu.func @argand_map_0_wide
// CHECK: llvm.load {{.*}} {alignment = 16 : i64} : !llvm.ptr<1> -> vector<4xf32>
// CHECK: llvm.store {{.*}} {alignment = 16 : i64} : vector<4xf32>
// CHECK-LABEL: gpu.func @argand_map_0_strided

// PTX-LABEL: .entry argand_map_0_wide(
// PTX: ld.global{{.*}}.v4.{{[bf]}}32
// PTX: st.global{{.*}}.v4.{{[bf]}}32

// Even with any strides, a pair is one access.
// PTX-LABEL: .entry argand_map_0_strided(
// PTX: ld.global{{.*}}.v2.{{[bf]}}32
// PTX: st.global{{.*}}.v2.{{[bf]}}32
func.func @conjugate(%z: !z) -> !z {
  %0 = argand.conj %z : !z
  return %0 : !z
}
