// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse | FileCheck %s

// A loop is split so that a reshape needs no division.

// CHECK-LABEL: argand.kernel
// CHECK-SAME: for [i0 : n0, i1 : n1]
// CHECK-NEXT: argand.load %arg0[i0, i1]
// CHECK-NEXT: argand.store %0, %arg1[i0*n1 + i1]
func.func @split(%x: !argand.tensor<[B, S], f32>) -> !argand.tensor<[B*S], f32> {
  %0 = argand.reshape %x : !argand.tensor<[B, S], f32> -> !argand.tensor<[B*S], f32>
  return %0 : !argand.tensor<[B*S], f32>
}

// -----

// Pairs that a reshape has flattened are unrolled, with no branch on parity.

!z = !argand.tensor<[S], complex<f32>>
!flat = !argand.tensor<[2*S], f32>

// CHECK-LABEL: argand.kernel
// CHECK-SAME: for [i0 : n0]
// CHECK-NEXT: %[[RE:.*]] = argand.load %arg0[i0, 0]
// CHECK-NEXT: %[[IM:.*]] = argand.load %arg0[i0, 1]
// CHECK-NEXT: %[[NEG:.*]] = arith.negf %[[IM]]
// CHECK-NEXT: argand.store %[[RE]], %arg1[2*i0]
// CHECK-NEXT: argand.store %[[NEG]], %arg1[2*i0 + 1]
func.func @flattened_pairs(%z: !z) -> !flat {
  %0 = argand.conj %z : !z
  %1 = argand.view_as_real %0 : !z
  %2 = argand.reshape %1 : !argand.tensor<[S, 2], f32> -> !flat
  return %2 : !flat
}

// -----

// Pieces of one size are unrolled too.

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: argand.kernel
// CHECK-SAME: for [i0 : n0]
// CHECK-NEXT: %[[A:.*]] = argand.load %arg0[i0]
// CHECK-NEXT: %[[B:.*]] = argand.load %arg1[i0]
// CHECK-NEXT: argand.store %[[A]], %arg2[i0]
// CHECK-NEXT: argand.store %[[B]], %arg2[i0 + n0]
func.func @equal_pieces(%a: !x, %b: !x) -> !argand.tensor<[2*S], f32> {
  %0 = argand.concat %a, %b axis 0 : !x, !x
  return %0 : !argand.tensor<[2*S], f32>
}

// -----

// Both parts of unequal pieces share one branch.

!z = !argand.tensor<[S], complex<f32>>
!w = !argand.tensor<[T], complex<f32>>
!both = !argand.tensor<[S + T], complex<f32>>

// CHECK-LABEL: argand.kernel
// CHECK-NEXT: argand.branch n0 >= i0 + 1 -> f32, f32 {
// CHECK-NEXT: argand.load %arg0[i0, 0]
// CHECK-NEXT: argand.load %arg0[i0, 1]
// CHECK: } else {
// CHECK-NEXT: argand.load %arg1[i0 - n0, 0]
// CHECK-NEXT: argand.load %arg1[i0 - n0, 1]
// CHECK-NOT: argand.branch
// CHECK: func.func @unequal_pieces
func.func @unequal_pieces(%z: !z, %w: !w) -> !both {
  %0 = argand.concat %z, %w axis 0 : !z, !w
  return %0 : !both
}

// -----

// A slice within one piece needs neither a branch nor the other piece.

!x = !argand.tensor<[S], f32>
!y = !argand.tensor<[T], f32>

// CHECK-LABEL: argand.kernel
// CHECK-NEXT: argand.load %arg0[i0]
// CHECK: func.func @one_piece
// CHECK-NEXT: argand.launch @copy_0 [T] (%arg1)
func.func @one_piece(%x: !x, %y: !y) -> !y {
  %0 = argand.concat %x, %y axis 0 : !x, !y
  %1 = argand.slice %0 axis 0 from S to S + T : !argand.tensor<[S + T], f32>
  return %1 : !y
}

// -----

// An axis of size 1 has no loop.

!x = !argand.tensor<[1, S, 1], f32>

// CHECK-LABEL: argand.kernel
// CHECK-SAME: for [i0 : n0] {
// CHECK-NEXT: argand.load %arg0[0, i0, 0]
func.func @unit_axes(%x: !x) -> !x {
  return %x : !x
}
