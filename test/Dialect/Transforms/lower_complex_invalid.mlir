// RUN: argand-opt %s --allow-unregistered-dialect --argand-lower-complex --verify-diagnostics

func.func @foreign_op(%z: !argand.tensor<[S], complex<f32>>) {
  // expected-error @below {{failed to legalize operation 'other.print'}}
  "other.print"(%z) : (!argand.tensor<[S], complex<f32>>) -> ()
  return
}
