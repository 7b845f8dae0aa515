//===- Reductions.h - The elements that a reduction combines --------------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_REDUCTIONS_H
#define ARGAND_LIB_CODEGEN_FUSION_REDUCTIONS_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

/// The sizes of the axes that a reduction combines.
Shape getReducedSizes(ReduceOp op);
/// The position in a reduction's operands that has `reduced` on those axes.
Shape getOperandIndex(ReduceOp op, llvm::ArrayRef<SizeExpr> kept,
                      llvm::ArrayRef<SizeExpr> reduced);
/// The number of elements combined, if they are so few that a loop would cost
/// more than it saves.
std::optional<int64_t> getUnrolledLength(ReduceOp op);
/// Whether the op is a reduction that takes a loop.
bool isLongReduction(mlir::Operation *op);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_REDUCTIONS_H
