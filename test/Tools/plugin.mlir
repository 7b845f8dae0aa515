// DEFINE: %{opt} = mlir-opt --load-dialect-plugin=%plugin --load-pass-plugin=%plugin %s
// RUN: %{opt} --pass-pipeline='builtin.module(argand-lower-complex)' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PAIRS
// RUN: %{opt} --pass-pipeline='builtin.module(argand-real-pipeline,argand-fuse)' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,FUSED
// RUN: %{opt} --pass-pipeline='builtin.module(argand-cpu-pipeline{cpu=x86-64-v3})' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,CPU
// RUN: %{opt} --pass-pipeline='builtin.module(argand-gpu-pipeline{chip=sm_90})' \
// RUN:   | FileCheck %s --check-prefixes=CHECK,GPU

!z = !argand.tensor<[S], complex<f32>>

// CHECK: func.func @square(%arg0: !argand.tensor<[S, 2], f32> {argand.complex})
// PAIRS: argand.map
// FUSED: argand.launch @map_0 [S]
// CPU: llvm.func @argand_map_0_dense
// GPU: gpu.binary {{.*}}.target sm_90
func.func @square(%z: !z) -> !z {
  %0 = argand.mul %z, %z : !z, !z
  return %0 : !z
}
