//===- Partition.h - Which values are stored, and by which kernel ---------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_PARTITION_H
#define ARGAND_LIB_CODEGEN_FUSION_PARTITION_H

#include "Traversal.h"

namespace argand {

/// A value that a kernel writes to a buffer of its own.
struct Output {
  mlir::Value value;
  /// The function's result that the buffer is, if any.
  std::optional<unsigned> result = {};
  /// The operand that alone gets the buffer, if any.
  mlir::OpOperand *consumer = nullptr;
};

/// The work of one kernel, or one call.
struct Group {
  /// The shape of its outputs. For one made by `argand.interleave` it is that
  /// of its parts, and for a scatter that of its updates.
  Shape domain;
  /// How many sizes have been read from data when it runs.
  unsigned phase = 0;
  /// Within a phase, a group reads only what groups of a higher stage wrote.
  unsigned stage = 0;
  Traversal traversal;
  llvm::SmallVector<Output> outputs = {};
  llvm::SmallVector<AssertOp> assertions = {};
  /// Set once it has a long reduction: the axes that none depends on.
  std::optional<llvm::SmallVector<int64_t>> revisited = {};
  /// An op of a library, or an external one.
  mlir::Operation *call = nullptr;
  /// What a kernel computes, last first.
  llvm::SmallVector<mlir::Operation *, 0> ops = {};

  /// That of its kernel, which must have an output or an assertion.
  mlir::Location getLoc() const {
    return outputs.empty() ? assertions.back()->getLoc()
                           : outputs[0].value.getLoc();
  }
};

/// The ops up to one that reads a size from data, or up to the end. What is
/// known of that size is not yet checked, so no earlier kernel may rely on it.
struct Phase {
  mlir::Operation *end;
  Facts facts;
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
  llvm::SmallVector<Phase, 1> phases;
  llvm::SmallVector<Group, 0> groups;
  llvm::DenseMap<mlir::Value, Home> homes;
  /// Ops that their kernel computes once for each row, outside any loop or
  /// branch that uses them. Each has its position, in terms of
  /// `getDomainLoops`.
  llvm::DenseMap<mlir::Operation *, Shape> hoisted;
  /// For each operand of a call that has no buffer to itself, the output
  /// whose buffer it reads. That may have another shape.
  llvm::DenseMap<mlir::OpOperand *, mlir::Value> sources;
};

/// A loop for each axis of a group's domain.
Loops getDomainLoops(const Group &group);

/// The block holds core ops, and ends in the op that returns its results.
Partition partition(mlir::Block &body);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_PARTITION_H
