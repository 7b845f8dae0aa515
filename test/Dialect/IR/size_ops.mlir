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

// CHECK-LABEL: @arange_by_a_size
func.func @arange_by_a_size(%x: !x) -> !argand.tensor<[(S + B - 1) floordiv B], i64> {
  // CHECK-NEXT: argand.arange 0 to S step B
  %0 = argand.arange 0 to S step B
  return %0 : !argand.tensor<[(S + B - 1) floordiv B], i64>
}

!n = !argand.tensor<[], i64>

// CHECK-LABEL: @bind
func.func @bind(%count: !n) -> !argand.tensor<[u0], i64> {
  // CHECK-NEXT: argand.bind u0 = %arg0 "x.item()"
  argand.bind u0 = %count "x.item()" : !n
  %0 = argand.arange 0 to u0
  return %0 : !argand.tensor<[u0], i64>
}

// CHECK-LABEL: @a_signed_symbol_may_be_negative
func.func @a_signed_symbol_may_be_negative(%n: !n) {
  // CHECK-NEXT: argand.bind signed(n) = %arg0
  argand.bind signed(n) = %n : !n
  // CHECK-NEXT: argand.require signed(n) ne 0
  argand.require signed(n) ne 0
  // CHECK-NEXT: argand.require signed(n) <= -1
  argand.require signed(n) < 0
  // CHECK-NEXT: argand.size max(signed(n), 0)
  %0 = argand.size max(signed(n), 0)
  return
}

// CHECK-LABEL: @assert
func.func @assert(%fits: !argand.tensor<[S], i1>, %index: !up) {
  // CHECK-NEXT: argand.assert %arg0, %arg1 "index {} is out of range"
  argand.assert %fits, %index "index {} is out of range" : !argand.tensor<[S], i1>, !up
  return
}
