//===- IndexingOps.td - Ops whose positions come from data ----------------===//
//
// None of these can stray out of bounds, and none checks its indices: that is
// for an `argand.assert`, which outlives them. All but `argand.argsort` belong
// to the core.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_INDEXINGOPS_TD
#define ARGAND_INDEXINGOPS_TD

def Argand_GatherOp : Argand_InferringOp<"gather", [Pure]> {
  let summary = "Elements picked by tensors of indices";
  let description = [{
    The indices have one shape, which is the result's. They give the position on
    the source's axes `along`, which are in rising order. Each other axis of the
    source, in order, runs with the result's axis in `keep`, and has its size.
    Where an index is out of range, the result is zero.

    ```mlir
    // y[t, d] = x[i[t, d], d]
    %y = argand.gather %x[%i] along [0] keep [1]
        : !argand.tensor<[S, D], f32>, !argand.tensor<[T, D], i64>
    ```
  }];
  let arguments = (ins Argand_Tensor:$source,
                       Variadic<Argand_IndexTensor>:$indices,
                       DenseI64ArrayAttr:$along, DenseI64ArrayAttr:$keep);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = [{
    $source `[` $indices `]` `along` $along `keep` $keep attr-dict
    `:` qualified(type($source)) `,` type($indices)
  }];
}

def Argand_ScatterOp : Argand_InferringOp<"scatter", [Pure]> {
  let summary = "A tensor with updates merged in at tensors of indices";
  let description = [{
    The reverse of `argand.gather`: the updates have the indices' shape, and each
    is merged into the element of `base` that a gather would read there. One
    whose index is out of range is dropped. `add` takes i64, f32, f64 or complex
    elements, and `max` takes i64.

    The CPU merges in the updates' order. A GPU merges in any, so its float sums
    may round differently from run to run.

    ```mlir
    // y = x, then y[i[t, d], d] += u[t, d]
    %y = argand.scatter add %u into %x[%i] along [0] keep [1]
        : !argand.tensor<[T, D], f32>, !argand.tensor<[S, D], f32>, !argand.tensor<[T, D], i64>
    ```
  }];
  let arguments = (ins Argand_Accumulation:$kind, Argand_Tensor:$updates,
                       Argand_Tensor:$base, Variadic<Argand_IndexTensor>:$indices,
                       DenseI64ArrayAttr:$along, DenseI64ArrayAttr:$keep);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = [{
    $kind $updates `into` $base `[` $indices `]` `along` $along `keep` $keep
    attr-dict `:` qualified(type($updates)) `,` qualified(type($base)) `,`
    type($indices)
  }];
}

def Argand_ArgsortOp : Argand_InferringOp<"argsort", [Pure]> {
  let summary = "The positions that put an axis in order";
  let description = [{
    Equal elements keep their order, the two zeros are equal, and a NaN is
    greater than any number.

    ```mlir
    %order = argand.argsort %x axis 1 descending : !argand.tensor<[B, S], f32>
    ```
  }];
  let arguments = (ins Argand_RealTensor:$source, Argand_IntAttr:$axis,
                       UnitAttr:$descending);
  let results = (outs Argand_IndexTensor:$result);
  let assemblyFormat = [{
    $source `axis` $axis (`descending` $descending^)? attr-dict
    `:` qualified(type($source))
  }];
}

def Argand_SortOp : Argand_InferringOp<"sort", [Pure]> {
  let summary = "Integers ordered by their keys along the last axis";
  let description = [{
    The keys are i32 or i64, and have the payload's shape. The result is the
    payload by rising key, with ties left in their order.

    ```mlir
    %sorted = argand.sort %positions by %keys
        : !argand.tensor<[B, S], i64>, !argand.tensor<[B, S], i32>
    ```
  }];
  let arguments = (ins Argand_IndexTensor:$payload, Argand_IntegerTensor:$keys);
  let results = (outs Argand_IndexTensor:$result);
  let assemblyFormat = [{
    $payload `by` $keys attr-dict
    `:` qualified(type($payload)) `,` qualified(type($keys))
  }];
}

#endif // ARGAND_INDEXINGOPS_TD
