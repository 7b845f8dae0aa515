// RUN: argand-opt %s --argand-decompose | FileCheck %s
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-decompose | FileCheck %t

!x = !argand.tensor<[S], f32>
!n = !argand.tensor<[S], i32>

// CHECK-LABEL: @floats
// CHECK: argand.map(%arg0, %arg1)
// CHECK: arith.addf %arg2, %arg3 : f32
// CHECK: arith.subf %arg2, %arg3 : f32
// CHECK: arith.mulf %arg2, %arg3 : f32
// CHECK: arith.divf %arg2, %arg3 : f32
// CHECK: math.powf %arg2, %arg3 : f32
// CHECK: arith.negf %arg2 : f32
func.func @floats(%a: !x, %b: !x) {
  %0 = argand.add %a, %b : !x, !x
  %1 = argand.sub %a, %b : !x, !x
  %2 = argand.mul %a, %b : !x, !x
  %3 = argand.div %a, %b : !x, !x
  %4 = argand.pow %a, %b : !x, !x
  %5 = argand.neg %a : !x
  return
}

// CHECK-LABEL: @integers
// CHECK: arith.addi %arg2, %arg3 : i32
// CHECK: arith.subi %arg2, %arg3 : i32
// CHECK: arith.muli %arg2, %arg3 : i32
// CHECK: arith.subi %c0_i32, %arg2 : i32
func.func @integers(%a: !n, %b: !n) {
  %0 = argand.add %a, %b : !n, !n
  %1 = argand.sub %a, %b : !n, !n
  %2 = argand.mul %a, %b : !n, !n
  %3 = argand.neg %a : !n
  return
}

// CHECK-LABEL: @functions
// CHECK: math.sin %
// CHECK: math.cos %
// CHECK: math.exp %
// CHECK: math.log %
// CHECK: math.sqrt %
func.func @functions(%x: !x) {
  %0 = argand.sin %x : !x
  %1 = argand.cos %x : !x
  %2 = argand.exp %x : !x
  %3 = argand.log %x : !x
  %4 = argand.sqrt %x : !x
  return
}

// CHECK-LABEL: @real_and_conj_of_real
// CHECK-NEXT: %[[CONJ:.*]] = argand.map(%arg0)
// CHECK-NEXT: ^bb0(%[[A:.*]]: f32):
// CHECK-NEXT: argand.yield %[[A]]
// CHECK: return %{{.*}}, %[[CONJ]]
func.func @real_and_conj_of_real(%x: !x) -> (!x, !x) {
  %0 = argand.conj %x : !x
  %1 = argand.real %x : !x
  return %1, %0 : !x, !x
}

// CHECK-LABEL: @operands_are_broadcast_first
// CHECK-NEXT: %[[A:.*]] = argand.reindex %arg0 by (d0, d1) -> (d0, 0)
// CHECK-NEXT: %[[B:.*]] = argand.reindex %arg1 by (d0, d1) -> (d1)
// CHECK-NEXT: argand.map(%[[A]], %[[B]])
func.func @operands_are_broadcast_first(%a: !argand.tensor<[B, 1], f32>, %b: !x) {
  %0 = argand.add %a, %b : !argand.tensor<[B, 1], f32>, !x
  return
}

// CHECK-LABEL: @constant
// CHECK-NEXT: argand.map() : () -> !argand.tensor<[S], f32>
// CHECK-NEXT: arith.constant -3.000000e+00 : f32
func.func @constant(%x: !x) {
  %0 = argand.constant(-3) : !x
  return
}

// CHECK-LABEL: @reductions
// CHECK: argand.reduce(%arg0) over [0] identity(0.000000e+00)
// CHECK: arith.addf
// CHECK: argand.reduce(%arg1) over [0] identity(1)
// CHECK: arith.muli
func.func @reductions(%x: !x, %n: !n) {
  %0 = argand.sum %x over [0] : !x
  %1 = argand.prod %n over [0] : !n
  return
}

// CHECK-LABEL: @complex_ops_stay
// CHECK-NEXT: argand.polar
// CHECK-NEXT: argand.transpose
func.func @complex_ops_stay(%x: !x) {
  %0 = argand.polar %x, %x : !x, !x
  %1 = argand.transpose %0 [0] : !argand.tensor<[S], complex<f32>>
  return
}
