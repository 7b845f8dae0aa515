//===- SizeOps.cpp - Constraints, and tensors made from no other ----------===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

LogicalResult RequireOp::verify() {
  if (getCondition().isFalse())
    return emitOpError("holds for no size");
  return success();
}

LogicalResult ConstantOp::verify() {
  SmallVector<Type> parts(getType().isComplex() ? 2 : 1,
                          getType().getScalarType());
  return verifyNumbers(*this, getParts(), parts);
}

SmallVector<Condition> ConstantOp::getConditions() {
  return getShapeConditions(getResult());
}

LogicalResult SizeOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> location,
                                       Adaptor, SmallVectorImpl<Type> &types) {
  return appendTensorType(location, {}, IntegerType::get(context, 64), types);
}

/// How far the end lies ahead of the start, in the direction of the step.
template <typename Op>
static SizeExpr getDistance(Op op) {
  return (op.getEnd() - op.getStart()) * (op.getStep() > 0 ? 1 : -1);
}

LogicalResult ArangeOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> location,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  if (op.getStep() == 0)
    return emitOptionalError(location, "the step must not be zero");
  if (Predicate::lessEqual(0, getDistance(op)).isFalse())
    return emitOptionalError(location, "the step leads away from the end");
  SizeExpr stride = max(op.getStep(), -SizeExpr(op.getStep()));
  return appendTensorType(location, ceilDiv(getDistance(op), stride),
                          IntegerType::get(context, 64), types);
}

SmallVector<Condition> ArangeOp::getConditions() {
  return {{Predicate::lessEqual(0, getDistance(*this)),
           "a step that leads toward the end"}};
}
