//===- Partition.h - Which values are stored, and by which kernel ---------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_PARTITION_H
#define ARGAND_LIB_CODEGEN_FUSION_PARTITION_H

#include "argand/Dialect/IR/Ops.h"

namespace argand {

/// A value that a kernel writes to a buffer of its own.
struct Output {
  mlir::Value value;
  /// The function's result that the buffer is, if any.
  std::optional<unsigned> result;
};

/// The outputs of one kernel.
struct Group {
  /// Their shape. For one made by `argand.interleave` it is that of its parts.
  Shape domain;
  /// A group reads only what groups of a higher stage wrote.
  unsigned stage = 0;
  llvm::SmallVector<Output> outputs;
};

/// Where kernels read a value that they do not compute.
struct Home {
  /// An output of `group`.
  mlir::Value stored;
  unsigned group;
  /// Set if the value is one part of the pairs in `stored`.
  std::optional<unsigned> part;
};

struct Partition {
  llvm::SmallVector<Group> groups;
  llvm::DenseMap<mlir::Value, Home> homes;
};

/// The block holds core ops, and ends in the op that returns its results.
Partition partition(mlir::Block &body, const Facts &facts);

/// The sizes of the axes that a reduction combines.
Shape getReducedSizes(ReduceOp op);
/// The position in a reduction's operands that has `reduced` on those axes.
Shape getOperandIndex(ReduceOp op, llvm::ArrayRef<SizeExpr> kept,
                      llvm::ArrayRef<SizeExpr> reduced);
/// The number of elements combined, if they are so few that a loop would cost
/// more than it saves.
std::optional<int64_t> getUnrolledLength(ReduceOp op);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_PARTITION_H
