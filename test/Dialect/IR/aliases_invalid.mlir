// RUN: argand-opt %s --split-input-file --verify-diagnostics

!t = !argand.tensor<[S], f32>
// expected-error @below {{must name a tensor among the arguments}}
func.func @no_such_argument(%x: !t) -> (!t {argand.aliases = {argument = 1, steps = []}}) {
  return %x : !t
}

// -----

!t = !argand.tensor<[S], f32>
// expected-error @below {{steps that strides can express}}
func.func @not_a_view(%x: !t) -> (!t {argand.aliases = {argument = 0, steps = [{op = "exp"}]}}) {
  return %x : !t
}

// -----

!t = !argand.tensor<[S], f32>
// expected-error @below {{uses an unknown size}}
func.func @unknown_size(%x: !t) -> (!t {argand.aliases = {
    argument = 0, steps = [{op = "reshape", shape = #argand.sizes<[T]>}]}}) {
  return %x : !t
}
