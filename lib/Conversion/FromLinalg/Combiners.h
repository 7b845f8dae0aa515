//===- Combiners.h - The reductions that a loop's body performs -----------===//
//
// A `linalg` body updates its accumulators one element after another, and mixes
// that with computing the element. Kernels combine in any order, so the two
// must be told apart, and the update shown to be `acc (+) term` for a `(+)`
// that is associative and commutative:
//
//   acc' = select(c, fma(x, y, acc), acc) - z    is the sum of the terms
//          select(c, fma(x, y, 0), 0) - z
//
// Three kinds of `(+)` are known: one of arith's own, the product of complex
// numbers, and the choice of the element with the best key. Like any sum of
// floats they are associative up to rounding and the sign of a zero.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_CONVERSION_FROMLINALG_COMBINERS_H
#define ARGAND_LIB_CONVERSION_FROMLINALG_COMBINERS_H

#include "mlir/IR/Builders.h"

#include <functional>

namespace argand {

/// A value that a loop carries, before and after one step.
struct Accumulator {
  mlir::Value before, after;
};

/// Tuples that are combined, starting from the accumulators' first values.
struct Reduction {
  /// The accumulator at each place in a tuple. A tuple may have one more place,
  /// for the number of its step, which for the first values is -1.
  llvm::SmallVector<unsigned> accumulators;
  /// One step's tuple, which depends on no accumulator.
  llvm::SmallVector<mlir::Value> terms;
  llvm::SmallVector<mlir::TypedAttr> identity;
  /// Takes the earlier tuple first, which matters only for the first values.
  std::function<llvm::SmallVector<mlir::Value>(
      mlir::ImplicitLocOpBuilder &, mlir::ValueRange, mlir::ValueRange)>
      combine;

  /// For a search that ends at a NaN key, as one does whose best key is an
  /// `arith.maximumf`. The terms use `end`, a new argument of the body, for the
  /// least `ends` of any step. The first place then holds no result.
  mlir::Value ends = {}, end = {};
};

/// The values in the block that depend on any of `sources`, or are one.
llvm::DenseSet<mlir::Value> findDependents(mlir::Block &body,
                                           mlir::ValueRange sources);

/// Finds the reduction that accumulator `number` is part of, and adds the ops
/// for its terms to the body. `step` is an i64 that counts the steps.
std::optional<Reduction> findReduction(mlir::Block &body,
                                       llvm::ArrayRef<Accumulator> accumulators,
                                       unsigned number, mlir::Value step);

} // namespace argand

#endif // ARGAND_LIB_CONVERSION_FROMLINALG_COMBINERS_H
