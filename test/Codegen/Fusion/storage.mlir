// RUN: argand-opt %s --split-input-file --argand-real-pipeline --argand-fuse | FileCheck %s

// A chain of element-wise ops, views and a reduction stores only its result.

!z = !argand.tensor<[B, S], complex<f32>>
!t = !argand.tensor<[S, B], complex<f32>>
!r = !argand.tensor<[S], complex<f32>>

// CHECK-LABEL: func.func @chain
// CHECK-NEXT: %[[R:.*]] = argand.launch @{{.*}} (%arg0, %arg1) : {{.*}} -> !argand.tensor<[S, 2], f32>
// CHECK-NEXT: return %[[R]]
func.func @chain(%z: !z, %w: !z) -> !r {
  %0 = argand.conj %w : !z
  %1 = argand.mul %z, %0 : !z, !z
  %2 = argand.transpose %1 [1, 0] : !z
  %3 = argand.prod %2 over [1] : !t
  return %3 : !r
}

// -----

// A table of sines is stored once, not computed for each batch row.

!x = !argand.tensor<[B, S], f32>
!row = !argand.tensor<[S], f32>

// CHECK-LABEL: argand.kernel
// CHECK-SAME: for [i0 : n0] {
// CHECK: math.sin
// CHECK-NOT: math.sin
// CHECK: func.func @table
// CHECK-NEXT: %[[TABLE:.*]] = argand.launch {{.*}} -> !argand.tensor<[S], f32>
// CHECK-NEXT: %[[R:.*]] = argand.launch {{.*}} (%arg0, %[[TABLE]])
// CHECK-NEXT: return %[[R]]
func.func @table(%x: !x) -> !x {
  %i = argand.arange 0 to S
  %angle = argand.convert %i : !argand.tensor<[S], i64> -> !row
  %sin = argand.sin %angle : !row
  %0 = argand.mul %x, %sin : !x, !row
  return %0 : !x
}

// -----

!x = !argand.tensor<[B, S], f32>
!row = !argand.tensor<[S], f32>

// CHECK-LABEL: func.func @cheap_values_are_recomputed
// CHECK-NEXT: argand.launch {{.*}} (%arg0, %arg1)
// CHECK-NEXT: return
func.func @cheap_values_are_recomputed(%x: !x, %row: !row) -> !x {
  %twice = argand.add %row, %row : !row, !row
  %0 = argand.mul %x, %twice : !x, !row
  return %0 : !x
}

// -----

!x = !argand.tensor<[S, S], f32>

// CHECK-LABEL: func.func @costly_values_used_twice_are_stored
// CHECK-NEXT: %[[EXP:.*]] = argand.launch {{.*}} (%arg0)
// CHECK-NEXT: argand.launch {{.*}} (%[[EXP]])
// CHECK-NEXT: return
func.func @costly_values_used_twice_are_stored(%x: !x) -> !x {
  %exp = argand.exp %x : !x
  %t = argand.transpose %exp [1, 0] : !x
  %0 = argand.add %exp, %t : !x, !x
  return %0 : !x
}

// -----

!x = !argand.tensor<[B, S], f32>
!row = !argand.tensor<[S], f32>

// CHECK-LABEL: func.func @a_returned_table_is_stored_once
// CHECK-NEXT: %[[TABLE:.*]] = argand.launch {{.*}} (%arg1) : {{.*}} -> !argand.tensor<[S], f32>{{$}}
// CHECK-NEXT: %[[R:.*]] = argand.launch {{.*}} (%arg0, %[[TABLE]])
// CHECK-NEXT: return %[[R]], %[[TABLE]]
func.func @a_returned_table_is_stored_once(%x: !x, %row: !row) -> (!x, !row) {
  %sin = argand.sin %row : !row
  %0 = argand.mul %x, %sin : !x, !row
  return %0, %sin : !x, !row
}

// -----

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: argand.kernel
// CHECK: math.exp
// CHECK-NOT: math.exp
// CHECK: func.func @results_of_one_shape_share_a_kernel
// CHECK-NEXT: %[[R:.*]]:2 = argand.launch
// CHECK-NEXT: return %[[R]]#0, %[[R]]#1
func.func @results_of_one_shape_share_a_kernel(%x: !x) -> (!x, !x) {
  %exp = argand.exp %x : !x
  %0 = argand.add %exp, %x : !x, !x
  %1 = argand.sub %exp, %x : !x, !x
  return %0, %1 : !x, !x
}

// -----

!x = !argand.tensor<[S], f32>

// CHECK-LABEL: func.func @each_result_has_its_own_buffer
// CHECK-NEXT: %[[R:.*]]:2 = argand.launch @copy_0
// CHECK-NEXT: return %[[R]]#0, %[[R]]#1
func.func @each_result_has_its_own_buffer(%x: !x) -> (!x, !x) {
  return %x, %x : !x, !x
}
