//===- Remainders.cpp - Whole quotients, and what they leave --------------===//

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace argand;
using namespace mlir;

/// Whether there is a remainder, and its sign is not that of `model`.
static Real opposes(const Real &rest, const Real &model) {
  Real zero = rest.integer(0);
  return ~equals(rest, zero) & ((rest < zero) ^ (model < zero));
}

/// Rounding a float's `a / b` down is wrong if that has been rounded up to a
/// whole number, so the exact remainder is taken off first.
Number formulas::floorDivide(const Number &a, const Number &b) {
  Real zero = b.re.integer(0), isByZero = equals(b.re, zero);
  if (!a.re.isFloat())
    return select(isByZero, zero, a.re.build<arith::FloorDivSIOp>(a.re, b.re));
  Real rest = fmod(a, b).re, one = zero.constant(1), plain = a.re / b.re;
  Real nearly = (a.re - rest) / b.re - select(opposes(rest, b.re), one, zero);
  Real below = floor(nearly).re;
  Real whole = below + select(zero.constant(0.5) < nearly - below, one, zero);
  return select(isByZero, plain, copysign(whole, plain));
}

Number formulas::remainder(const Number &a, const Number &b) {
  if (a.re.isFloat()) {
    Real rest = fmod(a, b).re;
    return select(opposes(rest, b.re), rest + b.re, rest);
  }
  Real zero = b.re.integer(0);
  Real rest = a.re - a.re.build<arith::FloorDivSIOp>(a.re, b.re) * b.re;
  return select(equals(b.re, zero), zero, rest);
}

Number formulas::fmod(const Number &a, const Number &b) {
  if (a.re.isFloat())
    return a.re.build<arith::RemFOp>(a.re, b.re);
  Real rest = remainder(a, b).re;
  return select(opposes(rest, a.re), rest - b.re, rest);
}
