//===- Indexing.cpp - Ops that take positions from tensors ----------------===//

#include "Operand.h"

using namespace argand;
using namespace mlir;
using Values = FunctionBuilder::Values;

Value FunctionBuilder::admitIndex(Value index, int64_t axis,
                                  const SizeExpr &size, Sizes used,
                                  bool wraps) {
  if (!isa<IntegerType>(getElementType(index)))
    unsupported("an index must be an integer");
  Operand i(*this, convert(index, builder.getI64Type()));
  Operand position = wraps ? i.where(i >= 0, i + size) : i;
  Operand isAhead = position >= 0;
  checkUsed(isAhead & (position < size), i, used,
            "index {} is out of range for axis " + Twine(axis) + " of size " +
                size.str());
  return position;
}

//===----------------------------------------------------------------------===//
// An index for each element. PyTorch takes a tensor with no axes for a list.
//===----------------------------------------------------------------------===//

/// Requires `x` to be as large as an index of shape `corner`, unless that is
/// empty.
void FunctionBuilder::requireCorner(Value x, Sizes corner, int64_t exceptAxis) {
  if (getShape(x).size() != corner.size())
    refuse("an index of shape " + toString(corner) + " needs as many axes as " +
           toString(getShape(x)));
  for (int64_t axis = 0; axis < getRank(x); ++axis) {
    Predicate fits = Predicate::lessEqual(corner[axis], getShape(x)[axis]);
    if (axis == exceptAxis || facts.proves(fits))
      continue;
    Shape others(corner);
    others[axis] = 1;
    require(Predicate::any({fits, Predicate::equal(product(others), 0)}),
            "an index of shape " + toString(corner) + " to fit the shape " +
                toString(getShape(x)) + " on axis " + Twine(axis));
  }
}

Value FunctionBuilder::gather(Value x, int64_t axis, Value index) {
  Sizes shape = getShape(index);
  x = prependAxes(x, 1);
  axis = resolveAxis(axis, getRank(x));
  if (product(shape) == 0)
    return fill(shape, 0, getElementType(x));
  index = prependAxes(index, 1);
  requireCorner(x, getShape(index), axis);
  index = admitIndex(index, axis, getShape(x)[axis], {});
  return reshape(read(x, pickElements(x, getShape(index), axis, index)), shape);
}

Value FunctionBuilder::takeAlong(Value x, Value index,
                                 std::optional<int64_t> axis) {
  if (!axis) {
    x = flatten(x, 0, -1);
    return gather(x, 0, flatten(index, 0, -1));
  }
  if (getRank(x) != getRank(index))
    refuse("take_along_dim needs an index with as many axes as the tensor");
  int64_t at = resolveAxis(*axis, getRank(x));
  SizeExpr size = getShape(x)[at];
  // The other axes broadcast.
  Value model = fill(splice(x, at, 1, SizeExpr(1)), 0, builder.getI64Type());
  Shape shape = broadcastShapes(Values{model, index}), whole = shape;
  whole[at] = size;
  x = expand(x, whole);
  index = admitIndex(index, at, size, shape, /*wraps=*/true);
  return read(x, pickElements(x, shape, at, index));
}

Value FunctionBuilder::scatterWith(
    Value x, int64_t axis, Value index, Value source,
    function_ref<Value(Value, const Picks &, Value)> merge) {
  Value base = prependAxes(x, 1);
  axis = resolveAxis(axis, getRank(base));
  if (product(getShape(index)) == 0)
    return x;
  index = prependAxes(index, 1);
  Sizes shape = getShape(index);
  requireCorner(base, shape, axis);
  if (getRank(source) > 0) {
    requireCorner(source, shape);
    source = read(source, pickElements(source, shape));
  }
  index = admitIndex(index, axis, getShape(base)[axis], {});
  Picks picks = pickElements(base, shape, axis, index);
  return reshape(merge(base, picks, source), getShape(x));
}

