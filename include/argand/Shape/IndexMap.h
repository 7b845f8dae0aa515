//===- IndexMap.h - Functions of an element's position --------------------===//

#ifndef ARGAND_SHAPE_INDEXMAP_H
#define ARGAND_SHAPE_INDEXMAP_H

#include "argand/Shape/Facts.h"

namespace argand {

/// Expressions over the axes of a tensor, and over sizes.
struct IndexMap {
  unsigned rank = 0;
  Shape results;

  /// The name that `results` use for an axis. No size can have it.
  static std::string getAxisName(unsigned axis) {
    return "#" + std::to_string(axis);
  }
  /// The axes as loops over a shape.
  static Loops getLoops(llvm::ArrayRef<SizeExpr> shape);

  /// Records what `function` does to a position in `shape`, simplified.
  static IndexMap
  get(llvm::ArrayRef<SizeExpr> shape,
      llvm::function_ref<Shape(llvm::ArrayRef<SizeExpr>)> function);

  Shape apply(llvm::ArrayRef<SizeExpr> index) const;

  bool operator==(const IndexMap &other) const = default;
  friend llvm::hash_code hash_value(const IndexMap &map) {
    return llvm::hash_combine(map.rank, llvm::hash_combine_range(map.results));
  }
};

/// The position of an element in row-major order, and back.
SizeExpr linearize(llvm::ArrayRef<SizeExpr> index,
                   llvm::ArrayRef<SizeExpr> shape);
Shape delinearize(const SizeExpr &position, llvm::ArrayRef<SizeExpr> shape);

/// A bound on how much an index grows when a loop advances by one, if its form
/// gives one. It is 1 for `min(i, n - i)` and for `(i + k) % n`.
std::optional<int64_t> getGreatestStep(const SizeExpr &index,
                                       llvm::StringRef loop);

} // namespace argand

#endif // ARGAND_SHAPE_INDEXMAP_H
