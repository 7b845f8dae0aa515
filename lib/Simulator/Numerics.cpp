//===- Numerics.cpp - PTX's types, and how their values round -------------===//

#include "Numerics.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <limits>

using namespace argand::simulator;

std::optional<Type> Type::parse(std::string_view name) {
  if (name == "pred")
    return Type{Kind::Predicate, 1};
  Type type;
  if (name.ends_with("x2")) {
    type.count = 2;
    name.remove_suffix(2);
  }
  if (name == "bf16")
    return Type{Kind::BFloat, 16, type.count};
  size_t kind =
      name.empty() ? name.npos : std::string_view("busf").find(name[0]);
  if (kind == name.npos)
    return std::nullopt;
  type.kind = static_cast<Kind>(kind);
  for (auto [digits, bits] :
       {std::pair("8", 8), {"16", 16}, {"32", 32}, {"64", 64}})
    if (name.substr(1) == digits)
      type.bits = bits;
  if (type.bits == 0 || type.getBytes() > 8 ||
      (type.isFloat() && type.bits == 8))
    return std::nullopt;
  return type;
}

namespace {
struct Format {
  explicit Format(Type type) {
    if (type.kind == Type::Kind::BFloat)
      fraction = 7;
    else if (type.bits < 64)
      fraction = type.bits == 16 ? 10 : 23;
    bias = (1 << (type.bits - fraction - 2)) - 1;
    sign = uint64_t{1} << (type.bits - 1);
    infinity = static_cast<uint64_t>(2 * bias + 1) << fraction;
  }

  bool isSubnormal(uint64_t raw) const { return (raw & infinity) == 0; }

  int fraction = 52;
  int bias;
  uint64_t sign;
  uint64_t infinity;
};
} // namespace

double argand::simulator::decodeFloat(uint64_t raw, Type type, bool flush) {
  if (flush && Format(type).isSubnormal(raw))
    raw &= Format(type).sign;
  if (type.bits == 64)
    return std::bit_cast<double>(raw);
  if (type.bits == 32 || type.kind == Type::Kind::BFloat)
    return std::bit_cast<float>(static_cast<uint32_t>(raw << (32 - type.bits)));

  int exponent = static_cast<int>(raw >> 10) & 31;
  double fraction = static_cast<double>(raw & 1023);
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24)
                                   : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31)
    magnitude = fraction == 0 ? INFINITY : NAN;
  return raw & 0x8000 ? -magnitude : magnitude;
}

/// The bits of a finite magnitude in a narrower format. A carry out of the
/// fraction raises the exponent, as it should.
static uint64_t narrow(double magnitude, const Format &format, bool nearest,
                       bool awayFromZero) {
  auto bits = std::bit_cast<uint64_t>(magnitude);
  int exponent = static_cast<int>(bits >> 52) - 1023 + format.bias;
  uint64_t significand = bits & ((uint64_t{1} << 52) - 1);
  if (bits >> 52)
    significand |= uint64_t{1} << 52;
  int dropped = std::min(52 - format.fraction + std::max(1 - exponent, 0), 62);
  uint64_t kept = significand >> dropped,
           rest = significand - (kept << dropped);
  uint64_t half = uint64_t{1} << (dropped - 1);
  kept += nearest ? rest > half || (rest == half && (kept & 1))
                  : awayFromZero && rest != 0;
  kept += static_cast<uint64_t>(std::max(exponent - 1, 0)) << format.fraction;
  return std::min(kept, format.infinity - !(nearest || awayFromZero));
}

uint64_t argand::simulator::encodeFloat(double value, Type type,
                                        Rounding rounding, bool flush) {
  // The common case, which the host does in one instruction.
  if (type.bits == 32 && rounding == Rounding::Nearest && !flush &&
      !std::isnan(value))
    return std::bit_cast<uint32_t>(static_cast<float>(value));

  Format format(type);
  uint64_t raw = std::bit_cast<uint64_t>(value);
  if (type.bits < 64) {
    if (std::isnan(value))
      return format.sign - 1;
    bool negative = std::signbit(value);
    raw = std::isinf(value)
              ? format.infinity
              : narrow(std::abs(value), format, rounding == Rounding::Nearest,
                       rounding == (negative ? Rounding::Down : Rounding::Up));
    raw |= negative ? format.sign : 0;
  }
  return flush && format.isSubnormal(raw) ? raw & format.sign : raw;
}

double argand::simulator::getULP(double value, Type type) {
  Format format(type);
  return std::ldexp(1.0, std::max(std::ilogb(value), 1 - format.bias) -
                             format.fraction);
}

RoundingScope::RoundingScope(Rounding rounding)
    : changed(rounding != Rounding::Nearest) {
  static constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD,
                                  FE_UPWARD};
  if (changed)
    std::fesetround(modes[static_cast<size_t>(rounding)]);
}

RoundingScope::~RoundingScope() {
  if (changed)
    std::fesetround(FE_TONEAREST);
}

double argand::simulator::addRoundingToOdd(double a, double b) {
  double sum = a + b, part = sum - a;
  double error = (a - (sum - part)) + (b - part);
  if (!std::isfinite(sum) || error == 0 || (std::bit_cast<uint64_t>(sum) & 1))
    return sum;
  return std::nextafter(sum, error * std::numeric_limits<double>::infinity());
}
