//===- Ordinary.h - Complex functions of ordinary arguments ---------------===//
//
// These compute in the argument's own precision, and have no special cases but
// zero. Each says where it holds; a careful formula takes what is left.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_MATH_ORDINARY_H
#define ARGAND_LIB_MATH_ORDINARY_H

#include "Double.h"

namespace argand {

struct Shortcut {
  Real isOrdinary;
  Number value;

  /// The value where it holds, and `careful` elsewhere.
  Number orElse(const Number &careful) const;
};

/// As `evaluate`, for a function with a shortcut.
template <typename RealOp, typename Quick, typename Careful>
Number evaluate(const Number &a, Quick quick, Careful careful) {
  Number result = evaluate<RealOp>(a, careful);
  return a.im ? quick(Complex{a.re, *a.im}).orElse(result) : result;
}

namespace ordinary {

Shortcut abs(const Complex &z);
Shortcut sgn(const Complex &z);
Shortcut sqrt(const Complex &z);
Shortcut rsqrt(const Complex &z);
Shortcut div(const Number &a, const Complex &b);
Shortcut exp(const Complex &z);
Shortcut sinh(const Complex &z);
Shortcut cosh(const Complex &z);
Shortcut tanh(const Complex &z);
Shortcut log1p(const Complex &z);
Shortcut asin(const Complex &z);
Shortcut acos(const Complex &z);
Shortcut atanh(const Complex &z);
/// For f32 alone.
Shortcut log(const Complex &z);

} // namespace ordinary
} // namespace argand

#endif // ARGAND_LIB_MATH_ORDINARY_H
