//===- Polynomials.h - Real functions of ordinary arguments ---------------===//
//
// Each reduces its argument, and takes a polynomial of what is left. None looks
// for special values: outside the stated range a result is meaningless.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_MATH_POLYNOMIALS_H
#define ARGAND_LIB_MATH_POLYNOMIALS_H

#include "Pair.h"

namespace argand::polynomials {

// For f32 and f64.

/// Whether `exp(x)` and its reciprocal are normal, with room to spare.
Real isModestExponent(const Real &x);
Real exp(const Real &x);
Real exp(const Pair &x);
Real expm1(const Real &x);
/// Of a modest exponent that is not negative.
std::pair<Pair, Pair> getSinhCosh(const Real &x);

Real isModestAngle(const Real &x);
std::pair<Pair, Pair> getSinCos(const Real &x);

// For f32 alone.

/// Of a positive normal number below `2**126`, plus what its roundings lost.
/// Those are added in order, after the leading digits have cancelled.
Real log(const Real &x, std::initializer_list<Real> lost = {});
/// Good to about 30 bits, of which `high` holds only the first few.
Pair getLongLogarithm(const Real &x);
/// Of finite numbers.
Real atan2(const Real &y, const Real &x);
/// Of any number.
Real erf(const Real &x);

} // namespace argand::polynomials

#endif // ARGAND_LIB_MATH_POLYNOMIALS_H
