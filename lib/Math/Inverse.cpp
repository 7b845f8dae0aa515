//===- Inverse.cpp - Inverse circular and hyperbolic functions ------------===//

#include "Ordinary.h"

using namespace argand;
using namespace mlir;
using std::numbers::ln2, std::numbers::pi;

/// Vector libraries overflow on the square, and `log1p` near the largest
/// number.
static Real getRealAsinh(const Real &x) {
  Real v = abs(x), isFar = v > 0x1p70;
  Real near = v + v * v / (1 + call<math::SqrtOp>(1 + v * v));
  return copysign(call<math::Log1pOp>(select(isFar, 0x1p-8 * v, near)) +
                      select(isFar, 9 * ln2, v.constant(0)),
                  x);
}

namespace {
/// Kahan's way to `asin` and `acos`, through `sqrt(1 - z)` and `sqrt(1 + z)`.
/// It has no cancellation, and the roots put each zero on its side of the cuts.
struct Roots {
  /// Of `z`, brought in so far that the roots' products are finite.
  Real x;
  Complex below, above;
  /// The imaginary part of `asin z`.
  Real height;

  static Roots get(const Complex &z) {
    Real isUnbounded = isInfinite(z.re) | isInfinite(z.im);
    Real isHuge = (abs(z.re) > 0x1p1000) | (abs(z.im) > 0x1p1000);
    auto bringIn = [&](const Real &part) {
      Real factor =
          select(isUnbounded, 0, select(isHuge, 0x1p-8, part.constant(1)));
      return select(isInfinite(part), copysign(part.constant(0x1p900), part),
                    factor * part);
    };
    Real x = bringIn(z.re), y = bringIn(z.im);
    Complex below = getSquareRoot({1 - x, -y}),
            above = getSquareRoot({1 + x, y});
    Real height = getRealAsinh(abs(below.re * above.im - below.im * above.re)) +
                  select(isHuge, 8 * ln2, x.constant(0));
    return {x, below, above,
            copysign(select(isUnbounded, infinity, height), y)};
  }
};
} // namespace

/// So far out the angles are those of `z` itself, with none of the roots'
/// rounding.
static Real isFar(const Complex &z) {
  return (abs(z.re) > 0x1p70) | (abs(z.im) > 0x1p70);
}

static Complex getAsin(const Complex &z) {
  auto [x, below, above, height] = Roots::get(z);
  Real side = below.re * above.re - below.im * above.im;
  Real angle = call<math::Atan2Op>(select(isFar(z), z.re, x),
                                   select(isFar(z), abs(z.im), side));
  return {select(equals(z.re, 0), z.re, angle), height};
}

static Complex getAcos(const Complex &z) {
  auto [x, below, above, height] = Roots::get(z);
  Real angle = call<math::Atan2Op>(select(isFar(z), abs(z.im), below.re),
                                   select(isFar(z), z.re, above.re));
  return {select(equals(z.re, 0), pi / 2, select(isFar(z), angle, 2 * angle)),
          -height};
}

/// The real part is `log1p(4*x / d**2) / 4`, where `d` is the distance to the
/// pole at 1. Right beside the pole that quotient overflows, and it is
/// `log(2/d) / 2`.
static Complex getAtanh(const Complex &z) {
  Real x = abs(z.re), y = z.im;
  Scaled gap({1 - x, y});
  Real d = getModulus({1 - x, y}), isAtPole = d < 0x1p-300;
  Real scale = gap.pick(0x1p-600, 1, 1);
  Real logarithm =
      call<math::Log1pOp>(select(isAtPole, x.constant(0x1p-199) / d,
                                 x * scale / gap.getNorm() * (4 * scale)));
  Real re = select(isAtPole, 100 * ln2 + 0.5 * logarithm, 0.25 * logarithm);
  Real im = 0.5 * call<math::Atan2Op>(y, 0.5 * ((1 - x) * (1 + x) - y * y));
  return {copysign(select(isInfinite(d) | equals(x, 0), 0, re), z.re),
          select(isInfinite(y), copysign(y.constant(pi / 2), y), im)};
}

Number formulas::asin(const Number &a) {
  return evaluate<math::AsinOp>(a, ordinary::asin, getAsin);
}
Number formulas::acos(const Number &a) {
  return evaluate<math::AcosOp>(a, ordinary::acos, getAcos);
}
Number formulas::atanh(const Number &a) {
  return evaluate<math::AtanhOp>(a, ordinary::atanh, getAtanh);
}
Number formulas::atan(const Number &a) {
  return a.im ? swapParts(atanh(swapParts(a))) : call<math::AtanOp>(a.re);
}

Number formulas::asinh(const Number &a) {
  return a.im ? swapParts(asin(swapParts(a)))
              : convertParts(getRealAsinh(widen(a).re), a.re.getType());
}

Number formulas::acosh(const Number &a) {
  if (a.im) {
    Number angle = acos(a);
    return {argand::abs(*angle.im), copysign(angle.re, *a.im)};
  }
  Real x = widen(a).re;
  return convertParts(
      getRealAsinh(call<math::SqrtOp>(-1 + x) * call<math::SqrtOp>(1 + x)),
      a.re.getType());
}
