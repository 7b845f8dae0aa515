//===- Indexing.h - How a kernel walks through memory ---------------------===//
//
// Given what is assumed of each buffer's layout, this analysis turns indices
// into offsets and answers what every target asks about them. Take
//
//   for [b : B, s : S, j : 64]
//     load %x[b, s, 2*j], load %x[b, s, 2*j + 1], load %t[s, j]
//
// Grouping. The two loads of `x` are neighbors, so they form one access of
// width 2 at the offset 128*S*b + 128*s + 2*j. The offset of `t` is 64*s + j.
//
// Collapsing. Both offsets advance by 64 steps of `j` for each step of `s`, so
// the two loops become one, `j : 64*S`. The loop `b` stays apart, because `t`
// does not advance with it. If `x` may have any strides, nothing collapses.
//
// Contiguity. Along `j` each access advances by its own width, so consecutive
// iterations can share one wide load.
//
// Divisibility. If `j` advances by 4, every offset of `x` is a multiple of 8.
//
// Invariance. The load of `t` is the same for every `b`.
//
// Order. All these loops may run in any order, or at once. A loop that a prefix
// follows may not, nor one along which accumulations can meet.
//
// Revisiting. Were `x` divided by a fold of `x[b, s, k]`, no fold would depend
// on `j`. Each fold is then computed once for a row, which `j` goes on to
// revisit.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_CODEGEN_INDEXING_H
#define ARGAND_CODEGEN_INDEXING_H

#include "argand/Dialect/IR/Ops.h"
#include "llvm/ADT/SmallBitVector.h"

#include <deque>

namespace argand {

/// What a variant assumes about a kernel's buffers. See `#argand.variant`.
struct Layout {
  llvm::SmallVector<int32_t> denseFrom;
  bool signs = false;

  /// Every buffer is contiguous, and none is lazily conjugated or negated.
  static Layout getDense(KernelOp kernel);
  /// Nothing is assumed about a caller's tensors.
  static Layout getStrided(KernelOp kernel);

  bool operator==(const Layout &other) const = default;
};

/// A run-time value that a variant takes.
struct KernelParameter {
  enum class Kind : uint8_t {
    Address,
    Size,
    Stride,
    Signs,
    RunLength,
    Derived,
    Pass,
    Scratch,
    Reciprocal,
    Shift
  };
  Kind kind;
  /// Of a buffer, a symbol, a derived size or a divisor.
  unsigned number;
  unsigned axis = 0;
};

/// The addresses, the sizes, each strided buffer's strides and signs, and the
/// length of the runs that a sort merges.
llvm::SmallVector<KernelParameter> getParameters(KernelOp kernel,
                                                 const Layout &layout);
/// Those, then the derived sizes, any pass and scratch, and each divisor's
/// reciprocal and shift.
llvm::SmallVector<KernelParameter> getParameters(KernelOp kernel,
                                                 VariantAttr variant);

/// The bytes that a scalar takes in memory.
inline unsigned getByteWidth(mlir::Type scalar) {
  return llvm::divideCeil(scalar.getIntOrFloatBitWidth(), 8);
}

inline bool isSort(KernelOp kernel) {
  return !kernel.getOps<SortRowsOp>().empty();
}

/// Whether the op changes memory.
inline bool isWrite(mlir::Operation *op) {
  return llvm::isa<StoreOp, AccumulateOp, ReportOp>(op);
}

/// For a load or a store.
inline Shape getAccessedIndex(mlir::Operation *op) {
  auto load = llvm::dyn_cast<LoadOp>(op);
  return load ? load.getIndex() : llvm::cast<StoreOp>(op).getIndex();
}

/// Loads, or stores, of elements that lie side by side; or one accumulation.
struct Access {
  struct Member {
    mlir::Operation *op;
    unsigned slot;
  };

  mlir::BlockArgument buffer;
  /// Of slot 0, in elements.
  SizeExpr offset;
  /// All slots are in bounds. A store fills each; a load may skip some.
  unsigned width = 1;
  /// In the order of their block.
  llvm::SmallVector<Member, 2> members;

  bool isLoad() const { return llvm::isa<LoadOp>(members.front().op); }
  unsigned getElementBytes() const;
  /// This takes the values of lookups to stay the same.
  bool isContiguousAlong(llvm::StringRef loop) const {
    return offset.getSlope(loop) == SizeExpr(width);
  }
};

class Indexing {
public:
  Indexing(KernelOp kernel, Layout layout);

