//===- Signature.cpp - What marks a function's arguments and results ------===//

#include "argand/Dialect/IR/Aliases.h"
#include "argand/Dialect/IR/Ops.h"

#include "mlir/IR/BuiltinDialect.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace argand;
using namespace mlir;

/// The mark outlives bufferization, and a host's lowering to types of its own.
static LogicalResult verifyUpstreamComplex(Operation *function, Type type,
                                           Attribute mark) {
  if (!isa<BuiltinDialect>(type.getDialect()))
    return success();
  if (auto part = dyn_cast<StringAttr>(mark)) {
    if (type.isIntOrFloat() && (part == "re" || part == "im"))
      return success();
  } else if (auto shaped = dyn_cast<ShapedType>(type)) {
    if (shaped.hasRank() && shaped.getRank() > 0 &&
        shaped.getShape().back() == 2)
      return success();
  }
  return function->emitError("'argand.complex' needs a last axis of size 2, or "
                             "a scalar and the value \"re\" or \"im\", not ")
         << type;
}

static LogicalResult verifySignatureAttribute(Operation *function, Type type,
                                              NamedAttribute attribute) {
  if (attribute.getName() == ArgandDialect::nameAttrName) {
    if (!isa<StringAttr>(attribute.getValue()))
      return function->emitError("'argand.name' must be a string");
    return success();
  }
  auto tensor = dyn_cast<SizedTensorType>(type);
  if (attribute.getName() == ArgandDialect::scalarAttrName) {
    if (!tensor || !tensor.holdsScalar())
      return function->emitError("'argand.scalar' needs a tensor of i64 or f64 "
                                 "with no axes, not ")
             << type;
    return success();
  }
  if (attribute.getName() != ArgandDialect::complexAttrName)
    return function->emitError("unknown attribute ") << attribute.getName();
  if (!tensor)
    return verifyUpstreamComplex(function, type, attribute.getValue());
  if (!tensor.holdsPairs())
    return function->emitError(
               "'argand.complex' needs a tensor of f16, f32 or f64 "
               "whose last axis has size 2, not ")
           << type;
  return success();
}

LogicalResult
ArgandDialect::verifyRegionArgAttribute(Operation *op, unsigned, unsigned index,
                                        NamedAttribute attribute) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function || attribute.getName() == contiguousAttrName)
    return success();
  return verifySignatureAttribute(op, function.getArgumentTypes()[index],
                                  attribute);
}

/// Checks that a result can be the new value of the argument that it names.
static LogicalResult verifyWrite(FunctionOpInterface function, unsigned result,
                                 Attribute named) {
  auto number = dyn_cast<IntegerAttr>(named);
  if (!number || !number.getType().isInteger(64) ||
      number.getValue().uge(function.getNumArguments()))
    return function.emitError("'argand.writes' must be an argument's number");
  unsigned argument = number.getInt();
  StringRef complex = ArgandDialect::complexAttrName;
  if (function.getArgumentTypes()[argument] !=
          function.getResultTypes()[result] ||
      function.getArgAttr(argument, complex) !=
          function.getResultAttr(result, complex) ||
      function.getArgAttr(argument, ArgandDialect::scalarAttrName))
    return function.emitError("result ")
           << result << " writes argument " << argument
           << ", which must be a tensor of the same type";
  for (unsigned other : llvm::seq(result))
    if (function.getResultAttr(other, ArgandDialect::writesAttrName) == named)
      return function.emitError("two results write argument ") << argument;
  return success();
}

LogicalResult ArgandDialect::verifyRegionResultAttribute(
    Operation *op, unsigned, unsigned index, NamedAttribute attribute) {
  if (attribute.getName() == scalarAttrName)
    return op->emitError("only an argument can be marked 'argand.scalar'");
  auto function = dyn_cast<FunctionOpInterface>(op);
  if (!function)
    return success();
  if (attribute.getName() == aliasesAttrName)
    return verifyAlias(function, attribute.getValue());
  if (attribute.getName() == writesAttrName)
    return verifyWrite(function, index, attribute.getValue());
  return verifySignatureAttribute(op, function.getResultTypes()[index],
                                  attribute);
}

static bool isArgumentWith(Value value, StringRef attribute) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return false;
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function && function.getArgAttr(argument.getArgNumber(), attribute);
}

bool argand::isScalarArgument(Value value) {
  return isArgumentWith(value, ArgandDialect::scalarAttrName);
}

bool argand::isCallersTensor(Value value) {
  if (isa<BlockArgument>(value))
    return !isScalarArgument(value);
  return isa<ExternalOp>(value.getDefiningOp());
}

bool argand::isCallersPairs(Value value) {
  if (auto external = value.getDefiningOp<ExternalOp>())
    return external.holdsPairs(cast<OpResult>(value));
  return isArgumentWith(value, ArgandDialect::complexAttrName);
}
