// RUN: argand-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected a role: in, strided, strided_pairs, scalar, strided_out, strided_pairs_out, update, out, status}}
argand.kernel @no_role [n] (%x: !argand.tensor<[n], f32>) for [] {}

// -----

// expected-error @below {{needs a role for each buffer}}
"argand.kernel"() <{sym_name = "unknown_role", symbols = #argand.sizes<[]>,
                    roles = array<i32: 9>, loops = #argand.loops<[]>}> ({
^bb0(%x: !argand.tensor<[4], f32>):
}) : () -> ()

// -----

// expected-error @below {{cannot take '!argand.tensor<[n], complex<f32>>' as buffer 0}}
argand.kernel @complex_buffer [n] (%z: in !argand.tensor<[n], complex<f32>>) for [] {}

// -----

// expected-error @below {{cannot take '!argand.tensor<[n], f32>' as buffer 0}}
argand.kernel @no_pairs [n] (%z: strided_pairs !argand.tensor<[n], f32>) for [] {}

// -----

!x = !argand.tensor<[n], f32>
// expected-error @below {{needs the buffers that it only reads to come first}}
argand.kernel @out_first [n] (%y: out !x, %x: in !x) for [] {}

// -----

// expected-error @below {{needs distinct names for its sizes and loops}}
argand.kernel @loop_named_as_size [n] (%x: in !argand.tensor<[n], f32>) for [n : 4] {}

// -----

// expected-error @below {{needs distinct names for its sizes and loops}}
argand.kernel @expression_as_size [2*n] (%x: in !argand.tensor<[4], f32>) for [] {}

// -----

// expected-error @below {{'i' cannot name an index}}
argand.kernel @repeated_loop [n] (%x: in !argand.tensor<[n], f32>) for [i : n, i : n] {}

// -----

// expected-error @below {{uses the unknown size 'i'}}
argand.kernel @triangular [n] (%x: in !argand.tensor<[n], f32>) for [i : n, j : i] {}

// -----

argand.kernel @tensor_op [n] (%x: in !argand.tensor<[n], f32>) for [] {
  // expected-error @below {{cannot be in a kernel}}
  %0 = argand.neg %x : !argand.tensor<[n], f32>
}

// -----

argand.kernel @unknown_index [n] (%x: in !argand.tensor<[n], f32>) for [i : n] {
  // expected-error @below {{uses the unknown size 'j'}}
  %0 = argand.load %x[j] : !argand.tensor<[n], f32>
}

// -----

func.func @load_in_function(%x: !argand.tensor<[4], f32>) {
  // expected-error @below {{needs a buffer of a kernel}}
  %0 = argand.load %x[0] : !argand.tensor<[4], f32>
  return
}

// -----

argand.kernel @load_from_out [n] (%y: out !argand.tensor<[n], f32>) for [i : n] {
  // expected-error @below {{cannot read a buffer that the kernel writes}}
  %0 = argand.load %y[i] : !argand.tensor<[n], f32>
}

// -----

argand.kernel @store_to_in [n] (%x: in !argand.tensor<[n], i64>) for [i : n] {
  %0 = argand.position i
  // expected-error @below {{can write only to an 'out' buffer}}
  argand.store %0, %x[i] : !argand.tensor<[n], i64>
}

// -----

argand.kernel @too_few_indices [n] (%x: in !argand.tensor<[n, 2], f32>) for [i : n] {
  // expected-error @below {{needs 2 indices, not 1}}
  %0 = argand.load %x[i] : !argand.tensor<[n, 2], f32>
}

// -----

argand.kernel @branch_yields_other_type [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{needs a region that yields ('f32'), not ('i64')}}
  %0 = argand.branch i < 4 -> f32 {
    argand.yield %p : i64
  } else {
    argand.yield %p : i64
  }
}

// -----

