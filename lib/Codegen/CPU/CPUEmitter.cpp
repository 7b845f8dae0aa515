//===- CPUEmitter.cpp - Work items and rows -------------------------------===//

#include "CPUEmitter.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace argand;
using namespace mlir;

/// When rows share or carry values: the longest strip, so that those stay in
/// the first level of cache, and how many rows one work item takes.
static constexpr int64_t maxSharedStrip = 256;
static constexpr int64_t sharingRows = 32;
/// Likewise the bytes for the totals of a strip. A longer strip reads longer
/// runs of memory.
static constexpr int64_t maxTotalsBytes = 16 << 10;
/// The least work that repays a piece of its own: elements, and steps of a row.
static constexpr int64_t minPieceElements = 16384;
static constexpr int64_t minPieceSteps = 64;
static constexpr int32_t cacheLine = 64, page = 4096;
static constexpr StringLiteral pieceLoop = "#piece";

/// The values that consecutive rows have in common, if they take more work than
/// reading them back would. A table made of several pieces does.
static SmallVector<Value> findSharedValues(const Indexing &indexing) {
  ArrayRef<Loop> loops = indexing.getLoops(indexing.getKernel());
  const Loop *reuse = indexing.findReuseLoop();
  if (!reuse || reuse != &loops.end()[-2])
    return {};
  SmallVector<Value> shared;
  size_t work = 0;
  Block &body = *indexing.getKernel().getBody();
  for (Operation &op : body) {
    if (!indexing.varies(&op, loops.back().name) ||
        indexing.varies(&op, reuse->name))
      continue;
    op.walk([&](Operation *) { ++work; });
    // A nested user is emitted along with the op that holds it.
    for (Value result : op.getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return indexing.varies(body.findAncestorOpInBlock(*user),
                                   reuse->name);
          }))
        shared.push_back(result);
  }
  if (shared.size() > 8 || work < 2 * shared.size())
    shared.clear();
  return shared;
}

/// Whether a caller's tensor may be transposed. Consecutive rows then share the
/// lines of the cache that each gathers from.
static bool mayReadAcrossRows(const Indexing &indexing) {
  KernelOp kernel = indexing.getKernel();
  ArrayRef<Loop> loops = indexing.getLoops(kernel);
  return loops.size() > 1 && !indexing.hasFolds() && !indexing.getScanLoop() &&
         !indexing.accumulates() && !isSort(kernel) &&
         llvm::any_of(indexing.getAccesses(), [&](const Access &access) {
           return indexing.hasOpenStep(access, loops.back().name) &&
                  access.offset.mentions(loops.end()[-2].name);
         });
}

//===----------------------------------------------------------------------===//
// Work items
//===----------------------------------------------------------------------===//

CPUEmitter::CPUEmitter(const Indexing &indexing, const Schedule &schedule)
    : Emitter(indexing, /*hasBF16=*/false), lanes(schedule.lanes),
      alongFolds(schedule.alongFolds), tileLoop(schedule.tileLoop) {
  streams = schedule.streams;
  // The hardware stops at the end of a page. A strip of columns ends soon
  // after.
  if (!tileLoop)
    lookAhead = indexing.hasFolds() && !alongFolds ? page / 2 : page;
  ArrayRef<Loop> loops = indexing.getKeptLoops();
  if (!alongFolds && !loops.empty())
    row = schedule.acrossLoop ? schedule.acrossLoop : &loops.back();
  for (const Loop &loop : loops)
    if (&loop != row)
      (indexing.isOrdered(loop) || (row && &loop > row) ? orderedLoops
                                                        : itemLoops)
          .push_back(loop);
  if (tileLoop)
    chooseTiles();
  else if (row && !indexing.isOrdered(*row))
    chooseStrip(schedule.acrossLoop != nullptr);
  else if (indexing.accumulates()) // Two lanes could update one element.
    lanes = 1;
  else if (row)
    scanLanes = lanes;
  if (indexing.getLevelCount() > 0)
    choosePieces();
}

void CPUEmitter::chooseStrip(bool isAcross) {
  if (!isAcross) {
    shared = findSharedValues(indexing);
    takesRows = !shared.empty() || mayReadAcrossRows(indexing);
  }
  if (takesRows)
    itemLoops.back().extent = ceilDiv(itemLoops.back().extent, sharingRows);
  strip = takesRows || isAcross || !orderedLoops.empty() ? maxSharedStrip
                                                         : maxStrip;
  while (strip > lanes &&
         strip / 2 >= row->extent.getConstant().value_or(strip))
    strip /= 2;
  int64_t bytes = 0;
  for (FoldOp fold : kernel.getOps<FoldOp>())
    for (Type type : fold.getResultTypes())
      bytes += std::max(getByteWidth(type), 4U);
  while (strip > lanes && strip * bytes > maxTotalsBytes)
    strip /= 2;
  vectorCount = strip / lanes;
  filledVectors = min(ceilDiv(row->extent, lanes), vectorCount);
  if (SizeExpr strips = ceilDiv(row->extent, strip); strips != 1)
    itemLoops.push_back({stripLoop.str(), strips});
}

