//===- EmitKernels.cpp - Kernels as GPU functions -------------------------===//
//
// Threads are numbered along one grid axis, and the kernel's loops are the
// digits of that number, innermost last, so that a warp touches adjacent
// memory. The grid may have fewer threads than there is work: each then steps
// on by the grid's size.
//
//===----------------------------------------------------------------------===//

#include "../Emitter.h"
#include "argand/Codegen/Cost.h"
#include "argand/Codegen/Passes.h"

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numeric>

using namespace argand;
using namespace mlir;

namespace argand {
#define GEN_PASS_DEF_EMITGPUKERNELSPASS
#include "argand/Codegen/Passes.h.inc"
} // namespace argand

static constexpr int32_t blockSize = 256;
static constexpr int32_t warpSize = 32;
static constexpr unsigned globalAddressSpace = 1;
/// The widest access that every supported chip has, in bytes.
static constexpr int32_t widestAccess = 16;
/// The elements that a thread merges in one round of a sort.
static constexpr int64_t mergedPerThread = 8;
/// Every chip and driver takes 4 KB of parameters.
static constexpr size_t maxParameters = 4096 / 8;

namespace {
/// How one variant spreads a kernel over threads.
struct Schedule {
  /// Whether a warp shares each reduction, or each row of a scan.
  bool byWarp = false;
  /// The consecutive iterations of the innermost loop that a thread takes.
  unsigned lanes = 1;
  /// Whether a caller's tensors must be aligned for the widest access.
  bool aligned = false;
  /// Whether thread numbers are divided in 32 bits, which is several times
  /// faster than in 64.
  bool narrow = false;
};

class GPUEmitter final : Emitter {
public:
  GPUEmitter(const Indexing &indexing, const Schedule &schedule)
      : Emitter(indexing, /*hasBF16=*/true), schedule(schedule),
        digits(indexing.getLoops(kernel)), reuse(indexing.findReuseLoop()) {
    if (schedule.lanes > 1)
      digits.back().extent = floorDiv(digits.back().extent, schedule.lanes);
    if (reuse) {
      tile = getTile(reuse->extent);
      digits[reuse - indexing.getLoops(kernel).begin()].extent =
          ceilDiv(reuse->extent, tile);
    }
    if (isSort(kernel))
      digits.back().extent = ceilDiv(digits.back().extent, mergedPerThread);
    if (const Loop *loop = indexing.getScanLoop())
      llvm::erase(digits, *loop);
    if (schedule.byWarp)
      digits.push_back({laneName.str(), warpSize});
    for (BlockArgument buffer : kernel.getBuffers()) {
      bool allocated = !kernel.isStrided(buffer.getArgNumber());
      alignments.push_back(allocated || schedule.aligned
                               ? widestAccess
                               : getNaturalAlignment(kernel, buffer));
    }
  }

  VariantAttr emit(gpu::GPUModuleOp module, StringRef name) {
    builder.setInsertionPointToEnd(module.getBody());
    function = gpu::GPUFuncOp::create(builder, getEntryName(kernel, name),
                                      builder.getFunctionType({}, {}));
    function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                      builder.getUnitAttr());
    entry = &function.front();
    builder.setInsertionPointToEnd(entry);
    SizeExpr work = product(getExtents(digits));
    emitThreads(work, bindParameters());
    // No launch bound is declared: given one, ptxas spills for occupancy's
    // sake. These let loads go through the read-only cache, and pass stores.
    for (unsigned buffer : llvm::seq(kernel.getBuffers().size())) {
      if (kernel.getRole(buffer) == BufferRole::Scalar)
        continue;
      function.setArgAttr(buffer, LLVM::LLVMDialect::getNoAliasAttrName(),
                          builder.getUnitAttr());
      if (!kernel.isWritten(buffer) ||
          (isSort(kernel) && kernel.getRole(buffer) == BufferRole::Update))
        function.setArgAttr(buffer, LLVM::LLVMDialect::getReadonlyAttrName(),
                            builder.getUnitAttr());
    }
    gpu::ReturnOp::create(builder);

