//===- FunctionBuilderLayout.cpp - Views and concatenation ----------------===//

#include "argand/Dialect/Transforms/FunctionBuilder.h"

using namespace argand;
using namespace mlir;

std::optional<size_t> FunctionBuilder::resolveAxis(int64_t axis, size_t rank) {
  auto count = static_cast<int64_t>(rank);
  if (axis >= -count && axis < count)
    return axis < 0 ? axis + count : axis;
  refuse(Refusal::Kind::Shape, "axis " + Twine(axis) + " is out of range for " +
                                   Twine(rank) + " axes");
  return std::nullopt;
}

std::optional<SmallVector<int64_t>>
FunctionBuilder::resolveAxes(ArrayRef<int64_t> axes, size_t rank) {
  SmallVector<int64_t> resolved;
  for (int64_t axis : axes) {
    std::optional<size_t> number = resolveAxis(axis, std::max<size_t>(rank, 1));
    if (!number)
      return std::nullopt;
    if (rank != 0)
      resolved.push_back(static_cast<int64_t>(*number));
  }
  llvm::sort(resolved);
  return resolved;
}

/// Replaces a -1 with the size that makes `count` elements. PyTorch refuses
/// when the other sizes make none, since then any size would do.
bool FunctionBuilder::resolveWildcard(Shape &shape, const SizeExpr &count) {
  auto *wildcard = llvm::find(shape, -1);
  if (wildcard == shape.end())
    return true;
  *wildcard = 1;
  SizeExpr others = product(shape);
  if (!require(!Predicate::equal(others, 0),
               "the sizes beside a -1 not to be zero"))
    return false;
  *wildcard = floorDiv(count, others);
  if (SizeExpr simpler = facts.simplify(*wildcard);
      simpler.getWeight() < wildcard->getWeight())
    *wildcard = simpler;
  return true;
}

Value FunctionBuilder::reshape(Value x, Shape shape) {
  if (!resolveWildcard(shape, product(getShape(x))))
    return {};
  return retype<ReshapeOp>(x, shape);
}

/// The shape of `x` with `count` axes from `first` replaced.
static Shape splice(Value x, size_t first, size_t count,
                    ArrayRef<SizeExpr> sizes) {
  Shape shape(getShape(x).take_front(first));
  llvm::append_range(shape, sizes);
  llvm::append_range(shape, getShape(x).drop_front(first + count));
  return shape;
}

Value FunctionBuilder::flatten(Value x, int64_t first, int64_t last) {
  if (getShape(x).empty())
    x = unsqueeze(x, 0);
  std::optional<size_t> from = resolveAxis(first, getShape(x).size());
  std::optional<size_t> to = resolveAxis(last, getShape(x).size());
  if (!from || !to || *from > *to)
    return refuse(Refusal::Kind::Shape, "the axes to flatten are out of order");
  size_t count = *to - *from + 1;
  return retype<ReshapeOp>(
      x, splice(x, *from, count, product(getShape(x).slice(*from, count))));
}

Value FunctionBuilder::unflatten(Value x, int64_t axis, Shape sizes) {
  std::optional<size_t> at = resolveAxis(axis, getShape(x).size());
  if (!at)
    return {};
  const SizeExpr &size = getShape(x)[*at];
  if (!resolveWildcard(sizes, size) ||
      !require(Predicate::equal(product(sizes), size),
               "the sizes " + toString(sizes) + " to multiply to " +
                   size.str()))
    return {};
  return retype<ReshapeOp>(x, splice(x, *at, 1, sizes));
}

Value FunctionBuilder::unsqueeze(Value x, int64_t axis) {
  std::optional<size_t> at = resolveAxis(axis, getShape(x).size() + 1);
  return at ? retype<ReshapeOp>(x, splice(x, *at, 0, SizeExpr(1))) : Value();
}

Value FunctionBuilder::squeeze(Value x, ArrayRef<int64_t> axes) {
  auto resolved = resolveAxes(axes, getShape(x).size());
  if (!resolved)
    return {};
  Shape shape;
  for (auto [axis, size] : llvm::enumerate(getShape(x))) {
    Predicate isOne = Predicate::equal(size, 1);
    bool named = llvm::is_contained(*resolved, static_cast<int64_t>(axis));
    if (named && facts.proves(isOne))
      continue;
    // The number of axes cannot depend on a size.
    if (named && !require(!isOne, "the size " + size.str() + " not to be 1"))
      return {};
    shape.push_back(size);
  }
  return retype<ReshapeOp>(x, shape);
}

