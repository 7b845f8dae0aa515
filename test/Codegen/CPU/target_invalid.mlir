// RUN: argand-opt %s --argand-emit-cpu-kernels=cpu=z80 --verify-diagnostics
// RUN: argand-opt %s --argand-convert-cpu-kernels-to-llvm=cpu=z80 --verify-diagnostics

// expected-error @below {{unknown CPU 'z80'; expected host, x86-64, x86-64-v2, x86-64-v3 or x86-64-v4}}
module {}
