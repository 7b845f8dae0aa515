//===- EmitKernels.cpp - Kernels as vector loops over a range of work -----===//
//
// A work item is one row of the innermost loop, or a piece of a long one. When
// a reduction takes the lanes instead, an item is one of its results. An item
// runs through the whole of any loop that is ordered. Items do not depend on
// the number of threads, so neither does any result.
//
//===----------------------------------------------------------------------===//

#include "../Emitter.h"
#include "argand/Codegen/CPU/Target.h"
#include "argand/Codegen/Cost.h"
#include "argand/Codegen/Passes.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_EMITCPUKERNELSPASS
#include "argand/Codegen/Passes.h.inc"
} // namespace argand

/// The longest piece of a row in one work item.
static constexpr int64_t maxPiece = 4096;
/// When rows share or carry values: the longest piece, so that those stay in
/// the first level of cache, and how many rows one work item takes.
static constexpr int64_t maxSharedPiece = 256;
static constexpr int64_t sharingRows = 32;
/// Outputs this large would push each other out of the caches anyway. Writing
/// past them spares reading each line first.
static constexpr int64_t minStreamedBytes = 16 << 20;
static constexpr int32_t cacheLine = 64;

/// The values that consecutive rows have in common, if they take more work than
/// reading them back would. A table made of several pieces does.
static SmallVector<Value> findSharedValues(const Indexing &indexing) {
  ArrayRef<Loop> loops = indexing.getLoops(indexing.getKernel());
  const Loop *reuse = indexing.findReuseLoop();
  if (!reuse || reuse != &loops.end()[-2])
    return {};
  SmallVector<Value> shared;
  size_t work = 0;
  for (Operation &op : *indexing.getKernel().getBody()) {
    if (!indexing.varies(&op, loops.back().name) ||
        indexing.varies(&op, reuse->name))
      continue;
    op.walk([&](Operation *) { ++work; });
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return indexing.varies(user, reuse->name);
          }))
        shared.push_back(result);
  }
  if (shared.size() > 8 || work < 2 * shared.size())
    shared.clear();
  return shared;
}

namespace {
struct Schedule {
  unsigned lanes;
  /// Whether the lanes run along each reduction rather than across them.
  bool alongFolds;
  /// Whether stores bypass the caches.
  bool streams = false;
};

class CPUEmitter final : Emitter {
public:
  CPUEmitter(const Indexing &indexing, const Schedule &schedule)
      : Emitter(indexing, /*hasBF16=*/false), lanes(schedule.lanes),
        alongFolds(schedule.alongFolds) {
    streams = schedule.streams;
    ArrayRef<Loop> loops = indexing.getLoops(kernel);
    if (!alongFolds && !loops.empty())
      row = &loops.consume_back();
    for (const Loop &loop : loops)
      (indexing.isOrdered(loop) ? orderedLoops : itemLoops).push_back(loop);
    if (!row)
      return;
    if (indexing.isOrdered(*row)) {
      // Two lanes could update one element.
      if (indexing.accumulates())
        lanes = 1;
      return;
    }
    shared = findSharedValues(indexing);
    if (!shared.empty())
      itemLoops.back().extent = ceilDiv(itemLoops.back().extent, sharingRows);
    // Under a reduction even one vector is much work.
    piece = shared.empty() && orderedLoops.empty() ? maxPiece : maxSharedPiece;
    if (indexing.hasFolds())
      piece = lanes;
    carries = piece / lanes;
    if (SizeExpr pieces = ceilDiv(row->extent, piece); pieces != 1)
      itemLoops.push_back({pieceLoop.str(), pieces});
  }

