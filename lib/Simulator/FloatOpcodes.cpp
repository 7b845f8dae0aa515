//===- FloatOpcodes.cpp - Floating-point instructions, and cvt ------------===//

#include "Opcodes.h"

#include <algorithm>
#include <bit>
#include <cmath>

using namespace argand::simulator;
using Action = Opcode::Action;
using In = const Instruction &;

/// In a conversion, `.ftz` concerns only the f32 side.
static bool flushes(In in, Type type) {
  return in.modifiers.flush && (type.bits == 32 || in.opcode->name != "cvt");
}

static double get(In in, uint64_t raw) {
  return decodeFloat(raw, in.sourceType.getElement(),
                     flushes(in, in.sourceType));
}

/// Where precisions are mixed, the last operand has the result's.
static double getOperand(In in, const Bits &x, unsigned number) {
  Type type = number + 1 == in.opcode->operands ? in.type : in.sourceType;
  return decodeFloat(x[number], type.getElement(), in.modifiers.flush);
}

static uint64_t put(In in, double value) {
  // A saturated NaN is +0.
  if (in.modifiers.saturate)
    value = value > 0 ? std::min(value, 1.0) : 0;
  return encodeFloat(value, in.type.getElement(), in.modifiers.rounding,
                     flushes(in, in.type));
}

/// Applies an operation that the host rounds correctly. Narrowing its result is
/// then correct too, since a double has over twice the digits of the rest.
template <typename Function>
static uint64_t computeExactly(In in, Bits &x, Function function) {
  volatile double a = getOperand(in, x, 0), b = getOperand(in, x, 1),
                  c = getOperand(in, x, 2), result;
  {
    RoundingScope scope(in.modifiers.rounding);
    result = function(a, b, c);
  }
  return put(in, result);
}

#define EXACT(expression)                                                      \
  [](In in, Bits &x) {                                                         \
    return computeExactly(                                                     \
        in, x, [](double a, double b, double c) { return expression; });       \
  }

static uint64_t multiplyAdd(In in, Bits &x) {
  // The one operation that rounding to nearest twice can get wrong.
  if (in.type.bits < 64 && in.modifiers.rounding == Rounding::Nearest)
    return put(in, addRoundingToOdd(get(in, x[0]) * get(in, x[1]),
                                    getOperand(in, x, 2)));
  return EXACT(std::fma(a, b, c))(in, x);
}

/// On the bits, so that a NaN takes the sign too.
static uint64_t copySign(In in, Bits &x) {
  uint64_t sign = uint64_t{1} << (in.type.bits - 1);
  return (x[0] & sign) | (x[1] & (sign - 1));
}

/// The lesser or greater operand. A NaN loses unless `.NaN` is given, and -0 is
/// less than +0.
template <bool Greater>
static uint64_t select(In in, Bits &x) {
  double a = get(in, x[0]), b = get(in, x[1]);
  if (std::isnan(a) || std::isnan(b))
    return put(in, in.modifiers.mode == 1 ? NAN : std::isnan(a) ? b : a);
  bool less = a < b || (a == b && std::signbit(a));
  return put(in, less == Greater ? b : a);
}

static uint64_t compare(In in, Bits &x) {
  double a = get(in, x[0]), b = get(in, x[1]);
  const bool results[] = {a == b, a != b, (a < b), a <= b, (a > b), a >= b};
  bool unordered = std::isunordered(a, b);
  unsigned mode = in.modifiers.mode;
  if (mode >= 12)
    return unordered == (mode == 13);
  return unordered ? mode >= 6 : results[mode % 6];
}

static uint64_t classify(In in, Bits &x) {
  double a = get(in, x[0]);
  bool subnormal = a != 0 && decodeFloat(x[0], in.type, /*flush=*/true) == 0;
  const bool results[] = {std::isfinite(a),
                          std::isinf(a),
                          !std::isnan(a),
                          std::isnan(a),
                          std::isfinite(a) && !subnormal,
                          subnormal};
  return results[in.modifiers.mode];
}

//===----------------------------------------------------------------------===//
// Approximations
//===----------------------------------------------------------------------===//

