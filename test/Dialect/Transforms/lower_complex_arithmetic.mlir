// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-lower-complex | FileCheck %t --implicit-check-not="complex<"

// A map takes the real, then the imaginary part of each operand.

!x = !argand.tensor<[S], f32>
!z = !argand.tensor<[S], complex<f32>>
!scalar = !argand.tensor<[], complex<f32>>

// CHECK-LABEL: @add
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.addf %[[A]], %[[C]]
// CHECK-DAG: %[[IM:.*]] = arith.addf %[[B]], %[[D]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @add(%z: !z, %w: !z) {
  %0 = argand.add %z, %w : !z, !z
  return
}

// CHECK-LABEL: @complex_plus_real
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[X:.*]]: f32):
// CHECK-NEXT: %[[RE:.*]] = arith.addf %[[A]], %[[X]]
// CHECK-NEXT: argand.yield %[[RE]], %[[B]]
func.func @complex_plus_real(%z: !z, %x: !x) {
  %0 = argand.add %z, %x : !z, !x
  return
}

// CHECK-LABEL: @real_plus_complex
// CHECK: ^bb0(%[[X:.*]]: f32, %[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-NEXT: %[[RE:.*]] = arith.addf %[[X]], %[[A]]
// CHECK-NEXT: argand.yield %[[RE]], %[[B]]
func.func @real_plus_complex(%x: !x, %z: !z) {
  %0 = argand.add %x, %z : !x, !z
  return
}

// CHECK-LABEL: @sub
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.subf %[[A]], %[[C]]
// CHECK-DAG: %[[IM:.*]] = arith.subf %[[B]], %[[D]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @sub(%z: !z, %w: !z) {
  %0 = argand.sub %z, %w : !z, !z
  return
}

// CHECK-LABEL: @complex_minus_real
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[X:.*]]: f32):
// CHECK-NEXT: %[[RE:.*]] = arith.subf %[[A]], %[[X]]
// CHECK-NEXT: argand.yield %[[RE]], %[[B]]
func.func @complex_minus_real(%z: !z, %x: !x) {
  %0 = argand.sub %z, %x : !z, !x
  return
}

// CHECK-LABEL: @real_minus_complex
// CHECK: ^bb0(%[[X:.*]]: f32, %[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.subf %[[X]], %[[A]]
// CHECK-DAG: %[[ZERO:.*]] = arith.constant 0.0
// CHECK-DAG: %[[IM:.*]] = arith.subf %[[ZERO]], %[[B]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @real_minus_complex(%x: !x, %z: !z) {
  %0 = argand.sub %x, %z : !x, !z
  return
}

// CHECK-LABEL: @mul
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[AC:.*]] = arith.mulf %[[A]], %[[C]]
// CHECK-DAG: %[[BD:.*]] = arith.mulf %[[B]], %[[D]]
// CHECK-DAG: %[[AD:.*]] = arith.mulf %[[A]], %[[D]]
// CHECK-DAG: %[[BC:.*]] = arith.mulf %[[B]], %[[C]]
// CHECK-DAG: %[[RE:.*]] = arith.subf %[[AC]], %[[BD]]
// CHECK-DAG: %[[IM:.*]] = arith.addf %[[AD]], %[[BC]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @mul(%z: !z, %w: !z) {
  %0 = argand.mul %z, %w : !z, !z
  return
}

