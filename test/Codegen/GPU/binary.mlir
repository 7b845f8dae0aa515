// RUN: argand-opt %s --argand-gpu-pipeline=chip=sm_80 | FileCheck %s -DCHIP=sm_80 -DPTX=7.0
// RUN: argand-opt %s --argand-gpu-pipeline=chip=sm_90 | FileCheck %s -DCHIP=sm_90 -DPTX=7.8
// RUN: argand-opt %s --argand-gpu-pipeline=chip=sm_120 | FileCheck %s -DCHIP=sm_120 -DPTX=8.7

// The output is the same each time.
// RUN: argand-opt %s --argand-gpu-pipeline -o %t
// RUN: argand-opt %s --argand-gpu-pipeline | diff - %t

!x = !argand.tensor<[B, S], f32>

// CHECK-NOT: gpu.module
// CHECK: gpu.binary @gpu_kernels {{.*}}#nvvm.target<chip = "[[CHIP]]"
// CHECK-SAME: .version [[PTX]]\0A.target [[CHIP]]
// CHECK-SAME: .entry argand_reduce_0_
// CHECK-SAME: shfl.sync.bfly.b32
func.func @sum(%x: !x) -> !argand.tensor<[B], f32> {
  %0 = argand.sum %x over [1] : !x
  return %0 : !argand.tensor<[B], f32>
}
