// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!x = !argand.tensor<[B, S], f32>

// CHECK-LABEL: @require
func.func @require(%x: !x) {
  // CHECK-NEXT: argand.require S mod 2 == 0 and S <= 4096
  argand.require S mod 2 == 0 and S <= 4096
  // CHECK-NEXT: argand.require S ne 3
  argand.require S ne 3
  // CHECK-NEXT: argand.require B == 1 or (S >= 2 and S <= 7)
  argand.require B eq 1 or S gt 1 and S lt 8
  // CHECK-NEXT: argand.require (B == 1 or S >= 2) and S <= 7
  argand.require (B == 1 or S > 1) and S < 8
  return
}

// CHECK-LABEL: @require_is_normalized
func.func @require_is_normalized(%x: !x) {
  // CHECK-NEXT: argand.require S >= 2
  argand.require 2*S > 3
  // CHECK-NEXT: argand.require B >= 1 and S >= 1
  argand.require B*S ne 0
  // CHECK-NEXT: argand.require 0 == 0
  argand.require (S + 1)*2 >= S
  return
}

// CHECK-LABEL: @constant
func.func @constant(%x: !x) {
  // CHECK-NEXT: argand.constant(2.000000e+00, -1.000000e+00) : !argand.tensor<[], complex<f32>>
  %0 = argand.constant(2.0, -1.0) : !argand.tensor<[], complex<f32>>
  // CHECK-NEXT: argand.constant(-3) : !argand.tensor<[B, S], i32>
  %1 = argand.constant(-3) : !argand.tensor<[B, S], i32>
  // CHECK-NEXT: argand.constant(true) : !argand.tensor<[], i1>
  %2 = argand.constant(true) : !argand.tensor<[], i1>
  return
}

// CHECK-LABEL: @infinity_stays_a_float
func.func @infinity_stays_a_float() {
  // CHECK-NEXT: argand.constant(0x7FF0000000000000 : f64)
  %0 = argand.constant(0x7FF0000000000000 : f64) : !argand.tensor<[], f32>
  return
}

// CHECK-LABEL: @size
func.func @size(%x: !x) -> !argand.tensor<[], i64> {
  // CHECK-NEXT: argand.size B*S
  %0 = argand.size S*B
  return %0 : !argand.tensor<[], i64>
}

!up = !argand.tensor<[S], i64>
!odd = !argand.tensor<[S floordiv 2], i64>

// CHECK-LABEL: @arange
func.func @arange(%x: !x) -> (!up, !odd, !up) {
  // CHECK-NEXT: argand.arange 0 to S{{$}}
  %0 = argand.arange 0 to S
  // CHECK-NEXT: argand.arange 1 to S step 2
  %1 = argand.arange 1 to S step 2
  // CHECK-NEXT: argand.arange S - 1 to -1 step -1
  %2 = argand.arange S - 1 to -1 step -1
  return %0, %1, %2 : !up, !odd, !up
}
