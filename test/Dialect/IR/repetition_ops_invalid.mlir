// RUN: argand-opt %s --split-input-file --verify-diagnostics

!three = !argand.tensor<[3], f32>
func.func @missing_axis(%x: !three) {
  // expected-error @below {{the shape [3] has no axis 1}}
  %0 = argand.flip %x axis 1 : !three
  return
}

// -----

!empty = !argand.tensor<[0], f32>
func.func @negative_tile(%x: !empty) {
  // expected-error @below {{needs the count -1 not to be negative}}
  %0 = argand.tile %x axis 0 times -1 : !empty
  return
}

// -----

!empty = !argand.tensor<[0], f32>
func.func @negative_repetition(%x: !empty) {
  // expected-error @below {{needs the count -2 not to be negative}}
  %0 = argand.repeat_interleave %x axis 0 times -2 : !empty
  return
}

// -----

!three = !argand.tensor<[3], f32>
func.func @zero_step(%x: !three) {
  // expected-error @below {{the step must be positive}}
  %0 = argand.unfold %x axis 0 size 2 step 0 : !three
  return
}

// -----

!three = !argand.tensor<[3], f32>
func.func @wide_window(%x: !three) {
  // expected-error @below {{needs a window of 4 to fit the size 3}}
  %0 = argand.unfold %x axis 0 size 4 : !three
  return
}

// -----

!three = !argand.tensor<[3], f32>
func.func @wide_reflection(%x: !three) {
  // expected-error @below {{needs the padding 3 to be less than the size 3}}
  %0 = argand.pad %x axis 0 reflect before 0 after 3 : !three
  return
}

// -----

!three = !argand.tensor<[3], f32>
func.func @more_than_one_turn(%x: !three) {
  // expected-error @below {{needs the padding 4 not to pass the size 3}}
  %0 = argand.pad %x axis 0 circular before 4 after 0 : !three
  return
}

// -----

!empty = !argand.tensor<[0], f32>
func.func @nothing_to_replicate(%x: !empty) {
  // expected-error @below {{needs an element to replicate}}
  %0 = argand.pad %x axis 0 replicate before 1 after 1 : !empty
  return
}

// -----

!three = !argand.tensor<[3], f32>
func.func @dropping_too_much(%x: !three) {
  // expected-error @below {{negative}}
  %0 = argand.pad %x axis 0 replicate before -2 after -2 : !three
  return
}
