//===- Polynomials.cpp - Real functions of ordinary arguments -------------===//
//
// The coefficients come from tools/fit_polynomials.py.
//
//===----------------------------------------------------------------------===//

#include "Polynomials.h"

#include <cmath>
#include <vector>

using namespace argand;
using namespace mlir;

using Coefficients = std::vector<double>;

namespace {
struct Format {
  int64_t width, fractionBits;
  double maxExponent, maxAngle;
  /// Each constant as a sum, of ever smaller terms.
  double ln2[2], quarterTurn[3];
  /// Polynomials in `x**2`, for what follows the first terms of each series.
  Coefficients sinh, cosh, sin, cos;

  static const Format &of(const Real &x);

  /// Adding this rounds a number to a whole one, which the low bits then hold.
  double getShifter() const {
    return std::ldexp(1.5, static_cast<int>(fractionBits));
  }
};
} // namespace

const Format &Format::of(const Real &x) {
  static const Format f32{32,
                          23,
                          85,
                          0x1p18,
                          {0x1.62e43p-1, -0x1.05c61p-29},
                          {0x1.921fb6p0, -0x1.777a5cp-25, -0x1.ee59dap-50},
                          {0.166666672, 0.00833317731, 0.000199718881},
                          {0.5, 0.0416664518, 0.00139362679},
                          {-0.166666538, 0.00833209511, -0.0001950554},
                          {0.0416666456, -0.00138872908, 2.44286457e-05}};
  static const Format f64{
      64,
      52,
      680,
      0x1p36,
      {0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56},
      {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54, -0x1.f1976b7ed8fbcp-110},
      {0.16666666666666677, 0.0083333333333211659, 0.00019841269887775821,
       2.7557242165113588e-06, 2.5109862286522311e-08},
      {0.5, 0.041666666666666685, 0.0013888888888873045, 2.4801587350095449e-05,
       2.7557250752932758e-07, 2.092217957446522e-09},
      {-0.16666666666666621, 0.0083333333333197365, -0.00019841269827649641,
       2.7557312938617235e-06, -2.5050639573602795e-08, 1.5889897104410121e-10},
      {0.041666666666666581, -0.0013888888888870827, 2.4801587287364372e-05,
       -2.7557313726398562e-07, 2.0875636589216592e-09,
       -1.1355090577318245e-11}};
  return isSingle(x) ? f32 : f64;
}

/// Horner's rule, on every `step`-th coefficient from `first`.
static Real getHornerSum(const Real &x, const Coefficients &coefficients,
                         size_t first, size_t step) {
  Real term = x.constant(coefficients[first]);
  return first + step < coefficients.size()
             ? fma(getHornerSum(x, coefficients, first + step, step), x, term)
             : term;
}

/// A long polynomial is taken as two chains, which a processor can overlap.
static Real getPolynomial(const Real &x, const Coefficients &coefficients) {
  if (coefficients.size() < 6)
    return getHornerSum(x, coefficients, 0, 1);
  Real square = x * x;
  Real rest = fma(getHornerSum(square, coefficients, 2, 2), x,
                  getHornerSum(square, coefficients, 1, 2));
  return fma(rest, x, x.constant(coefficients[0]));
}

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

namespace {
/// `x` as `n*ln2 + r`, with `|r| < 0.35`.
struct Doublings {
  /// `n`, in the place of a float's exponent.
  Real exponent;
  /// `sinh r` is `head + odd`, and `cosh r` is `1 + even`.
  Real head, odd, even;

  static Doublings get(const Real &x, std::optional<Real> low = std::nullopt) {
    const Format &format = Format::of(x);
    Real shifter = x.constant(format.getShifter());
    Real shifted = fma(std::numbers::log2e, low ? x + *low : x, shifter);
    Real n = shifted - shifter, head = fma(-format.ln2[0], n, x);
    Real rest = low ? fma(-format.ln2[1], n, *low) : -format.ln2[1] * n;
    Real r = head + rest, square = r * r;
    return {shifted.getBits() << format.fractionBits, head,
            fma(r * square, getPolynomial(square, format.sinh), rest),
            square * getPolynomial(square, format.cosh)};
  }

  Real getExp() const {
    Real power = scale(1, exponent);
    return fma(head + (odd + even), power, power);
  }

  Real scale(double number, const Real &by) const {
    return head.fromBits(head.constant(number).getBits() + by);
  }
};
} // namespace

Real polynomials::isModestExponent(const Real &x) {
  return abs(x) < Format::of(x).maxExponent;
}

Real polynomials::exp(const Real &x) { return Doublings::get(x).getExp(); }

Real polynomials::exp(const Pair &x) {
  return Doublings::get(x.high, x.low).getExp();
}

Real polynomials::expm1(const Real &x) {
  Doublings parts = Doublings::get(x);
  Real power = parts.scale(1, parts.exponent);
  return copysign(
      fma(parts.odd + parts.even, power, fma(parts.head, power, -1 + power)),
      x);
}

/// By the addition theorems. Both functions of `n*ln2` are sums of two powers
/// of 2.
std::pair<Pair, Pair> polynomials::getSinhCosh(const Real &x) {
  Doublings parts = Doublings::get(x);
  Real up = parts.scale(0.5, parts.exponent);
  Real down = parts.scale(0.5, -parts.exponent);
  Pair sinh = addSmaller(up, -down), cosh = addSmaller(up, down);
  auto advance = [&](const Pair &value, const Real &slope) {
    Real tail = fma(value.high, parts.even, fma(slope, parts.odd, value.low));
    return addSmaller(value.high, fma(slope, parts.head, tail));
  };
  // Where `n` is zero, it is the sum before the last that rounds.
  Pair result = advance(sinh, cosh.high);
  result.low =
      select(equals(sinh.high, 0), addSmaller(x, parts.odd).low, result.low);
  return {result, advance(cosh, sinh.high)};
}

