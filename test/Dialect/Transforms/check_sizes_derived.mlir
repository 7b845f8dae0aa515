// RUN: argand-opt %s --argand-check-sizes | FileCheck %s --implicit-check-not=argand.require

!x = !argand.tensor<[S], f32>
!matrix = !argand.tensor<[S, D], f32>
!n = !argand.tensor<[], i64>

// CHECK-LABEL: @any_size_can_be_turned_and_repeated
func.func @any_size_can_be_turned_and_repeated(%x: !matrix) {
  %0 = argand.flip %x axis 0 : !matrix
  %1 = argand.roll %x axis 0 by -D : !matrix
  %2 = argand.tile %x axis 0 times D : !matrix
  %3 = argand.repeat_interleave %x axis 0 times D : !matrix
  %4 = argand.pad %x axis 0 circular before S after 0 : !matrix
  return
}

// CHECK-LABEL: @signed_count
// CHECK: argand.require signed(n) >= 0
func.func @signed_count(%x: !x, %n: !n) {
  argand.bind signed(n) = %n : !n
  %0 = argand.tile %x axis 0 times signed(n) : !x
  return
}

// CHECK-LABEL: @window
// CHECK: argand.require S >= 5
func.func @window(%x: !x) {
  %0 = argand.unfold %x axis 0 size 5 step 3 : !x
  return
}

// CHECK-LABEL: @step_of_a_slice
// CHECK: argand.require D >= 1
func.func @step_of_a_slice(%x: !matrix) {
  %0 = argand.slice %x axis 0 from 0 to S step D : !matrix
  return
}

// CHECK-LABEL: @reflect
// CHECK: argand.require S >= 4
func.func @reflect(%x: !x) {
  %0 = argand.pad %x axis 0 reflect before 3 after 2 : !x
  return
}

// CHECK-LABEL: @circular
// CHECK: argand.require S >= 3
func.func @circular(%x: !x) {
  %0 = argand.pad %x axis 0 circular before 3 after 2 : !x
  return
}

// CHECK-LABEL: @replicate
// CHECK: argand.require S >= 1
func.func @replicate(%x: !x) {
  %0 = argand.pad %x axis 0 replicate before 9 after 9 : !x
  return
}

// CHECK-LABEL: @dropping
// CHECK: argand.require S >= 1
// CHECK: argand.require S >= 3
func.func @dropping(%x: !x) {
  %0 = argand.pad %x axis 0 replicate before -4 after 1 : !x
  return
}

// CHECK-LABEL: @signed_step
// CHECK: argand.require signed(n) ne 0
// CHECK: argand.require signed(n) {{.*}}
func.func @signed_step(%n: !n) {
  argand.bind signed(n) = %n : !n
  %0 = argand.arange 0 to 9 step signed(n)
  return
}

// CHECK-LABEL: @unsigned_symbol_from_data
func.func @unsigned_symbol_from_data(%n: !n) {
  argand.bind u0 = %n : !n
  %0 = argand.arange 0 to u0
  return
}

// CHECK-LABEL: @constraint_follows_its_symbol
// CHECK: argand.bind
// CHECK-NEXT: argand.require signed(n) >= 0
func.func @constraint_follows_its_symbol(%n: !n) {
  argand.bind signed(n) = %n : !n
  %0 = argand.constant(0.0) : !argand.tensor<[signed(n)], f32>
  return
}

// CHECK-LABEL: @a_bound_on_a_signed_symbol_is_used
// CHECK: argand.require signed(n) >= -2
func.func @a_bound_on_a_signed_symbol_is_used(%n: !n) {
  argand.bind signed(n) = %n : !n
  argand.require signed(n) >= -2
  %0 = argand.constant(0.0) : !argand.tensor<[signed(n) + 2], f32>
  return
}

// CHECK-LABEL: @a_signed_factor_proves_nothing
// CHECK: argand.require {{.*}}signed(n)
func.func @a_signed_factor_proves_nothing(%x: !x, %n: !n) {
  argand.bind signed(n) = %n : !n
  %0 = argand.constant(0.0) : !argand.tensor<[S*signed(n)], f32>
  return
}

// CHECK-LABEL: @a_later_read_proves_nothing_before_it
// CHECK: argand.require S >= 4
// CHECK: argand.slice
// CHECK: argand.require S >= u0 + 4
func.func @a_later_read_proves_nothing_before_it(%x: !x, %n: !n) {
  %0 = argand.slice %x axis 0 from 0 to 4 : !x
  argand.bind u0 = %n : !n
  argand.require S >= u0 + 4
  return
}
