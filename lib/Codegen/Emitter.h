//===- Emitter.h - A kernel's body as vector code, for any target ---------===//
//
// A target decides which loop runs in the lanes of a vector and how the rest is
// spread over threads. This class does what is then the same everywhere: index
// arithmetic, wide and masked accesses, branches and accumulation. A value that
// is the same in every lane stays a scalar.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_CODEGEN_EMITTER_H
#define ARGAND_LIB_CODEGEN_EMITTER_H

#include "argand/Codegen/Indexing.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/StringMap.h"

namespace argand {

/// What is known at one point of the emitted code. Nested code takes a copy.
struct Frame {
  /// Sizes, strides and loop indices, as i64. For `laneLoop`, that of lane 0.
  llvm::StringMap<mlir::Value> symbols;
  /// The kernel's values that have been emitted.
  llvm::DenseMap<mlir::Value, mlir::Value> values;
  const Loop *laneLoop = nullptr;
  unsigned lanes = 1;
  /// The lanes that count, at least one of them. Null if all do.
  mlir::Value mask;

  bool variesByLane(const SizeExpr &expr) const {
    return lanes > 1 && expr.mentions(laneLoop->name);
  }
};

class Emitter {
public:
  virtual ~Emitter() = default;

protected:
  using Value = mlir::Value;
  using Values = llvm::SmallVector<mlir::Value>;
  using LoopBody = llvm::function_ref<Values(Value)>;

  /// Unless the target has bf16 registers, a bf16 is held as the f32 of the
  /// same value, which takes a shift to load and to store.
  Emitter(const Indexing &indexing, bool hasBF16);

  /// Records the values of `getParameters`, and returns the outermost frame.
  Frame bindParameters(mlir::ValueRange parameters);

  /// Emits the ops of the block that `filter` accepts, or all of them.
  void emitOps(mlir::Block &block, Frame &frame,
               llvm::function_ref<bool(mlir::Operation *)> filter = nullptr);
  /// Emits a region with no arguments; what it yields is spread over the lanes.
  Values emitRegion(mlir::Region &region, Frame frame);

  Value emitSize(const SizeExpr &expr, const Frame &frame);
  /// Gives the loops their indices at a row-major position, dividing in the
  /// position's own type.
  void bindPosition(Value position, llvm::ArrayRef<Loop> loops, Frame &frame);

  Value getIndex(int64_t value);
  /// Broadcasts a scalar, unless there is one lane.
  Value spread(Value value, unsigned lanes);
  /// The mask of the first `count` lanes.
  Value getMask(Value count, unsigned lanes);
  template <typename Op>
  Value apply(Value a, Value b) {
    unsigned lanes = std::max(getLanes(a), getLanes(b));
    return builder.createOrFold<Op>(spread(a, lanes), spread(b, lanes));
  }
  static unsigned getLanes(Value value);
  /// The type that holds a value of the kernel's in each lane.
  mlir::Type getRegisterType(mlir::Type scalar, unsigned lanes);

  /// Emits a fold as loops that each lane runs through alone.
  virtual Values emitFold(FoldOp fold, const Frame &frame);
  /// Accumulates over all but the innermost of a fold's loops, which is left to
  /// `emitInnermost`.
  Values
  foldOuterLoops(FoldOp fold, llvm::ArrayRef<Loop> loops, const Frame &frame,
                 unsigned lanes,
                 llvm::function_ref<Values(const Frame &)> emitInnermost);
  /// Combines `body(k)` for `k` from `begin` to `end`, in `loop`.
  Values accumulate(FoldOp fold, const Loop &loop, Value begin, Value end,
                    int64_t step, const Frame &frame, unsigned lanes,
                    LoopBody body);
  Values combine(FoldOp fold, mlir::ValueRange a, mlir::ValueRange b,
                 Frame frame);
  /// Emits a fold's body with `loop` at `index`.
  Values emitElement(FoldOp fold, const Loop &loop, Value index, Frame frame);

  /// Builds a copy of a scalar op with other operands and result types.
  virtual Values rebuild(mlir::Operation *op, mlir::ValueRange operands,
                         mlir::TypeRange types);
  /// The bytes that the access's first address is a multiple of.
  virtual unsigned getAlignment(const Access &access,
                                const Frame &frame) const {
    return access.getElementBytes();
  }

  const Indexing &indexing;
  KernelOp kernel;
  mlir::ImplicitLocOpBuilder builder;
  /// Whether stores of whole vectors bypass the caches.
  bool streams = false;

private:
  // Arithmetic and control, in Emitter.cpp.
  Value emitAtom(const Atom &atom, const Frame &frame);
  Value emitLaneSizes(const SizeExpr &expr, const Frame &frame);
  Value emitPredicate(const Predicate &predicate, const Frame &frame);
  Value getLaneNumbers(mlir::Type type, unsigned lanes);
  Value getConstant(mlir::TypedAttr value, unsigned lanes);
  Values emitArithmetic(mlir::Operation *op, const Frame &frame);
  Values emitBranch(BranchOp branch, const Frame &frame);
  Value roundToBF16(Value value);
  bool isWidened(mlir::Type type) const { return type.isBF16() && !hasBF16; }
  static mlir::Type getVectorType(mlir::Type element, unsigned lanes);

  // Memory, in EmitAccess.cpp.
  struct Words;
  Value toBits(Value value, mlir::Type scalar);
  Value fromBits(Value bits, mlir::Type scalar);
  Words getWords(const Access &access);
  Value getAddress(const Access &access, Value offset);
  Value widenMask(Value mask, unsigned count);
  Values readWords(const Access &access, const Words &words,
                   const Frame &frame);
  void writeWords(const Access &access, const Words &words, Values values,
                  const Frame &frame);
  Value applySign(LoadOp load, Value value, const Frame &frame);
  void emitLoad(const Access &access, Frame &frame);
  void emitStore(const Access &access, const Frame &frame);

  bool hasBF16;
  Values addresses;
  llvm::DenseMap<unsigned, Value> signs;
};

/// Builds the attribute that describes a variant of the indexing's kernel.
VariantAttr describeVariant(const Indexing &indexing, llvm::StringRef name,
                            llvm::ArrayRef<int32_t> alignment,
                            const Predicate &condition, const SizeExpr &work,
                            unsigned blockSize = 0);

/// Fails with an error if the module already has a symbol of this name.
mlir::LogicalResult checkNameIsFree(mlir::ModuleOp module,
                                    llvm::StringRef name);

/// The name of a variant's function.
std::string getEntryName(KernelOp kernel, llvm::StringRef variant);

/// The bytes in one of the buffer's elements, as its caller sees them.
int32_t getNaturalAlignment(KernelOp kernel, mlir::BlockArgument buffer);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_EMITTER_H
