//===- AliasView.cpp - Where a result lies within an input ----------------===//

#include "argand/Runtime/AliasView.h"

#include "argand/Runtime/Message.h"

#include <algorithm>

using namespace argand::runtime;

using Integers = std::vector<int64_t>;
using Op = Alias::Step::Op;

static bool isEmpty(const Integers &shape) {
  return TensorView{.shape = shape}.isEmpty();
}

/// A size can lack a value only in a view with no elements.
static Integers evaluate(std::span<const SizeId> ids, const SizeValues &sizes) {
  Integers values(ids.size());
  std::ranges::transform(ids, values.begin(), [&](SizeId id) {
    return sizes.lookup(id).value_or(0);
  });
  return values;
}

static bool reindex(AliasView &view, const Integers &shape,
                    std::span<const int64_t> coefficients) {
  __extension__ using Wide = __int128;
  if (coefficients.size() != view.shape.size() * (shape.size() + 1))
    return false;
  Integers strides(shape.size());
  for (size_t from = 0; from < view.shape.size() && !isEmpty(shape); ++from) {
    std::span row = coefficients.subspan(from * (shape.size() + 1));
    int64_t stride = view.strides[from];
    Wide last = row[0];
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      // Where no step is taken, it may be as long as it likes.
      int64_t step = std::min(row[axis + 1], view.shape[from]);
      last += Wide{step} * (shape[axis] - 1);
      if (step < 0 || last >= view.shape[from])
        return false;
      strides[axis] += step * stride;
    }
    if (row[0] < 0 || last >= view.shape[from])
      return false;
    view.offset += row[0] * stride * (isComplex(view.dtype) ? 2 : 1);
  }
  view.shape = shape;
  view.strides = std::move(strides);
  return true;
}

/// From the back, cuts each new axis off a run of evenly spaced elements, which
/// takes in old axes as it needs them.
static bool reshape(AliasView &view, const Integers &shape) {
  Integers strides(shape.size());
  size_t from = view.shape.size();
  int64_t length = 1, stride = 1;
  for (size_t axis = isEmpty(shape) ? 0 : shape.size(); axis-- > 0;) {
    while (length % shape[axis] != 0) {
      if (from == 0 || view.shape[from - 1] == 0)
        return false;
      --from;
      if (length == 1)
        stride = view.strides[from];
      else if (view.shape[from] > 1 && view.strides[from] != stride * length)
        return false;
      length *= view.shape[from];
    }
    strides[axis] = stride;
    stride *= shape[axis];
    length /= shape[axis];
  }
  view.shape = shape;
  view.strides = std::move(strides);
  return true;
}

static bool takePart(AliasView &view, bool isImag) {
  if (!isComplex(view.dtype))
    return !isImag;
  view.dtype = getPart(view.dtype);
  for (int64_t &stride : view.strides)
    stride *= 2;
  view.offset += isImag;
  view.negated ^= isImag && view.conjugated;
  view.conjugated = false;
  return true;
}

static bool viewAsReal(AliasView &view) {
  if (!isComplex(view.dtype) || view.conjugated)
    return false;
  view.shape.push_back(2);
  takePart(view, /*isImag=*/false);
  view.strides.push_back(1);
  return true;
}

static bool viewAsComplex(AliasView &view, const TensorView &input) {
  if ((view.dtype != DType::Float32 && view.dtype != DType::Float64) ||
      view.shape.empty() || view.shape.back() != 2)
    return false;
  uint64_t first =
      isComplex(input.dtype)
          ? 0
          : reinterpret_cast<uintptr_t>(input.data) / getByteSize(input.dtype);
  bool holdsPairs = (first + view.offset) % 2 == 0 && view.strides.back() == 1;
  view.dtype = getComplex(view.dtype);
  view.shape.pop_back();
  view.strides.pop_back();
  for (size_t axis = 0; axis < view.shape.size(); ++axis) {
    holdsPairs &= view.shape[axis] == 1 || view.strides[axis] % 2 == 0;
    view.strides[axis] /= 2;
  }
  return holdsPairs || isEmpty(view.shape);
}

static bool apply(AliasView &view, const Alias::Step &step,
                  const TensorView &input, const SizeValues &sizes) {
  Integers shape = evaluate(step.shape, sizes);
  if (std::ranges::any_of(shape, [](int64_t size) { return size < 0; }))
    return false;
  switch (step.op) {
  case Op::Reindex:
    return reindex(view, shape, evaluate(step.coefficients, sizes));
  case Op::Reshape:
    return reshape(view, shape);
  case Op::ViewAsReal:
    return viewAsReal(view);
  case Op::ViewAsComplex:
    return viewAsComplex(view, input);
  case Op::Real:
  case Op::Imag:
    return takePart(view, step.op == Op::Imag);
  case Op::Conj:
    view.conjugated ^= isComplex(view.dtype);
    return true;
  case Op::Neg:
    view.negated = !view.negated;
    return true;
  }
  return false;
}

Expected<AliasView> argand::runtime::resolve(const Alias &alias,
                                             std::string_view name,
                                             const TensorView &input,
                                             const SizeValues &sizes) {
  AliasView view{.dtype = input.dtype,
                 .shape = {input.shape.begin(), input.shape.end()},
                 .strides = {input.strides.begin(), input.strides.end()},
                 .conjugated = input.conjugated,
                 .negated = input.negated};
  for (size_t axis = view.strides.size(); axis < view.shape.size(); ++axis)
    view.strides.push_back(input.getScalarStride(axis) /
                           (isComplex(input.dtype) ? 2 : 1));
  for (const Alias::Step &step : alias.steps)
    if (!apply(view, step, input, sizes))
      return makeError(
          Error::Kind::Argument, "the program returns a view of argument '",
          name, "' that its ",
          step.op == Op::ViewAsReal ? "lazy conjugation does" : "strides do",
          " not allow");
  return view;
}
