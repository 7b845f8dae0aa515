// RUN: argand-opt %s --split-input-file --verify-diagnostics

func.func @two_precisions(%a: !argand.tensor<[S], f64>, %b: !argand.tensor<[S], complex<f32>>) {
  // expected-error @below {{the operands hold 'f64' and 'complex<f32>'; give them one precision with 'argand.convert'}}
  %0 = argand.add %a, %b : !argand.tensor<[S], f64>, !argand.tensor<[S], complex<f32>>
  return
}

// -----

func.func @different_sizes(%a: !argand.tensor<[S, 3], f32>, %b: !argand.tensor<[4], f32>) {
  // expected-error-re @below {{cannot broadcast [S, 3] with [4]: axis 1 has sizes 3 and 4{{$}}}}
  %0 = argand.add %a, %b : !argand.tensor<[S, 3], f32>, !argand.tensor<[4], f32>
  return
}

// -----

func.func @dynamic_sizes_never_broadcast(%a: !argand.tensor<[S], f32>, %b: !argand.tensor<[T], f32>) {
  // expected-error @below {{axis 0 has sizes S and T; if they are equal, join them with 'argand.cast'}}
  %0 = argand.mul %a, %b : !argand.tensor<[S], f32>, !argand.tensor<[T], f32>
  return
}

// -----

func.func @bfloat_parts(%a: !argand.tensor<[S], bf16>, %z: !argand.tensor<[S], bf16>) {
  // expected-error @below {{complex numbers have f16, f32 or f64 parts, not 'bf16'}}
  %0 = argand.complex %a, %z : !argand.tensor<[S], bf16>, !argand.tensor<[S], bf16>
  return
}

// -----

func.func @builtin_tensor(%a: tensor<4xf32>) {
  // expected-error @below {{must be tensor of numbers}}
  %0 = "argand.neg"(%a) : (tensor<4xf32>) -> !argand.tensor<[4], f32>
  return
}

// -----

func.func @arithmetic_on_booleans(%a: !argand.tensor<[S], i1>) {
  // expected-error @below {{must be tensor of numbers}}
  %0 = argand.add %a, %a : !argand.tensor<[S], i1>, !argand.tensor<[S], i1>
  return
}

// -----

func.func @division_of_integers(%a: !argand.tensor<[S], i32>) {
  // expected-error @below {{must be tensor of real or complex floats}}
  %0 = argand.div %a, %a : !argand.tensor<[S], i32>, !argand.tensor<[S], i32>
  return
}

// -----

func.func @complex_floor(%z: !argand.tensor<[S], complex<f32>>) {
  // expected-error @below {{must be tensor of real floats}}
  %0 = argand.floor %z : !argand.tensor<[S], complex<f32>>
  return
}

// -----

func.func @imag_of_real(%a: !argand.tensor<[S], f32>) {
  // expected-error @below {{must be tensor of complex values}}
  %0 = argand.imag %a : !argand.tensor<[S], f32>
  return
}

// -----

func.func @frozen_result_size(%a: !argand.tensor<[S], f32>) {
  // expected-error @+2 {{failed to infer returned types}}
  // expected-error @below {{are incompatible with return type(s)}}
  %0 = "argand.neg"(%a) : (!argand.tensor<[S], f32>) -> !argand.tensor<[8], f32>
  return
}

// -----

func.func @convert_changes_shape(%a: !argand.tensor<[S], f32>) {
  // expected-error @below {{cannot change the shape from [S] to [8]}}
  %0 = argand.convert %a : !argand.tensor<[S], f32> -> !argand.tensor<[8], f64>
  return
}

// -----

!j = !argand.tensor<[S], i64>
func.func @rounding_an_integer(%x: !j) {
  // expected-error @below {{must be tensor of real floats}}
  %0 = argand.floor %x : !j
  return
}

// -----

!z = !argand.tensor<[S], complex<f32>>
func.func @order_of_complex_numbers(%z: !z) {
  // expected-error @below {{must be tensor of real numbers}}
  %0 = argand.lt %z, %z : !z, !z
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @bits_of_a_float(%x: !x) {
  // expected-error @below {{must be tensor of integers or booleans}}
  %0 = argand.not %x : !x
  return
}

// -----

!x = !argand.tensor<[S], i32>
func.func @remainder_of_narrow_integers(%x: !x) {
  // expected-error @below {{must be tensor of i64 or real floats}}
  %0 = argand.remainder %x, %x : !x, !x
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @float_as_a_condition(%x: !x) {
  // expected-error @below {{must be tensor of i1}}
  %0 = argand.where %x, %x, %x : !x, !x, !x
  return
}

// -----

!x = !argand.tensor<[S], f32>
!j = !argand.tensor<[S], i64>
!mask = !argand.tensor<[S], i1>
func.func @choice_of_two_types(%m: !mask, %x: !x, %j: !j) {
  // expected-error @below {{the operands hold 'f32' and 'i64'}}
  %0 = argand.where %m, %x, %j : !mask, !x, !j
  return
}

// -----

!i = !argand.tensor<[N], i64>
!mask = !argand.tensor<[S], i1>
func.func @condition_of_another_size(%m: !mask, %i: !i) {
  // expected-error @below {{cannot broadcast [S] with [N]}}
  %0 = argand.where %m, %i, %i : !mask, !i, !i
  return
}