    SmallVector<Predicate> conditions;
    if (schedule.lanes > 1)
      conditions.push_back(Predicate::equal(
          mod(indexing.getLoops(kernel).back().extent, schedule.lanes), 0));
    if (schedule.narrow && digits.size() > 1)
      conditions.push_back(Predicate::lessEqual(work, INT32_MAX));
    return describeVariant(name, alignments, Predicate::all(conditions), work,
                           blockSize);
  }

private:
  static constexpr StringLiteral laneName = "#lane";

  Value addParameter(bool isAddress) override {
    Type type = builder.getI64Type();
    if (isAddress)
      type =
          LLVM::LLVMPointerType::get(builder.getContext(), globalAddressSpace);
    Value parameter = entry->addArgument(type, kernel.getLoc());
    function.setType(builder.getFunctionType(entry->getArgumentTypes(), {}));
    return parameter;
  }

  /// The iterations of the reuse loop that one thread takes. More would save
  /// little, and leave small problems with too few threads.
  static int64_t getTile(const SizeExpr &extent) {
    if (std::optional<int64_t> size = extent.getConstant())
      for (int64_t tile = 16; tile >= 6 || tile >= *size; --tile)
        if (tile == 1 || *size % tile == 0)
          return tile;
    return 8;
  }

  template <typename Op>
  Value getGridValue() {
    return arith::IndexCastOp::create(builder, builder.getI64Type(),
                                      Op::create(builder, gpu::Dimension::x));
  }

  void emitThreads(const SizeExpr &work, Frame frame) {
    Value size = getIndex(blockSize);
    Value blockStart =
        apply<arith::MulIOp>(getGridValue<gpu::BlockIdOp>(), size);
    Value first =
        apply<arith::AddIOp>(blockStart, getGridValue<gpu::ThreadIdOp>());
    Value step = apply<arith::MulIOp>(getGridValue<gpu::GridDimOp>(), size);
    auto threads =
        scf::ForOp::create(builder, first, emitSize(work, frame), step);
    // This loop rarely runs twice, so unrolling would only add code.
    unroll(threads, 1);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(threads.getBody());

    Value number = threads.getInductionVar();
    if (schedule.narrow && digits.size() > 1)
      number = arith::TruncIOp::create(builder, builder.getI32Type(), number);
    bindPosition(number, digits, frame);
    if (schedule.lanes > 1) {
      frame.laneLoop = &indexing.getLoops(kernel).back();
      frame.lanes = schedule.lanes;
      Value &index = frame.symbols[frame.laneLoop->name];
      index = apply<arith::MulIOp>(index, getIndex(schedule.lanes));
    }

    Block &body = *kernel.getBody();
    if (isSort(kernel))
      return emitMerge(
          apply<arith::MulIOp>(frame.symbols.lookup(digits.back().name),
                               getIndex(mergedPerThread)),
          mergedPerThread, frame);
    if (const Loop *loop = indexing.getScanLoop())
      return emitScan(*loop, frame);
    if (reuse)
      return emitTile(frame);
    if (!schedule.byWarp)
      return emitOps(body, frame);
    emitOps(body, frame, std::not_fn(isWrite));
    enterIf(arith::CmpIPredicate::eq, frame.symbols.lookup(laneName),
            getIndex(0));
    emitOps(body, frame, isWrite);
  }

  /// A thread walks the whole loop, or a warp does, 32 elements at a step.
  void emitScan(const Loop &loop, Frame &frame) {
    Value end = emitSize(loop.extent, frame);
    auto steps = scf::ForOp::create(builder, getIndex(0), end,
                                    getIndex(schedule.byWarp ? warpSize : 1));
    builder.setInsertionPointToStart(steps.getBody());
    Value index = frame.symbols[loop.name] = steps.getInductionVar();
    frame.isFirstStep = compare(arith::CmpIPredicate::eq, index, getIndex(0));
    if (!schedule.byWarp)
      return emitOps(*kernel.getBody(), frame);
    // Threads past the end must join the shuffles, so they repeat the last.
    index = apply<arith::AddIOp>(index, frame.symbols.lookup(laneName));
    frame.symbols[loop.name] =
        apply<arith::MinSIOp>(index, apply<arith::SubIOp>(end, getIndex(1)));
    emitOps(*kernel.getBody(), frame, std::not_fn(isWrite));
    enterIf(arith::CmpIPredicate::slt, index, end);
    emitOps(*kernel.getBody(), frame, isWrite);
  }

