// RUN: argand-opt %S/Inputs/rotate.mlir --argand-cpu-pipeline=cpu=x86-64-v3 \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not="loc(unknown)"
// RUN: argand-opt %S/Inputs/rotate.mlir --argand-real-pipeline --argand-fuse \
// RUN:   --argand-emit-gpu-kernels --argand-convert-gpu-kernels-to-nvvm \
// RUN:   --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not="loc(unknown)"

// CHECK: arith.mulf {{.*}} loc("model.py":12:4)
// CHECK: argand.require S mod 2 == 0 loc("model.py":10:4)
// CHECK: llvm.fmul {{.*}} loc("model.py":12:4)
