// RUN: argand-opt %s --argand-simplify-constraints --verify-diagnostics

func.func @conflict(%x: !argand.tensor<[S], f32>) {
  argand.require S <= 50
  // expected-note @below {{this needs S % 2 == 0}}
  argand.require S mod 2 == 0
  // expected-error @below {{no size meets the constraints}}
  // expected-note @below {{this needs S % 4 == 1}}
  argand.require S mod 4 == 1
  return
}
