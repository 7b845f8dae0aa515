//===- Masks.cpp - Finding the elements that a mask selects ---------------===//
//
// Running sums number the selected elements, and the last sum is their count. A
// scatter then turns the numbers into the position that each comes from.
//
//===----------------------------------------------------------------------===//

#include "Operand.h"

using namespace argand;
using namespace mlir;

/// Whether the same ops compute both from the same values. The first difference
/// ends the search, so a pair that has been seen needs no second look.
static bool areComputedAlike(Value a, Value b) {
  SmallVector<std::pair<Value, Value>> pending{{a, b}};
  DenseSet<std::pair<Value, Value>> seen;
  while (!pending.empty()) {
    auto [x, y] = pending.pop_back_val();
    if (x == y || !seen.insert({x, y}).second)
      continue;
    Operation *first = x.getDefiningOp(), *second = y.getDefiningOp();
    if (!first || !second || first->getNumResults() != 1 ||
        !OperationEquivalence::isEquivalentTo(
            first, second, OperationEquivalence::ignoreValueEquivalence,
            nullptr, OperationEquivalence::IgnoreLocations))
      return false;
    for (auto [p, q] : llvm::zip(first->getOperands(), second->getOperands()))
      pending.emplace_back(p, q);
  }
  return true;
}

Value FunctionBuilder::countSelected(Value mask) {
  return cumulative("cumsum",
                    flatten(convert(mask, builder.getI1Type()), 0, -1), 0,
                    builder.getI64Type());
}

Value FunctionBuilder::locateSelected(Value mask, Value counts,
                                      const SizeExpr &length) {
  Type i64 = builder.getI64Type();
  Value slots = (Operand(*this, counts) - 1).where(flatten(mask, 0, -1), -1);
  Value own = arange(0, getShape(counts)[0], 1, i64);
  return infer<ScatterOp>(Accumulation::Max, own, fill(length, -1, i64),
                          Values{slots}, SmallVector<int64_t>{0}, Axes());
}

/// Equal masks share the answer, so that `x[x > 0] * y[x > 0]` has one size.
Value FunctionBuilder::findNonzero(Value mask) {
  for (auto [other, known] : nonzeroPositions)
    if (areComputedAlike(mask, other))
      return known;
  Value counts = countSelected(mask);
  SizeExpr length = addSymbol(getTotal(counts), "", false,
                              "the number of elements that are not zero");
  Value positions = locateSelected(mask, counts, length);
  nonzeroPositions[mask] = positions;
  return positions;
}

Value FunctionBuilder::unravel(Value positions, Sizes shape) {
  if (shape.empty())
    return fill({getShape(positions)[0], 0}, 0, builder.getI64Type());
  if (shape.size() == 1)
    return unsqueeze(positions, 1);
  Values columns;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    Value all =
        flatten(tabulate(shape, [&](Sizes at) { return at[axis]; }), 0, -1);
    columns.push_back(unsqueeze(read(all, pickSlices(all, 0, positions)), 1));
  }
  return concat(columns, 1, builder.getI64Type());
}

Value FunctionBuilder::nonzero(Value x) {
  return unravel(findNonzero(x), getShape(x));
}

Value FunctionBuilder::nonzeroStatic(Value x, const SizeExpr &length,
                                     const SizeExpr &filler) {
  requireAtLeast(length, 0, "the size");
  Value positions = locateSelected(x, countSelected(x), length);
  Value isFound = Operand(*this, unsqueeze(positions, 1)) >= 0;
  return Operand(*this, unravel(positions, getShape(x))).where(isFound, filler);
}

Value FunctionBuilder::maskedSelect(Value x, Value mask) {
  Shape shape = broadcastShapes(Values{mask, x});
  x = flatten(expand(x, shape), 0, -1);
  return read(x, pickSlices(x, 0, findNonzero(expand(mask, shape))));
}

Value FunctionBuilder::maskedScatter(Value x, Value mask, Value source) {
  Shape shape = broadcastShapes(Values{x, mask});
  mask = expand(mask, shape);
  source = flatten(source, 0, -1);
  const SizeExpr &supply = getShape(source)[0];
  Operand counts(*this, countSelected(mask));
  Operand demand(*this, getTotal(counts));
  checkUsed(demand <= supply, demand, {},
            "the mask selects {} elements, but the source has " + supply.str());
  Value drawn = read(source, pickSlices(source, 0, counts - 1));
  return where(mask, retype<ReshapeOp>(drawn, shape), x, getElementType(x));
}

/// Of all tuples of positions, it selects those that rise.
Value FunctionBuilder::combinations(Value x, int64_t length, bool mayRepeat) {
  if (getRank(x) != 1)
    refuse("combinations needs one axis, not the shape " +
           toString(getShape(x)));
  requireAtLeast(length, 0, "the length of a combination");
  if (length == 0)
    return cut(x, 0, 0, 0);
  const SizeExpr &n = getShape(x)[0];
  SizeExpr ordered = 1, orders = 1;
  for (int64_t k = 0; k < length; ++k) {
    ordered = ordered * (mayRepeat ? n + k : n - k);
    orders = orders * (k + 1);
  }
  SizeExpr count = atLeast(floorDiv(ordered, orders), 0);
  Operand leastRise(*this, tabulate(Shape(length, n), [](Sizes at) {
    SizeExpr least = 1;
    for (auto [earlier, later] : llvm::zip(at, at.drop_front()))
      least = min(least, later - earlier);
    return least;
  }));
  Value tuples = nonzeroStatic(leastRise >= (mayRepeat ? 0 : 1), count, 0);
  return read(x, {{count, length}, {tuples}, {0}, {}});
}
