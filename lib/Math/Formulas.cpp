//===- Formulas.cpp - Arithmetic, parts, and what one op computes ---------===//

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace argand;
using namespace mlir;

Type argand::getPartType(Type type) {
  auto complex = dyn_cast<ComplexType>(type);
  return complex ? complex.getElementType() : type;
}

//===----------------------------------------------------------------------===//
// Arithmetic
//===----------------------------------------------------------------------===//

Number formulas::add(const Number &a, const Number &b) {
  if (a.im && b.im)
    return {a.re + b.re, *a.im + *b.im};
  return {a.re + b.re, a.im ? a.im : b.im};
}

Number formulas::sub(const Number &a, const Number &b) {
  if (!b.im)
    return {a.re - b.re, a.im};
  return {a.re - b.re, imag(a).re - *b.im};
}

Number formulas::neg(const Number &a) {
  return a.im ? Number(-a.re, -*a.im) : -a.re;
}

/// Nothing is fused into a multiply-add, so `z * conj(z)` is exactly real.
Number formulas::mul(const Number &a, const Number &b) {
  if (a.im && b.im)
    return {a.re * b.re - *a.im * *b.im, a.re * *b.im + *a.im * b.re};
  if (a.im)
    return {a.re * b.re, *a.im * b.re};
  return b.im ? Number(a.re * b.re, a.re * *b.im) : a.re * b.re;
}

//===----------------------------------------------------------------------===//
// Parts
//===----------------------------------------------------------------------===//

Number formulas::conj(const Number &a) {
  return a.im ? Number(a.re, -*a.im) : a;
}

Number formulas::real(const Number &a) { return a.re; }

Number formulas::imag(const Number &a) {
  return a.im ? *a.im : a.re.integer(0);
}

Number formulas::complex(const Number &re, const Number &im) {
  return {re.re, im.re};
}

Number formulas::polar(const Number &modulus, const Number &angle) {
  auto [sine, cosine] = angle.re.getSinCos();
  return {modulus.re * cosine, modulus.re * sine};
}

Number formulas::convert(const Number &a, Type from, Type to) {
  auto convertPart = [&](const Real &part) {
    return part.convert(getPartType(from), getPartType(to));
  };
  Real re = convertPart(a.re);
  if (isa<ComplexType>(to))
    return {re, a.im ? convertPart(*a.im) : re.constant(0)};
  // Only a conversion to bool looks at the imaginary part.
  return a.im && to.isInteger(1) ? re | convertPart(*a.im) : re;
}

//===----------------------------------------------------------------------===//
// Real floats
//===----------------------------------------------------------------------===//

Number formulas::floor(const Number &a) {
  return a.re.build<math::FloorOp>(a.re);
}
Number formulas::ceil(const Number &a) {
  return a.re.build<math::CeilOp>(a.re);
}
Number formulas::trunc(const Number &a) {
  return a.re.build<math::TruncOp>(a.re);
}
Number formulas::round(const Number &a) {
  return a.re.build<math::RoundEvenOp>(a.re);
}
Number formulas::erf(const Number &a) { return a.re.build<math::ErfOp>(a.re); }
Number formulas::erfc(const Number &a) {
  return a.re.build<math::ErfcOp>(a.re);
}
Number formulas::copySign(const Number &magnitude, const Number &sign) {
  return copysign(magnitude.re, sign.re);
}
