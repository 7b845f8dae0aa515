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