  VariantAttr emit(ModuleOp module, StringRef name,
                   const Predicate &condition) {
    builder.setInsertionPointToEnd(module.getBody());
    Type pointer = getPointerType(), i64 = builder.getI64Type();
    auto function =
        func::FuncOp::create(builder, getEntryName(kernel, name),
                             builder.getFunctionType({pointer, i64, i64}, {}));
    entry = function.addEntryBlock();
    builder.setInsertionPointToEnd(entry);

    emitItems(function.getArgument(1), function.getArgument(2),
              bindParameters());
    // Streaming stores are ordered only by a fence.
    if (streams)
      LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::seq_cst,
                            StringRef());
    func::ReturnOp::create(builder);

    SmallVector<int32_t> alignments;
    for (unsigned buffer : llvm::seq(kernel.getBuffers().size()))
      alignments.push_back(
          streams && kernel.getRole(buffer) == BufferRole::Out ? cacheLine : 1);
    return describeVariant(name, alignments, condition,
                           product(getExtents(itemLoops)));
  }

private:
  static constexpr StringLiteral pieceLoop = "#piece";

  Type getPointerType() const {
    return LLVM::LLVMPointerType::get(builder.getContext());
  }

  Value addParameter(bool isAddress) override {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(entry);
    Type pointer = getPointerType(), i64 = builder.getI64Type();
    Value slot =
        LLVM::GEPOp::create(builder, pointer, i64, entry->getArgument(0),
                            LLVM::GEPArg(parameterCount++));
    return LLVM::LoadOp::create(builder, isAddress ? pointer : i64, slot);
  }

