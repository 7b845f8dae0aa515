//===- Formulas.cpp - Each element-wise function, on scalars --------------===//

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <limits>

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

namespace {
/// Exact scaling by powers of two, done on the exponent bits so that it
/// vectorizes.
struct Exponents {
  explicit Exponents(const Real &like) : like(like) {
    const llvm::fltSemantics &format =
        cast<FloatType>(like.getType()).getFloatSemantics();
    shift = llvm::APFloat::semanticsPrecision(format) - 1;
    bias = llvm::APFloat::semanticsMaxExponent(format);
  }

  /// The exponent of the larger part, limited so that both it and its negation
  /// are exponents of normal numbers.
  Real getLargest(const Number &z) const {
    Real bits = abs(z.re).getBits();
    if (z.im)
      bits = max(bits, abs(*z.im).getBits());
    Real exponent = (bits >> shift) - bits.integer(bias);
    return min(max(exponent, bits.integer(1 - bias)), bits.integer(bias - 1));
  }

  Number scale(const Number &z, const Real &exponent) const {
    return formulas::mul(
        z, like.fromBits((exponent + exponent.integer(bias)) << shift));
  }

  Real like;
  int64_t shift;
  int64_t bias;
};
} // namespace

/// `a * conj(b) / |b|^2` overflows or underflows once `|b|` passes the square
/// root of the type's range, so both operands are first scaled to about 1.
Number formulas::div(const Number &a, const Number &b) {
  if (!b.im)
    return a.im ? Number(a.re / b.re, *a.im / b.re) : a.re / b.re;

  Exponents exponents(a.re);
  Real up = exponents.getLargest(a), down = exponents.getLargest(b);
  Number x = exponents.scale(a, -up), y = exponents.scale(b, -down);

  // An infinite divisor keeps only its direction, and a zero one acts as a real
  // zero, as in C's Annex G.
  double infinity = std::numeric_limits<double>::infinity();
  Real zero = a.re.constant(0), one = a.re.constant(1);
  Real infiniteRe = equals(argand::abs(b.re), infinity);
  Real infiniteIm = equals(argand::abs(*b.im), infinity);
  Real isInfinite = infiniteRe | infiniteIm;
  auto getDirection = [&](const Real &part, const Real &infinitePart) {
    return select(isInfinite, copysign(select(infinitePart, one, zero), part),
                  part);
  };
  Real c = getDirection(y.re, infiniteRe), d = getDirection(*y.im, infiniteIm);
  Real norm = select(isInfinite, a.re.constant(infinity), c * c + d * d);
  Real isZero = equals(norm, 0);

  Number top = mul(x, {c, -d});
  Number quotient(select(isZero, x.re, top.re) / select(isZero, c, norm),
                  select(isZero, imag(x).re, imag(top).re) /
                      select(isZero, c, norm));

  // The difference of two exponents may be too large for one step.
  Real half = (up - down) >> 1;
  return exponents.scale(exponents.scale(quotient, half), up - down - half);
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
Number formulas::atan2(const Number &y, const Number &x) {
  return y.re.build<math::Atan2Op>(y.re, x.re);
}
Number formulas::copySign(const Number &magnitude, const Number &sign) {
  return copysign(magnitude.re, sign.re);
}
