// RUN: argand-opt %s --split-input-file --verify-diagnostics

func.func @missing_axis(%x: !argand.tensor<[B, S], f32>) {
  // expected-error @below {{expected distinct axes of the shape [B, S] in rising order, but found axis 2}}
  %0 = argand.sum %x over [2] : !argand.tensor<[B, S], f32>
  return
}

// -----

func.func @falling_axes(%x: !argand.tensor<[B, S], f32>) {
  // expected-error @below {{in rising order, but found axis 0}}
  %0 = argand.prod %x over [1, 0] : !argand.tensor<[B, S], f32>
  return
}

// -----

func.func @repeated_axis(%x: !argand.tensor<[B, S], f32>) {
  // expected-error @below {{in rising order, but found axis 1}}
  %0 = argand.sum %x over [1, 1] : !argand.tensor<[B, S], f32>
  return
}

// -----

func.func @booleans(%x: !argand.tensor<[S], i1>) {
  // expected-error @below {{must be tensor of numbers}}
  %0 = argand.sum %x over [0] : !argand.tensor<[S], i1>
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @missing_running_axis(%x: !x) {
  // expected-error @below {{the shape [S] has no axis -1}}
  %0 = argand.cumsum %x axis -1 : !x
  return
}

// -----

!mask = !argand.tensor<[S], i1>
func.func @running_booleans(%x: !mask) {
  // expected-error @below {{must be tensor of numbers}}
  %0 = argand.cumprod %x axis 0 : !mask
  return
}

// -----

!x = !argand.tensor<[S, 0], f32>
func.func @search_of_nothing(%x: !x) {
  // expected-error @below {{the axis that it searches, of size 0, not to be empty}}
  %max, %at = argand.extreme %x axis 1 : !x
  return
}

// -----

!z = !argand.tensor<[S], complex<f32>>
func.func @greatest_complex_number(%z: !z) {
  // expected-error @below {{must be tensor of real numbers}}
  %0 = argand.amax %z over [0] : !z
  return
}
