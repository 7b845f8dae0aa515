//===- Polar.cpp - Moduli, angles, roots and logarithms -------------------===//

#include "Ordinary.h"
#include "Pair.h"
#include "argand/Math/Shortcuts.h"

using namespace argand;
using namespace mlir;
using std::numbers::ln2;

Scaled::Scaled(const Complex &z)
    : isHuge((abs(z.re) > 0x1p450) | (abs(z.im) > 0x1p450)),
      isTiny((abs(z.re) < 0x1p-450) & (abs(z.im) < 0x1p-450)), parts(z) {
  Real factor = pick(0x1p-600, 1, 0x1p600);
  parts = {z.re * factor, z.im * factor};
}

Real Scaled::pick(double ifHuge, double otherwise, double ifTiny) const {
  return select(isHuge, ifHuge,
                select(isTiny, ifTiny, parts.re.constant(otherwise)));
}

Real Scaled::getNorm() const { return argand::getNorm(parts.re, parts.im); }

Real argand::getModulus(const Complex &z) {
  Scaled scaled(z);
  return call<math::SqrtOp>(scaled.getNorm()) *
         scaled.pick(0x1p600, 1, 0x1p-600);
}

/// The larger part of the root comes from a sum that cannot cancel, and the
/// other from that one.
Complex argand::getSquareRoot(const Complex &z) {
  Scaled scaled(z);
  Real sum = abs(scaled.parts.re) + call<math::SqrtOp>(scaled.getNorm());
  Real larger =
      call<math::SqrtOp>(0.5 * sum) * scaled.pick(0x1p300, 1, 0x1p-300);
  Real smaller = abs(z.im) / select(equals(larger, 0), 1, 2 * larger);
  Real isLeft = z.re < 0, isVertical = isInfinite(z.im);
  return {
      select(isVertical, infinity, select(isLeft, smaller, larger)),
      copysign(select(isVertical, infinity, select(isLeft, larger, smaller)),
               z.im)};
}

/// `sum + x*x + y*y`, where the three all but cancel. Each square is split
/// exactly, by Dekker's method. The rounding errors may cancel too, so they are
/// added up in a pair.
static Real addSquares(Real sum, const Complex &z) {
  std::optional<Pair> error;
  for (const Real &x : {z.re, z.im}) {
    Real spread = (0x1p27 + 1) * x, high = spread - (spread - x),
         low = x - high, square = x * x;
    auto [next, lost] = addExactly(sum, square);
    Pair more =
        addExactly(((high * high - square) + 2 * high * low) + low * low, lost);
    error = error ? *error + more : more;
    sum = next;
  }
  return (sum + error->high) + error->low;
}

/// `excess` is `|z|**2 - 1`. Near the unit circle it holds the digits that the
/// norm has lost.
static Complex getLogarithmFrom(const Complex &z, const Real &excess) {
  Scaled scaled(z);
  Real norm = scaled.getNorm();
  Real isNear = (norm > 0.5) & (norm < 2) & ~(scaled.isHuge | scaled.isTiny);
  norm = select(isNear, 1 + excess, norm);
  Real rest = select(isNear, (excess - (-1 + norm)) / norm,
                     scaled.pick(1200 * ln2, 0, -1200 * ln2));
  return {0.5 * (call<math::LogOp>(norm) + rest),
          call<math::Atan2Op>(z.im, z.re)};
}

Complex argand::getLogarithm(const Complex &z) {
  return getLogarithmFrom(z, addSquares(z.re.constant(-1), z));
}

Real argand::getNorm(const Real &x, const Real &y) {
  return select(isInfinite(x) | isInfinite(y), infinity, x * x + y * y);
}

Number formulas::abs(const Number &a) {
  if (!a.im)
    return argand::abs(a.re);
  return ordinary::abs({a.re, *a.im})
      .orElse(convertParts(getModulus(widen(a)), a.re.getType()));
}

Number formulas::angle(const Number &a) {
  if (a.im)
    return call<math::Atan2Op>(*a.im, a.re);
  return select(isNaN(a.re), a.re,
                select(a.re < 0, std::numbers::pi, a.re.constant(0)));
}

Number formulas::sgn(const Number &a) {
  Real zero = a.re.integer(0);
  if (!a.im)
    return select(zero < a.re, a.re.integer(1),
                  select(a.re < zero, a.re.integer(-1), zero));
  Complex z = widen(a);
  Scaled scaled(z);
  Real modulus = call<math::SqrtOp>(scaled.getNorm());
  modulus = select(equals(modulus, 0), 1, modulus);
  // Scaling down comes last, or a small part beside a huge one would underflow.
  auto divide = [&](const Real &part) {
    return part * scaled.pick(1, 1, 0x1p600) / modulus *
           scaled.pick(0x1p-600, 1, 1);
  };
  return ordinary::sgn({a.re, *a.im})
      .orElse(convertParts({divide(z.re), divide(z.im)}, a.re.getType()));
}

Number formulas::sqrt(const Number &a) {
  return evaluate<math::SqrtOp>(a, ordinary::sqrt, getSquareRoot);
}

Number formulas::rsqrt(const Number &a) {
  if (!a.im)
    return a.re.constant(1) / call<math::SqrtOp>(a.re);
  Complex z = widen(a);
  Number careful = div(z.re.constant(1), sqrt(z));
  // Those two round too often for f64, so it takes any number that scaling
  // makes ordinary.
  if (!isSingle(a.re)) {
    Scaled scaled(z);
    auto [holds, root] = ordinary::rsqrt(scaled.parts);
    careful =
        where(holds, mul(root, scaled.pick(0x1p-300, 1, 0x1p300)), careful);
  }
  return ordinary::rsqrt({a.re, *a.im})
      .orElse(convertParts(careful, a.re.getType()));
}

/// The logarithm to the base whose own is `unit`.
template <typename RealOp>
static Number evaluateLogarithm(const Number &a, double unit) {
  return evaluate<RealOp>(a, [&](const Complex &z) {
    return formulas::div(getLogarithm(z), z.re.constant(unit));
  });
}

Number formulas::log(const Number &a) {
  return isSingle(a.re) ? evaluate<math::LogOp>(a, ordinary::log, getLogarithm)
                        : evaluate<math::LogOp>(a, getLogarithm);
}
Number formulas::log2(const Number &a) {
  return evaluateLogarithm<math::Log2Op>(a, ln2);
}
Number formulas::log10(const Number &a) {
  return evaluateLogarithm<math::Log10Op>(a, std::numbers::ln10);
}

Number formulas::log1p(const Number &a) {
  return evaluate<math::Log1pOp>(a, ordinary::log1p, [](const Complex &z) {
    return getLogarithmFrom({1 + z.re, z.im}, addSquares(2 * z.re, z));
  });
}