argand.kernel @fold_without_loop [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{needs a loop}}
  %0 = argand.fold [] identity(0) -> i64 {
    argand.yield %p : i64
  } combine {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

argand.kernel @fold_shadows_loop [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{reuses the name 'i'}}
  %0 = argand.fold [i : n] identity(0) -> i64 {
    argand.yield %p : i64
  } combine {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

argand.kernel @nested_folds [n] () for [] {
  %p = argand.position n
  %0 = argand.fold [j : n] identity(0) -> i64 {
    // expected-error @below {{expects parent op 'argand.kernel'}}
    %1 = argand.fold [k : n] identity(0) -> i64 {
      argand.yield %p : i64
    } combine {
    ^bb0(%a: i64, %b: i64):
      argand.yield %a : i64
    }
    argand.yield %1 : i64
  } combine {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

func.func @launch_of_function() {
  // expected-error @below {{calls @launch_of_function, which is no kernel}}
  argand.launch @launch_of_function [] () : () -> ()
  return
}

// -----

// expected-note @below {{the kernel is here}}
argand.kernel @k [m, n] (%x: strided !argand.tensor<[m, n], f32>) for [] {}

func.func @launch_with_too_few_sizes(%x: !argand.tensor<[S, S], f32>) {
  // expected-error @below {{needs 2 sizes}}
  argand.launch @k [S] (%x) : (!argand.tensor<[S, S], f32>) -> ()
  return
}

// -----

// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%x: strided !argand.tensor<[n], f32>) for [] {}

func.func @launch_with_result_for_operand() {
  // expected-error @below {{needs 1 operands and 0 results}}
  %0 = argand.launch @k [4] () : () -> !argand.tensor<[4], f32>
  return
}

// -----

// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%x: strided !argand.tensor<[2*n], f32>) for [] {}

func.func @launch_with_other_shape(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{needs [2*S] of 'f32' as buffer 0, not '!argand.tensor<[S], f32>'}}
  argand.launch @k [S] (%x) : (!argand.tensor<[S], f32>) -> ()
  return
}

// -----

argand.kernel @fold_of_varying_length [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{has an extent that depends on the loop 'i'}}
  %0 = argand.fold [k : i] identity(0) -> i64 {
    argand.yield %p : i64
  } combine {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

func.func @position_in_function() {
  // expected-error @below {{expects parent op to be one of 'argand.kernel, argand.fold, argand.branch, argand.lookup'}}
  %0 = argand.position 1
  return
}

// -----

!row = !argand.tensor<[n], i64>
// expected-error @below {{as buffer 0}}
argand.kernel @scalar_with_an_axis [n] (%x: scalar !row) for [] {}

// -----

!row = !argand.tensor<[n], i64>
// expected-error @below {{as buffer 0}}
argand.kernel @long_status [n] (%x: status !row) for [] {}

// -----

!row = !argand.tensor<[n], i64>
// expected-error @below {{and 'out' and 'status' last}}
argand.kernel @update_last [n] (%y: out !row, %x: update !row) for [] {}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @load_of_an_update [n] (%y: update !row) for [i : n] {
  // expected-error @below {{cannot read a buffer that the kernel writes}}
  %v = argand.load %y[i] : !row
}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @store_to_an_update [n] (%y: update !row) for [i : n] {
  %p = argand.position i
  // expected-error @below {{can write only to an 'out' buffer}}
  argand.store %p, %y[i] : !row
}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @accumulation_into_an_out [n] (%y: out !row) for [i : n] {
  %p = argand.position i
  // expected-error @below {{can write only to an 'update' buffer}}
  argand.accumulate add %p, %y[g] where [g : n] = (%p) : !row
}

// -----

!floats = !argand.tensor<[n], f32>
argand.kernel @accumulation_of_float_maxima [n] (%y: update !floats) for [i : n] {
  %p = argand.position i
  %one = arith.constant 1.0 : f32
  // expected-error @below {{cannot merge 'f32' by 'max'}}
  argand.accumulate max %one, %y[g] where [g : n] = (%p) : !floats
}

// -----

!status = !argand.tensor<[2], i64>
argand.kernel @report_to_an_out [n] (%y: out !status) for [i : n] {
  %p = argand.position i
  %true = arith.constant true
  // expected-error @below {{can write only to a 'status' buffer}}
  argand.report %true, %p to %y : !status
}

// -----

argand.kernel @a_name_without_a_value [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{needs a name and an extent for each value}}
  %v = argand.lookup [g : n, h : n] = (%p) -> i64 {
    argand.yield %p : i64
  }
}

// -----

argand.kernel @lookup_named_as_a_loop [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{reuses the name 'i'}}
  %v = argand.lookup [i : n] = (%p) -> i64 {
    argand.yield %p : i64
  }
}

// -----

argand.kernel @lookup_of_another_type [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{needs a region that yields ('f32')}}
  %v = argand.lookup [g : n] = (%p) -> f32 {
    argand.yield %p : i64
  }
}

// -----

argand.kernel @name_outside_its_lookup [n] () for [i : n] {
  %p = argand.position i
  %v = argand.lookup [g : n] = (%p) -> i64 {
    argand.yield %p : i64
  }
  // expected-error @below {{uses the unknown size 'g'}}
  %q = argand.position g
}

// -----

argand.kernel @fold_beside_a_prefix [n] () for [i : n] {
  %p = argand.position i
  %q = argand.prefix(%p) along i identity(0) : (i64) -> i64 {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
  // expected-error @below {{cannot share a kernel with a prefix or an accumulation}}
  %s = argand.fold [k : n] identity(0) -> i64 {
    argand.yield %p : i64
  } combine {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

!x = !argand.tensor<[n], f32>
// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%x: strided_out !x) for [] {}
func.func @argument_used_after_its_write(%x: !x) -> !x {
  // expected-error @below {{must be an argument with no later use}}
  %0 = argand.launch @k [n] (%x) : (!x) -> !x
  return %x : !x
}

// -----

!x = !argand.tensor<[n], f32>
// expected-error @below {{'argand.writes' must be an argument's number}}
func.func private @writes_nothing(!x) -> (!x {argand.writes = 1})

// -----

!x = !argand.tensor<[n], f32>
// expected-error @below {{result 0 writes argument 0, which must be a tensor of the same type}}
func.func private @writes_another_type(!x) -> (!argand.tensor<[n], f64> {argand.writes = 0})

// -----

!x = !argand.tensor<[n], f32>
// expected-error @below {{two results write argument 0}}
func.func private @writes_twice(!x) -> (!x {argand.writes = 0}, !x {argand.writes = 0})

// -----

argand.kernel @prefix_along_a_size [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{must follow one of the kernel's loops}}
  %s = argand.prefix(%p) along n identity(0) : (i64) -> i64 {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

argand.kernel @prefixes_along_two_loops [n] () for [i : n, j : n] {
  %p = argand.position i
  %s = argand.prefix(%p) along i identity(0) : (i64) -> i64 {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
  // expected-error @below {{with a prefix along another loop}}
  %t = argand.prefix(%p) along j identity(0) : (i64) -> i64 {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @prefix_and_accumulation [n] (%y: update !row) for [i : n] {
  %p = argand.position i
  argand.accumulate add %p, %y[g] where [g : n] = (%p) : !row
  // expected-error @below {{cannot share a kernel with an accumulation}}
  %s = argand.prefix(%p) along i identity(0) : (i64) -> i64 {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

argand.kernel @prefix_of_another_type [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{needs operands, and a result like each}}
  %s = argand.prefix(%p) along i identity(0) : (i64) -> f32 {
  ^bb0(%a: i64, %b: i64):
    argand.yield %a : i64
  }
}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @sort_without_scratch [n] (%p: update !row, %k: update !row) for [row : 1, i : n] {
  // expected-error @below {{must be alone in a kernel with two 'update' buffers and an 'out' like each}}
  argand.sort_rows
}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @sort_without_rows [n] (%p: update !row, %k: update !row, %p2: out !row, %k2: out !row) for [i : n] {
  // expected-error @below {{loops over their rows and along one}}
  argand.sort_rows
}

// -----

!n = !argand.tensor<[], i64>
// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%x: scalar !n) for [] {}
func.func @tensor_as_a_scalar(%n: !n) {
  // expected-error @below {{needs buffer 0 to be 'scalar' exactly if its operand is marked 'argand.scalar'}}
  argand.launch @k [1] (%n) : (!n) -> ()
  return
}

// -----

!n = !argand.tensor<[], i64>
// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%x: strided !n) for [] {}
func.func @scalar_as_a_tensor(%n: !n {argand.scalar}) {
  // expected-error @below {{needs buffer 0 to be 'scalar' exactly if its operand is marked 'argand.scalar'}}
  argand.launch @k [1] (%n) : (!n) -> ()
  return
}

// -----

!row = !argand.tensor<[n], i64>
// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%y: update !row) for [] {}
func.func @update_of_an_argument(%x: !row) {
  // expected-error @below {{overwrites buffer 0, so that must come from a launch and have no other use}}
  %0 = argand.launch @k [n] (%x) : (!row) -> !row
  return
}

// -----

!row = !argand.tensor<[n], i64>
argand.kernel @make [n] (%y: out !row) for [] {}
// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%x: in !row, %y: update !row) for [] {}
func.func @update_of_a_shared_buffer(%x: !row) {
  %0 = argand.launch @make [n] () : () -> !row
  // expected-error @below {{overwrites buffer 1}}
  %1 = argand.launch @k [n] (%0, %0) : (!row, !row) -> !row
  return
}

// -----

!status = !argand.tensor<[2], i64>
// expected-note @below {{the kernel is here}}
argand.kernel @k [n] (%s: status !status) for [] {}
func.func @ignored_status() {
  // expected-error @below {{needs buffer 0 to be 'status' exactly if an 'argand.raise' takes it}}
  %0 = argand.launch @k [1] () : () -> !status
  return
}

// -----

!status = !argand.tensor<[2], i64>
func.func @raise_of_an_argument(%s: !status) {
  // expected-error @below {{must be the one user of a launch's result}}
  argand.raise %s "wrong" : !status
  return
}

// -----

argand.kernel @combiner_uses_a_position [n] () for [i : n] {
  %p = argand.position i
  // expected-error @below {{needs a combiner that takes only constants from outside}}
  %s = argand.fold [k : n] identity(0) -> i64 {
    argand.yield %p : i64
  } combine {
  ^bb0(%a: i64, %b: i64):
    argand.yield %p : i64
  }
}