/// A result within `error` of the exact one. It is a function of the operands,
/// as on a GPU, but no code should rely on which.
static uint64_t perturb(In in, Bits &x, double exact, double error) {
  uint64_t nearest = put(in, exact);
  // Zeros, infinities and what they map to are exact by the manual's tables.
  double first = get(in, x[0]);
  if (exact == 0 || !std::isfinite(exact) || first == 0 || std::isinf(first))
    return nearest;
  uint64_t hash =
      ((x[0] + 3 * x[1]) & in.type.getElement().getMask()) * 0x9E3779B97F4A7C15;
  double fraction = static_cast<double>(hash >> 40) * 0x1p-23 - 1;
  uint64_t result = put(in, exact + fraction * error);
  return std::abs(get(in, result) - exact) <= error ? result : nearest;
}

static uint64_t withinULPs(In in, Bits &x, double exact, double count) {
  return perturb(in, x, exact, count * getULP(exact, in.type.getElement()));
}

/// The f64 forms with `.ftz` see and give only the upper 32 bits.
template <typename Function>
static uint64_t onUpperWord(In in, Bits &x, Function function) {
  constexpr uint64_t upper = 0xFFFFFFFF00000000;
  x[0] &= upper;
  double exact = function(get(in, x[0]));
  uint64_t result = withinULPs(in, x, exact, 0x1p31);
  return std::isnan(exact) ? 0x7FFFFFFF00000000
                           : (result + (uint64_t{1} << 31)) & upper;
}

static uint64_t reciprocal(In in, Bits &x) {
  if (!in.modifiers.approximate)
    return EXACT(1 / a)(in, x);
  if (in.type.bits == 64)
    return onUpperWord(in, x, [](double a) { return 1 / a; });
  return withinULPs(in, x, 1 / get(in, x[0]), 1);
}

static uint64_t divide(In in, Bits &x) {
  if (!in.modifiers.approximate)
    return EXACT(a / b)(in, x);
  double a = get(in, x[0]), b = get(in, x[1]);
  // `.approx` multiplies by a reciprocal, which is 0 for so large a divisor.
  if (std::abs(b) > 0x1p126 && in.name.find("approx") != std::string::npos)
    return put(in, a * std::copysign(0, b));
  return withinULPs(in, x, a / b, 2);
}

static uint64_t withinRatio(In in, Bits &x, double exact, double log2Error) {
  return perturb(in, x, exact, std::abs(exact) * std::exp2(log2Error));
}

static uint64_t squareRoot(In in, Bits &x) {
  if (!in.modifiers.approximate)
    return EXACT(std::sqrt(a))(in, x);
  return withinRatio(in, x, std::sqrt(get(in, x[0])), -23);
}

static uint64_t inverseSquareRoot(In in, Bits &x) {
  auto function = [](double a) { return 1 / std::sqrt(a); };
  if (in.type.bits == 64 && in.modifiers.flush)
    return onUpperWord(in, x, function);
  double exact = function(get(in, x[0]));
  return in.type.bits == 64 ? withinULPs(in, x, exact, 1)
                            : withinRatio(in, x, exact, -22.9);
}

/// The manual allows an error everywhere, but libdevice's f64 `tanh` takes
/// whole powers to be exact.
static uint64_t exponential(In in, Bits &x) {
  double a = get(in, x[0]);
  if (a == std::trunc(a))
    return put(in, std::exp2(a));
  return withinULPs(in, x, std::exp2(a), in.type.bits == 32 ? 2 : 1);
}

static uint64_t logarithm(In in, Bits &x) {
  double exact = std::log2(get(in, x[0]));
  return perturb(in, x, exact, 0x1p-22 * std::max(1.0, std::abs(exact)));
}

//===----------------------------------------------------------------------===//
// Conversions
//===----------------------------------------------------------------------===//

static double roundToInteger(double value, Rounding rounding) {
  const double results[] = {std::nearbyint(value), std::trunc(value),
                            std::floor(value), std::ceil(value)};
  return results[static_cast<size_t>(rounding)];
}

/// A long double holds any 64-bit integer.
static uint64_t clampToInteger(long double value, Type type) {
  long double limit =
      std::ldexp(1.0L, static_cast<int>(type.bits) - type.isSigned());
  value = std::clamp(value, type.isSigned() ? -limit : 0, limit - 1);
  return value < 0 ? static_cast<int64_t>(value) : static_cast<uint64_t>(value);
}

