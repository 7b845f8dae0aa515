//===- IndexingOps.cpp - Ops whose positions come from data ---------------===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

Shape argand::getPickedIndex(ArrayRef<int64_t> along, ArrayRef<int64_t> keep,
                             ArrayRef<SizeExpr> index,
                             ArrayRef<SizeExpr> picked) {
  Shape result(
      llvm::map_range(keep, [&](int64_t axis) { return index[axis]; }));
  for (auto [axis, position] : llvm::zip_equal(along, picked))
    result.insert(result.begin() + axis, position);
  return result;
}

/// Checks how the indices of a gather or scatter address `target`.
template <typename Adaptor>
static LogicalResult checkPicks(std::optional<Location> location, Adaptor op,
                                Value target) {
  if (op.getIndices().empty() || op.getIndices().size() != op.getAlong().size())
    return emitOptionalError(location, "expected at least one tensor of "
                                       "indices, and an axis for each");
  Value first = op.getIndices().front();
  SmallVector<Type> others;
  if (failed(expectTensors(location, op.getOperands())) ||
      failed(checkShapes(location, first, op.getIndices())) ||
      failed(
          inferReducedType(location, target.getType(), op.getAlong(), others)))
    return failure();

  Shape kept;
  for (int64_t axis : op.getKeep()) {
    if (failed(checkAxis(location, axis, getTensorType(first))))
      return failure();
    if (llvm::count(op.getKeep(), axis) > 1)
      return emitOptionalError(location, "axis ", axis, " is kept twice");
    kept.push_back(getShape(first)[axis]);
  }
  ArrayRef<SizeExpr> needed = cast<SizedTensorType>(others[0]).getShape();
  if (ArrayRef(kept) != needed)
    return emitOptionalError(location, "the kept axes have the sizes ",
                             toString(kept), ", but must have ",
                             toString(needed));
  return success();
}

LogicalResult GatherOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> location,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  if (failed(checkPicks(location, op, op.getSource())))
    return failure();
  return appendTensorType(location, getShape(op.getIndices().front()),
                          getTensorType(op.getSource()).getElementType(),
                          types);
}

LogicalResult ScatterOp::inferReturnTypes(MLIRContext *,
                                          std::optional<Location> location,
                                          Adaptor op,
                                          SmallVectorImpl<Type> &types) {
  if (failed(checkPicks(location, op, op.getBase())) ||
      failed(checkShapes(location, op.getUpdates(), op.getIndices())))
    return failure();
  Type element = getTensorType(op.getBase()).getElementType();
  if (getTensorType(op.getUpdates()).getElementType() != element)
    return emitOptionalError(location, "the updates must hold ", element,
                             ", as the base does");
  types.push_back(op.getBase().getType());
  return checkAccumulation(location, op.getKind(), getPartType(element));
}

LogicalResult argand::checkAccumulation(std::optional<Location> location,
                                        Accumulation kind, Type scalar) {
  if (scalar.isInteger(64) ||
      (kind == Accumulation::Add && isa<Float32Type, Float64Type>(scalar)))
    return success();
  return emitOptionalError(location, "cannot merge ", scalar, " by '",
                           stringifyAccumulation(kind), "'");
}

LogicalResult ArgsortOp::inferReturnTypes(MLIRContext *context,
                                          std::optional<Location> location,
                                          Adaptor op,
                                          SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, op.getOperands())) ||
      failed(checkAxis(location, op.getAxis(), getTensorType(op.getSource()))))
    return failure();
  return appendTensorType(location, getShape(op.getSource()),
                          IntegerType::get(context, 64), types);
}

LogicalResult SortOp::inferReturnTypes(MLIRContext *,
                                       std::optional<Location> location,
                                       Adaptor op,
                                       SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, op.getOperands())) ||
      failed(checkShapes(location, op.getPayload(), op.getKeys())) ||
      failed(checkAxis(location, 0, getTensorType(op.getKeys()))))
    return failure();
  Type key = getTensorType(op.getKeys()).getElementType();
  if (!isSortKey(key))
    return emitOptionalError(location, "the keys must be i32 or i64, not ",
                             key);
  types.push_back(op.getPayload().getType());
  return success();
}
