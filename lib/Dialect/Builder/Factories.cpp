//===- Factories.cpp - Tensors made from numbers --------------------------===//
//
// Fractions are computed in f64 and rounded once, so that the relative error
// stays small where a formula cancels, as a window does at its ends.
//
//===----------------------------------------------------------------------===//

#include "Operand.h"

#include <cmath>
#include <numbers>

using namespace argand;
using namespace mlir;

static constexpr StringLiteral invalidSize =
    "a size overflows 64 bits or divides by zero";

Value FunctionBuilder::constant(ArrayRef<Attribute> parts, Type elementType) {
  SmallVector<Attribute> numbers(parts);
  if (isa<ComplexType>(elementType))
    numbers.resize(2, builder.getF64FloatAttr(0));
  bool fits = isa<ComplexType>(elementType) ||
              (parts.size() == 1 &&
               (isa<FloatType>(elementType) || isa<IntegerAttr>(parts[0])));
  if (!fits) {
    Type f64 = builder.getF64Type();
    return convert(
        constant(parts, parts.size() == 2 ? ComplexType::get(f64) : f64),
        elementType);
  }
  return admit(ConstantOp::create(builder, getType({}, elementType),
                                  builder.getArrayAttr(numbers)));
}

Value FunctionBuilder::number(double value) {
  return constant(builder.getF64FloatAttr(value), builder.getF64Type());
}

Value FunctionBuilder::size(const SizeExpr &size) {
  if (!size.isValid())
    refuse(invalidSize);
  if (std::optional<int64_t> value = size.getConstant())
    return constant(builder.getI64IntegerAttr(*value), builder.getI64Type());
  auto bound = boundTensors.find(size);
  return bound == boundTensors.end() ? infer<SizeOp>(size) : bound->second;
}

Value FunctionBuilder::fill(Sizes shape, int64_t value, Type elementType) {
  return retype<BroadcastOp>(
      constant(builder.getI64IntegerAttr(value), elementType), shape);
}

Value FunctionBuilder::tabulate(Sizes shape,
                                function_ref<SizeExpr(Sizes)> function) {
  Type type = getType(shape, builder.getI64Type());
  IndexMap map =
      IndexMap::get(shape, [&](Sizes at) { return Shape{function(at)}; });
  if (!map.results.front().isValid())
    refuse(invalidSize);
  return admit(IndexOp::create(builder, type, map));
}

Value FunctionBuilder::eye(const SizeExpr &rows, const SizeExpr &columns,
                           Type elementType) {
  requireAtLeast(rows, 0, "the number of rows");
  requireAtLeast(columns, 0, "the number of columns");
  Operand offset(
      *this, tabulate({rows, columns}, [](Sizes at) { return at[1] - at[0]; }));
  return convert(offset.equals(0), elementType);
}

//===----------------------------------------------------------------------===//
// Ranges
//===----------------------------------------------------------------------===//

Value FunctionBuilder::arange(const SizeExpr &start, const SizeExpr &end,
                              const SizeExpr &step, Type elementType) {
  return convert(infer<ArangeOp>(start, end, step), elementType);
}

static std::optional<double> getNumber(Value x) {
  auto constant = x.getDefiningOp<ConstantOp>();
  if (!constant)
    return std::nullopt;
  if (auto integer = dyn_cast<IntegerAttr>(constant.getParts()[0]))
    return static_cast<double>(integer.getInt());
  return cast<FloatAttr>(constant.getParts()[0]).getValueAsDouble();
}

/// As in PyTorch, the length is computed in f64. A zero step or an infinite
/// bound makes it infinite or NaN.
Value FunctionBuilder::fractionalArange(Value start, Value end, Value step,
                                        Type elementType) {
  static constexpr StringLiteral need =
      "finite numbers, and a step that is not zero and leads toward the end";
  constexpr double limit = 0x1p62;
  Type f64 = builder.getF64Type(), i64 = builder.getI64Type();
  Operand first(*this, convert(start, f64)), last(*this, convert(end, f64)),
      stride(*this, convert(step, f64));

  SizeExpr length;
  auto a = getNumber(first), b = getNumber(last), c = getNumber(stride);
  if (a && b && c) {
    double count = std::ceil((*b - *a) / *c);
    if (!((*c > 0 ? *a <= *b : *b <= *a) && std::abs(count) < limit &&
          std::isfinite(*c)))
      refuse("arange needs " + need);
    length = static_cast<int64_t>(count);
  } else {
    Operand count = ((last - first) / stride).apply("ceil");
    Operand isValid = (first <= last).where(stride > 0, last <= first) &
                      (count.apply("abs") < limit) &
                      (stride.apply("abs") < HUGE_VAL);
    length = addSymbol(convert(count.where(isValid, -1), i64), "", false,
                       ("the length of an arange, which needs " + need).str());
  }
  // For integers, PyTorch truncates the start and the step, not each element.
  Operand i(*this,
            arange(0, length, 1, isa<IntegerType>(elementType) ? i64 : f64));
  return convert(i * stride + first, elementType);
}

