// RUN: argand-opt %s --argand-lower-complex | FileCheck %s --implicit-check-not="complex<"
// RUN: sed s/f32/f64/g %s > %t
// RUN: argand-opt %t --argand-lower-complex | FileCheck %t --implicit-check-not="complex<"

!z = !argand.tensor<[B, S], complex<f32>>

// CHECK-LABEL: @sum
// CHECK: argand.reduce(%re, %im) over [0, 1] identity(0.000000e+00, 0.000000e+00)
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[RE:.*]] = arith.addf %[[A]], %[[C]]
// CHECK-DAG: %[[IM:.*]] = arith.addf %[[B]], %[[D]]
// CHECK: argand.yield %[[RE]], %[[IM]]
func.func @sum(%z: !z) {
  %0 = argand.sum %z over [0, 1] : !z
  return
}

// CHECK-LABEL: @prod_takes_both_parts_through_one_combiner
// CHECK: %[[PARTS:.*]]:2 = argand.reduce(%re, %im) over [1] identity(1.000000e+00, 0.000000e+00)
// CHECK: ^bb0(%[[A:.*]]: f32, %[[B:.*]]: f32, %[[C:.*]]: f32, %[[D:.*]]: f32):
// CHECK-DAG: %[[AC:.*]] = arith.mulf %[[A]], %[[C]]
// CHECK-DAG: %[[BD:.*]] = arith.mulf %[[B]], %[[D]]
// CHECK-DAG: %[[AD:.*]] = arith.mulf %[[A]], %[[D]]
// CHECK-DAG: %[[BC:.*]] = arith.mulf %[[B]], %[[C]]
// CHECK-DAG: %[[RE:.*]] = arith.subf %[[AC]], %[[BD]]
// CHECK-DAG: %[[IM:.*]] = arith.addf %[[AD]], %[[BC]]
// CHECK: argand.yield %[[RE]], %[[IM]]
// CHECK: argand.interleave %[[PARTS]]#0, %[[PARTS]]#1 : !argand.tensor<[B], f32>
func.func @prod_takes_both_parts_through_one_combiner(%z: !z)
    -> !argand.tensor<[B], complex<f32>> {
  %0 = argand.prod %z over [1] : !z
  return %0 : !argand.tensor<[B], complex<f32>>
}
