//===- ScalarLowering.h - The part of lowering to LLVM that targets share -===//

#ifndef ARGAND_LIB_CODEGEN_SCALARLOWERING_H
#define ARGAND_LIB_CODEGEN_SCALARLOWERING_H

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"

namespace argand {

/// Whether a `math` op is exact, and an instruction or two on every target, so
/// that no library should be called for it.
bool isExactInHardware(mlir::Operation *op);

/// Lowers `func`, `scf`, `arith`, `vector` and the exact `math` ops within
/// `root`, and the rest by the target's `patterns`. Whatever remains outside
/// the LLVM dialect and those that `target` allows is an error.
mlir::LogicalResult lowerToLLVM(mlir::Operation *root,
                                const mlir::LLVMTypeConverter &converter,
                                mlir::ConversionTarget &target,
                                mlir::RewritePatternSet patterns);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_SCALARLOWERING_H