static uint64_t convertInteger(In in, uint64_t raw) {
  raw = in.sourceType.extend(raw);
  if (!in.type.isFloat() && !in.modifiers.saturate)
    return in.type.extend(raw);
  bool negative = in.sourceType.isSigned() && static_cast<int64_t>(raw) < 0;
  if (!in.type.isFloat())
    return clampToInteger(negative ? -static_cast<long double>(-raw) : raw,
                          in.type);
  // Both halves are exact as doubles, so their sum is the only rounding.
  volatile double low = static_cast<double>(raw & 0xFFFFFFFF), sum;
  volatile double high =
      static_cast<double>(raw >> 32) * 0x1p32 - (negative ? 0x1p64 : 0);
  if (in.type.bits < 64 || raw == 0)
    return put(in, addRoundingToOdd(high, low));
  {
    RoundingScope scope(in.modifiers.rounding);
    sum = high + low;
  }
  return put(in, sum);
}

static uint64_t convert(In in, Bits &x) {
  if (!in.sourceType.isFloat())
    return convertInteger(in, x[0]);
  if (in.type.count == 2)
    return put(in, get(in, x[0])) << in.type.bits | put(in, get(in, x[1]));
  double value = get(in, x[0]);
  if (in.modifiers.toInteger)
    value = roundToInteger(value, in.modifiers.rounding);
  if (in.type.isFloat())
    return put(in, value);
  if (!std::isnan(value))
    return clampToInteger(value, in.type);
  bool is64 = in.sourceType.bits == 64 || in.type.bits == 64;
  return is64 ? in.type.extend(uint64_t{1} << (in.type.bits - 1)) : 0;
}

static constexpr auto real = Opcode::Types::Float;
static constexpr std::string_view rounded = "rn rz rm rp ftz sat";
static constexpr std::string_view either = "rn rz rm rp ftz approx full";
static constexpr std::string_view approximate = "approx ftz";

static constexpr Opcode opcodes[] = {
    {"add", real, Action::Compute, 2, rounded, "", EXACT(a + b)},
    {"sub", real, Action::Compute, 2, rounded, "", EXACT(a - b)},
    {"mul", real, Action::Compute, 2, rounded, "", EXACT(a * b)},
    {"fma", real, Action::Compute, 3, rounded, "", multiplyAdd},
    {"mad", real, Action::Compute, 3, rounded, "", multiplyAdd},
    {"div", real, Action::Compute, 2, either, "", divide},
    {"rcp", real, Action::Compute, 1, either, "", reciprocal},
    {"sqrt", real, Action::Compute, 1, either, "", squareRoot},
    {"neg", real, Action::Compute, 1, "ftz", "", EXACT(-a)},
    {"abs", real, Action::Compute, 1, "ftz", "", EXACT(std::abs(a))},
    {"copysign", real, Action::Compute, 2, "", "", copySign},
    {"min", real, Action::Compute, 2, "ftz", "- NaN", select<false>},
    {"max", real, Action::Compute, 2, "ftz", "- NaN", select<true>},
    {"rsqrt", real, Action::Compute, 1, approximate, "", inverseSquareRoot},
    {"lg2", real, Action::Compute, 1, approximate, "", logarithm},
    {"ex2", real, Action::Compute, 1, approximate, "", exponential},
    {"sin", real, Action::Compute, 1, approximate, "",
     COMPUTE(perturb(in, x, std::sin(get(in, x[0])), std::exp2(-20.5)))},
    {"cos", real, Action::Compute, 1, approximate, "",
     COMPUTE(perturb(in, x, std::cos(get(in, x[0])), std::exp2(-20.5)))},
    {"tanh", real, Action::Compute, 1, "approx", "",
     COMPUTE(withinRatio(in, x, std::tanh(get(in, x[0])), -11))},
    {"setp", real, Action::Compute, 2, "ftz",
     "eq ne lt le gt ge equ neu ltu leu gtu geu num nan", compare},
    {"testp", real, Action::Whole, 1, "",
     "finite infinite number notanumber normal subnormal", classify},
    {"cvt", Opcode::Types::Any, Action::Whole, 1,
     "rn rz rm rp rni rzi rmi rpi ftz sat", "", convert},
};

std::span<const Opcode> argand::simulator::getFloatOpcodes() { return opcodes; }
