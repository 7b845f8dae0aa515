// RUN: argand-opt %s --canonicalize | FileCheck %s

!x = !argand.tensor<[B, S], f32>
!flat = !argand.tensor<[B*S], f32>
!swapped = !argand.tensor<[S, B], f32>
!square = !argand.tensor<[S, S], f32>

// CHECK-LABEL: @views_that_change_nothing
// CHECK-NEXT: return %arg0
func.func @views_that_change_nothing(%x: !x) -> !x {
  %0 = argand.cast %x : !x -> !x
  %1 = argand.reshape %0 : !x -> !x
  %2 = argand.broadcast %1 : !x -> !x
  %3 = argand.transpose %2 [0, 1] : !x
  %4 = argand.slice %3 axis 1 from 0 to S : !x
  %5 = argand.concat %4 axis 0 : !x
  return %5 : !x
}

// CHECK-LABEL: @cast_there_and_back
// CHECK-NEXT: return %arg0
func.func @cast_there_and_back(%x: !x) -> !x {
  %0 = argand.cast %x : !x -> !square
  %1 = argand.cast %0 : !square -> !x
  return %1 : !x
}

// CHECK-LABEL: @reshape_of_reshape
// CHECK-NEXT: argand.reshape %arg0 : {{.*}} -> !argand.tensor<[S, B], f32>
// CHECK-NEXT: return
func.func @reshape_of_reshape(%x: !x) -> !swapped {
  %0 = argand.reshape %x : !x -> !flat
  %1 = argand.reshape %0 : !flat -> !swapped
  return %1 : !swapped
}

// CHECK-LABEL: @broadcast_of_broadcast
// CHECK-NEXT: argand.broadcast %arg0 : !argand.tensor<[], f32> -> !argand.tensor<[B, S], f32>
// CHECK-NEXT: return
func.func @broadcast_of_broadcast(%c: !argand.tensor<[], f32>, %x: !x) -> !x {
  %0 = argand.broadcast %c : !argand.tensor<[], f32> -> !argand.tensor<[S], f32>
  %1 = argand.broadcast %0 : !argand.tensor<[S], f32> -> !x
  return %1 : !x
}

// CHECK-LABEL: @transpose_of_square_stays
// CHECK-NEXT: argand.transpose
func.func @transpose_of_square_stays(%x: !square) -> !square {
  %0 = argand.transpose %x [1, 0] : !square
  return %0 : !square
}

!z = !argand.tensor<[S], complex<f32>>
!pairs = !argand.tensor<[S, 2], f32>

// CHECK-LABEL: @pair_views_cancel
// CHECK-NEXT: return %arg0, %arg1
func.func @pair_views_cancel(%z: !z, %pairs: !pairs) -> (!z, !pairs) {
  %0 = argand.view_as_real %z : !z
  %1 = argand.view_as_complex %0 : !pairs
  %2 = argand.view_as_complex %pairs : !pairs
  %3 = argand.view_as_real %2 : !z
  return %1, %3 : !z, !pairs
}
