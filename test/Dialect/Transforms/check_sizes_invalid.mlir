// RUN: argand-opt %s --split-input-file --argand-check-sizes --verify-diagnostics

func.func @ruled_out_by_a_constraint(%x: !argand.tensor<[S], f32>) {
  argand.require S <= 3
  // expected-error @below {{needs the range from 0 to 4 to lie within the size S, which the constraints rule out}}
  %0 = argand.slice %x axis 0 from 0 to 4 : !argand.tensor<[S], f32>
  return
}

// -----

func.func @ruled_out_by_an_earlier_op(%x: !argand.tensor<[S], f32>) {
  %0 = argand.cast %x : !argand.tensor<[S], f32> -> !argand.tensor<[3], f32>
  // expected-error @below {{needs the sizes S and 4 of axis 0 to be equal, which the constraints rule out}}
  %1 = argand.cast %x : !argand.tensor<[S], f32> -> !argand.tensor<[4], f32>
  return
}

// -----

func.func @negative_size(%x: !argand.tensor<[S], f32>) {
  argand.require S <= 3
  // expected-error @below {{needs the size S - 4 not to be negative, which the constraints rule out}}
  %0 = argand.constant(0.0) : !argand.tensor<[S - 4], f32>
  return
}

// -----

func.func @contradiction(%x: !argand.tensor<[S], f32>) {
  argand.require S >= 5
  // expected-error @below {{contradicts the constraints before it}}
  argand.require S <= 3
  return
}

// -----

// expected-error @below {{no argument has an axis whose size is S, or a*S + b}}
func.func @unbound_size_in_signature(%x: !argand.tensor<[S*T], f32>) {
  return
}

// -----

// expected-error @below {{the size 'n' is signed in only some places}}
func.func @twins(%a: !argand.tensor<[signed(n) + 3], f32>, %b: !argand.tensor<[n], f32>) {
  return
}
