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
/// Every chip and driver takes 4 KB of parameters.
static constexpr size_t maxParameters = 4096 / 8;

namespace {
/// How one variant spreads a kernel over threads.
struct Schedule {
  /// Whether a warp shares each reduction.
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
    SmallVector<Type> types(getParameters(kernel, indexing.getLayout()).size(),
                            builder.getI64Type());
    std::fill_n(
        types.begin(), kernel.getBuffers().size(),
        LLVM::LLVMPointerType::get(builder.getContext(), globalAddressSpace));
    auto function = gpu::GPUFuncOp::create(builder, getEntryName(kernel, name),
                                           builder.getFunctionType(types, {}));
    function->setAttr(gpu::GPUDialect::getKernelFuncAttrName(),
                      builder.getUnitAttr());
    // No launch bound is declared: given one, ptxas spills for occupancy's
    // sake. These let loads go through the read-only cache, and pass stores.
    for (unsigned buffer : llvm::seq(kernel.getBuffers().size())) {
      function.setArgAttr(buffer, LLVM::LLVMDialect::getNoAliasAttrName(),
                          builder.getUnitAttr());
      if (kernel.getRole(buffer) != BufferRole::Out)
        function.setArgAttr(buffer, LLVM::LLVMDialect::getReadonlyAttrName(),
                            builder.getUnitAttr());
    }
    builder.setInsertionPointToEnd(&function.front());
    SizeExpr work = product(getExtents(digits));
    emitThreads(work, bindParameters(function.getArguments()));
    gpu::ReturnOp::create(builder);

    SmallVector<Predicate> conditions;
    if (schedule.lanes > 1)
      conditions.push_back(Predicate::equal(
          mod(indexing.getLoops(kernel).back().extent, schedule.lanes), 0));
    if (schedule.narrow && digits.size() > 1)
      conditions.push_back(Predicate::lessEqual(work, INT32_MAX));
    return describeVariant(indexing, name, alignments,
                           Predicate::all(conditions), work, blockSize);
  }

private:
  static constexpr StringLiteral laneName = "#lane";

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
    if (reuse)
      return emitTile(frame);
    if (!schedule.byWarp)
      return emitOps(body, frame);
    emitOps(body, frame, [](Operation *op) { return !isa<StoreOp>(op); });
    enterIf(arith::CmpIPredicate::eq, frame.symbols.lookup(laneName),
            getIndex(0));
    emitOps(body, frame, llvm::IsaPred<StoreOp>);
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
    auto branch = scf::IfOp::create(
        builder, arith::CmpIOp::create(builder, relation, a, b), false);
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
    if (!schedule.byWarp)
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
      Values others = llvm::map_to_vector(
          total, [&](Value value) { return exchange(value, distance); });
      total = combine(fold, total, others, frame);
    }
    return total;
  }

  /// The value of the thread whose number differs by `distance`, one bit. A
  /// shuffle moves 32 bits.
  Value exchange(Value value, int32_t distance) {
    Type type = value.getType(), i32 = builder.getI32Type();
    unsigned bits = type.getIntOrFloatBitWidth();
    if (bits == 32)
      return gpu::ShuffleOp::create(builder, value, distance, warpSize,
                                    gpu::ShuffleMode::XOR)
          .getShuffleResult();
    Type integer = builder.getIntegerType(bits);
    value = builder.createOrFold<arith::BitcastOp>(integer, value);
    if (bits < 32) {
      value = arith::TruncIOp::create(
          builder, integer,
          exchange(arith::ExtUIOp::create(builder, i32, value), distance));
    } else {
      auto exchangeHalf = [&](int64_t shift) {
        Value half = arith::TruncIOp::create(
            builder, i32, apply<arith::ShRUIOp>(value, getIndex(shift)));
        return apply<arith::ShLIOp>(
            arith::ExtUIOp::create(builder, integer, exchange(half, distance)),
            getIndex(shift));
      };
      Value low = exchangeHalf(0);
      value = apply<arith::OrIOp>(low, exchangeHalf(32));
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

/// The most lanes with which every access stays one instruction. An access
/// split in two would touch each sector twice.
static unsigned getWidestLanes(const Indexing &indexing) {
  ArrayRef<Loop> loops = indexing.getLoops(indexing.getKernel());
  // A kernel that is bound by its arithmetic is better off with more threads.
  if (loops.empty() || isArithmeticBound(indexing.getKernel()))
    return 1;
  const Loop &loop = loops.back();
  bool diverges = false;
  indexing.getKernel().walk([&](BranchOp branch) {
    branch.getCondition().walkSizes(
        [&](const SizeExpr &expr) { diverges |= expr.mentions(loop.name); });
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
      if (size_t count = getParameters(kernel, strided.getLayout()).size();
          count > maxParameters) {
        kernel.emitError(
            "this reads too many tensors for one GPU kernel: their ")
            << count << " addresses, sizes and strides pass the limit of "
            << maxParameters;
        return signalPassFailure();
      }
      bool byWarp = dense.prefersFoldLoops() && fillsWarp(dense);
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
      kernel.setVariantsAttr(builder.getArrayAttr(
          SmallVector<Attribute>(variants.begin(), variants.end())));
    }
  }
};
} // namespace