  Values scanStep(PrefixOp op, Values values, const Frame &frame) override {
    for (int32_t distance = 1; schedule.byWarp && distance < warpSize;
         distance *= 2) {
      Value hasEarlier =
          compare(arith::CmpIPredicate::sge, frame.symbols.lookup(laneName),
                  getIndex(distance));
      Values earlier = getIdentity(op, op.getIdentity(), 1);
      for (auto [shifted, value] : llvm::zip_equal(earlier, values))
        shifted =
            choose(hasEarlier, shuffle(value, gpu::ShuffleMode::UP, distance),
                   shifted);
      values = combine(op.getCombiner(), earlier, values, frame);
    }
    return values;
  }

  Value spreadLast(Value value, const Frame &) override {
    return schedule.byWarp ? shuffle(value, gpu::ShuffleMode::IDX, warpSize - 1)
                           : value;
  }

  void emitUpdate(AccumulateOp op, Value value, const Frame &frame) override {
    const Access &access = indexing.getAccess(op);
    auto operation = isa<FloatType>(value.getType()) ? LLVM::AtomicBinOp::fadd
                                                     : LLVM::AtomicBinOp::add;
    LLVM::AtomicRMWOp::create(
        builder,
        op.getKind() == Accumulation::Max ? LLVM::AtomicBinOp::max : operation,
        getAddress(access, emitSize(access.offset, frame)), value,
        LLVM::AtomicOrdering::monotonic, "device");
  }

  void unroll(scf::ForOp loop, int32_t count) {
    MLIRContext *context = builder.getContext();
    auto unrolling = LLVM::LoopUnrollAttr::get(
        context, {}, builder.getI32IntegerAttr(count), {}, {}, {}, {}, {});
    loop->setAttr("loop_annotation", LLVM::LoopAnnotationAttr::get(
                                         context, {}, {}, {}, unrolling, {}, {},
                                         {}, {}, {}, {}, {}, {}, {}, {}, {}));
  }

  /// Moves the builder into the body of a new `scf.if`.
  void enterIf(arith::CmpIPredicate relation, Value a, Value b) {
    auto branch = scf::IfOp::create(builder, compare(relation, a, b), false);
    builder.setInsertionPointToStart(branch.thenBlock());
  }

  /// Reads what the tile shares once, and keeps it in registers.
  void emitTile(Frame &frame) {
    auto varies = [&](Operation *op) {
      return indexing.varies(op, reuse->name);
    };
    emitOps(*kernel.getBody(), frame, std::not_fn(varies));
    Value &index = frame.symbols[reuse->name];
    Value first = apply<arith::MulIOp>(index, getIndex(tile));
    auto steps =
        scf::ForOp::create(builder, getIndex(0), getIndex(tile), getIndex(1));
    // Several loads can then be in flight at once.
    unroll(steps, 4);
    builder.setInsertionPointToStart(steps.getBody());
    index = apply<arith::AddIOp>(first, steps.getInductionVar());
    if (mod(reuse->extent, tile) != 0)
      enterIf(arith::CmpIPredicate::slt, index, emitSize(reuse->extent, frame));
    emitOps(*kernel.getBody(), frame, varies);
  }

  /// Each thread of the warp accumulates every 32nd element. Five exchanges
  /// then leave the total in all of them.
  Values emitFold(FoldOp fold, const Frame &frame) override {
    if (!schedule.byWarp || indexing.getScanLoop())
      return Emitter::emitFold(fold, frame);
    ArrayRef<Loop> loops = indexing.getLoops(fold);
    Values total = foldOuterLoops(fold, loops, frame, 1, [&](const Frame &in) {
      return accumulate(fold, loops.back(), in.symbols.lookup(laneName),
                        emitSize(loops.back().extent, in), warpSize, in, 1,
                        [&](Value index) {
                          return emitElement(fold, loops.back(), index, in);
                        });
    });
    for (int32_t distance = warpSize / 2; distance > 0; distance /= 2) {
      Values others = llvm::map_to_vector(total, [&](Value value) {
        return shuffle(value, gpu::ShuffleMode::XOR, distance);
      });
      total = combine(fold.getCombiner(), total, others, frame);
    }
    return total;
  }

