// RUN: argand-opt %s --split-input-file --verify-diagnostics

func.func @map_without_result() {
  // expected-error @below {{needs a result}}
  argand.map() : () -> () {
    argand.yield
  }
  return
}

// -----

func.func @map_does_not_broadcast(%x: !argand.tensor<[1], f32>) {
  // expected-error @below {{needs tensors of one shape, not [4] and [1]}}
  %0 = argand.map(%x) : (!argand.tensor<[1], f32>) -> !argand.tensor<[4], f32> {
  ^bb0(%a: f32):
    argand.yield %a : f32
  }
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @map_takes_other_scalars(%x: !x) {
  // expected-error @below {{needs a region that takes ('f32'), not ('f64')}}
  %0 = argand.map(%x) : (!x) -> !x {
  ^bb0(%a: f64):
    argand.yield %a : f64
  }
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @map_yields_other_scalars(%x: !x) {
  // expected-error @below {{needs a region that yields ('f32'), not ('f32', 'f32')}}
  %0 = argand.map(%x) : (!x) -> !x {
  ^bb0(%a: f32):
    argand.yield %a, %a : f32, f32
  }
  return
}

// -----

func.func @map_without_yield() {
  // expected-error @below {{needs a region that ends in 'argand.yield'}}
  %0 = argand.map() : () -> !argand.tensor<[], f32> {
    llvm.unreachable
  }
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @map_holds_a_vector(%x: !x) {
  // expected-error @below {{may hold only scalar 'arith' and 'math' ops}}
  %0 = argand.map(%x) : (!x) -> !x {
  ^bb0(%a: f32):
    // expected-note @below {{this is 'arith.constant'}}
    %v = arith.constant dense<1.0> : vector<4xf32>
    argand.yield %a : f32
  }
  return
}

// -----

func.func @map_of_complex(%z: !argand.tensor<[S], complex<f32>>) {
  // expected-error @below {{must be variadic of tensor of real values}}
  %0 = argand.map(%z) : (!argand.tensor<[S], complex<f32>>) -> !argand.tensor<[S], f32> {
  ^bb0(%a: f32):
    argand.yield %a : f32
  }
  return
}

// -----

func.func @reduce_of_two_shapes(%x: !argand.tensor<[2], f32>, %y: !argand.tensor<[3], f32>) {
  // expected-error @below {{needs tensors of one shape, not [2] and [3]}}
  %0:2 = argand.reduce(%x, %y) over [0] identity(0.0, 0.0)
      : !argand.tensor<[2], f32>, !argand.tensor<[3], f32> {
  ^bb0(%a: f32, %b: f32, %c: f32, %d: f32):
    argand.yield %a, %b : f32, f32
  }
  return
}

// -----

func.func @reduce_without_identity(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{needs 1 number, not 0}}
  %0 = argand.reduce(%x) over [0] identity() : !argand.tensor<[S], f32> {
  ^bb0(%a: f32, %b: f32):
    argand.yield %a : f32
  }
  return
}

// -----

func.func @combiner_takes_one_tuple(%x: !argand.tensor<[S], f32>) {
  // expected-error @below {{needs a region that takes ('f32', 'f32'), not ('f32')}}
  %0 = argand.reduce(%x) over [0] identity(0.0) : !argand.tensor<[S], f32> {
  ^bb0(%a: f32):
    argand.yield %a : f32
  }
  return
}

// -----

func.func @yield_in_function() {
  // expected-error @below {{expects parent op to be one of}}
  argand.yield
}

// -----

!x = !argand.tensor<[S], f32>
func.func @reindex_with_other_rank(%x: !x) {
  // expected-error @below {{needs a map from the result's 1 axes to the source's 1}}
  %0 = argand.reindex %x by (i) -> (i, i) : !x -> !x
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @reindex_changes_elements(%x: !x) {
  // expected-error @below {{cannot change the element type}}
  %0 = argand.reindex %x by (i) -> (i) : !x -> !argand.tensor<[S], f64>
  return
}

// -----

!x = !argand.tensor<[4], f32>
func.func @reindex_out_of_bounds(%x: !x) {
  // expected-error @below {{needs its positions on axis 0 to lie within the size 4}}
  %0 = argand.reindex %x by (i) -> (i + 1) : !x -> !x
  return
}

// -----

func.func @index_with_two_values() {
  // expected-error @below {{needs a map from the result's 1 axes to one value}}
  %0 = argand.index (i) -> (i, i) : !argand.tensor<[4], i64>
  return
}

// -----

func.func @repeated_axis_name() {
  // expected-error @below {{'i' cannot name an index}}
  %0 = argand.index (i, i) -> (i) : !argand.tensor<[4, 4], i64>
  return
}

// -----

func.func @interleave_of_integers(%x: !argand.tensor<[S], i32>) {
  // expected-error @below {{must be tensor of f16, f32 or f64}}
  %0 = argand.interleave %x, %x : !argand.tensor<[S], i32>
  return
}

// -----

func.func @deinterleave_without_pairs(%x: !argand.tensor<[S, 3], f32>) {
  // expected-error @below {{expected f16, f32 or f64 with a last axis of size 2}}
  %re, %im = argand.deinterleave %x : !argand.tensor<[S, 3], f32>
  return
}

// -----

!x = !argand.tensor<[4], f32>
func.func @nonlinear_reindex_out_of_bounds(%x: !x) {
  // expected-error @below {{needs its positions on axis 0 to lie within the size 4}}
  %0 = argand.reindex %x by (i) -> (i*i) : !x -> !x
  return
}

// -----

!x = !argand.tensor<[S], f32>
func.func @missing_scanned_axis(%x: !x) {
  // expected-error @below {{the shape [S] has no axis 1}}
  %0 = argand.scan(%x) axis 1 identity(0.0) : !x {
  ^bb0(%a: f32, %b: f32):
    argand.yield %a : f32
  }
  return
}

// -----

!x = !argand.tensor<[S], f32>
!i = !argand.tensor<[N], i64>
func.func @scan_of_two_shapes(%x: !x, %i: !i) {
  // expected-error @below {{needs tensors of one shape, not [S] and [N]}}
  %0:2 = argand.scan(%x, %i) axis 0 identity(0.0, 0) : !x, !i {
  ^bb0(%a: f32, %b: f32):
    argand.yield %a : f32
  }
  return
}

// -----

!i = !argand.tensor<[N], i64>
func.func @scan_with_a_wrong_combiner(%i: !i) {
  // expected-error @below {{needs a region that takes ('i64', 'i64')}}
  %0 = argand.scan(%i) axis 0 identity(0) : !i {
  ^bb0(%a: f32, %b: f32):
    argand.yield %a : f32
  }
  return
}
