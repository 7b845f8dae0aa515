// Each stage parses and verifies the text that the one before it printed, and
// together they do what the pipeline does.

// RUN: argand-opt %S/Inputs/rotate.mlir --argand-check-sizes \
// RUN:   | argand-opt --argand-lower-complex \
// RUN:   | argand-opt --argand-decompose \
// RUN:   | argand-opt --canonicalize --cse \
// RUN:   | argand-opt --argand-fuse -o %t.fused
// RUN: argand-opt %S/Inputs/rotate.mlir --argand-real-pipeline --argand-fuse | diff - %t.fused

// Fusing again changes nothing.
// RUN: argand-opt %t.fused --argand-fuse | diff - %t.fused

// RUN: argand-opt %t.fused --argand-emit-cpu-kernels=cpu=x86-64-v3 \
// RUN:   | argand-opt --argand-convert-cpu-kernels-to-llvm=cpu=x86-64-v3 \
// RUN:   | argand-opt | FileCheck %s --check-prefixes=CHECK,CPU

// RUN: argand-opt %t.fused --argand-emit-gpu-kernels \
// RUN:   | argand-opt --argand-convert-gpu-kernels-to-nvvm \
// RUN:   | argand-opt -o %t.nvvm
// RUN: FileCheck %s --check-prefixes=CHECK,GPU < %t.nvvm
// RUN: %if libdevice %{ argand-opt %t.nvvm --argand-serialize-ptx | argand-opt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,BINARY %}

// CHECK: func.func @rotate(%arg0: !argand.tensor<[B, S], f32>, %arg1: !argand.tensor<[B, 3, 2], f32> {argand.complex})
// CHECK-NEXT: argand.require B >= 1
// CHECK-NEXT: argand.require S mod 2 == 0
// CHECK-NOT: argand.require
// CPU: module @cpu_kernels
// CPU: llvm.func @argand_
// GPU: gpu.module @gpu_kernels
// GPU: nvvm.shfl.sync
// BINARY: gpu.binary @gpu_kernels
