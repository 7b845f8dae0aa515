//===- IterationSpace.h - The loops of a kernel under construction --------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_ITERATIONSPACE_H
#define ARGAND_LIB_CODEGEN_FUSION_ITERATIONSPACE_H

#include "argand/Shape/Facts.h"

namespace argand {

/// Loops that cover a shape. They start as one for each axis, and are refined
/// until the indices in the kernel are as simple as they can be: splitting
/// `d : 128` into `j : 64, p : 2` makes `d // 2` and `d % 2` into `j` and `p`,
/// and unrolling `p` makes the latter a constant.
class IterationSpace {
public:
  /// The loops' names start with `prefix`.
  IterationSpace(llvm::ArrayRef<SizeExpr> shape, std::string prefix);

  llvm::ArrayRef<Loop> getLoops() const { return loops; }
  const Loop *findLoop(llvm::StringRef name) const;

  /// The positions in the shape that one iteration covers.
  llvm::ArrayRef<Shape> getPositions() const { return positions; }

  /// Replaces a loop by two, the inner of extent `factor`, which must divide
  /// its own.
  void split(llvm::StringRef name, const SizeExpr &factor);
  /// Whether unrolling a loop of this extent would keep the body small.
  bool canUnroll(const SizeExpr &extent) const;
  void unroll(llvm::StringRef name);

private:
  /// Inserts a loop and returns its index, or just 0 if its extent is 1.
  SizeExpr addLoop(size_t at, const SizeExpr &extent);

  std::string prefix;
  unsigned nextName = 0;
  Loops loops;
  llvm::SmallVector<Shape> positions;
};

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_ITERATIONSPACE_H
