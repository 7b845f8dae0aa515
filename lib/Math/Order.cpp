//===- Order.cpp - Comparing and choosing ---------------------------------===//

#include "argand/Math/Formulas.h"

#include "mlir/IR/BuiltinTypes.h"

using namespace argand;
using namespace mlir;

Number formulas::eq(const Number &a, const Number &b) {
  Real same = equals(a.re, b.re);
  return a.im || b.im ? same & equals(imag(a).re, imag(b).re) : same;
}

Number formulas::ne(const Number &a, const Number &b) { return ~eq(a, b).re; }
Number formulas::lt(const Number &a, const Number &b) { return a.re < b.re; }
Number formulas::le(const Number &a, const Number &b) { return a.re <= b.re; }

Number formulas::where(const Number &condition, const Number &a,
                       const Number &b) {
  Number chosen = select(condition.re, a.re, b.re);
  if (a.im || b.im) {
    Real otherwise = imag(b).re;
    chosen.im = select(condition.re, imag(a).re, otherwise);
  }
  return chosen;
}

Number formulas::minimum(const Number &a, const Number &b) {
  return min(a.re, b.re);
}
Number formulas::maximum(const Number &a, const Number &b) {
  return max(a.re, b.re);
}

Real formulas::beats(const Real &a, const Real &b, bool least,
                     const Real &onTie) {
  Real wins = (least ? a < b : b < a) | (equals(a, b) & onTie);
  return a.isFloat() ? wins | (~equals(a, a) & (equals(b, b) | onTie)) : wins;
}

/// The bits of a float's magnitude order it as an integer. Negating those of a
/// negative one also makes the two zeros equal.
Real formulas::orderKey(const Real &a, Type type) {
  unsigned width = std::max(32U, type.getIntOrFloatBitWidth());
  if (!a.isFloat())
    return a.convert(type, IntegerType::get(type.getContext(), width));
  Real x = a.convert(type, getWorkingType(type));
  Real magnitude = argand::abs(x).getBits();
  Real key = select(x < x.constant(0), -magnitude, magnitude);
  return select(equals(x, x), key, key.integer(INT64_MAX >> (64 - width)));
}
