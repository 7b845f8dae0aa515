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
  sizes.append(getIndices(derived));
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

Value Emitter::floorDivide(Value dividend, bool mayBeNegative,
                           const SizeExpr &divisor, const Frame &frame) {
  bool isPositive = indexing.getFacts().provesNonNegative(divisor);
  SizeExpr magnitude = isPositive ? divisor : max(divisor, -divisor);
  // For a negative n, n // d is ~(~n // d).
  Value zero = getIndex(0);
  Value sign =
      mayBeNegative ? apply<arith::ShRSIOp>(dividend, getIndex(63)) : zero;
  Value quotient = apply<arith::XOrIOp>(
      divide(apply<arith::XOrIOp>(dividend, sign), magnitude, frame), sign);
  if (isPositive)
    return quotient;
  Value isExact =
      compare(arith::CmpIPredicate::eq, dividend,
              apply<arith::MulIOp>(quotient, emitSize(magnitude, frame)));
  return choose(
      compare(arith::CmpIPredicate::slt, emitSize(divisor, frame), zero),
      apply<arith::SubIOp>(choose(isExact, zero, getIndex(-1)), quotient),
      quotient);
}

/// A division of data. It must not trap, even in a lane that does not count.
Value Emitter::emitQuotient(arith::FloorDivSIOp op, const Frame &frame) {
  Value a = frame.values.at(op.getLhs()), b = frame.values.at(op.getRhs());
  if (auto position = op.getRhs().getDefiningOp<PositionOp>()) {
    SizeExpr divisor = indexing.collapse(position.getValue(), position);
    if (divisor != 0 && !frame.variesByLane(divisor))
      return floorDivide(a, /*mayBeNegative=*/true, divisor, frame);
  }
  auto number = [&](int64_t value) {
    return getConstant(builder.getIntegerAttr(op.getType(), value), 1);
  };
  // For -1, which traps on the least integer, the product is the answer.
  Value traps = compare(arith::CmpIPredicate::ule,
                        apply<arith::SubIOp>(b, number(-1)), number(1));
  return choose(traps, apply<arith::MulIOp>(a, b),
                apply<arith::FloorDivSIOp>(a, choose(traps, number(1), b)));
}

Value Emitter::emitAtom(const Atom &atom, const Frame &frame) {
  if (atom.isSymbol())
    return frame.symbols.lookup(atom.getName());
  Value a = emitSize(atom.getLhs(), frame), b = emitSize(atom.getRhs(), frame);
  if (!atom.isDivision())
    return atom.getKind() == Atom::Kind::Min ? apply<arith::MinSIOp>(a, b)
                                             : apply<arith::MaxSIOp>(a, b);
  Value quotient =
      floorDivide(a, !indexing.getFacts().provesNonNegative(atom.getLhs()),
                  atom.getRhs(), frame);
  if (atom.getKind() == Atom::Kind::FloorDiv)
    return quotient;
  return apply<arith::SubIOp>(a, apply<arith::MulIOp>(quotient, b));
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
  Value result = getBool(kind == Kind::All);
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
