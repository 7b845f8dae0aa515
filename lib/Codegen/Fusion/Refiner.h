//===- Refiner.h - Choosing the loops that simplify a kernel's indices ----===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_REFINER_H
#define ARGAND_LIB_CODEGEN_FUSION_REFINER_H

#include "IterationSpace.h"
#include "Partition.h"

#include <map>

namespace argand {

/// Keeps the loops of a kernel and of its folds from one try at building it to
/// the next. Each try may suggest changes, of which the first is taken.
class Refiner {
public:
  Refiner(const Group &group, const Facts &facts);

  const IterationSpace &getKernelSpace() const { return spaces.at(nullptr); }
  /// `sizes` are those of the axes that it combines.
  const IterationSpace &getFoldSpace(ReduceOp op,
                                     llvm::ArrayRef<SizeExpr> sizes);
  /// The index of the loop that scans follow, which stays as it is, or 0.
  const SizeExpr &getScanLoop() const { return scanLoop; }

  /// Asks to split a loop that the expression divides by a factor of its
  /// extent.
  void suggestSplitting(const SizeExpr &expr);
  /// Asks for loops under which `position // pieceSize` is a constant.
  void suggestUnrolling(const SizeExpr &position, const SizeExpr &pieceSize);
  /// Follows the first suggestion since the last call. False if there was none.
  bool refine();

private:
  std::pair<IterationSpace *, const Loop *> findLoop(const SizeExpr &expr);
  bool divides(const SizeExpr &factor, const SizeExpr &extent) const;

  const Facts &facts;
  SizeExpr scanLoop;
  /// For each reduction, and under null for the kernel itself.
  std::map<mlir::Operation *, IterationSpace> spaces;
  std::function<void()> refinement;
};

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_REFINER_H
