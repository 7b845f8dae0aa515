//===- Cost.h - Rough costs, in units of one addition ---------------------===//

#ifndef ARGAND_CODEGEN_COST_H
#define ARGAND_CODEGEN_COST_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

/// One run of a block of scalar or kernel ops.
SizeExpr getCost(mlir::Block &block);

/// A whole launch.
SizeExpr getCost(KernelOp kernel);

/// Whether the work at each point is known to take longer than its accesses.
bool isArithmeticBound(KernelOp kernel);

} // namespace argand

#endif // ARGAND_CODEGEN_COST_H
