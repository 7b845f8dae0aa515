//===- ReductionOps.td - Ops that combine elements along axes -------------===//

#ifndef ARGAND_REDUCTIONOPS_TD
#define ARGAND_REDUCTIONOPS_TD

// `formula` is the combiner's name in Math/Formulas.h.
class Argand_ReductionOp<string mnemonic, string text, string formula,
                         int identity>
    : Argand_InferringOp<mnemonic, [Pure, Argand_Reduction]> {
  let summary = text;
  let description = [{
    The axes are listed in rising order, and disappear from the result. 16-bit
    floats are accumulated in f32.

    ```mlir
    %r = argand.}] # mnemonic # [{ %z over [1] : !argand.tensor<[B, S], complex<f32>>
    ```
  }];
  let arguments = (ins Argand_NumberTensor:$source, DenseI64ArrayAttr:$axes);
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

def Argand_SumOp : Argand_ReductionOp<"sum", "Sum over axes", "add", 0>;
def Argand_ProdOp : Argand_ReductionOp<"prod", "Product over axes", "mul", 1>;

class Argand_CumulativeOp<string mnemonic, string text, string formula,
                          int identity>
    : Argand_InferringOp<mnemonic, [Pure, Argand_Cumulative]> {
  let summary = text;
  let description = [{
    Each element is combined with those before it on the axis. As in PyTorch on
    a CPU, 16-bit floats are accumulated in f32, and f32 in f64.

    ```mlir
    %r = argand.}] # mnemonic # [{ %z axis 1 : !argand.tensor<[B, S], complex<f32>>
    ```
  }];
  let arguments = (ins Argand_NumberTensor:$source, Argand_IntAttr:$axis);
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

def Argand_CumSumOp : Argand_CumulativeOp<"cumsum", "Running sum", "add", 0>;
def Argand_CumProdOp : Argand_CumulativeOp<"cumprod", "Running product", "mul", 1>;

#endif // ARGAND_REDUCTIONOPS_TD
