// RUN: argand-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{expected 'in', 'strided', 'strided_pairs' or 'out'}}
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
// expected-error @below {{needs its 'out' buffers to come last}}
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
  // expected-error @below {{cannot read an 'out' buffer}}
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
    // expected-error @below {{cannot be inside another fold}}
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
  // expected-error @below {{expects parent op to be one of 'argand.kernel, argand.fold, argand.branch'}}
  %0 = argand.position 1
  return
}
