//===- KernelBuilder.h - Composing tensor ops into a kernel ---------------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_KERNELBUILDER_H
#define ARGAND_LIB_CODEGEN_FUSION_KERNELBUILDER_H

#include "Partition.h"

namespace argand {

/// A kernel that is in no module yet, and what to launch it with.
struct FusedKernel {
  mlir::OwningOpRef<KernelOp> kernel;
  Shape sizes;
  /// Arguments of the function, and outputs of other groups.
  llvm::SmallVector<mlir::Value> inputs;
};

/// Builds the kernel that computes a group's outputs. Its symbols are still the
/// function's, and its loops have names that no size can have.
mlir::FailureOr<FusedKernel> buildKernel(const Partition &partition,
                                         unsigned group, const Facts &facts);

/// Merges and removes redundant work, and gives the loops and sizes their
/// canonical names.
void canonicalize(FusedKernel &fused);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_KERNELBUILDER_H
