//===- Picks.cpp - Reading and writing elements that indices name ---------===//
//
// Every indexing op comes down to a `Picks`, and to reading or writing there.
// Nothing here checks an index.
//
//===----------------------------------------------------------------------===//

#include "Axes.h"
#include "Operand.h"

using namespace argand;
using namespace mlir;

FunctionBuilder::Picks FunctionBuilder::pickSlices(Value x, int64_t axis,
                                                   Value list) {
  return {splice(x, axis, 1, getShape(list)),
          {appendAxes(list, getRank(x) - axis)},
          {axis},
          getOtherAxes(axis, getRank(x))};
}

FunctionBuilder::Picks
FunctionBuilder::pickElements(Value x, Sizes shape, int64_t axis, Value index) {
  Picks picks{Shape(shape), {}, {}, {}};
  for (int64_t i = 0; i < getRank(x); ++i) {
    if (i != axis && facts.proves(Predicate::equal(shape[i], getShape(x)[i]))) {
      picks.keep.push_back(i);
      continue;
    }
    // An axis that may be longer in `x` is indexed by its own positions.
    picks.along.push_back(i);
    picks.indices.push_back(
        i == axis ? index
                  : appendAxes(arange(0, shape[i], 1, builder.getI64Type()),
                               getRank(x) - i));
  }
  return picks;
}

FunctionBuilder::Values FunctionBuilder::expandAll(Values tensors,
                                                   Sizes shape) {
  for (Value &tensor : tensors)
    tensor = expand(tensor, shape);
  return tensors;
}

static Shape takeAt(ArrayRef<SizeExpr> sizes, ArrayRef<int64_t> axes) {
  return Shape(
      llvm::map_range(axes, [&](int64_t axis) { return sizes[axis]; }));
}

/// The shape of `x`, with the sizes in `picked` on the axes that are kept.
static Shape getSourceShape(Value x, ArrayRef<SizeExpr> picked,
                            ArrayRef<int64_t> along, ArrayRef<int64_t> keep) {
  return getPickedIndex(along, keep, picked, takeAt(getShape(x), along));
}

Value FunctionBuilder::read(Value x, const Picks &picks) {
  x = retype<CastOp>(x,
                     getSourceShape(x, picks.shape, picks.along, picks.keep));
  if (picks.indices.empty())
    return x;
  return infer<GatherOp>(x, expandAll(picks.indices, picks.shape), picks.along,
                         picks.keep);
}

/// Finds for each element the last update that names it, and reads that one.
/// This gives one answer in whatever order a target runs the updates.
Value FunctionBuilder::assign(Value x, const Picks &picks, Value updates) {
  // One winner serves all of an axis along which no index varies.
  Shape varied = broadcastShapes(picks.indices), domain = picks.shape;
  varied.insert(varied.begin(), domain.size() - varied.size(), 1);
  for (int64_t axis : picks.keep)
    if (varied[axis] == 1)
      domain[axis] = 1;

  SmallVector<int64_t> order = getOtherAxes(picks.keep, std::ssize(domain));
  Shape rivals = takeAt(domain, order);
  Value turn = tabulate(
      domain, [&](Sizes at) { return linearize(takeAt(at, order), rivals); });
  Value nobody = fill(getSourceShape(x, domain, picks.along, picks.keep), -1,
                      builder.getI64Type());
  Value winner = infer<ScatterOp>(Accumulation::Max, turn, nobody,
                                  expandAll(picks.indices, domain), picks.along,
                                  picks.keep);

  llvm::append_range(order, picks.keep);
  updates = permute(updates, order);
  updates = retype<ReshapeOp>(
      updates, splice(updates, 0, std::ssize(rivals), product(rivals)));
  Value chosen = read(updates, {Shape(getShape(x)),
                                {winner},
                                {0},
                                getOtherAxes(picks.along, getRank(x))});
  return where(Operand(*this, winner) >= 0, chosen, x, getElementType(x));
}

Value FunctionBuilder::write(Value x, const Picks &picks, Value updates,
                             bool accumulate) {
  Type type = getElementType(x);
  Value base = retype<CastOp>(
      x, getSourceShape(x, picks.shape, picks.along, picks.keep));
  updates = expand(convert(updates, type), picks.shape);
  if (!accumulate)
    return retype<CastOp>(assign(base, picks, updates), getShape(x));

  Type wide =
      isa<IntegerType>(type) ? builder.getI64Type() : getWorkingType(type);
  updates = convert(updates, wide);
  base = convert(base, wide);
  Value sum = infer<ScatterOp>(Accumulation::Add, updates, base,
                               expandAll(picks.indices, picks.shape),
                               picks.along, picks.keep);
  return retype<CastOp>(convert(sum, type), getShape(x));
}

Value FunctionBuilder::getOrderKeys(Value x, bool rising) {
  Type i64 = builder.getI64Type(), f64 = builder.getF64Type();
  if (getTensorType(x).isComplex())
    unsupported("complex numbers have no order");
  if (isa<IntegerType>(getElementType(x)))
    return rising ? convert(x, i64) : elementwise("not", x, i64);
  // Negating the numbers, and not their keys, leaves a NaN the greatest.
  x = rising ? convert(x, f64) : elementwise("neg", x, f64);
  auto map = MapOp::create(builder, getType(getShape(x), i64), x);
  {
    OpBuilder::InsertionGuard guard(builder);
    Block *body =
        builder.createBlock(&map.getBody(), {}, f64, builder.getLoc());
    Value key = formulas::orderKey(Real(builder, body->getArgument(0)), f64);
    YieldOp::create(builder, key);
  }
  return admit(map);
}

/// A scatter takes the greater only of integers, so keys find the winners.
Value FunctionBuilder::assignExtreme(Value x, const Picks &picks, Value updates,
                                     bool greatest) {
  updates = expand(convert(updates, getElementType(x)), picks.shape);
  Operand keys(*this, getOrderKeys(updates, greatest));
  Value lowest = fill(getSourceShape(x, picks.shape, picks.along, picks.keep),
                      INT64_MIN, builder.getI64Type());
  Value best = infer<ScatterOp>(Accumulation::Max, Value(keys), lowest,
                                expandAll(picks.indices, picks.shape),
                                picks.along, picks.keep);
  Picks winners = picks;
  winners.indices[0] = Operand(*this, picks.indices[0])
                           .where(keys.equals(read(best, picks)), -1);
  return write(x, winners, updates, /*accumulate=*/false);
}
