//===- LayoutOps.td - Ops that move elements without changing them --------===//

#ifndef ARGAND_LAYOUTOPS_TD
#define ARGAND_LAYOUTOPS_TD

// A view whose result type is written out.
class Argand_RetypingOp<string mnemonic> : Argand_Op<mnemonic, [Pure,
    DeclareOpInterfaceMethods<Argand_View>,
    DeclareOpInterfaceMethods<Argand_Conditional>]> {
  let arguments = (ins Argand_Tensor:$source);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = [{
    $source attr-dict `:` qualified(type($source)) `->` qualified(type($result))
  }];
  let hasFolder = 1;
  let hasVerifier = 1;
}

def Argand_CastOp : Argand_RetypingOp<"cast"> {
  let summary = "The same tensor, with sizes that are equal under constraints";
  let description = [{
    Other ops compare sizes by their normal form. This one joins sizes that only
    a constraint makes equal.

    ```mlir
    %k2 = argand.cast %k : !argand.tensor<[T], f32> -> !argand.tensor<[S], f32>
    ```
  }];
}

def Argand_ReshapeOp : Argand_RetypingOp<"reshape"> {
  let summary = "The same elements, in the same order, in another shape";
  let description = [{
    ```mlir
    %rows = argand.reshape %x : !argand.tensor<[B, S, 4], f32> -> !argand.tensor<[B*S, 4], f32>
    ```
  }];
}

def Argand_BroadcastOp : Argand_RetypingOp<"broadcast"> {
  let summary = "Repetition along new leading axes and axes of size 1";
  let description = [{
    ```mlir
    %all = argand.broadcast %x : !argand.tensor<[S, 1], f32> -> !argand.tensor<[B, S, 8], f32>
    ```
  }];
}

def Argand_TransposeOp : Argand_InferringOp<"transpose",
    [Pure, DeclareOpInterfaceMethods<Argand_View>]> {
  let summary = "Reordering of axes";
  let description = [{
    Axis `i` of the result is axis `axes[i]` of the source.

    ```mlir
    %t = argand.transpose %x [1, 0] : !argand.tensor<[B, S], f32>
    ```
  }];
  let arguments = (ins Argand_Tensor:$source, DenseI64ArrayAttr:$axes);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = "$source $axes attr-dict `:` qualified(type($source))";
  let hasFolder = 1;
}

def Argand_SliceOp : Argand_InferringOp<"slice", [Pure,
    DeclareOpInterfaceMethods<Argand_View>,
    DeclareOpInterfaceMethods<Argand_Conditional>]> {
  let summary = "Evenly spaced part of one axis";
  let description = [{
    Needs `0 <= start <= end <= size` and a positive step. Nothing wraps or
    clamps; `min` and `max` in the bounds can.

    ```mlir
    %odd = argand.slice %x axis 0 from 1 to S step 2 : !argand.tensor<[S], f32>
    ```
  }];
  let arguments = (ins Argand_Tensor:$source, Argand_IntAttr:$axis,
                       Argand_SizeAttr:$start, Argand_SizeAttr:$end,
                       Argand_SizeAttr:$step);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = [{
    $source `axis` $axis `from` custom<Bare>($start) `to` custom<Bare>($end)
    `` custom<Step>($step) attr-dict `:` qualified(type($source))
  }];
  let hasFolder = 1;
}

def Argand_ConcatOp : Argand_InferringOp<"concat", [Pure]> {
  let summary = "Tensors joined along an axis";
  let description = [{
    The pieces agree in element type and on every other axis.

    ```mlir
    %both = argand.concat %a, %b axis 0 : !argand.tensor<[S], f32>, !argand.tensor<[T], f32>
    ```
  }];
  let arguments = (ins Variadic<Argand_Tensor>:$pieces, Argand_IntAttr:$axis);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = [{
    $pieces `axis` $axis attr-dict `:` type($pieces)
  }];
  let hasFolder = 1;
}

class Argand_PairViewOp<string mnemonic, string text, Type type>
    : Argand_InferringOp<mnemonic, [Pure]> {
  let summary = text;
  let arguments = (ins type:$source);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = "$source attr-dict `:` qualified(type($source))";
  let hasFolder = 1;
}

def Argand_ViewAsRealOp : Argand_PairViewOp<"view_as_real",
    "The parts of complex numbers, along a new last axis of size 2",
    Argand_ComplexTensor>;

def Argand_ViewAsComplexOp : Argand_PairViewOp<"view_as_complex",
    "Complex numbers whose parts lie along a last axis of size 2",
    Argand_PartTensor>;

#endif // ARGAND_LAYOUTOPS_TD
