//===- CoreOps.cpp - map, reduce, scan and index --------------------------===//

#include "Rules.h"

#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/BitVector.h"

using namespace argand;
using namespace mlir;

static SmallVector<Type> getScalarTypes(ValueRange tensors) {
  return llvm::map_to_vector(
      tensors, [](Value v) { return getTensorType(v).getScalarType(); });
}

//===----------------------------------------------------------------------===//
// map
//===----------------------------------------------------------------------===//

LogicalResult MapOp::verifyRegions() {
  if (getNumResults() == 0)
    return emitOpError("needs a result");
  return failure(
      failed(checkShapes(getLoc(), getResult(0), getResults())) ||
      failed(checkShapes(getLoc(), getResult(0), getInputs())) ||
      failed(verifyScalarRegion(*this, getBody(), getScalarTypes(getInputs()),
                                getScalarTypes(getResults()))));
}

SmallVector<Condition> MapOp::getConditions() {
  if (getNumResults() == 0 || !getInputs().empty())
    return {};
  return getShapeConditions(getResult(0));
}

/// Drops unused operands and results, and results that only repeat an operand,
/// as the imaginary part of a sum with a real tensor does.
LogicalResult MapOp::canonicalize(MapOp op, PatternRewriter &rewriter) {
  Block &body = op.getBody().front();
  SmallVector<Value> inputs, yielded, replacements(op.getNumResults());
  SmallVector<Type> types;
  SmallVector<unsigned> kept;
  for (auto [number, result, scalar] :
       llvm::enumerate(op.getResults(), getYielded(op.getBody()))) {
    auto argument = dyn_cast<BlockArgument>(scalar);
    Value input = argument ? op.getInputs()[argument.getArgNumber()] : Value();
    if (input && input.getType() == result.getType()) {
      replacements[number] = input;
    } else if (!result.use_empty()) {
      kept.push_back(number);
      yielded.push_back(scalar);
      types.push_back(result.getType());
    }
  }
  llvm::BitVector unused(body.getNumArguments());
  for (auto [argument, input] :
       llvm::zip_equal(body.getArguments(), op.getInputs())) {
    if (argument.use_empty())
      unused.set(argument.getArgNumber());
    else
      inputs.push_back(input);
  }
  if (unused.none() && kept.size() == op.getNumResults())
    return failure();

  if (!kept.empty()) {
    auto smaller = MapOp::create(rewriter, op.getLoc(), types, inputs);
    rewriter.inlineRegionBefore(op.getBody(), smaller.getBody(),
                                smaller.getBody().end());
    rewriter.modifyOpInPlace(smaller, [&] { body.eraseArguments(unused); });
    rewriter.setInsertionPointToEnd(&body);
    rewriter.replaceOpWithNewOp<YieldOp>(body.getTerminator(), yielded);
    for (auto [number, result] : llvm::zip_equal(kept, smaller.getResults()))
      replacements[number] = result;
  }
  for (auto [result, value] : llvm::zip_equal(op.getResults(), replacements))
    if (value)
      rewriter.replaceAllUsesWith(result, value);
  rewriter.eraseOp(op);
  return success();
}

//===----------------------------------------------------------------------===//
// reduce
//===----------------------------------------------------------------------===//

LogicalResult argand::inferReducedType(std::optional<Location> location,
                                       Type source, ArrayRef<int64_t> axes,
                                       SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, source)))
    return failure();
  auto type = cast<SizedTensorType>(source);
  Shape shape;
  ArrayRef<int64_t> left = axes;
  for (auto [axis, size] : llvm::enumerate(type.getShape())) {
    if (!left.empty() && left.front() == static_cast<int64_t>(axis))
      left = left.drop_front();
    else
      shape.push_back(size);
  }
  if (!left.empty())
    return emitOptionalError(location, "expected distinct axes of the shape ",
                             toString(type.getShape()),
                             " in rising order, but found axis ", left.front());
  return appendTensorType(location, shape, type.getElementType(), types);
}

LogicalResult ReduceOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> location,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, op.getInputs())))
    return failure();
  for (Value input : op.getInputs())
    if (failed(
            inferReducedType(location, input.getType(), op.getAxes(), types)))
      return failure();
  return success();
}

LogicalResult ReduceOp::verifyRegions() {
  return failure(failed(checkShapes(getLoc(), getInputs()[0], getInputs())) ||
                 failed(verifyCombiner(*this, getCombiner(), getIdentity(),
                                       getScalarTypes(getInputs()))));
}

//===----------------------------------------------------------------------===//
// scan
//===----------------------------------------------------------------------===//

LogicalResult argand::inferScannedTypes(std::optional<Location> location,
                                        TypeRange sources, int64_t axis,
                                        SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, sources)) ||
      failed(checkAxis(location, axis, cast<SizedTensorType>(sources[0]))))
    return failure();
  llvm::append_range(types, sources);
  return success();
}

LogicalResult ScanOp::inferReturnTypes(MLIRContext *,
                                       std::optional<Location> location,
                                       Adaptor op,
                                       SmallVectorImpl<Type> &types) {
  return inferScannedTypes(location, op.getInputs(), op.getAxis(), types);
}

LogicalResult ScanOp::verifyRegions() {
  return failure(failed(checkShapes(getLoc(), getInputs()[0], getInputs())) ||
                 failed(verifyCombiner(*this, getCombiner(), getIdentity(),
                                       getScalarTypes(getInputs()))));
}

//===----------------------------------------------------------------------===//
// index
//===----------------------------------------------------------------------===//

LogicalResult IndexOp::verify() {
  if (getMap().rank != getType().getRank() || getMap().results.size() != 1)
    return emitOpError("needs a map from the result's ")
           << getType().getRank() << " axes to one value";
  return success();
}

SmallVector<Condition> IndexOp::getConditions() {
  return getShapeConditions(getResult());
}
