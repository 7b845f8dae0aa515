//===- Double.h - What the complex functions share ------------------------===//
//
// Each complex function has a formula for f64, with care for its whole range.
// An f32 argument is widened first, so its result is rounded just once. There
// are no branches: a special case selects an operand or a result.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_MATH_DOUBLE_H
#define ARGAND_LIB_MATH_DOUBLE_H

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <limits>
#include <numbers>

namespace argand {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// A number whose imaginary part is sure to be there.
struct Complex {
  Real re, im;

  operator Number() const { return {re, im}; }
};

/// Swapping the parts is multiplying the conjugate by i.
inline Number swapParts(const Number &z) { return {*z.im, z.re}; }

inline Real operator+(double a, const Real &b) { return b.constant(a) + b; }
inline Real operator-(double a, const Real &b) { return b.constant(a) - b; }
inline Real operator*(double a, const Real &b) { return b.constant(a) * b; }
inline Real operator<(const Real &a, double b) { return a < a.constant(b); }
inline Real operator>(const Real &a, double b) { return a.constant(b) < a; }
inline Real select(const Real &condition, double a, const Real &b) {
  return select(condition, b.constant(a), b);
}
inline Real isInfinite(const Real &a) { return equals(abs(a), infinity); }
inline Real isNaN(const Real &a) { return ~equals(a, a); }

inline bool isSingle(const Real &a) {
  return mlir::getElementTypeOrSelf(a.getType()).isF32();
}

/// Negates `a` if the sign bit of `sign` is set.
inline Real flipSign(const Real &a, const Real &sign) {
  return a.fromBits(a.getBits() ^
                    (sign.getBits() & a.constant(-0.0).getBits()));
}

/// The larger magnitude and the smaller. A NaN is the larger.
inline std::pair<Real, Real> sortMagnitudes(const Real &a, const Real &b) {
  Real x = abs(a).getBits(), y = abs(b).getBits();
  return {a.fromBits(max(x, y)), a.fromBits(min(x, y))};
}

template <typename Op, typename... Rest>
Real call(const Real &first, const Rest &...rest) {
  return first.build<Op>(first, rest...);
}

/// A real number stays real.
inline Number convertParts(const Number &a, mlir::Type to) {
  auto convert = [&](const Real &x) { return x.convert(x.getType(), to); };
  return a.im ? Number(convert(a.re), convert(*a.im)) : convert(a.re);
}

inline Complex widen(const Number &a) {
  Number wide =
      convertParts(a, mlir::Float64Type::get(a.re.getType().getContext()));
  return {wide.re, formulas::imag(wide).re};
}

/// `function` in f64 if the number is complex, and otherwise the `math` op.
template <typename RealOp, typename Function>
Number evaluate(const Number &a, Function function) {
  return a.im ? convertParts(function(widen(a)), a.re.getType())
              : call<RealOp>(a.re);
}

/// A number times `2**(600*k)`, for the `k` from -1 to 1 that lets its parts be
/// squared.
struct Scaled {
  explicit Scaled(const Complex &z);

  /// The one of three values that goes with `k` = -1, 0 or 1.
  Real pick(double ifHuge, double otherwise, double ifTiny) const;
  /// The square of the scaled modulus. It is infinite if a part is.
  Real getNorm() const;

  Real isHuge, isTiny;
  Complex parts;
};

Real getModulus(const Complex &z);
Complex getSquareRoot(const Complex &z);
Complex getLogarithm(const Complex &z);

} // namespace argand

#endif // ARGAND_LIB_MATH_DOUBLE_H