  /// Only the first item's position takes divisions. From there the indices
  /// advance like an odometer.
  void emitItems(Value begin, Value end, Frame frame) {
    bindPosition(begin, itemLoops, frame);
    Values indices = llvm::map_to_vector(itemLoops, [&](const Loop &loop) {
      return frame.symbols.lookup(loop.name);
    });
    auto items =
        scf::ForOp::create(builder, begin, end, getIndex(1), indices,
                           [](OpBuilder &, Location, Value, ValueRange) {});
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(items.getBody());
    for (auto [loop, index] :
         llvm::zip_equal(itemLoops, items.getRegionIterArgs()))
      frame.symbols[loop.name] = index;

    if (isSort(kernel))
      emitMerge(getPieceStart(frame), piece, frame);
    else if (!shared.empty())
      emitSharingRows(frame);
    else if (row)
      emitRows(frame);
    else
      emitOps(*kernel.getBody(), frame);

    Value carry = getIndex(1);
    for (auto [loop, next] :
         llvm::reverse(llvm::zip_equal(itemLoops, indices))) {
      next = apply<arith::AddIOp>(frame.symbols.lookup(loop.name), carry);
      Value wraps = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq,
                                          next, emitSize(loop.extent, frame));
      next = arith::SelectOp::create(builder, wraps, getIndex(0), next);
      carry = arith::ExtUIOp::create(builder, builder.getI64Type(), wraps);
    }
    scf::YieldOp::create(builder, indices);
  }

  /// Emits the piece of the row at each point of the ordered loops.
  void emitRows(Frame frame) {
    OpBuilder::InsertionGuard guard(builder);
    for (const Loop &loop : orderedLoops) {
      auto steps = scf::ForOp::create(
          builder, getIndex(0), emitSize(loop.extent, frame), getIndex(1));
      builder.setInsertionPointToStart(steps.getBody());
      frame.symbols[loop.name] = steps.getInductionVar();
    }
    emitVectors(frame, [&](Frame &at, Value number) {
      if (const Loop *loop = indexing.getScanLoop()) {
        at.isFirstStep = compare(arith::CmpIPredicate::eq,
                                 at.symbols.lookup(loop->name), getIndex(0));
        at.carry = number;
      }
      emitOps(*kernel.getBody(), at);
    });
  }

  Value getPieceStart(const Frame &frame) {
    Value number = frame.symbols.lookup(pieceLoop);
    return number ? apply<arith::MulIOp>(number, getIndex(piece)) : getIndex(0);
  }

  /// Each lane takes in the one 1, 2, 4, ... places before it.
  Values scanStep(PrefixOp op, Values values, const Frame &frame) override {
    if (indexing.getScanLoop() != row)
      return values;
    for (int64_t distance = 1; distance < lanes; distance *= 2) {
      auto picks = llvm::to_vector(
          llvm::seq(lanes - distance, 2 * int64_t{lanes} - distance));
      Values earlier = getIdentity(op, op.getIdentity(), lanes);
      for (auto [shifted, value] : llvm::zip_equal(earlier, values))
        shifted = vector::ShuffleOp::create(builder, shifted, value, picks);
      values = combine(op.getCombiner(), earlier, values, frame);
    }
    return values;
  }

  Value spreadLast(Value value, const Frame &) override {
    if (indexing.getScanLoop() != row)
      return value;
    return vector::ShuffleOp::create(builder, value, value,
                                     SmallVector<int64_t>(lanes, lanes - 1));
  }

  Frame withLanes(Frame frame, const Loop &loop) const {
    frame.laneLoop = &loop;
    frame.lanes = lanes;
    return frame;
  }

  /// Where whole vectors end, in a range that starts at a multiple of `lanes`.
  Value roundDown(Value end) {
    return apply<arith::AndIOp>(end, getIndex(-int64_t{lanes}));
  }

  /// Runs `body`, masked, on what whole vectors leave of a loop, if anything.
  /// Returns its results, or else `otherwise`.
  Values emitRemainder(Value end, Frame frame, ValueRange otherwise,
                       function_ref<Values(Frame &)> body) {
    if (mod(frame.laneLoop->extent, lanes) == 0)
      return otherwise;
    Value start = roundDown(end);
    return emitIf(
        compare(arith::CmpIPredicate::ne, start, end), otherwise.getTypes(),
        [&] {
          frame.symbols[frame.laneLoop->name] = start;
          frame.mask = getMask(apply<arith::SubIOp>(end, start), lanes);
          return body(frame);
        },
        [&] { return Values(otherwise); });
  }

  /// Runs `body` on each vector of the current piece of the row, given the
  /// vector's number within the piece.
  void emitVectors(const Frame &outer,
                   function_ref<void(Frame &, Value)> body) {
    Frame frame = withLanes(outer, *row);
    Value begin = getPieceStart(frame), end = emitSize(row->extent, frame);
    if (frame.symbols.contains(pieceLoop))
      end = apply<arith::MinSIOp>(apply<arith::AddIOp>(begin, getIndex(piece)),
                                  end);
    auto run = [&](Frame &at) {
      Value offset = apply<arith::SubIOp>(at.symbols.lookup(row->name), begin);
      body(at, apply<arith::DivUIOp>(offset, getIndex(lanes)));
      return Values();
    };
    // Masks are slow. Where repeating a point does no harm, the last vector
    // overlaps the one before it instead.
    bool overlaps = !streams && shared.empty() && !indexing.accumulates() &&
                    !indexing.getScanLoop() && mod(row->extent, lanes) != 0;
    Value last = apply<arith::SubIOp>(end, getIndex(lanes));
    Value isShort = compare(arith::CmpIPredicate::slt, last, begin);
    auto vectors = scf::ForOp::create(
        builder, begin, overlaps ? choose(isShort, begin, end) : roundDown(end),
        getIndex(lanes));
    {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(vectors.getBody());
      Frame whole = frame;
      Value index = vectors.getInductionVar();
      whole.symbols[row->name] =
          overlaps ? apply<arith::MinSIOp>(index, last) : index;
      run(whole);
    }
    emitRemainder(overlaps ? choose(isShort, end, begin) : end, frame, {}, run);
  }

  /// Computes what several rows share once, into arrays on the stack. The rows
  /// are still walked in the order of memory.
  void emitSharingRows(Frame frame) {
    Block &body = *kernel.getBody();
    const Loop &rows = row[-1];
    auto inRows = [&](Operation *op) { return indexing.varies(op, rows.name); };
    auto inRow = [&](Operation *op) { return indexing.varies(op, row->name); };
    emitOps(body, frame,
            [&](Operation *op) { return !inRows(op) && !inRow(op); });

    auto getType = [&](Value value) {
      return getRegisterType(value.getType(), lanes);
    };
    Values arrays = llvm::map_to_vector(shared, [&](Value value) {
      return allocate(getType(value), piece / lanes);
    });
    auto getSlot = [&](Value value, Value array, Value number) -> Value {
      return LLVM::GEPOp::create(builder, getPointerType(), getType(value),
                                 array, number);
    };
    emitVectors(frame, [&](Frame &at, Value number) {
      emitOps(body, at,
              [&](Operation *op) { return !inRows(op) && inRow(op); });
      for (auto [value, array] : llvm::zip_equal(shared, arrays))
        LLVM::StoreOp::create(builder, spread(at.values.at(value), lanes),
                              getSlot(value, array, number));
    });

    Value first = apply<arith::MulIOp>(frame.symbols.lookup(rows.name),
                                       getIndex(sharingRows));
    Value last = apply<arith::MinSIOp>(
        apply<arith::AddIOp>(first, getIndex(sharingRows)),
        emitSize(rows.extent, frame));
    auto loop = scf::ForOp::create(builder, first, last, getIndex(1));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    frame.symbols[rows.name] = loop.getInductionVar();
    emitVectors(frame, [&](Frame &at, Value number) {
      for (auto [value, array] : llvm::zip_equal(shared, arrays))
        at.values[value] = LLVM::LoadOp::create(builder, getType(value),
                                                getSlot(value, array, number));
      emitOps(body, at, inRows);
    });
  }

  unsigned getAlignment(const Access &access,
                        const Frame &frame) const override {
    if (!streams || access.isLoad())
      return access.getElementBytes();
    return std::min<unsigned>(cacheLine,
                              indexing.getDivisibility(access, row, lanes) *
                                  access.getElementBytes());
  }

  /// Each lane accumulates every `lanes`-th element. The halves of the vector
  /// are then combined until one lane is left.
  Values emitFold(FoldOp fold, const Frame &frame) override {
    if (!alongFolds)
      return Emitter::emitFold(fold, frame);
    ArrayRef<Loop> loops = indexing.getLoops(fold);
    Values total =
        foldOuterLoops(fold, loops, frame, lanes, [&](const Frame &in) {
          return foldRow(fold, withLanes(in, loops.back()));
        });
    for (int64_t half = lanes / 2; half > 0; half /= 2) {
      auto take = [&](int64_t first) {
        auto picks = llvm::to_vector(llvm::seq(first, first + half));
        return llvm::map_to_vector(total, [&](Value v) -> Value {
          if (half == 1)
            return vector::ExtractOp::create(builder, v, picks);
          return vector::ShuffleOp::create(builder, v, v, picks);
        });
      };
      Values lower = take(0);
      total = combine(fold.getCombiner(), lower, take(half), frame);
    }
    return total;
  }

  Values foldRow(FoldOp fold, const Frame &frame) {
    const Loop &loop = *frame.laneLoop;
    Value end = emitSize(loop.extent, frame);
    Values total = accumulate(
        fold, loop, getIndex(0), roundDown(end), lanes, frame, lanes,
        [&](Value index) { return emitElement(fold, loop, index, frame); });
    return emitRemainder(end, frame, total, [&](Frame &masked) {
      Values more = combine(fold.getCombiner(), total,
                            emitRegion(fold.getBody(), masked), frame);
      for (auto [value, old] : llvm::zip_equal(more, total))
        value = arith::SelectOp::create(builder, masked.mask, value, old);
      return more;
    });
  }

  unsigned lanes;
  bool alongFolds;
  /// The kernel's loop that takes the lanes, if one does.
  const Loop *row = nullptr;
  int64_t piece = 0;
  /// The other loops: those that number the items, and those within each.
  Loops itemLoops, orderedLoops;
  Values shared;
  int32_t parameterCount = 0;
};
} // namespace

