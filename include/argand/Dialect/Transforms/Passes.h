//===- Passes.h - Passes within the argand dialect ------------------------===//

#ifndef ARGAND_DIALECT_TRANSFORMS_PASSES_H
#define ARGAND_DIALECT_TRANSFORMS_PASSES_H

#include "mlir/Pass/Pass.h"

namespace argand {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "argand/Dialect/Transforms/Passes.h.inc"

} // namespace argand

#endif // ARGAND_DIALECT_TRANSFORMS_PASSES_H
