//===- Integers.cpp - Powers, shifts and bitwise logic --------------------===//

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace argand;
using namespace mlir;

/// By repeated squaring, with a step for each bit that the exponent may have.
/// Only 1 and -1 have negative powers that do not round to zero.
Number formulas::integerPow(const Number &a, const Number &b) {
  Real zero = a.re.integer(0), one = a.re.integer(1), power = one;
  for (unsigned bit = a.re.getType().getIntOrFloatBitWidth() - 1; bit-- > 0;)
    power = power * power * select(equals((b.re >> bit) & one, one), a.re, one);
  return select((b.re < zero) & ~equals(argand::abs(a.re), one), zero, power);
}

/// The count, or the greatest that `arith` defines if it is out of range.
static Real limitCount(const Real &count) {
  Real most = count.integer(count.getType().getIntOrFloatBitWidth() - 1);
  return count.build<arith::MinUIOp>(count, most);
}

Number formulas::shiftLeft(const Number &a, const Number &count) {
  Real limited = limitCount(count.re);
  Real shifted = a.re.build<arith::ShLIOp>(a.re, limited);
  return select(equals(limited, count.re), shifted, a.re.integer(0));
}

Number formulas::shiftRight(const Number &a, const Number &count) {
  return a.re.build<arith::ShRSIOp>(a.re, limitCount(count.re));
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