//===----------------------------------------------------------------------===//
// Angles
//===----------------------------------------------------------------------===//

Real polynomials::isModestAngle(const Real &x) {
  return abs(x) < Format::of(x).maxAngle;
}

/// Whole quarter turns are taken off, which leaves `r + low`. Near a zero of
/// either function, only the later terms of `pi/2` decide what that is.
std::pair<Pair, Pair> polynomials::getSinCos(const Real &x) {
  const Format &format = Format::of(x);
  const double *turn = format.quarterTurn;
  Real shifter = x.constant(format.getShifter());
  Real shifted = fma(2 * std::numbers::inv_pi, abs(x), shifter);
  Real n = shifted - shifter, rough = fma(-turn[0], n, abs(x));
  Real r = rough - turn[1] * n, square = r * r;
  Real low = fma(-turn[2], n, fma(-turn[1], n, rough - r));

  Real fall =
      fma(-0.5 * r, r,
          fma(square * square, getPolynomial(square, format.cos), -(r * low)));
  Pair cosine = addSmaller(x.constant(1), fall);
  Pair sine = addSmaller(r, fma(r * square, getPolynomial(square, format.sin),
                                fma(low, fall, low)));

  // Each of these is read from its top bit.
  Real quarters = shifted.getBits() << (format.width - 2);
  Real isOdd = (quarters << 1) < quarters.integer(0);
  auto pick = [&](const Pair &even, const Pair &odd, const Real &sign) {
    auto [high, rest] = select(isOdd, odd, even);
    return Pair{flipSign(high, x.fromBits(sign)),
                flipSign(rest, x.fromBits(sign))};
  };
  return {pick(sine, cosine, quarters ^ x.getBits()),
          pick(cosine, sine, quarters ^ (quarters << 1))};
}

Real polynomials::atan2(const Real &y, const Real &x) {
  auto [larger, smaller] = sortMagnitudes(x, y);
  Real slope = smaller / select(equals(larger, 0), 1, larger);
  Real square = slope * slope;
  Real angle =
      fma(slope * square,
          getPolynomial(square, {-0.333332986, 0.199985296, -0.142640144,
                                 0.109508626, -0.0839922205, 0.057879366,
                                 -0.0310943481, 0.0108669084, -0.00178233616}),
          slope);

  // The product of these two is `pi/2` to 38 bits.
  constexpr double first = 0x1.62d7p0, second = 0x1.221cf8p0;
  Real isSteep = abs(x) < abs(y), bits = x.getBits();
  Real axis = select(isSteep, first,
                     select(bits < bits.integer(0), 2 * first, x.constant(0)));
  return copysign(fma(second, axis, flipSign(angle, select(isSteep, -x, x))),
                  y);
}

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

namespace {
/// `x` as `2**n * mantissa`, with the mantissa between the roots of 1/2 and 2.
struct Octaves {
  Real n, mantissa, inversePower;

  static Octaves get(const Real &x) {
    int64_t shift = Format::of(x).fractionBits;
    Real lowest = x.constant(std::numbers::sqrt2 / 2).getBits();
    Real n = (x.getBits() - lowest) >> shift;
    return {x.build<arith::SIToFPOp>(x.getType(), n),
            x.fromBits(x.getBits() - (n << shift)),
            x.fromBits(x.constant(1).getBits() - (n << shift))};
  }
};
} // namespace

Real polynomials::log(const Real &x, std::initializer_list<Real> lost) {
  auto [n, mantissa, inversePower] = Octaves::get(x);
  Real f = -1 + mantissa;
  for (const Real &term : lost)
    f = fma(term, inversePower, f);
  Real series = getPolynomial(f, {-0.499999881, 0.333333254, -0.250016093,
                                  0.200020164, -0.166084364, 0.141805008,
                                  -0.132472992, 0.129154459, -0.076247938});
  const double *ln2 = Format::of(x).ln2;
  return fma(ln2[0], n, f) + fma(f * f, series, ln2[1] * n);
}

/// The logarithm of the mantissa is `2*atanh(s)`, whose series falls so fast
/// that only its first term needs a pair.
Pair polynomials::getLongLogarithm(const Real &x) {
  auto [n, mantissa, inversePower] = Octaves::get(x);
  Real f = -1 + mantissa, inverse = x.constant(1) / (1 + mantissa);
  Real s = f * inverse, square = s * s;
  Real low = fma(-s, f, fma(-2, s, f)) * inverse;
  Real tail = fma(s * square,
                  getPolynomial(square, {0.33333388, 0.199887574, 0.149369419}),
                  fma(low, square, low));
  // This has so few digits that its product with `n` is exact.
  constexpr double shortLn2 = 0x1.62e4p-1;
  Pair sum = addSmaller(shortLn2 * n, 2 * s);
  return {sum.high,
          fma(2, tail, fma(std::numbers::ln2 - shortLn2, n, sum.low))};
}

/// From 1 on it is one less an exponential, and from 4 on that rounds to 1.
Real polynomials::erf(const Real &x) {
  Real near = getPolynomial(x * x, {0.128379166, -0.376126289, 0.112836182,
                                    -0.026855126, 0.00519073335,
                                    -0.000803075091, 7.92030987e-05});
  Real far =
      getPolynomial(-1 + select(abs(x) > 4, 4, abs(x)),
                    {-1.84960556, -2.63896275, -0.843172312, -0.041262649,
                     0.00945360586, -0.00148177659, 9.02750908e-05});
  return select(x.constant(1) <= abs(x), copysign(1 - exp(far), x),
                fma(x, near, x));
}
