//===- ReductionOps.td - Ops that combine elements along axes -------------===//

#ifndef ARGAND_REDUCTIONOPS_TD
#define ARGAND_REDUCTIONOPS_TD

// `formula` is the combiner's name in Math/Formulas.h. As an identity, the least
// or greatest i64 stands for the least or greatest value of the element type,
// which for a float is infinite.
class Argand_ReductionOp<string mnemonic, string text, string formula,
                         string identity, Type type = Argand_NumberTensor>
    : Argand_InferringOp<mnemonic, [Pure, Argand_Reduction]> {
  let summary = text;
  let description = [{
    The axes are listed in rising order, and disappear from the result. 16-bit
    floats are accumulated in f32.

    ```mlir
    %r = argand.}] # mnemonic # [{ %x over [1] : !argand.tensor<[B, S], f32>
    ```
  }];
  let arguments = (ins type:$source, DenseI64ArrayAttr:$axes);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat =
      "$source `over` $axes attr-dict `:` qualified(type($source))";
  let hasFolder = 1;
  let extraClassDeclaration = [{
    int64_t getIdentity() { return }] # identity # [{; }
    Number combine(const Number &a, const Number &b) {
      return formulas::}] # formula # [{(a, b);
    }
  }];
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location> location,
        Adaptor adaptor, ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      return inferReducedType(location, adaptor.getSource().getType(),
                              adaptor.getAxes(), types);
    }
    ::mlir::OpFoldResult $cppClass::fold(FoldAdaptor) {
      return getAxes().empty() ? getSource() : ::mlir::Value();
    }
  }];
}

def Argand_SumOp : Argand_ReductionOp<"sum", "Sum over axes", "add", "0">;
def Argand_ProdOp : Argand_ReductionOp<"prod", "Product over axes", "mul", "1">;
def Argand_AmaxOp : Argand_ReductionOp<"amax", "Maximum over axes", "maximum",
    "INT64_MIN", Argand_RealNumberTensor>;
def Argand_AminOp : Argand_ReductionOp<"amin", "Minimum over axes", "minimum",
    "INT64_MAX", Argand_RealNumberTensor>;

class Argand_CumulativeOp<string mnemonic, string text, string formula,
                          string identity, Type type = Argand_NumberTensor>
    : Argand_InferringOp<mnemonic, [Pure, Argand_Cumulative]> {
  let summary = text;
  let description = [{
    Each element is combined with those before it on the axis. As in PyTorch on
    a CPU, 16-bit floats are accumulated in f32, and f32 in f64.

    ```mlir
    %r = argand.}] # mnemonic # [{ %z axis 1 : !argand.tensor<[B, S], complex<f32>>
    ```
  }];
  let arguments = (ins type:$source, Argand_IntAttr:$axis);
  let results = (outs Argand_Tensor:$result);
  let assemblyFormat = "$source `axis` $axis attr-dict `:` qualified(type($source))";
  let extraClassDeclaration = [{
    int64_t getIdentity() { return }] # identity # [{; }
    Number combine(const Number &a, const Number &b) {
      return formulas::}] # formula # [{(a, b);
    }
  }];
  let extraClassDefinition = [{
    ::llvm::LogicalResult $cppClass::inferReturnTypes(
        ::mlir::MLIRContext *, std::optional<::mlir::Location> location,
        Adaptor adaptor, ::llvm::SmallVectorImpl<::mlir::Type> &types) {
      return inferScannedTypes(location, adaptor.getOperands().getTypes(),
                               adaptor.getAxis(), types);
    }
  }];
}

def Argand_CumSumOp : Argand_CumulativeOp<"cumsum", "Running sum", "add", "0">;
def Argand_CumProdOp : Argand_CumulativeOp<"cumprod", "Running product", "mul", "1">;
def Argand_LogCumSumExpOp : Argand_CumulativeOp<"logcumsumexp",
    "Logarithm of the running sum of exponentials", "logaddexp", "INT64_MIN",
    Argand_InexactTensor>;

class Argand_SearchOp<string mnemonic, list<Trait> traits = []>
    : Argand_InferringOp<mnemonic, [Pure] # traits> {
  let arguments = (ins Argand_RealNumberTensor:$source, Argand_IntAttr:$axis,
                       UnitAttr:$least);
  let results = (outs Argand_RealNumberTensor:$values,
                      Argand_IndexTensor:$positions);
  let assemblyFormat = [{
    $source `axis` $axis (`least` $least^)? attr-dict
    `:` qualified(type($source))
  }];
}

def Argand_ExtremeOp : Argand_SearchOp<"extreme",
    [DeclareOpInterfaceMethods<Argand_Conditional>]> {
  let summary = "The greatest or least element on an axis, and its position";
  let description = [{
    A NaN beats any number, and the first of equal elements wins. The axis must
    not be empty, and disappears from the results.

    ```mlir
    %min, %at = argand.extreme %x axis 1 least : !argand.tensor<[B, S], f32>
    ```
  }];
}

def Argand_CumExtremeOp : Argand_SearchOp<"cumextreme"> {
  let summary = "The greatest or least element so far, and its position";
  let description = [{
    A NaN beats any number, and the last of equal elements wins.

    ```mlir
    %max, %at = argand.cumextreme %x axis 1 : !argand.tensor<[B, S], f32>
    ```
  }];
}

#endif // ARGAND_REDUCTIONOPS_TD
