//===- Sleef.h - Real functions from the vector math library --------------===//

#ifndef ARGAND_LIB_CODEGEN_CPU_SLEEF_H
#define ARGAND_LIB_CODEGEN_CPU_SLEEF_H

#include "argand/Codegen/CPU/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace argand {

/// Replaces each op that SLEEF has a function for by calls through a pointer,
/// which the runtime fills. Operands that SLEEF mishandles are scaled first.
void callSleef(mlir::ModuleOp module, const CPUTarget &target);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_CPU_SLEEF_H