/// The layout that keeps the dense variant's wide loads, and assumes no more.
/// It takes slices, permuted outer axes and lazy conjugates at nearly full
/// speed.
static Layout getRowLayout(const Indexing &dense, bool alongFolds) {
  Layout layout = Layout::getStrided(dense.getKernel());
  for (const Access &access : dense.getAccesses()) {
    const Loop *loop = dense.getLaneLoop(access, alongFolds);
    if (!access.isLoad() || !loop || !access.isContiguousAlong(loop->name))
      continue;
    Shape index = cast<LoadOp>(access.members.front().op).getIndex();
    auto *moving = llvm::find_if(
        index, [&](const SizeExpr &e) { return e.mentions(loop->name); });
    int32_t &first = layout.denseFrom[access.buffer.getArgNumber()];
    first = std::min(first, static_cast<int32_t>(moving - index.begin()));
  }
  return layout;
}

/// The sizes at which the kernel should stream its stores, and can: each must
/// be aligned. A kernel that is bound by its arithmetic gains nothing.
static Predicate getStreamingCondition(const Indexing &dense, unsigned lanes) {
  KernelOp kernel = dense.getKernel();
  ArrayRef<Loop> loops = dense.getLoops(kernel);
  if (loops.empty() || dense.hasFolds() || dense.getScanLoop() ||
      dense.accumulates() || isArithmeticBound(kernel))
    return Predicate(false);
  const Loop &row = loops.back();
  int64_t bytes = 0;
  for (const Access &access : dense.getAccesses()) {
    if (access.isLoad())
      continue;
    if (!access.isContiguousAlong(row.name) ||
        dense.getDivisibility(access, &row, lanes) * access.getElementBytes() <
            16)
      return Predicate(false);
    bytes += int64_t{access.width} * access.getElementBytes();
  }
  return Predicate::all(
      {Predicate::lessEqual(minStreamedBytes,
                            product(getExtents(loops)) * bytes),
       Predicate::equal(loops.size() == 1 ? 0 : mod(row.extent, lanes), 0)});
}

