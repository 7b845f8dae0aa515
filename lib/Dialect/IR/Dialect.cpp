//===- Dialect.cpp - The dialect, and the code that ODS generates for ops -===//

#include "Syntax.h"
#include "argand/Dialect/IR/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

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
