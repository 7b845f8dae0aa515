//===- Integers.cpp - Division and bitwise logic --------------------------===//

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace argand;
using namespace mlir;

/// The hardware traps on a divisor of 0, and on the least integer over -1. For
/// both divisors the product is the answer.
Number formulas::floorDivide(const Number &a, const Number &b) {
  Real isZero = equals(b.re, b.re.integer(0));
  Real traps = isZero | equals(b.re, b.re.integer(-1));
  Real quotient = a.re.build<arith::FloorDivSIOp>(
      a.re, select(traps, b.re.integer(1), b.re));
  return select(traps, a.re * b.re, quotient);
}

Number formulas::remainder(const Number &a, const Number &b) {
  Real zero = b.re.integer(0), rest = a.re - floorDivide(a, b).re * b.re;
  return select(equals(b.re, zero), zero, rest);
}

Number formulas::bitwiseAnd(const Number &a, const Number &b) {
  return a.re & b.re;
}
Number formulas::bitwiseOr(const Number &a, const Number &b) {
  return a.re | b.re;
}
Number formulas::bitwiseXor(const Number &a, const Number &b) {
  return a.re ^ b.re;
}
Number formulas::bitwiseNot(const Number &a) { return ~a.re; }
