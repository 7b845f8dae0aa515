// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-lower-complex | FileCheck %t --implicit-check-not="complex<"

// An op that only moves elements is applied to each part, with the same axes.

!z = !argand.tensor<[B, S], complex<f32>>

// CHECK-LABEL: @transpose
// CHECK: %[[RE:.*]] = argand.transpose %re [1, 0]
// CHECK: %[[IM:.*]] = argand.transpose %im [1, 0]
// CHECK: argand.interleave %[[RE]], %[[IM]]
func.func @transpose(%z: !z) -> !argand.tensor<[S, B], complex<f32>> {
  %0 = argand.transpose %z [1, 0] : !z
  return %0 : !argand.tensor<[S, B], complex<f32>>
}

// CHECK-LABEL: @slice
// CHECK: argand.slice %re axis 1 from 1 to S step 2
// CHECK: argand.slice %im axis 1 from 1 to S step 2
func.func @slice(%z: !z) {
  %0 = argand.slice %z axis 1 from 1 to S step 2 : !z
  return
}

// CHECK-LABEL: @concat
// CHECK: argand.concat %re, %re_0 axis 1
// CHECK: argand.concat %im, %im_1 axis 1
func.func @concat(%z: !z, %w: !z) {
  %0 = argand.concat %z, %w axis 1 : !z, !z
  return
}

// CHECK-LABEL: @reshape
// CHECK: argand.reshape %re : {{.*}} -> !argand.tensor<[B*S], f32>
// CHECK: argand.reshape %im : {{.*}} -> !argand.tensor<[B*S], f32>
func.func @reshape(%z: !z) {
  %0 = argand.reshape %z : !z -> !argand.tensor<[B*S], complex<f32>>
  return
}

// CHECK-LABEL: @broadcast
// CHECK: argand.broadcast %re : {{.*}} -> !argand.tensor<[3, B, S], f32>
// CHECK: argand.broadcast %im : {{.*}} -> !argand.tensor<[3, B, S], f32>
func.func @broadcast(%z: !z) {
  %0 = argand.broadcast %z : !z -> !argand.tensor<[3, B, S], complex<f32>>
  return
}

// CHECK-LABEL: @cast
// CHECK: argand.cast %re : {{.*}} -> !argand.tensor<[S, S], f32>
// CHECK: argand.cast %im : {{.*}} -> !argand.tensor<[S, S], f32>
func.func @cast(%z: !z) {
  %0 = argand.cast %z : !z -> !argand.tensor<[S, S], complex<f32>>
  return
}

// CHECK-LABEL: @reindex
// CHECK: argand.reindex %re by (d0) -> (d0, 0)
// CHECK: argand.reindex %im by (d0) -> (d0, 0)
func.func @reindex(%z: !z) {
  %0 = argand.reindex %z by (i) -> (i, 0) : !z -> !argand.tensor<[B], complex<f32>>
  return
}
