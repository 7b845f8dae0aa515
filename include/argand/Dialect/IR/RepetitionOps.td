//===- RepetitionOps.td - Views that turn, extend or repeat one axis ------===//

#ifndef ARGAND_REPETITIONOPS_TD
#define ARGAND_REPETITIONOPS_TD

// `syntax` is that of the attributes in `sizes`.
class Argand_AxisViewOp<string mnemonic, dag sizes, string syntax,
                        list<Trait> traits = []>
    : Argand_InferringOp<mnemonic,
        [Pure, DeclareOpInterfaceMethods<Argand_View>] # traits> {
  let arguments = !con((ins Argand_Tensor:$source, Argand_IntAttr:$axis), sizes);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = "$source `axis` $axis " # syntax #
      " attr-dict `:` qualified(type($source))";
}

defvar conditional = [DeclareOpInterfaceMethods<Argand_Conditional>];

def Argand_FlipOp : Argand_AxisViewOp<"flip", (ins), ""> {
  let summary = "An axis in reverse order";
  let description = [{
    ```mlir
    %y = argand.flip %x axis 0 : !argand.tensor<[S], f32>
    ```
  }];
}

def Argand_RollOp : Argand_AxisViewOp<"roll", (ins Argand_SizeAttr:$shift),
    "`by` custom<Bare>($shift)"> {
  let summary = "An axis shifted, with what falls off one end at the other";
  let description = [{
    Element `i` moves to `(i + shift) mod size`. The shift may be any integer.

    ```mlir
    %y = argand.roll %x axis 0 by S floordiv 2 : !argand.tensor<[S], f32>
    ```
  }];
}

def Argand_TileOp : Argand_AxisViewOp<"tile", (ins Argand_SizeAttr:$count),
    "`times` custom<Bare>($count)", conditional> {
  let summary = "An axis repeated as a whole";
  let description = [{
    ```mlir
    %abab = argand.tile %ab axis 0 times R : !argand.tensor<[S], f32>
    ```
  }];
}

def Argand_RepeatInterleaveOp : Argand_AxisViewOp<"repeat_interleave",
    (ins Argand_SizeAttr:$count), "`times` custom<Bare>($count)", conditional> {
  let summary = "Each element along an axis repeated in its place";
  let description = [{
    ```mlir
    %aabb = argand.repeat_interleave %ab axis 0 times R : !argand.tensor<[S], f32>
    ```
  }];
}

def Argand_UnfoldOp : Argand_AxisViewOp<"unfold",
    (ins Argand_SizeAttr:$size, Argand_SizeAttr:$step),
    "`size` custom<Bare>($size) `` custom<Step>($step)", conditional> {
  let summary = "Sliding windows along an axis";
  let description = [{
    The axis counts the windows that fit, of which there must be one, and a new
    last axis runs through each. The step is positive.

    ```mlir
    // !argand.tensor<[(S - 2) floordiv 3, 5], f32>
    %y = argand.unfold %x axis 0 size 5 step 3 : !argand.tensor<[S], f32>
    ```
  }];
}

def Argand_PadOp : Argand_AxisViewOp<"pad",
    (ins Argand_PadMode:$mode, Argand_SizeAttr:$before, Argand_SizeAttr:$after),
    "$mode `before` custom<Bare>($before) `after` custom<Bare>($after)",
    conditional> {
  let summary = "An axis extended at both ends with its own elements";
  let description = [{
    | mode | `a b c`, with 2 before and after | each amount is |
    |---|---|---|
    | `reflect` | `c b a b c b a` | less than the size |
    | `replicate` | `a a a b c c c` | anything, if the size is not 0 |
    | `circular` | `b c a b c a b` | at most the size |

    A negative amount drops elements from that end of the result. Padding with
    a constant is an `argand.concat`.

    ```mlir
    %y = argand.pad %x axis 0 reflect before 2 after 3 : !argand.tensor<[S], f32>
    ```
  }];
}

#endif // ARGAND_REPETITIONOPS_TD
