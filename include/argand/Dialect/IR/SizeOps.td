//===- SizeOps.td - Constraints, and tensors made from no other -----------===//

#ifndef ARGAND_SIZEOPS_TD
#define ARGAND_SIZEOPS_TD

def Argand_RequireOp : Argand_Op<"require"> {
  let summary = "Constraint that every call must meet";
  let description = [{
    A call is refused, before anything runs, unless the condition holds. The
    error quotes this op's location. Comparisons are `==`, `ne`, `<`, `<=`, `>`
    and `>=`, joined by `and` and `or`.

    ```mlir
    argand.require S mod 2 == 0 and S <= 4096
    ```
  }];
  let arguments = (ins Argand_PredicateAttr:$condition);
  let assemblyFormat = "custom<Bare>($condition) attr-dict";
  let hasVerifier = 1;
}

def Argand_ConstantOp : Argand_Op<"constant",
    [Pure, DeclareOpInterfaceMethods<Argand_Conditional>]> {
  let summary = "Tensor filled with one number";
  let description = [{
    A complex number is given as its two parts. A float is rounded to the
    element type, and an integer wraps around.

    ```mlir
    %c = argand.constant(2.0, -1.0) : !argand.tensor<[], complex<f32>>
    ```
  }];
  let arguments = (ins ArrayAttr:$parts);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = [{
    `` custom<Numbers>($parts) attr-dict `:` qualified(type($result))
  }];
  let hasVerifier = 1;
}

def Argand_SizeOp : Argand_InferringOp<"size", [Pure]> {
  let summary = "Size as an i64 tensor with no axes";
  let description = [{
    ```mlir
    %n = argand.size B*S
    ```
  }];
  let arguments = (ins Argand_SizeAttr:$value);
  let results = (outs Argand_IndexTensor:$result);
  let assemblyFormat = "custom<Bare>($value) attr-dict";
}

def Argand_ArangeOp : Argand_InferringOp<"arange",
    [Pure, DeclareOpInterfaceMethods<Argand_Conditional>]> {
  let summary = "Evenly spaced integers";
  let description = [{
    Counts from `start` up to, or for a negative step down to, but not including
    `end`. The step is not zero and does not lead away from `end`.

    ```mlir
    %even = argand.arange 0 to 2*S step 2    // !argand.tensor<[S], i64>
    ```
  }];
  let arguments = (ins Argand_SizeAttr:$start, Argand_SizeAttr:$end,
                       Argand_IntAttr:$step);
  let results = (outs Argand_IndexTensor:$result);
  let assemblyFormat = [{
    custom<Bare>($start) `to` custom<Bare>($end) `` custom<Step>($step) attr-dict
  }];
}

#endif // ARGAND_SIZEOPS_TD
