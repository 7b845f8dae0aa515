//===- RaiseSizes.cpp - Integers as sizes, and their tests as constraints -===//

#include "Raiser.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace argand;
using namespace mlir;

static SizeExpr getSize(AffineExpr expr, ArrayRef<SizeExpr> operands,
                        unsigned numDims) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  if (auto dim = dyn_cast<AffineDimExpr>(expr))
    return operands[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr))
    return operands[numDims + symbol.getPosition()];
  auto binary = cast<AffineBinaryOpExpr>(expr);
  SizeExpr a = getSize(binary.getLHS(), operands, numDims);
  SizeExpr b = getSize(binary.getRHS(), operands, numDims);
  switch (expr.getKind()) {
  case AffineExprKind::Add:
    return a + b;
  case AffineExprKind::Mul:
    return a * b;
  case AffineExprKind::Mod:
    return mod(a, b);
  case AffineExprKind::FloorDiv:
    return floorDiv(a, b);
  default:
    return ceilDiv(a, b);
  }
}

Shape argand::applyAffineMap(AffineMap map, ArrayRef<SizeExpr> operands) {
  return llvm::map_to_vector<4>(map.getResults(), [&](AffineExpr expr) {
    return getSize(expr, operands, map.getNumDims());
  });
}

bool argand::isAffine(Operation *op) {
  return isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(
      op);
}

std::optional<SizeExpr> Raiser::findArithmetic(Operation *op, Bind bind,
                                               unsigned depth) {
  using namespace arith;
  bool isUnsigned = isa<DivUIOp, CeilDivUIOp, RemUIOp, MinUIOp, MaxUIOp>(op);
  if (!isUnsigned && !isAffine(op) &&
      !isa<AddIOp, SubIOp, MulIOp, DivSIOp, FloorDivSIOp, CeilDivSIOp, RemSIOp,
           MinSIOp, MaxSIOp, IndexCastOp, IndexCastUIOp, tensor::DimOp>(op))
    return std::nullopt;
  if (auto dim = dyn_cast<tensor::DimOp>(op)) {
    Value tensor = raised.lookup(dim.getSource());
    std::optional<int64_t> axis = dim.getConstantIndex();
    if (!tensor || !axis ||
        static_cast<size_t>(*axis) >= getShape(tensor).size())
      return std::nullopt;
    return getShape(tensor)[*axis];
  }

  Shape x;
  for (Value operand : op->getOperands()) {
    // A narrower integer wraps around, and a size does not.
    if (!getRaisedType(operand.getType()).isInteger(64))
      return std::nullopt;
    std::optional<SizeExpr> size =
        findSize(operand, bind == Bind::Never ? bind : Bind::Signed, depth + 1);
    if (!size)
      return std::nullopt;
    x.push_back(*size);
  }
  if (isAffine(op)) {
    Shape values =
        applyAffineMap(op->getAttrOfType<AffineMapAttr>("map").getValue(), x);
    SizeExpr value = values.pop_back_val();
    for (const SizeExpr &other : values)
      value =
          isa<affine::AffineMinOp>(op) ? min(value, other) : max(value, other);
    return value;
  }

  const SizeExpr &a = x.front(), &b = x.back();
  auto isNatural = [&](const SizeExpr &size) {
    return tensors.proves(Predicate::lessEqual(0, size));
  };
  if ((isUnsigned && !isNatural(a)) ||
      ((isUnsigned || isa<DivSIOp, RemSIOp>(op)) && !isNatural(b)))
    return std::nullopt;
  auto truncate = [&] {
    return isNatural(a) ? floorDiv(a, b)
                        : floorDiv(max(a, 0), b) - floorDiv(max(-a, 0), b);
  };
  return TypeSwitch<Operation *, SizeExpr>(op)
      .Case<AddIOp>([&](Operation *) { return a + b; })
      .Case<SubIOp>([&](Operation *) { return a - b; })
      .Case<MulIOp>([&](Operation *) { return a * b; })
      .Case<DivSIOp>([&](Operation *) { return truncate(); })
      .Case<RemSIOp>([&](Operation *) {
        return isNatural(a) ? mod(a, b) : a - b * truncate();
      })
      .Case<FloorDivSIOp, DivUIOp>([&](Operation *) { return floorDiv(a, b); })
      .Case<CeilDivSIOp, CeilDivUIOp>([&](Operation *) {
        return isNatural(b) ? ceilDiv(a, b) : -floorDiv(-a, b);
      })
      .Case<RemUIOp>([&](Operation *) { return mod(a, b); })
      .Case<MinSIOp, MinUIOp>([&](Operation *) { return min(a, b); })
      .Case<MaxSIOp, MaxUIOp>([&](Operation *) { return max(a, b); })
      .Default(a);
}

std::optional<SizeExpr> Raiser::findSize(Value value, Bind bind,
                                         unsigned depth) {
  if (auto known = sizes.find(value); known != sizes.end())
    return known->second;
  if (!getRaisedType(value.getType()).isInteger(64))
    return std::nullopt;
  if (APInt constant; matchPattern(value, m_ConstantInt(&constant)))
    return constant.getSExtValue();

  std::optional<SizeExpr> size;
  if (Operation *op = value.getDefiningOp(); op && depth < SizeExpr::maxDepth)
    size = findArithmetic(op, bind, depth);
  if (!size || !size->isValid()) {
    // An affine op has no other form, so evaluating it would lead back here.
    if (bind == Bind::Never || value.getParentBlock() != &source ||
        (value.getDefiningOp() && isAffine(value.getDefiningOp())))
      return std::nullopt;
    Space point;
    size = tensors.bind(evaluate(value, point)[0], bind == Bind::Signed);
  }
  sizes[value] = *size;
  return size;
}

Shape Raiser::getSizes(ArrayRef<OpFoldResult> integers) {
  return llvm::map_to_vector<4>(integers, [&](OpFoldResult integer) {
    if (std::optional<int64_t> constant = getConstantIntValue(integer))
      return SizeExpr(*constant);
    std::optional<SizeExpr> size =
        findSize(cast<Value>(integer), Bind::Unsigned);
    if (!size)
      (void)tensors.refuse("a size overflows 64 bits or is too complex");
    return size.value_or(0);
  });
}

bool Raiser::requireCondition(Value condition, unsigned depth) {
  if (matchPattern(condition, m_One()))
    return true;
  if (auto both = condition.getDefiningOp<arith::AndIOp>())
    return depth < 8 && requireCondition(both.getLhs(), depth + 1) &&
           requireCondition(both.getRhs(), depth + 1);
  auto test = condition.getDefiningOp<arith::CmpIOp>();
  if (!test || test.getPredicate() > arith::CmpIPredicate::sge)
    return false;
  std::optional<SizeExpr> a = findSize(test.getLhs(), Bind::Never);
  std::optional<SizeExpr> b = findSize(test.getRhs(), Bind::Never);
  if (!a || !b)
    return false;
  StringRef relation = arith::stringifyEnum(test.getPredicate()).take_back(2);
  Predicate holds = *Predicate::compare(*a, relation, *b);
  if (relation == "eq")
    tensors.equate(*a, *b);
  else
    tensors.require({holds, "sizes for which it holds"});
  return true;
}