  KernelOp getKernel() const { return kernel; }
  const Layout &getLayout() const { return layout; }
  const Facts &getFacts() const { return facts; }

  /// The symbol for a stride that the layout leaves open. It counts pairs for a
  /// complex buffer, so that offsets show themselves to be even.
  static std::string getStrideName(unsigned buffer, unsigned axis);
  bool hasSigns(mlir::BlockArgument buffer) const;

  /// Whether the access advances along the loop by a stride that is left open.
  bool hasOpenStep(const Access &access, llvm::StringRef loop) const;

  /// The collapsed loops of the kernel or of a fold.
  llvm::ArrayRef<Loop> getLoops(mlir::Operation *op) const;
  /// The kernel's loops are those that are kept, then those that revisit a row.
  llvm::ArrayRef<Loop> getKeptLoops() const {
    return getLoops(kernel).drop_back(revisitedCount);
  }
  llvm::ArrayRef<Loop> getRevisitedLoops() const {
    return getLoops(kernel).take_back(revisitedCount);
  }
  /// 0 if a revisited loop is empty, so that no row may be touched, or else 1.
  SizeExpr hasPoints() const {
    return min(product(getExtents(getRevisitedLoops())), 1);
  }
  /// Restates an expression from the kernel's body in the collapsed loops.
  SizeExpr collapse(const SizeExpr &expr, mlir::Operation *user) const;

  const std::deque<Access> &getAccesses() const { return accesses; }
  const Access &getAccess(mlir::Operation *op) const {
    return *accessOf.at(op);
  }

  /// The kernel's loop that its prefixes follow, or null.
  const Loop *getScanLoop() const;
  bool accumulates() const {
    return !getKernel().getOps<AccumulateOp>().empty();
  }
  /// Whether the iterations of a loop of the kernel depend on each other, or
  /// can touch the same element.
  bool isOrdered(const Loop &loop) const;

  bool hasFolds() const { return loops.size() > 1; }
  /// How many folds or prefixes, each waiting for the last, come before an op.
  unsigned getLevel(mlir::Operation *op) const { return levels.at(op); }
  /// The length of the longest such chain.
  unsigned getLevelCount() const { return levelCount; }
  /// The most iterations that a fold, the scan or the revisit has.
  SizeExpr getRowLength() const;
  /// Whether memory is walked faster along the folds' innermost loops than
  /// along the kernel's.
  bool prefersFoldLoops() const;
  /// The loop along which an access is best vectorized, or null.
  const Loop *getLaneLoop(const Access &access, bool alongFolds) const;

  /// A power of two, up to 16, that divides the access's offset when `loop`
  /// advances by `step` and its extent is a multiple of that.
  unsigned getDivisibility(const Access &access, const Loop *loop,
                           unsigned step) const;

  /// Whether what an op computes or stores changes along a loop of the kernel.
  bool varies(mlir::Operation *op, llvm::StringRef loop) const;
  /// Whether an op of the kernel is a write, or changes as a row is revisited.
  bool isAfterFolds(mlir::Operation *op) const;
  /// The outer loop along which most of what the innermost loop reads stays the
  /// same, as a table does for every head. Null if there is none.
  const Loop *findReuseLoop() const;

private:
  SizeExpr getOffset(mlir::BlockArgument buffer,
                     llvm::ArrayRef<SizeExpr> index) const;
  void groupAccesses(mlir::Block &block);
  void collapseLoops(mlir::Operation *owner, const Loops &original);
  void findVariance(mlir::Operation *op);
  void findRevisitedLoops();
  /// Visits the expressions that decide what the op itself does.
  void walkExprs(mlir::Operation *op,
                 llvm::function_ref<void(const SizeExpr &)> visit) const;

  KernelOp kernel;
  Layout layout;
  Facts facts;
  std::deque<Access> accesses;
  llvm::DenseMap<mlir::Operation *, Access *> accessOf;
  llvm::DenseMap<mlir::Operation *, Loops> loops;
  /// For the kernel and each fold, zero for each loop that was merged away.
  llvm::DenseMap<mlir::Operation *, Substitution> merged;
  /// For each op, a bit for each of the kernel's loops along which it varies.
  llvm::DenseMap<mlir::Operation *, llvm::SmallBitVector> variance;
  llvm::DenseMap<mlir::Operation *, unsigned> levels;
  unsigned levelCount = 0;
  size_t revisitedCount = 0;
};

} // namespace argand

#endif // ARGAND_CODEGEN_INDEXING_H