  /// The value of another thread of the warp. One instruction moves 32 bits.
  Value shuffle(Value value, gpu::ShuffleMode mode, int32_t distance) {
    Type type = value.getType(), i32 = builder.getI32Type();
    unsigned bits = type.getIntOrFloatBitWidth();
    if (bits == 32)
      return gpu::ShuffleOp::create(builder, value, distance, warpSize, mode)
          .getShuffleResult();
    Type integer = builder.getIntegerType(bits);
    value = builder.createOrFold<arith::BitcastOp>(integer, value);
    if (bits < 32) {
      value = arith::TruncIOp::create(
          builder, integer,
          shuffle(arith::ExtUIOp::create(builder, i32, value), mode, distance));
    } else {
      auto shuffleHalf = [&](int64_t shift) {
        Value half = arith::TruncIOp::create(
            builder, i32, apply<arith::ShRUIOp>(value, getIndex(shift)));
        return apply<arith::ShLIOp>(
            arith::ExtUIOp::create(builder, integer,
                                   shuffle(half, mode, distance)),
            getIndex(shift));
      };
      Value low = shuffleHalf(0);
      value = apply<arith::OrIOp>(low, shuffleHalf(32));
    }
    return builder.createOrFold<arith::BitcastOp>(type, value);
  }

  /// libdevice takes scalars.
  Values rebuild(Operation *op, ValueRange operands, TypeRange types) override {
    unsigned lanes = getLanes(operands.front());
    if (lanes == 1 || !isa<math::MathDialect>(op->getDialect()))
      return Emitter::rebuild(op, operands, types);
    SmallVector<Values> results(types.size());
    for (int64_t lane = 0; lane < lanes; ++lane) {
      Values scalars = llvm::map_to_vector(operands, [&](Value v) -> Value {
        return vector::ExtractOp::create(builder, v, lane);
      });
      for (auto [all, one] : llvm::zip_equal(
               results, Emitter::rebuild(op, scalars, op->getResultTypes())))
        all.push_back(one);
    }
    Values vectors;
    for (auto [type, all] : llvm::zip_equal(types, results))
      vectors.push_back(vector::FromElementsOp::create(builder, type, all));
    return vectors;
  }

  unsigned getAlignment(const Access &access,
                        const Frame &frame) const override {
    // Told of more alignment than the access has bytes, LLVM may widen it past
    // the end of its buffer.
    unsigned lanes = frame.variesByLane(access.offset) ? frame.lanes : 1;
    unsigned elements =
        std::gcd(lanes * access.width,
                 indexing.getDivisibility(access, frame.laneLoop, frame.lanes));
    return std::min<unsigned>(elements * access.getElementBytes(),
                              alignments[access.buffer.getArgNumber()]);
  }

  Schedule schedule;
  gpu::GPUFuncOp function;
  /// The loops that a thread's number spans.
  Loops digits;
  const Loop *reuse;
  int64_t tile = 1;
  SmallVector<int32_t> alignments;
};
} // namespace

/// Whether a reduction is long enough to occupy a warp.
static bool fillsWarp(const Indexing &indexing) {
  return indexing.getKernel()
      .walk([&](FoldOp fold) {
        int64_t length =
            indexing.getLoops(fold).back().extent.getConstant().value_or(
                warpSize);
        return length >= warpSize / 2 ? WalkResult::interrupt()
                                      : WalkResult::advance();
      })
      .wasInterrupted();
}

/// Whether a warp should share each row of a scan: its elements lie side by
/// side, or the rows that do are too few to fill one.
static bool scansByWarp(const Indexing &indexing) {
  const Loop *loop = indexing.getScanLoop();
  ArrayRef<Loop> loops = indexing.getLoops(indexing.getKernel());
  return loop && product(getExtents(ArrayRef(loop + 1, loops.end())))
                         .getConstant()
                         .value_or(warpSize) < warpSize / 4;
}

