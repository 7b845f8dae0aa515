//===- Reductions.cpp - The elements that a reduction combines ------------===//

#include "Reductions.h"

using namespace argand;
using namespace mlir;

Shape argand::getReducedSizes(ReduceOp op) {
  return Shape(llvm::map_range(op.getAxes(), [&](int64_t axis) {
    return getShape(op.getInputs()[0])[axis];
  }));
}

Shape argand::getOperandIndex(ReduceOp op, ArrayRef<SizeExpr> kept,
                              ArrayRef<SizeExpr> reduced) {
  Shape index(kept);
  for (auto [axis, position] : llvm::zip_equal(op.getAxes(), reduced))
    index.insert(index.begin() + axis, position);
  return index;
}

std::optional<int64_t> argand::getUnrolledLength(ReduceOp op) {
  std::optional<int64_t> length = product(getReducedSizes(op)).getConstant();
  return length <= 4 ? length : std::nullopt;
}

bool argand::isLongReduction(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  return reduce && !getUnrolledLength(reduce);
}
