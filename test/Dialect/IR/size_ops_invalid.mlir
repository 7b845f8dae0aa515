// RUN: argand-opt %s --split-input-file --verify-diagnostics

func.func @never_true(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{holds for no size}}
  argand.require 2*S == 1
  return
}

// -----

func.func @no_comparison(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{expected a comparison of sizes}}
  argand.require S + 1
  return
}

// -----

func.func @assignment(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{expected '==', not '='}}
  argand.require S = 1
  return
}

// -----

func.func @complex_constant_with_one_part() {
  // expected-error @below {{needs 2 numbers, not 1}}
  %0 = argand.constant(1.0) : !argand.tensor<[], complex<f32>>
  return
}

// -----

func.func @real_constant_with_two_parts() {
  // expected-error @below {{needs 1 number, not 2}}
  %0 = argand.constant(1.0, 2.0) : !argand.tensor<[], f32>
  return
}

// -----

func.func @float_as_integer() {
  // expected-error @below {{cannot make 'i32' from 1.5}}
  %0 = argand.constant(1.5) : !argand.tensor<[], i32>
  return
}

// -----

func.func @string_as_number() {
  // expected-error @below {{cannot make 'f32' from "one"}}
  %0 = argand.constant("one") : !argand.tensor<[], f32>
  return
}

// -----

func.func @zero_step() {
  // expected-error @below {{the step must not be zero}}
  %0 = argand.arange 0 to 4 step 0
  return
}

// -----

func.func @step_leads_away(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{the step leads away from the end}}
  %0 = argand.arange S + 1 to 0
  return
}

// -----

!x = !argand.tensor<[S], f32>
!n = !argand.tensor<[], i64>
func.func @bound_expression(%x: !x, %n: !n) {
  // expected-error @below {{needs a symbol, not 2*S}}
  argand.bind 2*S = %n : !n
  return
}

// -----

!i = !argand.tensor<[N], i64>
func.func @bound_to_a_vector(%i: !i) {
  // expected-error @below {{needs a tensor with no axes}}
  argand.bind u0 = %i : !i
  return
}

// -----

!x = !argand.tensor<[S], f32>
!n = !argand.tensor<[], i64>
func.func @bound_by_the_signature(%x: !x, %n: !n) {
  // expected-error @below {{reuses the name 'S'}}
  argand.bind S = %n : !n
  return
}

// -----

!n = !argand.tensor<[], i64>
func.func @bound_with_both_signs(%n: !n) {
  argand.bind u0 = %n : !n
  // expected-error @below {{reuses the name 'u0'}}
  argand.bind signed(u0) = %n : !n
  return
}

// -----

!n = !argand.tensor<[], i64>
func.func @bound_in_a_later_block(%n: !n) {
  return
^later:
  // expected-error @below {{must be in a function's entry block}}
  argand.bind u0 = %n : !n
  return
}

// -----

!n = !argand.tensor<[], i64>
// expected-note @below {{or an earlier 'argand.bind' must set it}}
func.func @used_before_it_is_bound(%n: !n) {
  // expected-error @below {{uses the unknown size 'u0'}}
  %0 = argand.size u0
  argand.bind u0 = %n : !n
  return
}

// -----

!i = !argand.tensor<[N], i64>
!mask = !argand.tensor<[S], i1>
func.func @shown_values_of_another_shape(%m: !mask, %i: !i) {
  // expected-error @below {{needs tensors of one shape, not [S] and [N]}}
  argand.assert %m, %i "wrong" : !mask, !i
  return
}