Value FunctionBuilder::scatter(Value x, int64_t axis, Value index, Value source,
                               bool accumulate) {
  return scatterWith(x, axis, index, source,
                     [&](Value base, const Picks &picks, Value updates) {
                       return write(base, picks, updates, accumulate);
                     });
}

Value FunctionBuilder::scatterExtreme(Value x, int64_t axis, Value index,
                                      Value source, bool greatest) {
  return scatterWith(x, axis, index, source,
                     [&](Value base, const Picks &picks, Value updates) {
                       return assignExtreme(base, picks, updates, greatest);
                     });
}

//===----------------------------------------------------------------------===//
// An index for each slice
//===----------------------------------------------------------------------===//

static void expectList(Value index) {
  if (getShape(index).size() > 1)
    throw Refusal(Refusal::Kind::Shape,
                  "the index must have one axis, not the shape " +
                      toString(getShape(index)));
}

Value FunctionBuilder::indexSelect(Value x, int64_t axis, Value index) {
  if (getRank(x) == 0)
    return reshape(indexSelect(unsqueeze(x, 0), axis, index), {});
  expectList(index);
  axis = resolveAxis(axis, getRank(x));
  index = admitIndex(prependAxes(index, 1), axis, getShape(x)[axis], {});
  return read(x, pickSlices(x, axis, index));
}

Value FunctionBuilder::indexUpdate(Value x, int64_t axis, Value index,
                                   Value source, bool accumulate) {
  expectList(index);
  Value base = prependAxes(x, 1);
  axis = resolveAxis(axis, getRank(base));
  index = prependAxes(index, 1);
  Shape shape = splice(base, axis, 1, getShape(index));
  source = conform(prependAxes(source, 1), shape, "the source");
  index = admitIndex(index, axis, getShape(base)[axis], shape);
  return reshape(write(base, pickSlices(base, axis, index), source, accumulate),
                 getShape(x));
}

//===----------------------------------------------------------------------===//
// Advanced indexing
//===----------------------------------------------------------------------===//

static bool isMask(Value subscript) {
  Type type = getTensorType(subscript).getElementType();
  return type.isInteger(1) || type.isUnsignedInteger(8);
}

/// How many axes a subscript covers.
static int64_t getWidth(std::optional<Value> subscript) {
  return subscript && isMask(*subscript) ? std::ssize(getShape(*subscript)) : 1;
}

static void expectAxesFor(Value x, FunctionBuilder::Subscripts subscripts) {
  int64_t width = 0;
  for (std::optional<Value> subscript : subscripts)
    width += getWidth(subscript);
  if (width > std::ssize(getShape(x)))
    throw Refusal(Refusal::Kind::Shape,
                  "there are too many indices for the shape " +
                      toString(getShape(x)));
}

FunctionBuilder::Picks FunctionBuilder::pickSubscripts(Value &x,
                                                       Subscripts subscripts) {
  expectAxesFor(x, subscripts);
  Picks picks;
  for (auto [axis, subscript] : llvm::enumerate(subscripts)) {
    if (!subscript)
      continue;
    picks.along.push_back(static_cast<int64_t>(axis));
    picks.indices.push_back(*subscript);
    if (!isMask(*subscript))
      continue;
    int64_t width = getWidth(subscript), first = picks.along.back();
    Sizes covered = getShape(x).slice(first, width);
    conform(*subscript, covered, "the mask");
    x = retype<ReshapeOp>(x, splice(x, first, width, product(covered)));
    picks.indices.back() = findNonzero(*subscript);
  }
  if (picks.along.empty())
    refuse("indexing needs at least one tensor among the indices");

  // The indices' axes take the place of the indexed ones if those are adjacent,
  // and otherwise come first.
  Shape common = broadcastShapes(picks.indices);
  int64_t count = std::ssize(picks.along), first = picks.along.front();
  int64_t place = picks.along.back() - first + 1 == count ? first : 0;
  for (int64_t axis = 0; axis < getRank(x); ++axis) {
    if (llvm::is_contained(picks.along, axis))
      continue;
    int64_t kept = std::ssize(picks.shape);
    picks.keep.push_back(kept < place ? kept : kept + std::ssize(common));
    picks.shape.push_back(getShape(x)[axis]);
  }
  int64_t trailing = std::ssize(picks.shape) - place;
  picks.shape.insert(picks.shape.begin() + place, common.begin(), common.end());

  int64_t named = 0; // The axis as the caller counts it.
  Value *index = picks.indices.begin();
  for (auto [axis, subscript] : llvm::enumerate(subscripts)) {
    if (subscript && !isMask(*subscript)) {
      const SizeExpr &size = getShape(x)[axis];
      require(Predicate::any({Predicate::less(0, size),
                              Predicate::equal(product(common), 0)}),
              "the indexed axis " + Twine(named) + " not to be empty");
      *index = admitIndex(*index, named, size, picks.shape, /*wraps=*/true);
    }
    if (subscript) {
      *index = appendAxes(*index, getRank(*index) + trailing);
      ++index;
    }
    named += getWidth(subscript);
  }
  return picks;
}

