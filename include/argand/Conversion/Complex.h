//===- Complex.h - Complex values as pairs of real ones -------------------===//
//
// What `--argand-lower-complex` is made of, for a compiler that has complex ops
// of its own. A pattern gets each complex operand as two values, and replaces
// each complex result by two:
//
//   auto formula = [](ArrayRef<Number> x) {
//     return formulas::mul(x[0], formulas::exp(x[1]));
//   };
//   auto parts =
//       buildFormula(rewriter, op.getLoc(), op.getType(), operands, formula);
//   rewriter.replaceOpWithMultiple(op, {parts});
//
// The patterns create ops of `arith`, `math`, `tensor` and `linalg`, which the
// pass that applies them must list among its dependent dialects.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_CONVERSION_COMPLEX_H
#define ARGAND_CONVERSION_COMPLEX_H

#include "argand/Dialect/Transforms/Patterns.h"
#include "argand/Math/Formulas.h"

namespace argand {

/// Converts a complex scalar to two scalars, and a ranked tensor of them,
/// builtin or `!argand.tensor`, to two tensors. The real part comes first. A
/// function type gets its lowered signature, and any other type stays as it is.
/// Where converted values meet others, it inserts unrealized casts.
class ComplexTypeConverter : public PairTypeConverter {
public:
  ComplexTypeConverter();
};

/// Whether the converter has nothing to change in the op's operands, results,
/// entry blocks or signature. This is the legality that the patterns aim at.
bool isLowered(mlir::Operation *op, const mlir::TypeConverter &converter);

using Formula = llvm::function_ref<Number(llvm::ArrayRef<Number>)>;

/// Who compiles the formulas further.
enum class FormulaStyle : uint8_t {
  /// Any back end: see Math/Portable.h.
  Portable,
  /// Argand's own, which make use of Math/Shortcuts.h.
  Native,
};

/// Builds a formula of scalars, each given as its one or two parts, and returns
/// the parts of a result of `type`. Floats narrower than f32 are computed in
/// f32.
llvm::SmallVector<mlir::Value>
buildFormula(mlir::OpBuilder &builder, mlir::Location location, mlir::Type type,
             llvm::ArrayRef<mlir::ValueRange> operands, Formula formula,
             FormulaStyle style = FormulaStyle::Portable);

/// Every op of the `complex` dialect.
void populateComplexScalarPatterns(const mlir::TypeConverter &converter,
                                   mlir::RewritePatternSet &patterns,
                                   FormulaStyle style = FormulaStyle::Portable);

/// `tensor` and `linalg` ops, and the others that make or move whole values:
/// constants, `arith.select`, `ub.poison` and `bufferization`'s tensor ops.
void populateComplexTensorPatterns(const mlir::TypeConverter &converter,
                                   mlir::RewritePatternSet &patterns);

/// Functions, calls, loops and branches.
void populateComplexControlFlowPatterns(const mlir::TypeConverter &converter,
                                        mlir::RewritePatternSet &patterns);

/// Those three, and the patterns for the `argand` dialect.
void populateLowerComplexPatterns(const mlir::TypeConverter &converter,
                                  mlir::RewritePatternSet &patterns,
                                  FormulaStyle style = FormulaStyle::Portable);

/// What becomes of an op on complex values that no pattern lowers.
enum class UnknownOps : uint8_t {
  /// It gets an error, and the IR is left as it was.
  Refuse,
  /// It stays, with unrealized casts to and from the parts around it.
  Bridge,
};

/// Applies the patterns to the ops within `root`. Nothing is folded first, as
/// the `complex` dialect's folders change results.
mlir::LogicalResult lowerComplex(mlir::Operation *root,
                                 const mlir::TypeConverter &converter,
                                 mlir::RewritePatternSet patterns,
                                 UnknownOps unknownOps = UnknownOps::Refuse);

} // namespace argand

#endif // ARGAND_CONVERSION_COMPLEX_H
