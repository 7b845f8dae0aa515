// RUN: argand-opt %s --split-input-file --argand-fuse --verify-diagnostics

// expected-error @below {{only a function of one block over !argand.tensor values can be compiled}}
func.func @scalar_argument(%x: f32) {
  return
}

// -----

// expected-error @below {{run --argand-lower-complex before fusing}}
func.func @complex_argument(%z: !argand.tensor<[S], complex<f32>>) {
  return
}

// -----

func.func @complex_op(%x: !argand.tensor<[S, 2], f32>) {
  // expected-error @below {{run --argand-lower-complex before fusing}}
  %0 = argand.view_as_complex %x : !argand.tensor<[S, 2], f32>
  return
}

// -----

func.func @named_op(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{'argand.neg' op cannot be put in a kernel; run --argand-decompose first}}
  %0 = argand.neg %x : !argand.tensor<[S], f32>
  return
}

// -----

func.func @foreign_op() {
  // expected-error @below {{'func.call' op cannot be put in a kernel}}
  call @foreign_op() : () -> ()
  return
}
