//===- Raiser.h - A real function of upstream ops, in the dialect ---------===//
//
// Ops on tensors are raised in order. Ops on scalars wait until a tensor needs
// them, wherever they stand, and then become a size or part of an `argand.map`.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_CONVERSION_FROMLINALG_RAISER_H
#define ARGAND_LIB_CONVERSION_FROMLINALG_RAISER_H

#include "TensorBuilder.h"

#include "mlir/IR/AffineMap.h"

namespace argand {

/// Marks a `tensor.extract` that may be out of range where it goes unused.
constexpr llvm::StringLiteral guardedAttrName = "argand.guarded";

mlir::LogicalResult inlineCalls(mlir::Operation *function,
                                mlir::SymbolTable &callees);
/// Leaves fewer kinds of op in a real function. The parts of a complex scalar
/// cross the boundary as one tensor, and an `scf.if` on scalars becomes
/// selects.
void prepareForRaising(mlir::Operation *function);
/// Expands the `linalg` ops that stand for several, as a softmax does.
void decomposeAggregates(mlir::Operation *function);

/// Whether this can be the element type of one of the dialect's tensors.
bool isHeld(mlir::Type element);
/// Whether the dialect has a tensor for values of this real type.
bool canRaise(mlir::Type type);
/// The type of a scalar in the dialect, where an index is an i64.
mlir::Type getRaisedType(mlir::Type scalar);
mlir::TypedAttr getRaisedNumber(mlir::TypedAttr number);

/// Whether the op is an `affine.apply`, `min` or `max`.
bool isAffine(mlir::Operation *op);
/// `operands` are the map's dimensions and then its symbols.
Shape applyAffineMap(mlir::AffineMap map, llvm::ArrayRef<SizeExpr> operands);

/// The points at which scalars are computed.
struct Space {
  explicit Space(llvm::ArrayRef<SizeExpr> shape = {}) : shape(shape) {}

  Shape shape;
  /// Tensors of that shape, for scalars that need no computing.
  llvm::DenseMap<mlir::Value, mlir::Value> elements;
};

class Raiser {
public:
  /// `source` is left fit only to be erased. Each argument of `body` stands for
  /// the one of `source` at its place.
  Raiser(mlir::Block &source, mlir::Block &body)
      : source(source), body(body), tensors(body) {}

  /// Returns the tensors that `source` returns.
  mlir::FailureOr<Values> run();
  const TensorBuilder &getBuilder() const { return tensors; }

private:
  /// Whether an integer that no size expresses gets a symbol of its own.
  enum class Bind : uint8_t { Never, Signed, Unsigned };

  // RaiseSizes.cpp
  std::optional<SizeExpr> findSize(mlir::Value value, Bind bind,
                                   unsigned depth = 0);
  std::optional<SizeExpr> findArithmetic(mlir::Operation *op, Bind bind,
                                         unsigned depth);
  /// For integers outside any region, which always have a size.
  Shape getSizes(llvm::ArrayRef<mlir::OpFoldResult> integers);
  /// Makes a constraint of a condition on sizes alone, or returns false.
  bool requireCondition(mlir::Value condition, unsigned depth = 0);

  // RaiseScalars.cpp
  mlir::Value findElements(mlir::Value scalar, Space &space);
  /// A tensor for each scalar, with its value at each point.
  Values evaluate(mlir::ValueRange scalars, Space &space);
  void raiseElementwise(mlir::Operation *op);
  /// Raises an assertion, and refuses any other op with an effect or a region.
  void raiseEffect(mlir::Operation *op, Space &space);

  // RaiseTensorOps.cpp
  void raise(mlir::Operation *op);
  mlir::Value raiseTensorOp(mlir::Operation *op);
  mlir::Value generate(mlir::Region &region, llvm::ArrayRef<SizeExpr> shape);
  mlir::Value assemble(mlir::ValueRange elements, mlir::Type type);

  // RaiseStructuredOps.cpp
  friend class StructuredRaiser;
  /// Returns false if the op is of another kind.
  bool raiseStructuredOp(mlir::Operation *op);

  mlir::Block &source, &body;
  TensorBuilder tensors;
  /// For the tensors, and the scalars that are arguments.
  llvm::DenseMap<mlir::Value, mlir::Value> raised;
  llvm::DenseMap<mlir::Value, SizeExpr> sizes;
};

} // namespace argand

#endif // ARGAND_LIB_CONVERSION_FROMLINALG_RAISER_H
