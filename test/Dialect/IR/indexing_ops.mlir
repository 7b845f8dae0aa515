// RUN: argand-opt %s | argand-opt | FileCheck %s
// RUN: argand-opt %s --mlir-print-op-generic | argand-opt | FileCheck %s

!x = !argand.tensor<[S, D], f32>
!i = !argand.tensor<[N, D], i64>
!picked = !argand.tensor<[N, D], f32>

// CHECK-LABEL: @gather_has_the_shape_of_its_indices
// CHECK-NEXT: argand.gather %arg0[%arg1] along [0] keep [1]
// CHECK-NEXT: argand.gather %arg0[%arg1, %arg1] along [0, 1] keep []
func.func @gather_has_the_shape_of_its_indices(%x: !x, %i: !i) -> (!picked, !picked) {
  %0 = argand.gather %x[%i] along [0] keep [1] : !x, !i
  %1 = argand.gather %x[%i, %i] along [0, 1] keep [] : !x, !i, !i
  return %0, %1 : !picked, !picked
}

// CHECK-LABEL: @scatter_has_the_type_of_its_base
// CHECK-NEXT: argand.scatter add %arg2 into %arg0[%arg1] along [0] keep [1]
// CHECK-NEXT: argand.scatter max %arg1 into %arg1[%arg1] along [0] keep [1]
func.func @scatter_has_the_type_of_its_base(%x: !x, %i: !i, %u: !picked) -> (!x, !i) {
  %0 = argand.scatter add %u into %x[%i] along [0] keep [1] : !picked, !x, !i
  %1 = argand.scatter max %i into %i[%i] along [0] keep [1] : !i, !i, !i
  return %0, %1 : !x, !i
}

// CHECK-LABEL: @argsort
// CHECK-NEXT: argand.argsort %arg0 axis 0 :
// CHECK-NEXT: argand.argsort %arg0 axis 1 descending :
func.func @argsort(%x: !picked) -> (!i, !i) {
  %0 = argand.argsort %x axis 0 : !picked
  %1 = argand.argsort %x axis 1 descending : !picked
  return %0, %1 : !i, !i
}

// CHECK-LABEL: @sort
// CHECK-NEXT: argand.sort %arg0 by %arg1
func.func @sort(%payload: !i, %keys: !argand.tensor<[N, D], i32>) -> !i {
  %0 = argand.sort %payload by %keys : !i, !argand.tensor<[N, D], i32>
  return %0 : !i
}
