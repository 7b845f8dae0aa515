//===- DataSizes.cpp - Results whose size depends on elements -------------===//
//
// Each op here takes running sums, whose last one is the size. A scatter then
// turns them into the position that each element of the result comes from.
//
//===----------------------------------------------------------------------===//

#include "Operand.h"

using namespace argand;
using namespace mlir;

Value FunctionBuilder::getTotal(Value sums) {
  return read(sums, {{}, {size(getShape(sums)[0] - 1)}, {0}, {}});
}

//===----------------------------------------------------------------------===//
// Masks
//===----------------------------------------------------------------------===//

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

/// Equal masks share the answer, so that `x[x > 0] * y[x > 0]` has one size.
Value FunctionBuilder::findNonzero(Value mask) {
  for (auto [other, known] : nonzeroPositions)
    if (areComputedAlike(mask, other))
      return known;
  Type i64 = builder.getI64Type();
  Value isSet = flatten(convert(mask, builder.getI1Type()), 0, -1);
  Operand sums(*this, cumulative("cumsum", isSet, 0, i64));
  SizeExpr count = addSymbol(getTotal(sums), "", false,
                             "the number of elements that are not zero");
  Value slots = (sums - 1).where(isSet, -1);
  Value own = arange(0, getShape(isSet)[0], 1, i64);
  Value positions =
      infer<ScatterOp>(Accumulation::Max, own, fill(count, 0, i64),
                       Values{slots}, SmallVector<int64_t>{0}, Axes());
  nonzeroPositions[mask] = positions;
  return positions;
}

Value FunctionBuilder::nonzero(Value x) {
  Value positions = findNonzero(x);
  if (getRank(x) == 0)
    return fill({getShape(positions)[0], 0}, 0, builder.getI64Type());
  if (getRank(x) == 1)
    return unsqueeze(positions, 1);
  Values columns;
  for (int64_t axis = 0; axis < getRank(x); ++axis) {
    Value all = flatten(
        tabulate(getShape(x), [&](Sizes at) { return at[axis]; }), 0, -1);
    columns.push_back(unsqueeze(read(all, pickSlices(all, 0, positions)), 1));
  }
  return concat(columns, 1, builder.getI64Type());
}

Value FunctionBuilder::maskedSelect(Value x, Value mask) {
  Shape shape = broadcastShapes(Values{mask, x});
  x = flatten(expand(x, shape), 0, -1);
  return read(x, pickSlices(x, 0, findNonzero(expand(mask, shape))));
}

//===----------------------------------------------------------------------===//
// Repeats
//===----------------------------------------------------------------------===//

/// An element comes from the position that as many runs have ended before.
Value FunctionBuilder::repeatPositions(Value counts,
                                       const OptionalSize &total) {
  if (getRank(counts) != 1 || !isa<IntegerType>(getElementType(counts)))
    refuse("the numbers of repeats must be a list of integers");
  Type i64 = builder.getI64Type();
  Operand runs(*this, convert(counts, i64));
  checkUsed(runs >= 0, runs, {}, "the number of repeats {} is negative");
  // A GPU goes on after a failed check, and the sums must still rise.
  Value ends = cumulative("cumsum", runs.apply("maximum", 0), 0, i64);
  Operand sum(*this, getTotal(ends));
  if (total) {
    requireAtLeast(*total, 0, "the output size");
    checkUsed(sum.equals(*total), sum, {},
              "the numbers of repeats add up to {}, not to the output size " +
                  total->str());
  }
  SizeExpr length =
      total ? *total
            : addSymbol(sum, "", false, "the sum of the numbers of repeats");
  Value none = fill(length, 0, i64);
  Value ended = write(none, pickSlices(none, 0, ends), size(1), true);
  return convert(cumulative("cumsum", ended, 0, i64), getElementType(counts));
}

Value FunctionBuilder::repeatEach(Value x, Value counts,
                                  std::optional<int64_t> axis,
                                  const OptionalSize &total) {
  if (!axis)
    return repeatEach(flatten(x, 0, -1), counts, 0, total);
  int64_t at = resolveAxis(*axis, getRank(x));
  if (getRank(counts) > 1 || !isa<IntegerType>(getElementType(counts)))
    refuse("the numbers of repeats must be an integer, or a list of them");
  counts = convert(prependAxes(counts, 1), builder.getI64Type());
  SizeExpr size = getShape(x)[at], given = getShape(counts)[0];
  Predicate isShared = Predicate::equal(given, 1);
  Predicate isEach = Predicate::equal(given, size);
  if (!total && facts.proves(isShared))
    return repeatInterleave(
        x, addSymbol(reshape(counts, {}), "", false, "the number of repeats"),
        at, total);

  require(Predicate::any({isEach, isShared}),
          "one number of repeats, or one for each of " + size.str() +
              " elements, not " + given.str());
  if (!facts.proves(isEach)) {
    Value own = tabulate(size, [&](Sizes i) { return min(i[0], given - 1); });
    counts = read(counts, pickSlices(counts, 0, own));
  }
  return read(x, pickSlices(x, at, repeatPositions(counts, total)));
}
