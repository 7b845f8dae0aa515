//===- HostValues.h - Numbers that need no kernel -------------------------===//

#ifndef ARGAND_CODEGEN_HOSTVALUES_H
#define ARGAND_CODEGEN_HOSTVALUES_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

/// Whether a tensor with no axes follows from sizes and scalar arguments by
/// arithmetic that the runtime can do itself, as `floor(0.75 * S)` does.
bool isHostValue(mlir::Value tensor);

} // namespace argand

#endif // ARGAND_CODEGEN_HOSTVALUES_H
