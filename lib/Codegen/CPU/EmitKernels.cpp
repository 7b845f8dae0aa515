//===- EmitKernels.cpp - Kernels as vector loops over a range of work -----===//
//
// A work item is one row of the innermost loop, or a piece of a long one. When
// a reduction takes the lanes instead, an item is one of its results. Items do
// not depend on the number of threads, so neither does any result.
//
//===----------------------------------------------------------------------===//

#include "../Emitter.h"
#include "argand/Codegen/CPU/Target.h"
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

namespace {
class CPUEmitter final : Emitter {
public:
  CPUEmitter(const Indexing &indexing, unsigned lanes, bool alongFolds)
      : Emitter(indexing, /*hasBF16=*/false), lanes(lanes),
        alongFolds(alongFolds), itemLoops(indexing.getLoops(kernel)) {
    if (alongFolds || itemLoops.empty())
      return;
    row = &indexing.getLoops(kernel).back();
    itemLoops.pop_back();
    // Under a reduction even one vector is much work.
    piece = indexing.hasFolds() ? lanes : maxPiece;
    if (SizeExpr pieces = ceilDiv(row->extent, piece); pieces != 1)
      itemLoops.push_back({pieceLoop.str(), pieces});
  }

  VariantAttr emit(ModuleOp module, StringRef name) {
    builder.setInsertionPointToEnd(module.getBody());
    Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
    Type i64 = builder.getI64Type();
    auto function =
        func::FuncOp::create(builder, getEntryName(kernel, name),
                             builder.getFunctionType({pointer, i64, i64}, {}));
    builder.setInsertionPointToEnd(function.addEntryBlock());

    Values parameters;
    for (auto [number, parameter] :
         llvm::enumerate(getParameters(kernel, indexing.getLayout()))) {
      Value slot =
          LLVM::GEPOp::create(builder, pointer, i64, function.getArgument(0),
                              LLVM::GEPArg(static_cast<int32_t>(number)));
      bool isAddress = parameter.kind == KernelParameter::Kind::Address;
      parameters.push_back(
          LLVM::LoadOp::create(builder, isAddress ? pointer : i64, slot));
    }
    emitItems(function.getArgument(1), function.getArgument(2),
              bindParameters(parameters));
    func::ReturnOp::create(builder);

    return describeVariant(indexing, name,
                           SmallVector<int32_t>(kernel.getBuffers().size(), 1),
                           Predicate(true), product(getExtents(itemLoops)));
  }

private:
  static constexpr StringLiteral pieceLoop = "#piece";

  /// Only the first item's position takes divisions. From there the indices
  /// advance like an odometer.
  void emitItems(Value begin, Value end, Frame frame) {
    bindPosition(begin, itemLoops, frame);
    Values indices = llvm::map_to_vector(itemLoops, [&](const Loop &loop) {
      return frame.symbols.lookup(loop.name);
    });
    auto items = scf::ForOp::create(builder, begin, end, getIndex(1), indices,
                                    [](OpBuilder &, Location, Value, ValueRange) {});
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(items.getBody());
    for (auto [loop, index] :
         llvm::zip_equal(itemLoops, items.getRegionIterArgs()))
      frame.symbols[loop.name] = index;

    if (row)
      emitRow(frame);
    else
      emitOps(*kernel.getBody(), frame);

    Value carry = getIndex(1);
    for (auto [loop, next] : llvm::reverse(llvm::zip_equal(itemLoops, indices))) {
      next = apply<arith::AddIOp>(frame.symbols.lookup(loop.name), carry);
      Value wraps = arith::CmpIOp::create(builder, arith::CmpIPredicate::eq, next,
                                          emitSize(loop.extent, frame));
      next = arith::SelectOp::create(builder, wraps, getIndex(0), next);
      carry = arith::ExtUIOp::create(builder, builder.getI64Type(), wraps);
    }
    scf::YieldOp::create(builder, indices);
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
    auto branch = scf::IfOp::create(
        builder, otherwise.getTypes(),
        arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, start, end),
        /*addThenBlock=*/true, /*addElseBlock=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToEnd(branch.thenBlock());
    frame.symbols[frame.laneLoop->name] = start;
    frame.mask = getMask(apply<arith::SubIOp>(end, start), lanes);
    scf::YieldOp::create(builder, body(frame));
    builder.setInsertionPointToEnd(branch.elseBlock());
    scf::YieldOp::create(builder, otherwise);
    return branch.getResults();
  }

  void emitRow(const Frame &outer) {
    Frame frame = withLanes(outer, *row);
    Value begin = getIndex(0), end = emitSize(row->extent, frame);
    if (Value number = frame.symbols.lookup(pieceLoop)) {
      begin = apply<arith::MulIOp>(number, getIndex(piece));
      end = apply<arith::MinSIOp>(apply<arith::AddIOp>(begin, getIndex(piece)), end);
    }
    auto vectors =
        scf::ForOp::create(builder, begin, roundDown(end), getIndex(lanes));
    {
      OpBuilder::InsertionGuard guard(builder);
      builder.setInsertionPointToStart(vectors.getBody());
      Frame whole = frame;
      whole.symbols[row->name] = vectors.getInductionVar();
      emitOps(*kernel.getBody(), whole);
    }
    emitRemainder(end, frame, {}, [&](Frame &masked) {
      emitOps(*kernel.getBody(), masked);
      return Values();
    });
  }

  /// Each lane accumulates every `lanes`-th element. The halves of the vector
  /// are then combined until one lane is left.
  Values emitFold(FoldOp fold, const Frame &frame) override {
    if (!alongFolds)
      return Emitter::emitFold(fold, frame);
    ArrayRef<Loop> loops = indexing.getLoops(fold);
    Values total = foldOuterLoops(fold, loops, frame, lanes, [&](const Frame &in) {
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
      total = combine(fold, lower, take(half), frame);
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
      Values more = combine(fold, total, emitRegion(fold.getBody(), masked), frame);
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
  Loops itemLoops;
};
} // namespace

/// The layout that keeps the dense variant's wide loads, and assumes no more.
/// It takes slices, permuted outer axes and lazy conjugates at nearly full speed.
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
    auto builder = OpBuilder::atBlockEnd(getOperation().getBody());
    auto module = ModuleOp::create(builder, getOperation().getLoc(), cpuModuleName);
    unsigned lanes = target->vectorBits / 32;

    for (KernelOp kernel : getOperation().getOps<KernelOp>()) {
      Indexing dense(kernel, Layout::getDense(kernel));
      bool alongFolds = dense.prefersFoldLoops();
      SmallVector<Attribute> variants;
      auto add = [&](StringRef name, const Indexing &indexing) {
        variants.push_back(
            CPUEmitter(indexing, lanes, alongFolds).emit(module, name));
      };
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
