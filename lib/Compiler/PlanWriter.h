//===- PlanWriter.h - A function of launches as the runtime's plan --------===//

#ifndef ARGAND_LIB_COMPILER_PLANWRITER_H
#define ARGAND_LIB_COMPILER_PLANWRITER_H

#include "argand/Runtime/Plan.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace argand {

/// Writes all of the plan but its code. The sizes must have been checked, and
/// the kernels must have their variants.
mlir::FailureOr<runtime::Plan> writePlan(mlir::func::FuncOp function);

} // namespace argand

#endif // ARGAND_LIB_COMPILER_PLANWRITER_H
