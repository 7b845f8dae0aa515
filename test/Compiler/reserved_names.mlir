// RUN: not argand-opt %s --argand-cpu-pipeline=cpu=x86-64 2>&1 | FileCheck %s --check-prefix=CPU
// RUN: not argand-opt %s --argand-gpu-pipeline 2>&1 | FileCheck %s --check-prefix=GPU

// CPU: error: the kernels need the name 'cpu_kernels'
func.func private @cpu_kernels()

// GPU: error: the kernels need the name 'gpu_kernels'
func.func private @gpu_kernels()
