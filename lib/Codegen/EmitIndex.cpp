//===- EmitIndex.cpp - Index arithmetic -----------------------------------===//
//
// No index is divided by a size in hardware. For a divisor d, the runtime
// passes s = ceil(log2(d)) and r = floor(2^(63+s) / d). Then for 0 <= n < 2^63
//
//   n // d == ((r + 1) * n) >> (63 + s)
//
// because (r + 1) / 2^(63+s) exceeds 1/d by at most 2^-(63+s), which adds less
// than 1/d to the quotient. The top half of r serves 32 bits in the same way.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "mlir/IR/TypeUtilities.h"

using namespace argand;
using namespace mlir;

bool Frame::isIndirect(const SizeExpr &expr) const {
  bool found = false;
  expr.walk([&](const Atom &atom) {
    Value value = atom.isSymbol() ? symbols.lookup(atom.getName()) : Value();
    found |= value && isa<VectorType>(value.getType());
  });
  return found;
}

Frame Emitter::getLane(const Frame &frame, unsigned lane) {
  Frame one;
  one.symbols = frame.symbols;
  Value &index = one.symbols[frame.laneLoop->name];
  index = apply<arith::AddIOp>(index, getIndex(lane));
  return one;
}

/// Neither operand is negative. A zero divisor gives any value, but no trap.
Value Emitter::divide(Value dividend, const SizeExpr &divisor,
                      const Frame &frame) {
  Type type = getElementTypeOrSelf(dividend);
  auto narrow = [&](Value value) {
    return type.isInteger(64)
               ? value
               : builder.createOrFold<arith::TruncIOp>(type, value);
  };
  Shape sizes = kernel.getSymbols();
  bool isSize = !divisor.getConstant();
  divisor.walk([&](const Atom &atom) {
    isSize &= !atom.isSymbol() || llvm::is_contained(sizes, SizeExpr(atom));
  });
  if (!isSize)
    return apply<arith::DivUIOp>(dividend,
                                 narrow(emitSize(max(divisor, 1), frame)));

  const Divisor *known = llvm::find_if(
      divisors, [&](const Divisor &other) { return other.size == divisor; });
  if (known == divisors.end())
    known = &divisors.emplace_back(
        Divisor{divisor, addParameter(false), addParameter(false)});
  Value one = narrow(getIndex(1));
  Value top = apply<arith::ShRUIOp>(
      known->reciprocal, getIndex(64 - type.getIntOrFloatBitWidth()));
  auto product = arith::MulUIExtendedOp::create(
      builder, apply<arith::ShLIOp>(dividend, one),
      spread(apply<arith::AddIOp>(narrow(top), one), getLanes(dividend)));
  return apply<arith::ShRUIOp>(product.getHigh(), narrow(known->shift));
}

Value Emitter::emitDivision(const Atom &atom, const Frame &frame) {
  const Facts &facts = indexing.getFacts();
  const SizeExpr &divisor = atom.getRhs();
  Value a = emitSize(atom.getLhs(), frame), b = emitSize(divisor, frame);
  Value dividend = a, sign = getIndex(0);
  bool isPositive = facts.provesNonNegative(divisor);
  if (!isPositive)
    dividend = choose(compare(arith::CmpIPredicate::slt, b, getIndex(0)),
                      apply<arith::SubIOp>(getIndex(0), a), a);
  // For a negative n, n // d is ~(~n // d).
  if (!isPositive || !facts.provesNonNegative(atom.getLhs()))
    sign = apply<arith::ShRSIOp>(dividend, getIndex(63));
  Value quotient = apply<arith::XOrIOp>(
      divide(apply<arith::XOrIOp>(dividend, sign),
             isPositive ? divisor : max(divisor, -divisor), frame),
      sign);
  if (atom.getKind() == Atom::Kind::FloorDiv)
    return quotient;
  return apply<arith::SubIOp>(a, apply<arith::MulIOp>(quotient, b));
}

Value Emitter::emitAtom(const Atom &atom, const Frame &frame) {
  if (atom.isSymbol())
    return frame.symbols.lookup(atom.getName());
  if (atom.isDivision())
    return emitDivision(atom, frame);
  Value a = emitSize(atom.getLhs(), frame), b = emitSize(atom.getRhs(), frame);
  return atom.getKind() == Atom::Kind::Min ? apply<arith::MinSIOp>(a, b)
                                           : apply<arith::MaxSIOp>(a, b);
}

Value Emitter::emitSize(const SizeExpr &expr, const Frame &frame) {
  Value sum = getIndex(0);
  for (const Term &term : expr.getTerms()) {
    Value value = getIndex(term.coefficient);
    for (const Atom &atom : llvm::reverse(term.factors))
      value = apply<arith::MulIOp>(emitAtom(atom, frame), value);
    sum = apply<arith::AddIOp>(value, sum);
  }
  return sum;
}

/// The expression's value in each lane.
Value Emitter::emitLaneSizes(const SizeExpr &expr, const Frame &frame) {
  if (!frame.variesByLane(expr))
    return emitSize(expr, frame);
  Value numbers = getLaneNumbers(builder.getI64Type(), frame.lanes);
  // The steps from lane to lane can then leave the loop.
  if (std::optional<SizeExpr> slope = expr.getSlope(frame.laneLoop->name))
    return apply<arith::AddIOp>(
        emitSize(expr, frame),
        apply<arith::MulIOp>(numbers, emitSize(*slope, frame)));
  Frame each;
  each.symbols = frame.symbols;
  Value &index = each.symbols[frame.laneLoop->name];
  index = apply<arith::AddIOp>(index, numbers);
  return emitSize(expr, each);
}

Value Emitter::emitPredicate(const Predicate &predicate, const Frame &frame) {
  using Kind = Predicate::Kind;
  Kind kind = predicate.getKind();
  if (predicate.isComparison()) {
    auto relation = arith::CmpIPredicate::sge;
    if (kind != Kind::NonNegative)
      relation = kind == Kind::Zero ? arith::CmpIPredicate::eq
                                    : arith::CmpIPredicate::ne;
    return compare(relation, emitLaneSizes(predicate.getExpr(), frame),
                   getIndex(0));
  }
  Value result = getConstant(builder.getBoolAttr(kind == Kind::All), 1);
  for (const Predicate &part : predicate.getParts()) {
    Value holds = emitPredicate(part, frame);
    result = kind == Kind::All ? apply<arith::AndIOp>(holds, result)
                               : apply<arith::OrIOp>(holds, result);
  }
  return result;
}

void Emitter::bindPosition(Value position, ArrayRef<Loop> loops, Frame &frame) {
  Type type = position.getType(), i64 = builder.getI64Type();
  for (const Loop &loop : llvm::reverse(loops)) {
    Value index = position;
    if (&loop != loops.begin()) {
      Value extent = emitSize(loop.extent, frame);
      if (type != i64)
        extent = builder.createOrFold<arith::TruncIOp>(type, extent);
      position = divide(index, loop.extent, frame);
      index =
          apply<arith::SubIOp>(index, apply<arith::MulIOp>(position, extent));
    }
    frame.symbols[loop.name] =
        type == i64 ? index : arith::ExtUIOp::create(builder, i64, index);
  }
}