// CHECK-LABEL: @scalar_on_the_right
// CHECK: %[[Z_RE:.*]], %[[Z_IM:.*]] = argand.deinterleave %arg0
// CHECK: %[[SCALAR:.*]]:2 = argand.map()
// CHECK-NEXT: %[[TWO:.*]] = arith.constant 2.0{{.*}} : f32
// CHECK-NEXT: %[[THREE:.*]] = arith.constant -3.0{{.*}} : f32
// CHECK-NEXT: argand.yield %[[TWO]], %[[THREE]]
// CHECK: %[[C_RE:.*]] = argand.reindex %[[SCALAR]]#0 by (d0) -> ()
// CHECK: %[[C_IM:.*]] = argand.reindex %[[SCALAR]]#1 by (d0) -> ()
// CHECK: argand.map(%[[Z_RE]], %[[Z_IM]], %[[C_RE]], %[[C_IM]])
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[AC:.*]] = arith.mulf %[[A]], %[[C]]
// CHECK-DAG: %[[BD:.*]] = arith.mulf %[[B]], %[[D]]
// CHECK-DAG: %[[AD:.*]] = arith.mulf %[[A]], %[[D]]
// CHECK-DAG: %[[BC:.*]] = arith.mulf %[[B]], %[[C]]
// CHECK-DAG: %[[RE:.*]] = arith.subf %[[AC]], %[[BD]]
// CHECK-DAG: %[[IM:.*]] = arith.addf %[[AD]], %[[BC]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @scalar_on_the_right(%z: !z) {
  %c = argand.constant(2.0, -3.0) : !scalar
  %0 = argand.mul %z, %c : !z, !scalar
  return
}

// CHECK-LABEL: @scalar_on_the_left
// CHECK: %[[C_RE:.*]] = argand.reindex %re by (d0) -> ()
// CHECK: %[[C_IM:.*]] = argand.reindex %im by (d0) -> ()
// CHECK: argand.map(%[[C_RE]], %[[C_IM]], %re_0, %im_1)
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[AC:.*]] = arith.mulf %[[A]], %[[C]]
// CHECK-DAG: %[[BD:.*]] = arith.mulf %[[B]], %[[D]]
// CHECK-DAG: %[[AD:.*]] = arith.mulf %[[A]], %[[D]]
// CHECK-DAG: %[[BC:.*]] = arith.mulf %[[B]], %[[C]]
// CHECK-DAG: %[[RE:.*]] = arith.subf %[[AC]], %[[BD]]
// CHECK-DAG: %[[IM:.*]] = arith.addf %[[AD]], %[[BC]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @scalar_on_the_left(%c: !scalar, %z: !z) {
  %0 = argand.mul %c, %z : !scalar, !z
  return
}

// A multiplication by zero would turn an infinite part into NaN.
// CHECK-LABEL: @complex_times_real
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[X:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.mulf %[[A]], %[[X]]
// CHECK-DAG: %[[IM:.*]] = arith.mulf %[[B]], %[[X]]
// CHECK-NOT: arith
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @complex_times_real(%z: !z, %x: !x) {
  %0 = argand.mul %z, %x : !z, !x
  return
}

// CHECK-LABEL: @real_times_complex
// CHECK: ^bb0(%[[X:.*]]: f32, %[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.mulf %[[X]], %[[A]]
// CHECK-DAG: %[[IM:.*]] = arith.mulf %[[X]], %[[B]]
// CHECK-NOT: arith
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @real_times_complex(%x: !x, %z: !z) {
  %0 = argand.mul %x, %z : !x, !z
  return
}

// CHECK-LABEL: @complex_by_real
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[X:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.divf %[[A]], %[[X]]
// CHECK-DAG: %[[IM:.*]] = arith.divf %[[B]], %[[X]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @complex_by_real(%z: !z, %x: !x) {
  %0 = argand.div %z, %x : !z, !x
  return
}

// CHECK-LABEL: @a_complex_divisor_is_scaled_first
// CHECK: arith.bitcast %{{.*}} : f32 to i
// CHECK-COUNT-2: arith.divf
// CHECK: argand.yield %{{.*}}, %{{.*}} : f32, f32
func.func @a_complex_divisor_is_scaled_first(%z: !z, %w: !z) {
  %0 = argand.div %z, %w : !z, !z
  return
}

// CHECK-LABEL: @real_by_complex
// CHECK: argand.map(%arg0, %re, %im)
// CHECK-COUNT-2: arith.divf
// CHECK: argand.yield %{{.*}}, %{{.*}} : f32, f32
func.func @real_by_complex(%x: !x, %z: !z) {
  %0 = argand.div %x, %z : !x, !z
  return
}

// CHECK-LABEL: @neg
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.negf %[[A]]
// CHECK-DAG: %[[IM:.*]] = arith.negf %[[B]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @neg(%z: !z) {
  %0 = argand.neg %z : !z
  return
}
