//===- TensorBuilder.h - Core ops, with their constraints -----------------===//

#ifndef ARGAND_LIB_CONVERSION_FROMLINALG_TENSORBUILDER_H
#define ARGAND_LIB_CONVERSION_FROMLINALG_TENSORBUILDER_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

using Values = llvm::SmallVector<mlir::Value>;
using ScalarFunction =
    llvm::function_ref<Values(mlir::ImplicitLocOpBuilder &, mlir::ValueRange)>;

/// The position of an element, in the names that index maps use.
inline Shape getPosition(llvm::ArrayRef<SizeExpr> shape) {
  return getIndices(IndexMap::getLoops(shape));
}

/// Appends ops to a function's body. What an op needs of its sizes is required
/// at once, so that later ops may look through it.
///
/// After an error it goes on building, and `hasFailed` tells.
class TensorBuilder {
public:
  explicit TensorBuilder(mlir::Block &body);

  /// Sets the op that new ones stand for, and that errors blame.
  void setOrigin(mlir::Operation *op);
  /// Reports, unless it follows from an earlier error, that the op cannot be
  /// raised. The default is the origin.
  mlir::LogicalResult refuse(const llvm::Twine &reason,
                             mlir::Operation *op = nullptr);
  bool hasFailed() const { return isRefused; }

  bool proves(const Predicate &condition) const {
    return facts.proves(condition);
  }
  void require(const Condition &condition);
  void equate(const SizeExpr &a, const SizeExpr &b);
  /// What `equate` was given.
  llvm::ArrayRef<std::pair<SizeExpr, SizeExpr>> getEqualities() const {
    return equalities;
  }
  /// A new symbol with the value of a tensor with no axes.
  SizeExpr bind(mlir::Value integer, bool isSigned);
  void assertAll(mlir::Value holds, llvm::StringRef message);

  mlir::Value fill(llvm::ArrayRef<SizeExpr> shape, mlir::TypedAttr number);
  mlir::Value index(llvm::ArrayRef<SizeExpr> shape, const SizeExpr &value);
  Values map(llvm::ArrayRef<SizeExpr> shape, mlir::ValueRange inputs,
             ScalarFunction function);
  mlir::Value convert(mlir::Value tensor, mlir::Type element);
  Values reduce(mlir::ValueRange inputs, llvm::ArrayRef<int64_t> axes,
                llvm::ArrayRef<mlir::TypedAttr> identity,
                ScalarFunction combiner);

  /// The tensor with sizes that must equal its own.
  mlir::Value conform(mlir::Value tensor, llvm::ArrayRef<SizeExpr> shape);
  mlir::Value reshape(mlir::Value tensor, llvm::ArrayRef<SizeExpr> shape);
  /// `from` is in terms of `getPosition(shape)`.
  mlir::Value reindex(mlir::Value tensor, llvm::ArrayRef<SizeExpr> shape,
                      llvm::ArrayRef<SizeExpr> from);
  mlir::Value gather(mlir::Value tensor, mlir::ValueRange indices);
  mlir::Value concat(mlir::ValueRange pieces, unsigned axis);
  /// `whole`, with `piece` in the place that starts at `offsets`.
  mlir::Value insert(mlir::Value piece, mlir::Value whole,
                     llvm::ArrayRef<SizeExpr> offsets);

  /// The same, with the piece's elements `steps` apart.
  mlir::Value insert(mlir::Value piece, mlir::Value whole,
                     llvm::ArrayRef<SizeExpr> offsets,
                     llvm::ArrayRef<SizeExpr> steps);

  /// The number that fills the tensor, if it is known.
  static mlir::TypedAttr getFill(mlir::Value tensor);

private:
  template <typename Op, typename... Args>
  mlir::Value create(llvm::ArrayRef<SizeExpr> shape, mlir::Type element,
                     Args &&...args);
  Values fillRegion(mlir::Region &region, mlir::ValueRange tensors,
                    ScalarFunction function);
  mlir::Value slice(mlir::Value tensor, unsigned axis, const SizeExpr &start,
                    const SizeExpr &end);

  mlir::ImplicitLocOpBuilder builder;
  mlir::Operation *origin = nullptr;
  Facts facts;
  llvm::SmallVector<std::pair<SizeExpr, SizeExpr>> equalities;
  unsigned numBound = 0;
  bool isRefused = false;
};

} // namespace argand

#endif // ARGAND_LIB_CONVERSION_FROMLINALG_TENSORBUILDER_H
