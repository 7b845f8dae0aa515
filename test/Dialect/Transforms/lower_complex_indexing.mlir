// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>
!z = !argand.tensor<[S], complex<f32>>

// CHECK-LABEL: @gather_shares_its_indices
// CHECK: argand.gather %re[%arg1]
// CHECK: argand.gather %im[%arg1]
func.func @gather_shares_its_indices(%z: !z, %i: !i) {
  %0 = argand.gather %z[%i] along [0] keep [] : !z, !i
  return
}

// CHECK-LABEL: @scatter_adds_each_part
// CHECK: argand.scatter add %re{{.*}} into %re{{.*}}[%arg2]
// CHECK: argand.scatter add %im{{.*}} into %im{{.*}}[%arg2]
func.func @scatter_adds_each_part(%z: !z, %u: !z, %j: !j) {
  %0 = argand.scatter add %u into %z[%j] along [0] keep [] : !z, !z, !j
  return
}

// CHECK-LABEL: @pad
// CHECK: argand.pad %re axis 0 reflect before 1 after 2
// CHECK: argand.pad %im axis 0 reflect before 1 after 2
func.func @pad(%z: !z) {
  %0 = argand.pad %z axis 0 reflect before 1 after 2 : !z
  return
}

// CHECK-LABEL: @cumprod_takes_both_parts_through_one_combiner
// CHECK: argand.scan(%0#0, %0#1) axis 0 identity(1.000000e+00, 0.000000e+00)
// CHECK-COUNT-4: arith.mulf %{{.*}} : f64
func.func @cumprod_takes_both_parts_through_one_combiner(%z: !z) {
  %0 = argand.cumprod %z axis 0 : !z
  return
}

// CHECK-LABEL: @equality_needs_both_parts
// CHECK: %[[RE:.*]] = arith.cmpf oeq
// CHECK: %[[IM:.*]] = arith.cmpf oeq
// CHECK: arith.andi %[[RE]], %[[IM]]
func.func @equality_needs_both_parts(%z: !z, %w: !z) {
  %0 = argand.eq %z, %w : !z, !z
  return
}

// CHECK-LABEL: @a_real_choice_has_no_imaginary_part
// CHECK: %[[ZERO:.*]] = arith.constant 0.0
// CHECK: arith.select %{{.*}}, %{{.*}}, %[[ZERO]]
func.func @a_real_choice_has_no_imaginary_part(%m: !mask, %z: !z, %x: !x) {
  %0 = argand.where %m, %z, %x : !mask, !z, !x
  return
}