void CPUEmitter::choosePieces() {
  SizeExpr length = indexing.getRowLength();
  SizeExpr width = strip > 0 ? min(row->extent, strip) : 1;
  SizeExpr items = product(getExtents(itemLoops));
  // A scan in pieces reads its row twice, and a revisited row leaves the cache,
  // so those are cut only when they would otherwise take very few threads.
  bool costsMore = indexing.getScanLoop() ||
                   (alongFolds && !indexing.getRevisitedLoops().empty());
  SizeExpr wanted = costsMore ? 16 * floorDiv(4, max(items, 1))
                              : 4 * floorDiv(32, max(items, 1));
  cutIntoPieces(items, {wanted, floorDiv(length, minPieceSteps),
                        floorDiv(length * width, minPieceElements)});
  if (isCut())
    itemLoops.insert(itemLoops.begin(), {pieceLoop.str(), pieces});
}

VariantAttr CPUEmitter::emit(ModuleOp module, StringRef name,
                             const Predicate &condition) {
  builder.setInsertionPointToEnd(module.getBody());
  Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
  Type i64 = builder.getI64Type();
  auto function =
      func::FuncOp::create(builder, getEntryName(kernel, name),
                           builder.getFunctionType({pointer, i64, i64}, {}));
  entry = function.addEntryBlock();
  builder.setInsertionPointToEnd(entry);

  emitItems(function.getArgument(1), function.getArgument(2), bindParameters());
  // Streaming stores are ordered only by a fence.
  if (streams)
    LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::seq_cst, StringRef());
  func::ReturnOp::create(builder);

  SmallVector<int32_t> alignments;
  for (unsigned buffer : llvm::seq(kernel.getBuffers().size()))
    alignments.push_back(streams && kernel.isWritten(buffer) &&
                                 kernel.getRole(buffer) != BufferRole::Status
                             ? cacheLine
                             : 1);
  return describeVariant(name, alignments, condition,
                         product(getExtents(itemLoops)) * indexing.hasPoints());
}

Value CPUEmitter::addParameter(bool isAddress) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(entry);
  Value parameters = entry->getArgument(0);
  Type pointer = parameters.getType(), i64 = builder.getI64Type();
  Value slot = LLVM::GEPOp::create(builder, pointer, i64, parameters,
                                   LLVM::GEPArg(parameterCount++));
  return LLVM::LoadOp::create(builder, isAddress ? pointer : i64, slot);
}

unsigned CPUEmitter::getAlignment(const Access &access,
                                  const Frame &frame) const {
  if (!streams || access.isLoad())
    return access.getElementBytes();
  return std::min<unsigned>(cacheLine,
                            indexing.getDivisibility(access, row, lanes) *
                                access.getElementBytes());
}

