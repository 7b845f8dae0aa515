//===- Numerics.h - PTX's types, and how their values round ---------------===//
//
// Every float is computed as a double, which holds any of them exactly, and is
// then narrowed once to its own format.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_SIMULATOR_NUMERICS_H
#define ARGAND_LIB_SIMULATOR_NUMERICS_H

#include <cstdint>
#include <optional>
#include <string_view>

namespace argand::simulator {

struct Type {
  enum class Kind : uint8_t {
    Bits,
    Unsigned,
    Signed,
    Float,
    BFloat,
    Predicate
  };

  Kind kind = Kind::Bits;
  /// Of one element.
  unsigned bits = 0;
  /// Two for a packed type such as `f16x2`.
  unsigned count = 1;

  /// From a name such as "bf16x2".
  static std::optional<Type> parse(std::string_view name);

  bool isFloat() const { return kind == Kind::Float || kind == Kind::BFloat; }
  bool isSigned() const { return kind == Kind::Signed; }
  unsigned getBytes() const { return bits * count / 8; }
  Type getElement() const { return {kind, bits, 1}; }
  uint64_t getMask() const { return ~uint64_t{0} >> (64 - bits * count); }

  /// Drops the bits beyond this type's, and extends by its sign.
  uint64_t extend(uint64_t raw) const {
    unsigned spare = 64 - bits * count;
    return isSigned() && count == 1
               ? static_cast<int64_t>(raw << spare) >> spare
               : raw & getMask();
  }
};

enum class Rounding : uint8_t { Nearest, Zero, Down, Up };

/// With `flush`, a subnormal counts as a zero of its sign.
double decodeFloat(uint64_t raw, Type type, bool flush = false);
uint64_t encodeFloat(double value, Type type,
                     Rounding rounding = Rounding::Nearest, bool flush = false);

/// The gap between floats of this type at the value's magnitude.
double getULP(double value, Type type);

/// Makes the host's own arithmetic round as asked, while it lives.
class RoundingScope {
public:
  explicit RoundingScope(Rounding rounding);
  RoundingScope(const RoundingScope &) = delete;
  RoundingScope &operator=(const RoundingScope &) = delete;
  ~RoundingScope();

private:
  bool changed;
};

/// `a + b` rounded to odd, so that narrowing it rounds as the exact sum would.
double addRoundingToOdd(double a, double b);

} // namespace argand::simulator

#endif // ARGAND_LIB_SIMULATOR_NUMERICS_H
