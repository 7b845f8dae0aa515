// RUN: argand-opt %s --argand-fuse --verify-diagnostics

!x = !argand.tensor<[S], f32>

func.func @composed_index_overflows(%x: !x) -> !x {
  %0 = argand.reindex %x by (i) -> (4000000000*i*i) : !x -> !x
  // expected-error @below {{an index is too complex to compute}}
  %1 = argand.reindex %0 by (i) -> (4000000000*i*i) : !x -> !x
  return %1 : !x
}
