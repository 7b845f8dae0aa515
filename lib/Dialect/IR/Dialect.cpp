//===- Dialect.cpp - The dialect, and the code that ODS generates for ops -===//

#include "Syntax.h"
#include "argand/Dialect/IR/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace argand;
using namespace mlir;

#include "argand/Dialect/IR/Dialect.cpp.inc"
#include "argand/Dialect/IR/Interfaces.cpp.inc"

#define GET_OP_CLASSES
#include "argand/Dialect/IR/Ops.cpp.inc"

void ArgandDialect::initialize() {
  registerAttributes();
  registerTypes();
  addOperations<
#define GET_OP_LIST
#include "argand/Dialect/IR/Ops.cpp.inc"
      >();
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
  if (!tensor || !tensor.holdsPairs())
    return function->emitError("'argand.complex' needs a tensor of f32 or f64 "
                               "whose last axis has size 2, not ")
           << type;
  return success();
}

LogicalResult
ArgandDialect::verifyRegionArgAttribute(Operation *op, unsigned, unsigned index,
                                        NamedAttribute attribute) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return !function ? success()
                   : verifySignatureAttribute(
                         op, function.getArgumentTypes()[index], attribute);
}

LogicalResult ArgandDialect::verifyRegionResultAttribute(
    Operation *op, unsigned, unsigned index, NamedAttribute attribute) {
  if (attribute.getName() == scalarAttrName)
    return op->emitError("only an argument can be marked 'argand.scalar'");
  auto function = dyn_cast<FunctionOpInterface>(op);
  return !function ? success()
                   : verifySignatureAttribute(
                         op, function.getResultTypes()[index], attribute);
}

bool argand::isScalarArgument(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument || !argument.getOwner()->isEntryBlock())
    return false;
  auto function =
      dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return function && function.getArgAttr(argument.getArgNumber(),
                                         ArgandDialect::scalarAttrName);
}
