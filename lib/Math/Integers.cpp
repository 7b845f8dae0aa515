//===- Integers.cpp - Division and bitwise logic --------------------------===//

#include "argand/Math/Formulas.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace argand;
using namespace mlir;

Number formulas::floorDivide(const Number &a, const Number &b) {
  Real zero = b.re.integer(0);
  Real quotient = a.re.build<arith::FloorDivSIOp>(a.re, b.re);
  return select(equals(b.re, zero), zero, quotient);
}

Number formulas::remainder(const Number &a, const Number &b) {
  Real zero = b.re.integer(0);
  Real rest = a.re - a.re.build<arith::FloorDivSIOp>(a.re, b.re) * b.re;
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
