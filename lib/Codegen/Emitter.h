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
  /// Only the value of a lookup can be a vector.
  llvm::StringMap<mlir::Value> symbols;
  /// The kernel's values that have been emitted.
  llvm::DenseMap<mlir::Value, mlir::Value> values;
  const Loop *laneLoop = nullptr;
  unsigned lanes = 1;
  /// The lanes that count, at least one of them. Null if all do.
  mlir::Value mask;

  /// Along the loop that prefixes follow: whether this is the first step, and
  /// which of the `carries` that each prefix keeps is this point's.
  mlir::Value isFirstStep, carry;

  /// Whether the expression mentions a lookup's value that differs by lane.
  bool isIndirect(const SizeExpr &expr) const;
  bool variesByLane(const SizeExpr &expr) const {
    return lanes > 1 && (expr.mentions(laneLoop->name) || isIndirect(expr));
  }
  /// How the expression changes from each lane to the next, if that is fixed.
  std::optional<SizeExpr> getLaneStep(const SizeExpr &expr) const {
    return isIndirect(expr) ? std::nullopt : expr.getSlope(laneLoop->name);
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

  /// Gives the function a next parameter, wherever the builder stands.
  virtual Value addParameter(bool isAddress) = 0;
  /// Adds the parameters that every variant has, and returns the outermost
  /// frame.
  Frame bindParameters();
  /// Builds the attribute that describes the variant, once it is emitted.
  VariantAttr describeVariant(llvm::StringRef name,
                              llvm::ArrayRef<int32_t> alignment,
                              const Predicate &condition, const SizeExpr &work,
                              unsigned blockSize = 0);
  /// Reserves `count` values on the stack of the function being built.
  Value allocate(mlir::Type type, int64_t count);

  /// Emits the ops of the block that `filter` accepts, or all of them.
  void emitOps(mlir::Block &block, Frame &frame,
               llvm::function_ref<bool(mlir::Operation *)> filter = nullptr);
  /// Emits a region with no arguments; what it yields is spread over the lanes.
  Values emitRegion(mlir::Region &region, Frame frame);

  Value emitSize(const SizeExpr &expr, const Frame &frame);
  /// Gives the loops their indices at a row-major position, dividing in the
  /// position's own type. Its top bit must be clear.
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
  Value compare(mlir::arith::CmpIPredicate relation, Value a, Value b);
  Value choose(Value condition, Value a, Value b);
  /// Builds an `scf.if`. Without `otherwise`, that side gives zeros.
  Values emitIf(Value condition, mlir::TypeRange types,
                llvm::function_ref<Values()> then,
                llvm::function_ref<Values()> otherwise = nullptr);
  /// Runs `body` on the frame's lanes in which the condition holds, if there
  /// are any. Its results are zero if there are none.
  Values emitWhere(Value condition, Frame frame, mlir::TypeRange types,
                   llvm::function_ref<Values(Frame &)> body);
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
  Values combine(mlir::Region &combiner, mlir::ValueRange a, mlir::ValueRange b,
                 Frame frame);
  Values getIdentity(mlir::Operation *op, mlir::ArrayAttr numbers,
                     unsigned lanes);
  /// Emits a fold's body with `loop` at `index`.
  Values emitElement(FoldOp fold, const Loop &loop, Value index, Frame frame);

  /// Where one step of a prefix covers several iterations of its loop: combines
  /// each with those before it in the step, and spreads the last over the step.
  virtual Values scanStep(PrefixOp op, Values values, const Frame &frame) = 0;
  virtual Value spreadLast(Value value, const Frame &frame) = 0;

  /// Merges a value into memory that no other thread is writing.
  virtual void emitUpdate(AccumulateOp op, Value value, const Frame &frame);
  Value getAddress(const Access &access, Value offset);

  /// One round of a sort, for the elements of a row from `begin`, which is a
  /// multiple of `count`, a power of two.
  void emitMerge(Value begin, int64_t count, const Frame &frame);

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
  /// How many sets of running values each prefix keeps.
  int64_t carries = 1;
  /// The first block of the function being built.
  mlir::Block *entry = nullptr;

private:
  // Indices, in EmitIndex.cpp.
  Value emitAtom(const Atom &atom, const Frame &frame);
  Value floorDivide(Value dividend, bool mayBeNegative, const SizeExpr &divisor,
                    const Frame &frame);
  Value emitQuotient(mlir::arith::FloorDivSIOp op, const Frame &frame);
  Value divide(Value dividend, const SizeExpr &divisor, const Frame &frame);
  Value emitLaneSizes(const SizeExpr &expr, const Frame &frame);
  Value emitPredicate(const Predicate &predicate, const Frame &frame);
  /// The frame of one lane alone.
  Frame getLane(const Frame &frame, unsigned lane);

  // Positions and errors from data, in EmitIndirect.cpp.
  Value bindValues(llvm::ArrayRef<Loop> loops, mlir::ValueRange values,
                   mlir::Operation *user, Frame &frame);
  Values emitLookup(LookupOp op, Frame frame);
  void emitAccumulate(AccumulateOp op, Frame frame);
  void emitReport(ReportOp op, const Frame &frame);

  // Arithmetic and control, in Emitter.cpp.
  Value getLaneNumbers(mlir::Type type, unsigned lanes);
  Values emitPrefix(PrefixOp op, const Frame &frame);
  llvm::SmallVector<mlir::Type> getRegisterTypes(mlir::Operation *op,
                                                 unsigned lanes);
  Value getConstant(mlir::TypedAttr value, unsigned lanes);
  Values emitArithmetic(mlir::Operation *op, const Frame &frame);
  Values emitBranch(BranchOp branch, const Frame &frame);
  Value roundToBF16(Value value);
  bool isWidened(mlir::Type type) const { return type.isBF16() && !hasBF16; }
  static mlir::Type getVectorType(mlir::Type element, unsigned lanes);

  // Memory, in EmitAccess.cpp.
  /// What one lane of an access moves: `count` words of a type that memory
  /// operations take. A word is an element, or a pair of widened bf16 values,
  /// which a shift and a mask take apart with no shuffle.
  struct Words {
    mlir::Type type;
    unsigned count;
    bool isPair;
  };

  Value toBits(Value value, mlir::Type scalar);
  Value fromBits(Value bits, mlir::Type scalar);
  Words getWords(const Access &access);
  Value widenMask(Value mask, unsigned count);
  Values readRun(const Access &access, const Words &words, int64_t step,
                 const Frame &frame);
  Values gatherWords(const Access &access, const Words &words,
                     const Frame &frame);
  Values readWords(const Access &access, const Words &words,
                   const Frame &frame);
  void writeWords(const Access &access, const Words &words, Values values,
                  const Frame &frame);
  Value applySign(LoadOp load, Value value, const Frame &frame);
  void emitLoad(const Access &access, Frame &frame);
  void emitStore(const Access &access, const Frame &frame);

  bool hasBF16;
  /// For a `scalar` buffer, the bits of its value.
  Values addresses;
  Value runLength;
  struct Divisor {
    SizeExpr size;
    Value reciprocal, shift;
  };
  llvm::SmallVector<Divisor> divisors;
  llvm::DenseMap<Value, Value> carrySlots;
  llvm::DenseMap<unsigned, Value> signs;
};

/// Whether the op changes memory.
inline bool isWrite(mlir::Operation *op) {
  return llvm::isa<StoreOp, AccumulateOp, ReportOp>(op);
}

/// Fails with an error if the module already has a symbol of this name.
mlir::LogicalResult checkNameIsFree(mlir::ModuleOp module,
                                    llvm::StringRef name);

/// The name of a variant's function.
std::string getEntryName(KernelOp kernel, llvm::StringRef variant);

/// The bytes in one of the buffer's elements, as its caller sees them.
int32_t getNaturalAlignment(KernelOp kernel, mlir::BlockArgument buffer);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_EMITTER_H
