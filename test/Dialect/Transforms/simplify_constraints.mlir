// RUN: argand-opt %s --argand-simplify-constraints --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s

!x = !argand.tensor<[S, T], f32>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: @congruences_and_bounds_combine
// CHECK-NEXT: argand.require S mod 12 == 0
// CHECK-NEXT: argand.require S >= 12
// CHECK-NEXT: return
func.func @congruences_and_bounds_combine(%x: !x) {
  argand.require S mod 4 == 0
  argand.require S mod 6 == 0
  argand.require S > 3
  return
}

// CHECK-LABEL: @each_end_keeps_its_line
// CHECK-NEXT: argand.require S <= 50 loc("upper")
// CHECK-NEXT: argand.require S >= 5 loc("lower")
// CHECK-NEXT: return
func.func @each_end_keeps_its_line(%x: !x) {
  argand.require S >= 2 loc("loose")
  argand.require 2*S <= 101 loc("upper")
  argand.require S floordiv 5 >= 1 loc("lower")
  return
}

// CHECK-LABEL: @a_fixed_size_is_substituted
// CHECK-NEXT: argand.require S == 3
// CHECK-NEXT: argand.require T <= 30
// CHECK-NEXT: return
func.func @a_fixed_size_is_substituted(%x: !x) {
  argand.require 2*S == 6
  argand.require S*T <= 90
  return
}

// CHECK-LABEL: @a_divisor_is_tested
// CHECK-NEXT: argand.require T >= 1
// CHECK-NEXT: argand.require S mod T == 0
// CHECK-NEXT: return
func.func @a_divisor_is_tested(%x: !x) {
  argand.require T*(S floordiv T) == S
  return
}

// CHECK-LABEL: @data_does_not_replace_an_earlier_check
// CHECK-NEXT: argand.require S >= 1
// CHECK-NEXT: argand.bind u0
// CHECK-NEXT: argand.require u0 >= 2
// CHECK-NEXT: argand.require S >= u0
// CHECK-NEXT: return
func.func @data_does_not_replace_an_earlier_check(%x: !x, %n: !n) {
  argand.bind u0 = %n : !n
  argand.require u0 >= 2
  argand.require u0 <= S
  argand.require S >= 1
  return
}

// CHECK-LABEL: @a_number_is_checked_with_the_sizes
// CHECK-NEXT: argand.bind signed(n)
// CHECK-NEXT: argand.require signed(n) >= 2
// CHECK-NEXT: argand.require S >= signed(n)
// CHECK-NEXT: return
func.func @a_number_is_checked_with_the_sizes(%x: !x, %n: !n {argand.scalar}) {
  argand.require S >= 1
  argand.bind signed(n) = %n : !n
  argand.require signed(n) >= 2
  argand.require signed(n) <= S
  return
}
