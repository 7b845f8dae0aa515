// RUN: argand-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{'argand.name' must be a string}}
func.func private @name(!argand.tensor<[S], f32> {argand.name = 1})

// -----

// expected-error @below {{unknown attribute "argand.real"}}
func.func private @unknown(!argand.tensor<[S], f32> {argand.real})

// -----

// expected-error @below {{'argand.complex' needs a tensor of f16, f32 or f64 whose last axis has size 2}}
func.func private @last_axis(!argand.tensor<[S, 3], f32> {argand.complex})

// -----

// expected-error @below {{'argand.complex' needs a tensor of f16, f32 or f64 whose last axis has size 2}}
func.func private @result() -> (!argand.tensor<[2], bf16> {argand.complex})

// -----

// expected-note @below {{an argument must have an axis whose size is T, or a*T + b}}
func.func @unknown_size_in_attribute(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{uses the unknown size 'T'}}
  argand.require T >= 1
  return
}

// -----

// expected-note @below {{an argument must have an axis whose size is T}}
func.func @unknown_size_in_result(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{uses the unknown size 'T'}}
  %0 = argand.constant(1.0) : !argand.tensor<[T], f32>
  return
}

// -----

// expected-note @below {{an argument must have an axis whose size is S}}
func.func @a_product_binds_nothing(%x: !argand.tensor<[S*T], f32>) {
  // expected-error @below {{uses the unknown size 'S'}}
  %0 = argand.size S
  return
}

// -----

func.func private @other(!argand.tensor<[S], f32>)

// expected-note @below {{an argument must have an axis whose size is S}}
func.func @symbols_are_local() {
  // expected-error @below {{uses the unknown size 'S'}}
  %0 = argand.size S
  return
}

// -----

// expected-error @below {{'argand.scalar' needs a tensor of i64 or f64 with no axes}}
func.func private @scalar_with_an_axis(!argand.tensor<[1], i64> {argand.scalar})

// -----

// expected-error @below {{'argand.scalar' needs a tensor of i64 or f64 with no axes}}
func.func private @narrow_scalar(!argand.tensor<[], f32> {argand.scalar})

// -----

// expected-error @below {{only an argument can be marked 'argand.scalar'}}
func.func private @scalar_result() -> (!argand.tensor<[], i64> {argand.scalar})