namespace {
struct EmitCPUKernelsPass
    : argand::impl::EmitCPUKernelsPassBase<EmitCPUKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    llvm::Expected<CPUTarget> target = CPUTarget::get(cpu);
    if (!target) {
      emitError(getOperation().getLoc(), toString(target.takeError()));
      return signalPassFailure();
    }
    if (failed(checkNameIsFree(getOperation(), cpuModuleName)))
      return signalPassFailure();
    auto builder = OpBuilder::atBlockEnd(getOperation().getBody());
    auto module =
        ModuleOp::create(builder, getOperation().getLoc(), cpuModuleName);
    unsigned lanes = target->vectorBits / 32;

    for (KernelOp kernel : getOperation().getOps<KernelOp>()) {
      Indexing dense(kernel, Layout::getDense(kernel));
      bool alongFolds = dense.prefersFoldLoops();
      SmallVector<Attribute> variants;
      auto add = [&](StringRef name, const Indexing &indexing) {
        variants.push_back(CPUEmitter(indexing, {lanes, alongFolds})
                               .emit(module, name, Predicate(true)));
      };
      if (Predicate large = getStreamingCondition(dense, lanes);
          !large.isFalse())
        variants.push_back(
            CPUEmitter(dense, {lanes, alongFolds, /*streams=*/true})
                .emit(module, "streaming", large));
      add("dense", dense);
      Layout rows = getRowLayout(dense, alongFolds);
      Layout strided = Layout::getStrided(kernel);
      if (rows != strided)
        add("rows", Indexing(kernel, rows));
      if (strided != dense.getLayout())
        add("strided", Indexing(kernel, strided));
      kernel.setVariantsAttr(builder.getArrayAttr(variants));
    }
  }
};
} // namespace