Value FunctionBuilder::index(Value x, Subscripts subscripts) {
  Picks picks = pickSubscripts(x, subscripts);
  return read(x, picks);
}

Value FunctionBuilder::putUnderMask(Value x, int64_t axis, Value mask,
                                    Value values, bool accumulate) {
  Type type = getElementType(x);
  mask = conform(mask, getShape(x).slice(axis, getRank(mask)), "the mask");
  values = expand(convert(values, type), getShape(x));
  if (accumulate)
    values = Operand(*this, x) + values;
  return where(appendAxes(mask, getRank(x) - axis), values, x, type);
}

Value FunctionBuilder::indexPut(Value x, Subscripts subscripts, Value values,
                                bool accumulate) {
  // Values that are the same for all that one mask selects need no count.
  expectAxesFor(x, subscripts);
  auto isGiven = [](std::optional<Value> s) { return s.has_value(); };
  const auto *first = llvm::find_if(subscripts, isGiven);
  if (llvm::count_if(subscripts, isGiven) == 1 && isMask(**first)) {
    int64_t axis = first - subscripts.begin();
    int64_t trailing = getRank(x) - axis - getRank(**first);
    int64_t leading = std::max<int64_t>(getRank(values) - trailing, 0);
    if (leading <= axis + 1 &&
        product(getShape(values).take_front(leading)) == 1)
      return putUnderMask(x, axis, **first,
                          reshape(values, splice(values, 0, leading, {})),
                          accumulate);
  }
  Value base = x;
  Picks picks = pickSubscripts(base, subscripts);
  return reshape(write(base, picks, values, accumulate), getShape(x));
}

//===----------------------------------------------------------------------===//
// Order
//===----------------------------------------------------------------------===//

Value FunctionBuilder::argsort(Value x, int64_t axis, bool descending) {
  if (getTensorType(x).isComplex())
    unsupported("complex numbers have no order");
  SmallVector<int64_t> resolved = resolveAxes(axis, getRank(x));
  return resolved.empty() ? size(0)
                          : infer<ArgsortOp>(x, resolved.front(), descending);
}

Values FunctionBuilder::sort(Value x, int64_t axis, bool descending) {
  SmallVector<int64_t> resolved = resolveAxes(axis, getRank(x));
  return topk(x, resolved.empty() ? 1 : getShape(x)[resolved.front()], axis,
              descending);
}

Values FunctionBuilder::topk(Value x, const SizeExpr &k, int64_t axis,
                             bool largest) {
  Value order = argsort(x, axis, largest);
  axis = resolveAxis(axis, std::max<int64_t>(getRank(x), 1));
  SizeExpr size = getRank(x) == 0 ? 1 : getShape(x)[axis];
  require(Predicate::all(
              {Predicate::lessEqual(0, k), Predicate::lessEqual(k, size)}),
          "k = " + k.str() + " to lie from 0 to the size " + size.str());
  if (getRank(x) == 0)
    return {x, order};
  order = cut(order, axis, 0, k);
  return {read(x, pickElements(x, getShape(order), axis, order)), order};
}
