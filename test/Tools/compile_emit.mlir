// RUN: argand-compile %s --emit=real | argand-opt | FileCheck %s --check-prefix=REAL
// RUN: argand-compile %s --emit=fused | argand-opt | FileCheck %s --check-prefix=FUSED
// RUN: argand-compile %s --emit=llvm --target=x86-64-v3 | FileCheck %s --check-prefix=CPU
// RUN: argand-compile %s --emit=llvm --target=sm_90 | FileCheck %s --check-prefix=GPU
// RUN: argand-compile %s --emit=ptx --target=sm_90 | FileCheck %s --check-prefix=PTX
// RUN: argand-compile --emit=constraints -o %t < %s
// RUN: FileCheck %s --check-prefix=RULES --match-full-lines < %t

// REAL: !argand.tensor<[S, 2], f32> {argand.complex}
// REAL: argand.map

// FUSED: argand.kernel @map_0
// FUSED: argand.launch @map_0

// CPU: define {{.*}}void @argand_map_0_dense(
// CPU: fneg <{{[0-9]+}} x float>

// GPU: define {{.*}}ptx_kernel void @argand_map_0_

// PTX: .target sm_90
// PTX: .entry argand_map_0_

// Constraints are Python expressions.
// RULES: S <= 4096
// RULES-NEXT: S % 2 == 0

!z = !argand.tensor<[S], complex<f32>>
!rows = !argand.tensor<[S floordiv 2, 2], complex<f32>>

func.func @f(%z: !z) -> !rows {
  argand.require S <= 4096
  %0 = argand.conj %z : !z
  %1 = argand.reshape %0 : !z -> !rows
  return %1 : !rows
}
