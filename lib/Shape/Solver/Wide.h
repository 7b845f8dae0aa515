//===- Wide.h - Integers with room for the product of two sizes -----------===//

#ifndef ARGAND_LIB_SHAPE_SOLVER_WIDE_H
#define ARGAND_LIB_SHAPE_SOLVER_WIDE_H

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

namespace argand {

__extension__ using Wide = __int128;

/// Where arithmetic saturates. It stands for this or any greater number.
inline constexpr Wide vast = Wide{1} << 124;

inline bool isVast(Wide value) { return value <= -vast || value >= vast; }
inline Wide saturate(Wide value) { return std::clamp(value, -vast, vast); }
inline Wide magnitude(Wide value) { return value < 0 ? -value : value; }

inline Wide multiply(Wide a, Wide b) {
  if (a == static_cast<int64_t>(a) && b == static_cast<int64_t>(b))
    return saturate(a * b);
  if (a != 0 && magnitude(b) > vast / magnitude(a))
    return (a < 0) == (b < 0) ? vast : -vast;
  return a * b;
}

/// These round as Python does.
inline Wide floorMod(Wide a, Wide b) {
  Wide rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}
inline Wide floorDivide(Wide a, Wide b) { return (a - floorMod(a, b)) / b; }

inline Wide gcd(Wide a, Wide b) {
  while (b != 0)
    a = std::exchange(b, a % b);
  return magnitude(a);
}

/// The value, if a size can have it.
inline std::optional<int64_t> narrow(Wide value) {
  if (magnitude(value) > INT64_MAX)
    return std::nullopt;
  return static_cast<int64_t>(value);
}

} // namespace argand

#endif // ARGAND_LIB_SHAPE_SOLVER_WIDE_H
