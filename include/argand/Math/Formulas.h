//===- Formulas.h - Each element-wise function, on scalars ----------------===//
//
// These serve every tensor op and every target. They do not go through the
// `complex` dialect, whose folders change results without fast-math.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_MATH_FORMULAS_H
#define ARGAND_MATH_FORMULAS_H

#include "argand/Math/Real.h"

#include <optional>

namespace argand {

/// A real or complex scalar. A real one has no imaginary part at all, so no
/// formula multiplies by its zero.
struct Number {
  Number(Real re, std::optional<Real> im = std::nullopt) : re(re), im(im) {}

  Real re;
  std::optional<Real> im;
};

namespace formulas {

Number add(const Number &a, const Number &b);
Number sub(const Number &a, const Number &b);
Number mul(const Number &a, const Number &b);
Number div(const Number &a, const Number &b);
Number neg(const Number &a);

Number conj(const Number &a);
Number real(const Number &a);
Number imag(const Number &a);
Number complex(const Number &re, const Number &im);
Number polar(const Number &modulus, const Number &angle);

/// Converts between two element types, real or complex.
Number convert(const Number &a, mlir::Type from, mlir::Type to);

// For real and complex floats, and the first two for signed integers too.
// Branch cuts and special values are those of C's Annex G.
Number abs(const Number &a);
Number sgn(const Number &a);
Number angle(const Number &a);
Number sqrt(const Number &a);
Number rsqrt(const Number &a);
Number exp(const Number &a);
Number exp2(const Number &a);
Number expm1(const Number &a);
Number log(const Number &a);
Number log2(const Number &a);
Number log10(const Number &a);
Number log1p(const Number &a);
Number sin(const Number &a);
Number cos(const Number &a);
Number tan(const Number &a);
Number sinh(const Number &a);
Number cosh(const Number &a);
Number tanh(const Number &a);
Number asin(const Number &a);
Number acos(const Number &a);
Number atan(const Number &a);
Number asinh(const Number &a);
Number acosh(const Number &a);
Number atanh(const Number &a);
Number pow(const Number &a, const Number &b);
Number sigmoid(const Number &a);
Number sinc(const Number &a);
Number logaddexp(const Number &a, const Number &b);

// For real floats, and `atan2` for complex ones too.
Number floor(const Number &a);
Number ceil(const Number &a);
Number trunc(const Number &a);
Number round(const Number &a);
Number erf(const Number &a);
Number erfc(const Number &a);
Number atan2(const Number &y, const Number &x);
Number copySign(const Number &magnitude, const Number &sign);

Number eq(const Number &a, const Number &b);
Number ne(const Number &a, const Number &b);
Number where(const Number &condition, const Number &a, const Number &b);

// For real floats and signed integers.
Number lt(const Number &a, const Number &b);
Number le(const Number &a, const Number &b);
Number minimum(const Number &a, const Number &b);
Number maximum(const Number &a, const Number &b);
Number floorDivide(const Number &a, const Number &b);
Number remainder(const Number &a, const Number &b);
Number fmod(const Number &a, const Number &b);

// For signed integers, and the bitwise ones for booleans too.
Number integerPow(const Number &a, const Number &b);
Number shiftLeft(const Number &a, const Number &count);
Number shiftRight(const Number &a, const Number &count);
Number bitwiseAnd(const Number &a, const Number &b);
Number bitwiseOr(const Number &a, const Number &b);
Number bitwiseXor(const Number &a, const Number &b);
Number bitwiseNot(const Number &a);

/// Whether `a` beats `b` in a search for the greatest, or the least. A NaN
/// beats any number, and `onTie` decides between equals.
Real beats(const Real &a, const Real &b, bool least, const Real &onTie);
/// An i32 or i64 that orders values of a real element type as a sort does.
Real orderKey(const Real &a, mlir::Type type);

} // namespace formulas

/// The type of each part of a complex type. Any other type is returned as is.
mlir::Type getPartType(mlir::Type type);

} // namespace argand

#endif // ARGAND_MATH_FORMULAS_H