/// The most lanes with which every access stays one instruction. An access
/// split in two would touch each sector twice.
static unsigned getWidestLanes(const Indexing &indexing) {
  ArrayRef<Loop> loops = indexing.getLoops(indexing.getKernel());
  // A kernel that is bound by its arithmetic is better off with more threads.
  if (loops.empty() || isArithmeticBound(indexing.getKernel()) ||
      isSort(indexing.getKernel()) || indexing.getScanLoop() ||
      indexing.accumulates())
    return 1;
  const Loop &loop = loops.back();
  bool diverges = false;
  indexing.getKernel().walk([&](BranchOp branch) {
    branch.getCondition().walkSizes(
        [&](const SizeExpr &expr) { diverges |= expr.mentions(loop.name); });
  });
  for (Operation &op : *indexing.getKernel().getBody())
    op.walk([&](LookupOp lookup) {
      for (Value index : lookup.getIndices())
        diverges |=
            &op != lookup || indexing.varies(index.getDefiningOp(), loop.name);
    });
  auto fits = [&](unsigned lanes) {
    return !Predicate::equal(mod(loop.extent, lanes), 0).isFalse() &&
           llvm::all_of(indexing.getAccesses(), [&](const Access &access) {
             unsigned elements = lanes * access.width;
             return !access.offset.mentions(loop.name) ||
                    (access.isContiguousAlong(loop.name) &&
                     elements * access.getElementBytes() <= widestAccess &&
                     indexing.getDivisibility(access, &loop, lanes) %
                             elements ==
                         0);
           });
  };
  unsigned lanes = diverges ? 1 : 8;
  while (lanes > 1 && !fits(lanes))
    lanes /= 2;
  return lanes;
}

namespace {
struct EmitGPUKernelsPass
    : argand::impl::EmitGPUKernelsPassBase<EmitGPUKernelsPass> {
  void runOnOperation() override {
    if (failed(checkNameIsFree(getOperation(), gpuModuleName)))
      return signalPassFailure();
    auto builder = OpBuilder::atBlockEnd(getOperation().getBody());
    auto module = gpu::GPUModuleOp::create(builder, getOperation().getLoc(),
                                           gpuModuleName);
    for (KernelOp kernel : getOperation().getOps<KernelOp>()) {
      Indexing dense(kernel, Layout::getDense(kernel));
      Indexing strided(kernel, Layout::getStrided(kernel));
      bool byWarp =
          (dense.prefersFoldLoops() && fillsWarp(dense)) || scansByWarp(dense);
      unsigned lanes = byWarp ? 1 : getWidestLanes(dense);

      SmallVector<VariantAttr> variants;
      auto add = [&](StringRef name, const Indexing &indexing,
                     Schedule schedule) {
        // Nothing is needed after a variant that fits every call.
        if (!variants.empty() && variants.back().getCondition().isTrue() &&
            !strided.getLayout().signs)
          return;
        variants.push_back(GPUEmitter(indexing, schedule).emit(module, name));
      };
      if (lanes > 1)
        add("wide", dense, {byWarp, lanes, /*aligned=*/true, /*narrow=*/true});
      if (lanes == 1 ||
          !Predicate::equal(mod(dense.getLoops(kernel).back().extent, lanes), 0)
               .isTrue())
        add("dense", dense,
            {byWarp, 1, /*aligned=*/lanes == 1, /*narrow=*/true});
      add("strided", strided, {byWarp});
      for (VariantAttr variant : variants) {
        size_t count = getParameters(kernel, strided.getLayout(),
                                     variant.getDivisors().size())
                           .size();
        if (count <= maxParameters)
          continue;
        kernel.emitError(
            "this reads too many tensors for one GPU kernel: their ")
            << count << " addresses, sizes and strides pass the limit of "
            << maxParameters;
        return signalPassFailure();
      }
      kernel.setVariantsAttr(builder.getArrayAttr(
          SmallVector<Attribute>(variants.begin(), variants.end())));
    }
  }
};
} // namespace
