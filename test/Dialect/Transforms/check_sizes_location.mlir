// RUN: argand-opt %s --argand-check-sizes --canonicalize --mlir-print-debuginfo \
// RUN:   --mlir-print-local-scope | FileCheck %s

// CHECK: argand.require S >= 4 loc("model.py":41:8)
func.func @f(%x: !argand.tensor<[S], f32>) {
  %0 = argand.slice %x axis 0 from 0 to 4 : !argand.tensor<[S], f32> loc("model.py":41:8)
  return
}