/// Only the first item's position takes divisions. From there the indices
/// advance like an odometer.
void CPUEmitter::emitItems(Value begin, Value end, Frame frame) {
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

  if (isCut()) {
    frame.piece = frame.symbols.lookup(pieceLoop);
    frame.item = apply<arith::SubIOp>(
        items.getInductionVar(),
        emitSize(itemLoops[0].getIndex() *
                     product(getExtents(ArrayRef(itemLoops).drop_front())),
                 frame));
  }

  if (isSort(kernel))
    emitMerge(getStrip(frame).begin, strip, frame);
  else if (tileLoop)
    emitTile(frame);
  else if (takesRows)
    emitSharingRows(frame);
  else if (indexing.getScanLoop())
    emitScan(frame);
  else if (!row)
    emitFoldsAlong(frame);
  else if (indexing.hasFolds())
    emitFoldsAcross(frame);
  else
    emitRows(frame, orderedLoops);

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

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

Frame CPUEmitter::withLanes(Frame frame, const Loop &loop) const {
  frame.laneLoop = &loop;
  frame.lanes = lanes;
  return frame;
}

CPUEmitter::Range CPUEmitter::getStrip(const Frame &frame) {
  Value number = frame.symbols.lookup(stripLoop);
  Value end = emitSize(row->extent, frame);
  if (!number)
    return {getIndex(0), end};
  Value begin = apply<arith::MulIOp>(number, getIndex(strip));
  return {begin, apply<arith::MinSIOp>(
                     apply<arith::AddIOp>(begin, getIndex(strip)), end)};
}

Value CPUEmitter::roundDown(Value end) {
  return apply<arith::AndIOp>(end, getIndex(-int64_t{lanes}));
}

CPUEmitter::Values
CPUEmitter::emitRemainder(Value end, Frame frame, ValueRange otherwise,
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

void CPUEmitter::emitVectors(const Loop &loop, Range range, const Frame &outer,
                             Body body) {
  Frame frame = withLanes(outer, loop);
  auto getNumber = [&](Value index) {
    return apply<arith::DivUIOp>(apply<arith::SubIOp>(index, range.begin),
                                 getIndex(lanes));
  };
  // Masks are slow. Where repeating a point does no harm, the last vector
  // overlaps the one before it instead.
  bool overlaps = !streams && !indexing.accumulates() &&
                  indexing.getScanLoop() != &loop &&
                  mod(loop.extent, lanes) != 0;
  Value last = apply<arith::SubIOp>(range.end, getIndex(lanes));
  Value isShort = compare(arith::CmpIPredicate::slt, last, range.begin);
  emitFor(
      range.begin,
      overlaps ? choose(isShort, range.begin, range.end) : roundDown(range.end),
      [&](Value index) {
        Frame whole = frame;
        whole.vector = getNumber(index);
        whole.symbols[loop.name] =
            overlaps ? apply<arith::MinSIOp>(index, last) : index;
        body(whole);
      },
      lanes);
  emitRemainder(overlaps ? choose(isShort, range.end, getIndex(0)) : range.end,
                frame, {}, [&](Frame &masked) {
                  masked.vector = getNumber(masked.symbols.lookup(loop.name));
                  body(masked);
                  return Values();
                });
}

void CPUEmitter::emitSlots(const Frame &outer, Body body) {
  Frame frame = withLanes(outer, *row);
  if (strip == 0)
    return body(frame);
  auto [begin, end] = getStrip(frame);
  Value count = divide(apply<arith::AddIOp>(apply<arith::SubIOp>(end, begin),
                                            getIndex(lanes - 1)),
                       lanes, frame);
  emitFor(getIndex(0), count, [&](Value number) {
    frame.vector = number;
    body(frame);
  });
}

//===----------------------------------------------------------------------===//
// Rows
//===----------------------------------------------------------------------===//

/// Emits the strip at each point of the ordered loops.
void CPUEmitter::emitRows(Frame frame, ArrayRef<Loop> ordered) {
  if (ordered.empty())
    return emitVectors(*row, getStrip(frame), frame,
                       [&](Frame &at) { emitOps(*kernel.getBody(), at); });
  emitFor(getIndex(0), emitSize(ordered[0].extent, frame), [&](Value index) {
    frame.symbols[ordered[0].name] = index;
    emitRows(frame, ordered.drop_front());
  });
}

/// Computes what several rows share once, into arrays on the stack. The rows
/// are still walked in the order of memory.
void CPUEmitter::emitSharingRows(Frame frame) {
  Block &body = *kernel.getBody();
  const Loop &rows = row[-1];
  auto inRows = [&](Operation *op) { return indexing.varies(op, rows.name); };
  auto inRow = [&](Operation *op) { return indexing.varies(op, row->name); };
  emitOps(body, frame,
          [&](Operation *op) { return !inRows(op) && !inRow(op); });

  Values arrays = allocateArrays(shared, lanes);
  Range range = getStrip(frame);
  auto isShared = [&](Operation *op) {
    return !shared.empty() && !inRows(op) && inRow(op);
  };
  if (!shared.empty())
    emitVectors(*row, range, frame, [&](Frame &at) {
      emitOps(body, at, isShared);
      storeArrays(
          llvm::map_to_vector(shared, [&](Value v) { return at.values.at(v); }),
          arrays, at);
    });

  Value first = apply<arith::MulIOp>(frame.symbols.lookup(rows.name),
                                     getIndex(sharingRows));
  Value last =
      apply<arith::MinSIOp>(apply<arith::AddIOp>(first, getIndex(sharingRows)),
                            emitSize(rows.extent, frame));
  emitFor(first, last, [&](Value index) {
    frame.symbols[rows.name] = index;
    emitVectors(*row, range, frame, [&](Frame &at) {
      for (auto [value, read] : llvm::zip_equal(shared, loadArrays(arrays, at)))
        at.values[value] = read;
      emitOps(body, at, [&](Operation *op) {
        return inRows(op) || (inRow(op) && !isShared(op));
      });
    });
  });
}
