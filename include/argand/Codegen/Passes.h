//===- Passes.h - From real tensor ops to each target's code --------------===//

#ifndef ARGAND_CODEGEN_PASSES_H
#define ARGAND_CODEGEN_PASSES_H

#include "mlir/Pass/Pass.h"

namespace argand {

/// The symbols under which each target's passes keep the kernels.
inline constexpr llvm::StringLiteral cpuModuleName = "cpu_kernels";
inline constexpr llvm::StringLiteral gpuModuleName = "gpu_kernels";

/// Starts the name of a pointer through which CPU kernels call a function.
inline constexpr llvm::StringLiteral importPrefix = "argand_import_";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "argand/Codegen/Passes.h.inc"

} // namespace argand

#endif // ARGAND_CODEGEN_PASSES_H
