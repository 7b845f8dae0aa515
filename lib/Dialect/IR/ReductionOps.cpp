//===- ReductionOps.cpp - Searches along an axis --------------------------===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

/// Follows the type of a search's values with that of their positions.
static LogicalResult appendPositions(std::optional<Location> location,
                                     SmallVectorImpl<Type> &types) {
  auto values = cast<SizedTensorType>(types.back());
  return appendTensorType(location, values.getShape(),
                          IntegerType::get(values.getContext(), 64), types);
}

LogicalResult ExtremeOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location> location,
                                          Adaptor op,
                                          SmallVectorImpl<Type> &types) {
  int64_t axis = op.getAxis();
  return failure(failed(inferReducedType(location, op.getSource().getType(),
                                         axis, types)) ||
                 failed(appendPositions(location, types)));
}

SmallVector<Condition> ExtremeOp::getConditions() {
  const SizeExpr &size = getShape(getSource())[getAxis()];
  return {{Predicate::less(0, size), "the axis that it searches, of size " +
                                         size.str() + ", not to be empty"}};
}

LogicalResult CumExtremeOp::inferReturnTypes(MLIRContext *,
                                             std::optional<Location> location,
                                             Adaptor op,
                                             SmallVectorImpl<Type> &types) {
  return failure(failed(inferScannedTypes(location, op.getOperands().getTypes(),
                                          op.getAxis(), types)) ||
                 failed(appendPositions(location, types)));
}
