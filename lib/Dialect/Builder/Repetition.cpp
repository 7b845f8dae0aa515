//===- Repetition.cpp - Axes turned, repeated or extended -----------------===//

#include "argand/Dialect/Builder/FunctionBuilder.h"

using namespace argand;
using namespace mlir;

Value FunctionBuilder::flip(Value x, Axes axes) {
  for (int64_t axis : resolveAxes(axes, getRank(x)))
    x = infer<FlipOp>(x, axis);
  return x;
}

Value FunctionBuilder::roll(Value x, Sizes shifts, Axes axes) {
  if (axes.empty() && shifts.size() == 1)
    return reshape(roll(flatten(x, 0, -1), shifts, int64_t{0}), getShape(x));
  if (axes.size() != shifts.size())
    refuse("roll needs one shift for each axis");
  for (auto [shift, axis] : llvm::zip_equal(shifts, axes))
    x = infer<RollOp>(x, resolveAxis(axis, getRank(x)), shift);
  return x;
}

Value FunctionBuilder::repeat(Value x, Sizes counts) {
  x = prependAxes(x, std::ssize(counts));
  int64_t axis = getRank(x) - std::ssize(counts);
  for (const SizeExpr &count : counts) {
    requireAtLeast(count, 0, "the number of repeats");
    if (count != 1)
      x = infer<TileOp>(x, axis, count);
    ++axis;
  }
  return x;
}

Value FunctionBuilder::repeatInterleave(Value x, const SizeExpr &count,
                                        std::optional<int64_t> axis,
                                        const OptionalSize &total) {
  if (!axis)
    return repeatInterleave(flatten(x, 0, -1), count, 0, total);
  int64_t at = resolveAxis(*axis, getRank(x));
  requireAtLeast(count, 0, "the number of repeats");
  x = infer<RepeatInterleaveOp>(x, at, count);
  if (total)
    require(Predicate::equal(*total, getShape(x)[at]),
            "the output size " + total->str() + " to be " +
                getShape(x)[at].str());
  return x;
}

//===----------------------------------------------------------------------===//
// Padding
//===----------------------------------------------------------------------===//

Value FunctionBuilder::crop(Value x, int64_t axis, SizeExpr &before,
                            SizeExpr &after) {
  // Written so, the maxima cancel in the padded size.
  SizeExpr lead = atLeast(before, 0), trail = atLeast(after, 0);
  SizeExpr front = lead - before, back = trail - after;
  SizeExpr length = getShape(x)[axis] - front - back;
  requireAtLeast(length, 0, "the size that negative padding leaves");
  before = lead;
  after = trail;
  return cut(x, axis, front, length);
}

void FunctionBuilder::requireFilled(Value x, int64_t rank) {
  if (getRank(x) != rank && getRank(x) != rank - 1)
    refuse("the op needs " + Twine(rank - 1) + " or " + Twine(rank) +
           " axes, not " + Twine(getRank(x)));
  for (const SizeExpr &size : getShape(x).take_back(rank - 1))
    requireAtLeast(size, 1, "each size but the batch's");
}

namespace {
struct Margins {
  int64_t axis;
  SizeExpr before, after;
};
} // namespace

static SmallVector<Margins> getMargins(ArrayRef<SizeExpr> amounts,
                                       int64_t rank) {
  if (amounts.size() % 2 != 0 || std::ssize(amounts) > 2 * rank)
    throw Refusal(Refusal::Kind::Shape,
                  "padding needs pairs of amounts, at most one for each axis");
  SmallVector<Margins> margins;
  for (int64_t i = 0; 2 * i < std::ssize(amounts); ++i)
    margins.push_back({rank - 1 - i, amounts[2 * i], amounts[2 * i + 1]});
  return margins;
}

Value FunctionBuilder::pad(Value x, Sizes amounts, StringRef name) {
  std::optional<PadMode> mode = symbolizePadMode(name);
  if (!mode)
    unsupported("there is no padding mode '" + name + "'");
  SmallVector<Margins> margins = getMargins(amounts, getRank(x));
  if (mode != PadMode::Circular)
    requireFilled(x, std::ssize(margins) + 2);
  for (auto &[axis, before, after] : margins) {
    // PyTorch wraps around what is left after cropping, but the other modes
    // see the whole axis.
    if (mode == PadMode::Circular)
      x = crop(x, axis, before, after);
    else
      requireAtLeast(getShape(x)[axis] + before + after, 1, "the padded size");
    if (before != 0 || after != 0)
      x = infer<PadOp>(x, axis, *mode, before, after);
  }
  return x;
}

Value FunctionBuilder::padConstant(Value x, Sizes amounts, Value value) {
  value = convert(value, getElementType(x));
  for (auto &[axis, before, after] : getMargins(amounts, getRank(x))) {
    x = crop(x, axis, before, after);
    Values pieces{x};
    if (before != 0)
      pieces.insert(pieces.begin(), expand(value, splice(x, axis, 1, before)));
    if (after != 0)
      pieces.push_back(expand(value, splice(x, axis, 1, after)));
    if (pieces.size() > 1)
      x = infer<ConcatOp>(pieces, axis);
  }
  return x;
}
