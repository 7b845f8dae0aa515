//===- DataSizes.cpp - Repeats whose numbers are elements -----------------===//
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
