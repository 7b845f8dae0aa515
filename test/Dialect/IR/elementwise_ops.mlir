// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>

// CHECK-LABEL: @binary
func.func @binary(%x: !x, %z: !z) -> (!z, !z, !z, !z, !x, !z, !z) {
  // CHECK-NEXT: argand.add %arg1, %arg0 : !argand.tensor<[S], complex<f32>>, !argand.tensor<[S], f32>
  %0 = argand.add %z, %x : !z, !x
  // CHECK-NEXT: argand.sub %arg0, %arg1
  %1 = argand.sub %x, %z : !x, !z
  // CHECK-NEXT: argand.mul %arg1, %arg1
  %2 = argand.mul %z, %z : !z, !z
  // CHECK-NEXT: argand.div %arg1, %arg0
  %3 = argand.div %z, %x : !z, !x
  // CHECK-NEXT: argand.pow %arg0, %arg0
  %4 = argand.pow %x, %x : !x, !x
  // CHECK-NEXT: argand.polar %arg0, %arg0
  %5 = argand.polar %x, %x : !x, !x
  // CHECK-NEXT: argand.complex %arg0, %arg0
  %6 = argand.complex %x, %x : !x, !x
  return %0, %1, %2, %3, %4, %5, %6 : !z, !z, !z, !z, !x, !z, !z
}

// CHECK-LABEL: @real_functions
func.func @real_functions(%x: !x) -> !x {
  // CHECK-NEXT: argand.sin %arg0 : !argand.tensor<[S], f32>
  %0 = argand.sin %x : !x
  // CHECK-NEXT: argand.cos %0
  %1 = argand.cos %0 : !x
  // CHECK-NEXT: argand.exp %1
  %2 = argand.exp %1 : !x
  // CHECK-NEXT: argand.log %2
  %3 = argand.log %2 : !x
  // CHECK-NEXT: argand.sqrt %3
  %4 = argand.sqrt %3 : !x
  return %4 : !x
}

// CHECK-LABEL: @parts
func.func @parts(%z: !z) -> (!z, !z, !x, !x) {
  // CHECK-NEXT: argand.neg %arg0
  %0 = argand.neg %z : !z
  // CHECK-NEXT: argand.conj %arg0
  %1 = argand.conj %z : !z
  // CHECK-NEXT: argand.real %arg0
  %2 = argand.real %z : !z
  // CHECK-NEXT: argand.imag %arg0
  %3 = argand.imag %z : !z
  return %0, %1, %2, %3 : !z, !z, !x, !x
}

// CHECK-LABEL: @convert
func.func @convert(%x: !argand.tensor<[S], bf16>) -> !z {
  // CHECK-NEXT: argand.convert %arg0 : !argand.tensor<[S], bf16> -> !argand.tensor<[S], complex<f32>>
  %0 = argand.convert %x : !argand.tensor<[S], bf16> -> !z
  return %0 : !z
}

!columns = !argand.tensor<[B, 1, 1], f32>
!rows = !argand.tensor<[S, 0], complex<f32>>

// CHECK-LABEL: @missing_axes_and_ones_broadcast
// CHECK: return %0 : !argand.tensor<[B, S, 0], complex<f32>>
func.func @missing_axes_and_ones_broadcast(%a: !columns, %b: !rows)
    -> !argand.tensor<[B, S, 0], complex<f32>> {
  %0 = argand.mul %a, %b : !columns, !rows
  return %0 : !argand.tensor<[B, S, 0], complex<f32>>
}

!integers = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>

// CHECK-LABEL: @rounding_and_order
func.func @rounding_and_order(%a: !x) -> !x {
  // CHECK-NEXT: argand.log2 %arg0 :
  %0 = argand.log2 %a : !x
  // CHECK-NEXT: argand.floor %arg0 :
  %1 = argand.floor %a : !x
  // CHECK-NEXT: argand.ceil %arg0 :
  %2 = argand.ceil %a : !x
  // CHECK-NEXT: argand.trunc %arg0 :
  %3 = argand.trunc %a : !x
  // CHECK-NEXT: argand.round %arg0 :
  %4 = argand.round %a : !x
  // CHECK-NEXT: argand.abs %arg0 :
  %5 = argand.abs %a : !x
  // CHECK-NEXT: argand.minimum %arg0, %arg0 :
  %6 = argand.minimum %a, %a : !x, !x
  // CHECK-NEXT: argand.maximum %arg0, %arg0 :
  %7 = argand.maximum %a, %a : !x, !x
  return %7 : !x
}

// CHECK-LABEL: @integer_division_and_bits
func.func @integer_division_and_bits(%a: !integers) -> !integers {
  // CHECK-NEXT: argand.floor_divide %arg0, %arg0 :
  %0 = argand.floor_divide %a, %a : !integers, !integers
  // CHECK-NEXT: argand.remainder %arg0, %arg0 :
  %1 = argand.remainder %a, %a : !integers, !integers
  // CHECK-NEXT: argand.and %arg0, %arg0 :
  %2 = argand.and %a, %a : !integers, !integers
  // CHECK-NEXT: argand.or %arg0, %arg0 :
  %3 = argand.or %a, %a : !integers, !integers
  // CHECK-NEXT: argand.xor %arg0, %arg0 :
  %4 = argand.xor %a, %a : !integers, !integers
  // CHECK-NEXT: argand.not %arg0 :
  %5 = argand.not %a : !integers
  return %5 : !integers
}

// CHECK-LABEL: @comparisons_give_booleans
func.func @comparisons_give_booleans(%a: !x) -> !mask {
  // CHECK-NEXT: argand.eq %arg0, %arg0 :
  %0 = argand.eq %a, %a : !x, !x
  // CHECK-NEXT: argand.ne %arg0, %arg0 :
  %1 = argand.ne %a, %a : !x, !x
  // CHECK-NEXT: argand.lt %arg0, %arg0 :
  %2 = argand.lt %a, %a : !x, !x
  // CHECK-NEXT: argand.le %arg0, %arg0 :
  %3 = argand.le %a, %a : !x, !x
  return %3 : !mask
}

// CHECK-LABEL: @where_broadcasts_all_three
func.func @where_broadcasts_all_three(%m: !argand.tensor<[B, 1], i1>, %x: !x, %z: !z)
    -> !argand.tensor<[B, S], complex<f32>> {
  // CHECK-NEXT: argand.where %arg0, %arg1, %arg2
  %0 = argand.where %m, %x, %z : !argand.tensor<[B, 1], i1>, !x, !z
  return %0 : !argand.tensor<[B, S], complex<f32>>
}
