//===- Base.td - The dialect, its tensor type and op base classes ---------===//

#ifndef ARGAND_BASE_TD
#define ARGAND_BASE_TD

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Argand_Dialect : Dialect {
  let name = "argand";
  let cppNamespace = "::argand";
  let summary = "Real and complex tensors with symbolic sizes";
  let description = [{
    A program is a `func.func` over `!argand.tensor` values. Its signature, or
    an `argand.bind`, binds each symbol that its sizes mention.

    ```mlir
    func.func @scale(%z: !argand.tensor<[B, S], complex<f32>>)
        -> !argand.tensor<[B], complex<f32>> {
      %c = argand.constant(2.0, -1.0) : !argand.tensor<[], complex<f32>>
      %w = argand.mul %z, %c
          : !argand.tensor<[B, S], complex<f32>>, !argand.tensor<[], complex<f32>>
      %p = argand.prod %w over [1] : !argand.tensor<[B, S], complex<f32>>
      return %p : !argand.tensor<[B], complex<f32>>
    }
    ```

    Arguments and results may carry attributes. `argand.name` is what error
    messages call an argument. `argand.complex` marks a real tensor whose last
    axis, of size 2, holds the parts of what callers see as a complex tensor.
    `argand.scalar` marks an i64 or f64 argument with no axes that callers pass
    as a number, so that it is on the host whatever the device. A result
    with `argand.writes = k` is the new value of argument `k`: callers find it
    in their own tensor, while the function itself stays pure.
    `argand.aliases` marks a result that callers get as a view of an argument,
    and `argand.contiguous` an argument that they must pass contiguous.
  }];
  let dependentDialects = [
    "::mlir::arith::ArithDialect", "::mlir::math::MathDialect"
  ];
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;
  let hasRegionArgAttrVerify = 1;
  let hasRegionResultAttrVerify = 1;
  let extraClassDeclaration = [{
    static constexpr ::llvm::StringLiteral complexAttrName = "argand.complex";
    static constexpr ::llvm::StringLiteral nameAttrName = "argand.name";
    static constexpr ::llvm::StringLiteral scalarAttrName = "argand.scalar";
    static constexpr ::llvm::StringLiteral writesAttrName = "argand.writes";
    static constexpr ::llvm::StringLiteral aliasesAttrName = "argand.aliases";
    static constexpr ::llvm::StringLiteral contiguousAttrName = "argand.contiguous";

  private:
    void registerAttributes();
    void registerTypes();

  public:
  }];
}

def Argand_Tensor : TypeDef<Argand_Dialect, "SizedTensor"> {
  let mnemonic = "tensor";
  let summary = "tensor with symbolic sizes";
  let description = [{
    As in `!argand.tensor<[B, 2*S + 1, 64], complex<f32>>`. A size is built from
    integers and symbols with `+`, `-`, `*`, `floordiv`, `mod`, `min(a, b)` and
    `max(a, b)`. Symbols are integers >= 0, except those written as in
    `signed(n)`, and division rounds as in Python.
    Sizes are kept in a normal form, so `[2*(S + 1)]` and `[2*S + 2]` make one
    type.

    Elements are `i1`, `ui8`, `i8`, `i16`, `i32`, `i64`, `f16`, `bf16`, `f32`,
    `f64`, `complex<f16>`, `complex<f32>` or `complex<f64>`.
  }];
  let parameters = (ins "::argand::Shape":$sizes, "::mlir::Type":$elementType);
  let builders = [
    TypeBuilderWithInferredContext<(ins
        "::llvm::ArrayRef<::argand::SizeExpr>":$shape,
        "::mlir::Type":$elementType), [{
      return $_get(elementType.getContext(), Shape(shape), elementType);
    }]>
  ];
  let genAccessors = 0;
  let hasCustomAssemblyFormat = 1;
  let genVerifyDecl = 1;
  let extraClassDeclaration = [{
    ::llvm::ArrayRef<SizeExpr> getShape() const;
    ::mlir::Type getElementType() const;
    size_t getRank() const { return getShape().size(); }
    bool isComplex() const;
    /// The type of one part of an element, as `arith` takes it: signless.
    ::mlir::Type getScalarType() const;
    /// This shape with real elements.
    SizedTensorType getPartType() const;
    /// This shape with real elements, and a last axis of size 2 for the parts.
    SizedTensorType getPairsType() const;
    /// Whether the elements can be parts and the last axis has size 2.
    bool holdsPairs() const;
    /// Whether this is one i64 or f64, with no axes.
    bool holdsScalar() const;
  }];
}

class Argand_TensorOf<Pred element, string summary> : Type<
    And<[Argand_Tensor.predicate, SubstLeaves<"$_self",
      "::llvm::cast<::argand::SizedTensorType>($_self).getElementType()",
      element>]>,
    "tensor of " # summary, "::argand::SizedTensorType">;

def Argand_RealTensor : Argand_TensorOf<Neg<AnyComplex.predicate>, "real values">;
def Argand_ComplexTensor : Argand_TensorOf<AnyComplex.predicate, "complex values">;
def Argand_FloatTensor : Argand_TensorOf<AnyFloat.predicate, "real floats">;
def Argand_PartTensor
    : Argand_TensorOf<Or<[F16.predicate, F32.predicate, F64.predicate]>,
                      "f16, f32 or f64">;
def Argand_InexactTensor : Argand_TensorOf<
    Or<[AnyFloat.predicate, AnyComplex.predicate]>, "real or complex floats">;
def Argand_NumberTensor : Argand_TensorOf<Neg<I1.predicate>, "numbers">;
def Argand_RealNumberTensor : Argand_TensorOf<
    Neg<Or<[I1.predicate, AnyComplex.predicate]>>, "real numbers">;
def Argand_IntegerTensor
    : Argand_TensorOf<AnyInteger.predicate, "integers or booleans">;
def Argand_BoolTensor : Argand_TensorOf<I1.predicate, "i1">;
def Argand_IndexTensor : Argand_TensorOf<I64.predicate, "i64">;
def Argand_Scalar : AnyTypeOf<[AnyFloat, AnySignlessInteger]>;

//===----------------------------------------------------------------------===//
// Op base classes
//===----------------------------------------------------------------------===//

// Every symbol that the op mentions is in scope.
def Argand_BoundSymbols : NativeOpTrait<"BoundSymbols"> {
  let cppNamespace = "::argand";
}

class Argand_Op<string mnemonic, list<Trait> traits = []>
    : Op<Argand_Dialect, mnemonic, traits # [Argand_BoundSymbols]>;

// An op whose result type follows from its operands. `inferReturnTypes` is its
// size rule, for the parser, the verifier and the builder alike.
class Argand_InferringOp<string mnemonic, list<Trait> traits = []>
    : Argand_Op<mnemonic, traits # [InferTypeOpAdaptor]>;

#endif // ARGAND_BASE_TD
