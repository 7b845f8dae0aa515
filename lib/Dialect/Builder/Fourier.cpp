//===- Fourier.cpp - Fourier transforms over any axes ---------------------===//

#include "Axes.h"
#include "Precision.h"
#include "argand/Dialect/Builder/FunctionBuilder.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace argand;
using namespace mlir;

Value FunctionBuilder::resize(Value x, int64_t axis, const SizeExpr &length) {
  Shape amounts(2 * (getRank(x) - axis), 0);
  amounts.back() = length - getShape(x)[axis];
  return padConstant(x, amounts, size(0));
}

Value FunctionBuilder::transform(Transform kind, Value x, Axes axes,
                                 Sizes lengths, StringRef divisor) {
  // Only the last axis is halved. The others take a complex transform.
  if (size_t rest = 3; axes.size() > rest) {
    auto onLast = [&](Value y) {
      return transform(kind, y, axes.take_back(rest), lengths.take_back(rest),
                       divisor);
    };
    auto onOthers = [&](Transform complex, Value y) {
      return transform(complex, y, axes.drop_back(rest),
                       lengths.drop_back(rest), divisor);
    };
    if (kind == Transform::RealInverse)
      return onLast(onOthers(Transform::Inverse, x));
    return onOthers(kind == Transform::Inverse ? kind : Transform::Forward,
                    onLast(x));
  }

  NormalizationAttr normalization;
  if (std::optional<Normalization> known = symbolizeNormalization(divisor))
    normalization = NormalizationAttr::get(builder.getContext(), *known);
  else if (!divisor.empty())
    unsupported("a transform cannot divide by '" + divisor + "'");

  SmallVector<int64_t> order = putLast(axes, getRank(x));
  if (llvm::is_sorted(order))
    return infer<FFTOp>(kind, x, Shape(lengths), normalization);
  x = infer<FFTOp>(kind, permute(x, order), Shape(lengths), normalization);
  return permute(x, invertPermutationVector(order));
}

/// The element at `-k` is the conjugate of that at `k`, on all axes at once.
Value FunctionBuilder::mirror(Value half, Axes axes, const SizeExpr &length) {
  Type type = getElementType(half);
  int64_t last = axes.back();
  Value rest = flip(cut(half, last, 1, length - getShape(half)[last]), axes);
  for (int64_t axis : axes.drop_back())
    rest = roll(rest, SizeExpr(1), axis);
  return infer<ConcatOp>(Values{half, elementwise("conj", rest, type)}, last);
}

namespace {
/// One of `torch.fft`'s transforms. Conjugating a transform's operand and its
/// result turns its direction, and on the real side that changes nothing.
struct Form {
  StringLiteral name;
  Transform kind;
  /// Whether the complex side of a real transform is conjugated.
  bool conjugates;
};
} // namespace

static constexpr Form forms[] = {{"fft", Transform::Forward, false},
                                 {"ifft", Transform::Inverse, true},
                                 {"rfft", Transform::RealForward, false},
                                 {"ihfft", Transform::RealForward, true},
                                 {"irfft", Transform::RealInverse, false},
                                 {"hfft", Transform::RealInverse, true}};

Value FunctionBuilder::fourier(StringRef name, Value x, Axes named, Sizes given,
                               StringRef divisor, Type elementType) {
  const Form *form =
      llvm::find_if(forms, [&](const Form &f) { return f.name == name; });
  if (form == std::end(forms))
    unsupported("there is no transform '" + name + "'");
  if (named.size() != given.size())
    refuse("a transform needs one length for each axis");
  bool givesReal = form->kind == Transform::RealInverse;
  bool isHalved = givesReal || form->kind == Transform::RealForward;
  if (named.empty() && isHalved)
    refuse("a real transform needs an axis");
  if (named.empty())
    return convert(x, elementType);

  // The order of the axes is free, but for the one that is halved.
  SmallVector<int64_t> axes = resolveAxes(named, getRank(x));
  int64_t last = resolveAxis(named.back(), getRank(x));
  if (isHalved) {
    llvm::erase(axes, last);
    axes.push_back(last);
  }
  Shape wanted(getShape(x));
  if (givesReal)
    wanted[last] = 2 * (wanted[last] - 1);
  for (auto [axis, length] : llvm::zip_equal(named, given))
    if (length != -1)
      wanted[resolveAxis(axis, getRank(x))] = length;

  Type part = getWorkingPart(elementType);
  Type complex = ComplexType::get(part);
  bool takesReal = !givesReal && !getTensorType(x).isComplex();
  x = convert(x, takesReal ? part : complex);
  Shape lengths;
  for (int64_t axis : axes) {
    const SizeExpr &length = lengths.emplace_back(wanted[axis]);
    requireAtLeast(length, 1, "the transform's length");
    x = resize(x, axis,
               givesReal && axis == last ? floorDiv(length, 2) + 1 : length);
  }

  auto conjugated = [&](Value z) {
    return form->conjugates ? elementwise("conj", z, complex) : z;
  };
  if (takesReal) {
    x = conjugated(
        transform(Transform::RealForward, x, axes, lengths, divisor));
    if (!isHalved)
      x = mirror(x, axes, lengths.back());
  } else {
    x = transform(form->kind, givesReal ? conjugated(x) : x, axes, lengths,
                  divisor);
  }
  return convert(x, elementType);
}
