//===- Estimates.h - What computing an op in its user's kernel takes ------===//
//
// A long chain of ops is cut into kernels of bounded size. Once a kernel is
// large, it ends at the next op that is as large as any in it. In a stack of
// layers that is the same op of some layer each time, so the kernels are equal.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_CODEGEN_FUSION_ESTIMATES_H
#define ARGAND_LIB_CODEGEN_FUSION_ESTIMATES_H

#include "argand/Dialect/IR/Ops.h"
#include "llvm/ADT/SetVector.h"

namespace argand {

/// A broadcast value is small beside its users, so storing it is nearly free.
inline constexpr int64_t maxRepeatedCost = 16;

/// Whether the op gives each element of its source many times over: all along
/// some axis, or as overlapping windows do.
bool repeats(mlir::Operation *op);

/// The code that a kernel has so far, in units of cost.
struct KernelSize {
  int64_t total = 0;
  /// Of the ops at which it could end.
  int64_t largest = 0;
  llvm::DenseSet<mlir::Value> callersTensors;
  size_t sections = 0;

  /// Whether it can take another output.
  bool hasRoom() const;
};

class Estimates {
public:
  /// The `sections` of wide joins will be stored, and must outlive this.
  Estimates(mlir::Block &body,
            const llvm::DenseSet<mlir::Operation *> &sections);

  /// The cost of one element, with all that would be computed along with it.
  int64_t getCost(mlir::Operation *op) const { return costs.lookup(op); }
  /// The buffers of about its own size that the op reads, if nothing on the way
  /// is stored. Each part of a pair counts as one.
  size_t countStreams(mlir::Operation *op) const {
    return streams.at(op).size();
  }
  /// The long reduction that the op is, or that reaches it through maps and
  /// views. For a map, those must serve nothing else. Null if there is none.
  ReduceOp getOwnReduction(mlir::Operation *op) const {
    return reductions.lookup(op);
  }

  void grow(KernelSize &kernel, mlir::Operation *op) const;
  /// Whether the kernel has grown so large that it should end before the op.
  bool endsKernel(const KernelSize &kernel, mlir::Operation *op) const;

private:
  using Streams = llvm::SmallSetVector<mlir::Value, 4>;

  /// An amount of code, in units of cost.
  struct OpSize {
    int64_t own = 0;
    /// With all that could be computed along with it, up to a limit.
    int64_t whole = 0;
    /// Whether storing the op would take much out of a kernel.
    bool isCut = false;
  };

  // Each of these builds on the answers for the op's operands.
  int64_t estimateCost(mlir::Operation *op) const;
  Streams findStreams(mlir::Operation *op) const;
  OpSize measure(mlir::Operation *op) const;
  ReduceOp findOwnReduction(mlir::Operation *op) const;

  const llvm::DenseSet<mlir::Operation *> &sections;
  llvm::DenseMap<mlir::Operation *, int64_t> costs;
  llvm::DenseMap<mlir::Operation *, Streams> streams;
  llvm::DenseMap<mlir::Operation *, OpSize> opSizes;
  llvm::DenseMap<mlir::Operation *, ReduceOp> reductions;
};

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_FUSION_ESTIMATES_H