/// Each half counts from its own end, which makes both ends exact.
Value FunctionBuilder::linspace(Value start, Value end, const SizeExpr &steps,
                                Type elementType) {
  requireAtLeast(steps, 0, "the number of steps");
  Type f64 = builder.getF64Type();
  Type wide = isa<ComplexType>(elementType) ? ComplexType::get(f64) : f64;
  auto widen = [&](Value x) {
    if (isa<IntegerType>(elementType))
      x = convert(x, elementType);
    return Operand(*this, convert(x, wide));
  };
  Operand first = widen(start), last = widen(end);
  Operand gaps(*this, size(steps - 1));
  Operand step = ((last - first) / gaps).where(gaps > 0, 0);
  Operand i(*this, arange(0, steps, 1, builder.getI64Type()));
  Operand isEarly = i < max(floorDiv(steps, 2), 1);
  Operand distance = i.where(isEarly, i - gaps);
  Operand origin = first.where(isEarly, last);
  return convert(origin + step * distance, elementType);
}

Value FunctionBuilder::fftfreq(const SizeExpr &n, Value spacing, bool oneSided,
                               Type elementType) {
  requireAtLeast(n, 0, "the length");
  Operand k(*this, arange(0, oneSided ? floorDiv(n, 2) + 1 : n, 1,
                          builder.getI64Type()));
  if (!oneSided)
    k = k.where(k < ceilDiv(n, 2), k - n);
  Operand span = Operand(*this, convert(spacing, builder.getF64Type())) * n;
  return convert(Operand(*this, number(1)) / span * k, elementType);
}

//===----------------------------------------------------------------------===//
// Window functions
//===----------------------------------------------------------------------===//

Value FunctionBuilder::window(const SizeExpr &length, bool periodic,
                              Type elementType,
                              function_ref<Value(Value, Value)> formula) {
  requireAtLeast(length, 0, "the window's length");
  Value i = arange(0, length, 1, builder.getF64Type());
  Operand weight(*this, formula(i, size(periodic ? length : length - 1)));
  return convert(weight.where(Operand(*this, size(length)) > 1, 1),
                 elementType);
}

Value FunctionBuilder::cosineWindow(const SizeExpr &length, bool periodic,
                                    ArrayRef<double> coefficients,
                                    Type elementType) {
  if (coefficients.size() < 2)
    unsupported("a cosine window needs at least two coefficients");
  return window(length, periodic, elementType, [&](Value i, Value period) {
    Operand turn(*this, number(2 * std::numbers::pi));
    Operand angle = turn / period * i;
    auto term = [&](int64_t k) {
      return (k == 1 ? angle : angle * k).apply("cos") * coefficients[k];
    };
    Operand sum = term(1);
    for (int64_t k = 2; k < std::ssize(coefficients); ++k)
      sum = sum + term(k);
    return Value(sum + coefficients[0]);
  });
}

Value FunctionBuilder::bartlettWindow(const SizeExpr &length, bool periodic,
                                      Type elementType) {
  return window(length, periodic, elementType, [&](Value i, Value period) {
    Operand two(*this, number(2));
    Operand rise = two / period * i;
    return Value(rise.apply("minimum", two - rise));
  });
}

/// The Bessel function I0(x) is the sum of (x/2)^(2k) / (k!)^2. No term is
/// negative, so nothing cancels, and the peak needs the most terms.
Value FunctionBuilder::kaiserWindow(const SizeExpr &length, bool periodic,
                                    double beta, Type elementType) {
  double square = beta * beta / 4, term = 1, peak = 1;
  int64_t terms = 0;
  while (term > peak * 0x1p-56) {
    ++terms;
    term *= square / static_cast<double>(terms * terms);
    peak += term;
  }
  if (!std::isfinite(peak))
    unsupported("a beta at which the Bessel function is not finite");
  return window(length, periodic, elementType, [&](Value i, Value period) {
    Operand whole(*this, convert(period, builder.getF64Type()));
    Operand t = (whole - i) * i / (whole * whole) * (beta * beta);
    Operand sum(*this, number(1));
    for (int64_t k = terms; k > 0; --k)
      sum = t * (1 / static_cast<double>(k * k)) * sum + 1;
    return Value(sum / peak);
  });
}