Value FunctionBuilder::expand(Value x, Shape shape) {
  ArrayRef<SizeExpr> own = getShape(x);
  if (shape.size() < own.size())
    return refuse(Refusal::Kind::Shape,
                  "cannot expand " + toString(own) + " to " + toString(shape));
  size_t added = shape.size() - own.size();
  for (auto [axis, size] : llvm::enumerate(own))
    if (shape[added + axis] == -1)
      shape[added + axis] = size;
  return retype<BroadcastOp>(align(x, shape), shape);
}

Value FunctionBuilder::permute(Value x, ArrayRef<int64_t> axes) {
  SmallVector<int64_t> resolved;
  for (int64_t axis : axes) {
    std::optional<size_t> number = resolveAxis(axis, getShape(x).size());
    if (!number)
      return {};
    resolved.push_back(static_cast<int64_t>(*number));
  }
  return infer<TransposeOp>(x, resolved);
}

SizeExpr FunctionBuilder::wrap(const SizeExpr &position, const SizeExpr &size) {
  if (facts.proves(Predicate::lessEqual(0, position)))
    return position;
  if (facts.proves(Predicate::less(position, 0)))
    return position + size;
  // The factor is 1 for a negative position, and 0 otherwise.
  return position + size * min(max(-position, 0), 1);
}

Value FunctionBuilder::slice(Value x, int64_t axis,
                             const std::optional<SizeExpr> &start,
                             const std::optional<SizeExpr> &end, int64_t step) {
  std::optional<size_t> at = resolveAxis(axis, getShape(x).size());
  if (!at)
    return {};
  const SizeExpr &size = getShape(x)[*at];
  auto clamp = [&](const SizeExpr &bound, const SizeExpr &least) {
    // No tensor is this long, and front ends write "to the end" so.
    if (bound.getConstant() >= int64_t{1} << 62)
      return size;
    SizeExpr position = wrap(bound, size);
    if (!facts.proves(Predicate::lessEqual(least, position)))
      position = max(position, least);
    if (!facts.proves(Predicate::lessEqual(position, size)))
      position = min(position, size);
    return position;
  };
  SizeExpr from = start ? clamp(*start, 0) : 0;
  SizeExpr to = end ? clamp(*end, from) : size;
  return infer<SliceOp>(x, static_cast<int64_t>(*at), from, to, step);
}

Value FunctionBuilder::select(Value x, int64_t axis, const SizeExpr &index) {
  std::optional<size_t> at = resolveAxis(axis, getShape(x).size());
  if (!at)
    return {};
  const SizeExpr &size = getShape(x)[*at];
  if (!require(Predicate::all({Predicate::lessEqual(-size, index),
                               Predicate::less(index, size)}),
               "the index " + index.str() + " to lie within the size " +
                   size.str()))
    return {};
  SizeExpr position = wrap(index, size);
  return retype<ReshapeOp>(infer<SliceOp>(x, static_cast<int64_t>(*at),
                                          position, position + 1, int64_t{1}),
                           splice(x, *at, 1, {}));
}

Value FunctionBuilder::concat(ValueRange pieces, int64_t axis,
                              Type elementType) {
  // PyTorch lets a piece of shape [0] join tensors of any shape.
  auto kept = llvm::filter_to_vector(pieces, [](Value piece) {
    return getShape(piece) != ArrayRef(SizeExpr(0));
  });
  if (kept.empty())
    return pieces.empty()
               ? refuse(Refusal::Kind::Shape, "there is nothing to concatenate")
               : convert(pieces.front(), elementType);
  Shape shape(getShape(kept.front()));
  std::optional<size_t> at = resolveAxis(axis, shape.size());
  if (!at)
    return {};
  for (Value &piece : kept) {
    if (getShape(piece).size() != shape.size())
      return refuse(
          Refusal::Kind::Shape,
          "the tensors to concatenate differ in their number of axes");
    shape[*at] = getShape(piece)[*at];
    piece = convert(retype<CastOp>(piece, shape), elementType);
    if (!piece)
      return {};
  }
  return infer<ConcatOp>(kept, static_cast<int64_t>(*at));
}

Value FunctionBuilder::viewAsReal(Value x) { return infer<ViewAsRealOp>(x); }

Value FunctionBuilder::viewAsComplex(Value x) {
  if (size_t rank = getShape(x).size())
    x = retype<CastOp>(x, splice(x, rank - 1, 1, SizeExpr(2)));
  return x ? infer<ViewAsComplexOp>(x) : x;
}
