//===- SizeOps.cpp - Constraints, and tensors made from no other ----------===//

#include "Rules.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace argand;
using namespace mlir;

LogicalResult RequireOp::verify() {
  if (getCondition().isFalse())
    return emitOpError("holds for no size");
  return success();
}

LogicalResult BindOp::verify() {
  std::optional<Atom> symbol = getSymbol().getAtom();
  if (!symbol || !symbol->isSymbol())
    return emitOpError("needs a symbol, not ") << getSymbol().str();
  if (!isa<FunctionOpInterface>((*this)->getParentOp()) ||
      !(*this)->getBlock()->isEntryBlock())
    return emitOpError("must be in a function's entry block");
  if (getValue().getType().getRank() != 0)
    return emitOpError("needs a tensor with no axes");
  std::string name = getSymbol().str();
  for (const SizeExpr &twin :
       {SizeExpr::symbol(name), SizeExpr::signedSymbol(name)})
    if (isInScope(*this, twin.getTerms()[0].factors[0]))
      return emitOpError("reuses the name '") << name << "'";
  return success();
}

LogicalResult AssertOp::verify() {
  return checkShapes(getLoc(), getHolds(), getShown());
}

LogicalResult ConstantOp::verify() {
  SmallVector<Type> parts(getType().isComplex() ? 2 : 1,
                          getType().getScalarType());
  return verifyNumbers(*this, getParts(), parts);
}

SmallVector<Condition> ConstantOp::getConditions() {
  return getShapeConditions(getResult());
}

LogicalResult SizeOp::inferReturnTypes(MLIRContext *context,
                                       std::optional<Location> location,
                                       Adaptor, SmallVectorImpl<Type> &types) {
  return appendTensorType(location, {}, IntegerType::get(context, 64), types);
}

/// The step is not zero, and does not lead away from the end.
template <typename Op>
static Predicate leadsToEnd(Op op) {
  auto advances = [&](int64_t sign) {
    return Predicate::all(
        {Predicate::less(0, op.getStep() * sign),
         Predicate::lessEqual(0, (op.getEnd() - op.getStart()) * sign)});
  };
  return Predicate::any({advances(1), advances(-1)});
}

LogicalResult ArangeOp::inferReturnTypes(MLIRContext *context,
                                         std::optional<Location> location,
                                         Adaptor op,
                                         SmallVectorImpl<Type> &types) {
  SizeExpr distance = op.getEnd() - op.getStart(), step = op.getStep();
  if (step == 0)
    return emitOptionalError(location, "the step must not be zero");
  if (leadsToEnd(op).isFalse())
    return emitOptionalError(location, "the step leads away from the end");
  // The last form holds for either sign, but hides that it is not negative.
  SizeExpr count = -floorDiv(-distance, step);
  if (step.isPlainlyNonNegative())
    count = ceilDiv(distance, step);
  else if ((-step).isPlainlyNonNegative())
    count = ceilDiv(-distance, -step);
  return appendTensorType(location, count, IntegerType::get(context, 64),
                          types);
}

SmallVector<Condition> ArangeOp::getConditions() {
  return {{!Predicate::equal(getStep(), 0), "a step that is not zero"},
          {leadsToEnd(*this), "a step that leads toward the end"}};
}
