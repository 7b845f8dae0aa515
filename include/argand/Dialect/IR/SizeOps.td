//===- SizeOps.td - Constraints, and tensors made from no other -----------===//

#ifndef ARGAND_SIZEOPS_TD
#define ARGAND_SIZEOPS_TD

def Argand_RequireOp : Argand_Op<"require"> {
  let summary = "Constraint that every call must meet";
  let description = [{
    A call is refused unless the condition holds: before anything runs, or, if
    it mentions a size from data, as soon as that is read. The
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

def Argand_BindOp : Op<Argand_Dialect, "bind"> {
  let summary = "Integer as a size";
  let description = [{
    Gives a new symbol the value of a tensor with no axes. The ops after this
    one may mention it. A call fails if the value is negative, unless the symbol
    is signed.

    A value that follows from sizes and `argand.scalar` arguments alone is
    computed on the host. Any other is read from the device, which waits for it.
    Error messages explain the symbol by `meaning`.

    ```mlir
    argand.bind u0 = %count : !argand.tensor<[], i64>
    %positions = argand.arange 0 to u0
    ```
  }];
  let arguments = (ins Argand_SizeAttr:$symbol, Argand_IndexTensor:$value,
                       OptionalAttr<StrAttr>:$meaning);
  let assemblyFormat = [{
    custom<Bare>($symbol) `=` $value ($meaning^)? attr-dict
    `:` qualified(type($value))
  }];
  let hasVerifier = 1;
}

def Argand_AssertOp : Argand_Op<"assert"> {
  let summary = "Check of a tensor's elements";
  let description = [{
    The call is an error if an element of `holds` is false. `shown`, which has
    the same shape, then fills any `{}` in the message. No op relies on a check
    to stay in bounds, since a GPU goes on after one fails.

    ```mlir
    argand.assert %fits, %index "index {} is out of range"
        : !argand.tensor<[S], i1>, !argand.tensor<[S], i64>
    ```
  }];
  let arguments = (ins Argand_BoolTensor:$holds, Argand_IndexTensor:$shown,
                       StrAttr:$message);
  let assemblyFormat = [{
    $holds `,` $shown $message attr-dict
    `:` qualified(type($holds)) `,` qualified(type($shown))
  }];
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
                       Argand_SizeAttr:$step);
  let results = (outs Argand_IndexTensor:$result);
  let assemblyFormat = [{
    custom<Bare>($start) `to` custom<Bare>($end) `` custom<Step>($step) attr-dict
  }];
}

#endif // ARGAND_SIZEOPS_TD
