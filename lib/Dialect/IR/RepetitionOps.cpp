//===- RepetitionOps.cpp - Views that turn, extend or repeat one axis -----===//

#include "Rules.h"

using namespace argand;
using namespace mlir;

/// Appends the source's type, with the sizes that `resize` makes of the axis's.
/// The first replaces it, and any other comes last.
template <typename Adaptor>
static LogicalResult inferResized(std::optional<Location> location, Adaptor op,
                                  function_ref<Shape(const SizeExpr &)> resize,
                                  SmallVectorImpl<Type> &types) {
  if (failed(expectTensors(location, op.getOperands())))
    return failure();
  SizedTensorType source = getTensorType(op.getSource());
  if (failed(checkAxis(location, op.getAxis(), source)))
    return failure();
  Shape shape(source.getShape()), sizes = resize(shape[op.getAxis()]);
  shape[op.getAxis()] = sizes.front();
  shape.append(sizes.begin() + 1, sizes.end());
  return appendTensorType(location, shape, source.getElementType(), types);
}

template <typename Op>
static const SizeExpr &getSourceSize(Op op) {
  return getShape(op.getSource())[op.getAxis()];
}

/// The index with `move` applied to the position on the axis and to its size.
/// An empty result has no positions, and might make `move` divide by zero.
template <typename Op>
static Shape
moveIndex(Op op, ArrayRef<SizeExpr> index,
          function_ref<SizeExpr(const SizeExpr &, const SizeExpr &)> move) {
  Shape result(index.take_front(getShape(op.getSource()).size()));
  if (getSourceSize(op) != 0 && op.getType().getShape()[op.getAxis()] != 0)
    result[op.getAxis()] = move(index[op.getAxis()], getSourceSize(op));
  return result;
}

static SmallVector<Condition> getCountConditions(const SizeExpr &count) {
  return {{Predicate::lessEqual(0, count),
           "the count " + count.str() + " not to be negative"}};
}

//===----------------------------------------------------------------------===//
// flip, roll
//===----------------------------------------------------------------------===//

LogicalResult FlipOp::inferReturnTypes(MLIRContext *,
                                       std::optional<Location> location,
                                       Adaptor op,
                                       SmallVectorImpl<Type> &types) {
  return inferResized(
      location, op, [](const auto &n) { return Shape{n}; }, types);
}

Shape FlipOp::getSourceIndex(ArrayRef<SizeExpr> index) {
  return moveIndex(*this, index,
                   [](const auto &i, const auto &n) { return n - 1 - i; });
}

LogicalResult RollOp::inferReturnTypes(MLIRContext *,
                                       std::optional<Location> location,
                                       Adaptor op,
                                       SmallVectorImpl<Type> &types) {
  return inferResized(
      location, op, [](const auto &n) { return Shape{n}; }, types);
}

Shape RollOp::getSourceIndex(ArrayRef<SizeExpr> index) {
  // The shift is reduced first, so that no position overflows.
  return moveIndex(*this, index, [&](const auto &i, const auto &n) {
    return mod(i - mod(getShift(), n), n);
  });
}

//===----------------------------------------------------------------------===//
// tile, repeat_interleave
//===----------------------------------------------------------------------===//

LogicalResult TileOp::inferReturnTypes(MLIRContext *,
                                       std::optional<Location> location,
                                       Adaptor op,
                                       SmallVectorImpl<Type> &types) {
  return inferResized(
      location, op, [&](const auto &n) { return Shape{n * op.getCount()}; },
      types);
}

SmallVector<Condition> TileOp::getConditions() {
  return getCountConditions(getCount());
}

Shape TileOp::getSourceIndex(ArrayRef<SizeExpr> index) {
  return moveIndex(*this, index, argand::mod);
}

LogicalResult
RepeatInterleaveOp::inferReturnTypes(MLIRContext *,
                                     std::optional<Location> location,
                                     Adaptor op, SmallVectorImpl<Type> &types) {
  return inferResized(
      location, op, [&](const auto &n) { return Shape{n * op.getCount()}; },
      types);
}

SmallVector<Condition> RepeatInterleaveOp::getConditions() {
  return getCountConditions(getCount());
}

Shape RepeatInterleaveOp::getSourceIndex(ArrayRef<SizeExpr> index) {
  return moveIndex(*this, index, [&](const auto &i, const auto &) {
    return floorDiv(i, getCount());
  });
}

//===----------------------------------------------------------------------===//
// unfold
//===----------------------------------------------------------------------===//

LogicalResult UnfoldOp::inferReturnTypes(MLIRContext *,
                                         std::optional<Location> location,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  if (Predicate::less(0, op.getStep()).isFalse())
    return emitOptionalError(location, "the step must be positive");
  return inferResized(
      location, op,
      [&](const auto &n) {
        return Shape{floorDiv(n - op.getSize(), op.getStep()) + 1,
                     op.getSize()};
      },
      types);
}

SmallVector<Condition> UnfoldOp::getConditions() {
  const SizeExpr &n = getSourceSize(*this);
  return {{Predicate::less(0, getStep()), "a positive step"},
          {Predicate::all({Predicate::lessEqual(0, getSize()),
                           Predicate::lessEqual(getSize(), n)}),
           "a window of " + getSize().str() + " to fit the size " + n.str()}};
}

Shape UnfoldOp::getSourceIndex(ArrayRef<SizeExpr> index) {
  return moveIndex(*this, index, [&](const auto &i, const auto &) {
    return i * getStep() + index.back();
  });
}

//===----------------------------------------------------------------------===//
// pad
//===----------------------------------------------------------------------===//

LogicalResult PadOp::inferReturnTypes(MLIRContext *,
                                      std::optional<Location> location,
                                      Adaptor op,
                                      SmallVectorImpl<Type> &types) {
  return inferResized(
      location, op,
      [&](const auto &n) { return Shape{op.getBefore() + n + op.getAfter()}; },
      types);
}

SmallVector<Condition> PadOp::getConditions() {
  const SizeExpr &n = getSourceSize(*this);
  SmallVector<Condition> conditions;
  if (getMode() == PadMode::Replicate) {
    conditions.push_back({Predicate::less(0, n), "an element to replicate"});
  } else {
    bool reflects = getMode() == PadMode::Reflect;
    for (const SizeExpr &amount : {getBefore(), getAfter()})
      conditions.push_back(
          {Predicate::lessEqual(amount + reflects, n),
           "the padding " + amount.str() +
               (reflects ? " to be less than" : " not to pass") + " the size " +
               n.str()});
  }
  conditions.push_back({Predicate::lessEqual(0, getBefore() + n + getAfter()),
                        "not to drop more elements than there are"});
  return conditions;
}

Shape PadOp::getSourceIndex(ArrayRef<SizeExpr> index) {
  return moveIndex(*this, index, [&](const auto &i, const auto &n) {
    SizeExpr j = i - getBefore();
    if (getMode() == PadMode::Circular)
      return mod(j, n);
    return getMode() == PadMode::Reflect ? min(max(j, -j), 2 * n - 2 - j)
                                         : min(max(j, 0), n - 1);
  });
}
