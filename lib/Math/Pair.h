//===- Pair.h - Numbers of about twice a float's precision ----------------===//
//
// A chain of roundings soon costs several ULP. A pair keeps what each one lost.
// Its operands must be finite, and so must their sums and products.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_MATH_PAIR_H
#define ARGAND_LIB_MATH_PAIR_H

#include "Double.h"

namespace argand {

/// `a * b + c`, rounded once.
inline Real fma(const Real &a, const Real &b, const Real &c) {
  return call<mlir::math::FmaOp>(a, b, c);
}
inline Real fma(double a, const Real &b, const Real &c) {
  return fma(b, b.constant(a), c);
}

/// The sum of `high` and a much smaller `low`.
struct Pair {
  Real high, low;

  Real round() const { return high + low; }
};

/// Exact if `a` is zero, or a multiple of the last place of `b`.
inline Pair addSmaller(const Real &a, const Real &b) {
  Real sum = a + b;
  return {sum, (a - sum) + b};
}

inline Pair addExactly(const Real &a, const Real &b) {
  Real sum = a + b, added = sum - a;
  return {sum, (a - (sum - added)) + (b - added)};
}

inline Pair multiplyExactly(const Real &a, const Real &b) {
  Real product = a * b;
  return {product, fma(a, b, -product)};
}

inline Pair operator+(const Pair &a, const Pair &b) {
  auto [high, low] = addExactly(a.high, b.high);
  return {high, low + (a.low + b.low)};
}

inline Pair operator+(const Pair &a, const Real &b) {
  auto [high, low] = addExactly(a.high, b);
  return {high, low + a.low};
}

/// `factor` is a power of two.
inline Pair operator*(double factor, const Pair &a) {
  return {factor * a.high, factor * a.low};
}

inline Pair operator*(const Pair &a, const Real &b) {
  auto [high, low] = multiplyExactly(a.high, b);
  return {high, fma(a.low, b, low)};
}

inline Pair operator*(const Pair &a, const Pair &b) {
  auto [high, low] = multiplyExactly(a.high, b.high);
  return {high, fma(a.high, b.low, fma(a.low, b.high, low))};
}

inline Pair operator/(const Pair &a, const Pair &b) {
  Real inverse = b.high.constant(1) / b.high, guess = a.high * inverse;
  Real rest = fma(-guess, b.low, fma(-guess, b.high, a.high) + a.low);
  return {guess, rest * inverse};
}

inline Pair operator/(const Real &a, const Pair &b) {
  return Pair{a, a.constant(-0.0)} / b;
}

/// Of a positive number.
inline Pair getRoot(const Pair &a) {
  Real root = call<mlir::math::SqrtOp>(a.high);
  return {root, (fma(-root, root, a.high) + a.low) / (2 * root)};
}

inline Pair select(const Real &condition, const Pair &a, const Pair &b) {
  return {select(condition, a.high, b.high), select(condition, a.low, b.low)};
}

} // namespace argand

#endif // ARGAND_LIB_MATH_PAIR_H
