// RUN: argand-opt %s --split-input-file --verify-diagnostics

!i = !argand.tensor<[N], i64>
!matrix = !argand.tensor<[S, D], f32>
func.func @an_axis_without_indices(%x: !matrix, %i: !i) {
  // expected-error @below {{expected at least one tensor of indices, and an axis for each}}
  %0 = argand.gather %x[%i] along [0, 1] keep [] : !matrix, !i
  return
}

// -----

!i = !argand.tensor<[N], i64>
!j = !argand.tensor<[S], i64>
!matrix = !argand.tensor<[S, D], f32>
func.func @indices_of_two_shapes(%x: !matrix, %i: !i, %j: !j) {
  // expected-error @below {{needs tensors of one shape, not [N] and [S]}}
  %0 = argand.gather %x[%i, %j] along [0, 1] keep [] : !matrix, !i, !j
  return
}

// -----

!i = !argand.tensor<[N], i64>
!matrix = !argand.tensor<[S, D], f32>
func.func @falling_axes(%x: !matrix, %i: !i) {
  // expected-error @below {{in rising order, but found axis 0}}
  %0 = argand.gather %x[%i, %i] along [1, 0] keep [] : !matrix, !i, !i
  return
}

// -----

!matrix = !argand.tensor<[S, D], f32>
!picks = !argand.tensor<[N, D], i64>
func.func @missing_kept_axis(%x: !matrix, %i: !picks) {
  // expected-error @below {{the shape [N, D] has no axis 2}}
  %0 = argand.gather %x[%i] along [0] keep [2] : !matrix, !picks
  return
}

// -----

!i = !argand.tensor<[N], i64>
func.func @kept_twice(%x: !argand.tensor<[S, N, N], f32>, %i: !i) {
  // expected-error @below {{axis 0 is kept twice}}
  %0 = argand.gather %x[%i] along [0] keep [0, 0] : !argand.tensor<[S, N, N], f32>, !i
  return
}

// -----

!matrix = !argand.tensor<[S, D], f32>
!picks = !argand.tensor<[N, D], i64>
func.func @kept_size(%x: !matrix, %i: !picks) {
  // expected-error @below {{the kept axes have the sizes [N], but must have [D]}}
  %0 = argand.gather %x[%i] along [0] keep [0] : !matrix, !picks
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @float_indices(%x: !x) {
  // expected-error @below {{operand #1 must be variadic of tensor of i64}}
  %0 = argand.gather %x[%x] along [0] keep [] : !x, !x
  return
}

// -----

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
func.func @shape_of_updates(%x: !x, %i: !i) {
  // expected-error @below {{needs tensors of one shape, not [S] and [N]}}
  %0 = argand.scatter add %x into %x[%i] along [0] keep [] : !x, !x, !i
  return
}

// -----

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
func.func @type_of_updates(%x: !x, %i: !i) {
  // expected-error @below {{the updates must hold 'f32', as the base does}}
  %0 = argand.scatter add %i into %x[%i] along [0] keep [] : !i, !x, !i
  return
}

// -----

!x = !argand.tensor<[S], f32>
!j = !argand.tensor<[S], i64>
func.func @maximum_of_floats(%x: !x, %j: !j) {
  // expected-error @below {{cannot merge 'f32' by 'max'}}
  %0 = argand.scatter max %x into %x[%j] along [0] keep [] : !x, !x, !j
  return
}

// -----

!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>
func.func @sum_of_booleans(%m: !mask, %j: !j) {
  // expected-error @below {{cannot merge 'i1' by 'add'}}
  %0 = argand.scatter add %m into %m[%j] along [0] keep [] : !mask, !mask, !j
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @missing_sorted_axis(%x: !x) {
  // expected-error @below {{the shape [S] has no axis 1}}
  %0 = argand.argsort %x axis 1 : !x
  return
}

// -----

!z = !argand.tensor<[S], complex<f32>>
func.func @complex_numbers_have_no_order(%z: !z) {
  // expected-error @below {{operand #0 must be}}
  %0 = argand.argsort %z axis 0 : !z
  return
}

// -----

!i = !argand.tensor<[N], i64>
!j = !argand.tensor<[S], i64>
func.func @shape_of_keys(%i: !i, %j: !j) {
  // expected-error @below {{needs tensors of one shape, not [N] and [S]}}
  %0 = argand.sort %i by %j : !i, !j
  return
}

// -----

!n = !argand.tensor<[], i64>
func.func @no_axis_to_sort(%n: !n) {
  // expected-error @below {{the shape [] has no axis 0}}
  %0 = argand.sort %n by %n : !n, !n
  return
}

// -----

!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>
func.func @narrow_keys(%j: !j, %m: !mask) {
  // expected-error @below {{the keys must be i32 or i64, not 'i1'}}
  %0 = argand.sort %j by %m : !j, !mask
  return
}
