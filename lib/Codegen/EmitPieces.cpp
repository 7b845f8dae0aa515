//===- EmitPieces.cpp - A few long rows, shared among many threads --------===//
//
// When rows are too few to fill the machine, each is cut into pieces, and the
// kernel is launched in passes. A fold or prefix of level L takes two:
//
//   2L      each piece leaves its own total in a cell of scratch memory;
//   2L + 1  the first piece joins them. For a fold it fills one more cell with
//           the result, and for a prefix each with the total up to there.
//
// Later passes read those cells, and the last one does the kernel's writes. The
// number of pieces follows from the sizes, and no pass uses atomics, so results
// are the same in every run. With one piece, the same code does all in one
// pass.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace argand;
using namespace mlir;
using Relation = arith::CmpIPredicate;

/// The room for one lane of any scalar.
static constexpr int64_t laneBytes = 8;

SizeExpr Emitter::derive(StringRef name, const SizeExpr &value) {
  if (value.getConstant())
    return value;
  Shape taken = kernel.getSymbols();
  kernel->walk([&](Operation *op) {
    if (auto loops = op->getAttrOfType<LoopsAttr>("loops"))
      taken.append(getIndices(loops.getValue()));
  });
  Loop size{name.str(), value};
  while (llvm::is_contained(taken, size.getIndex()))
    size.name += '_';
  derived.push_back(size);
  return size.getIndex();
}

/// A piece's own product can overflow where no running product does, as after a
/// zero.
static bool multipliesFloats(PrefixOp op) {
  return llvm::any_of(op.getCombiner().getOps<arith::MulFOp>(),
                      [](Operation *product) {
                        return llvm::all_of(product->getOperands(),
                                            llvm::IsaPred<BlockArgument>);
                      });
}

void Emitter::cutIntoPieces(const SizeExpr &items, ArrayRef<SizeExpr> limits) {
  if (llvm::any_of(kernel.getOps<PrefixOp>(), multipliesFloats))
    return;
  SizeExpr count = limits.front();
  for (const SizeExpr &limit : limits) {
    if (limit.getConstant().value_or(2) < 2)
      return;
    count = min(count, limit);
  }
  itemCount = items;
  pieces = derive("pieces", max(count, 1));
}

std::pair<Value, Value> Emitter::getPiece(const SizeExpr &steps,
                                          const Frame &frame) {
  Value count = emitSize(steps, frame);
  if (!isCut())
    return {getIndex(0), count};
  Value share = emitSize(ceilDiv(steps, pieces), frame);
  Value begin =
      apply<arith::MinSIOp>(apply<arith::MulIOp>(frame.piece, share), count);
  return {begin,
          apply<arith::MinSIOp>(apply<arith::AddIOp>(begin, share), count)};
}

//===----------------------------------------------------------------------===//
// Passes
//===----------------------------------------------------------------------===//

/// Where only a fold's result is written, the pass that joins it can do so.
unsigned Emitter::getPassCount() const {
  bool walksAgain =
      indexing.getScanLoop() || !indexing.getRevisitedLoops().empty();
  return isCut() ? 2 * indexing.getLevelCount() + walksAgain : 0;
}

Value Emitter::isWhole(const Frame &frame) {
  return compare(Relation::eq, emitSize(pieces, frame), getIndex(1));
}

Value Emitter::isPass(Operation *op, unsigned step, Relation relation) {
  return compare(relation, pass, getIndex(2 * indexing.getLevel(op) + step));
}

Value Emitter::isFoldingPass(FoldOp fold, const Frame &frame) {
  return apply<arith::OrIOp>(isPass(fold, 0), isWhole(frame));
}

Value Emitter::isScanningPass() {
  return compare(Relation::eq, apply<arith::AndIOp>(pass, getIndex(1)),
                 getIndex(0));
}

Value Emitter::isJoiningPass(Operation *op, const Frame &frame) {
  return apply<arith::AndIOp>(isPass(op, 1),
                              compare(Relation::eq, frame.piece, getIndex(0)));
}

Value Emitter::isWritingPass(const Frame &frame) {
  if (!isCut())
    return getBool(true);
  unsigned last = getPassCount() - 1;
  Value writes = compare(Relation::eq, pass, getIndex(last));
  if (last % 2 == 1)
    writes = apply<arith::AndIOp>(
        writes, compare(Relation::eq, frame.piece, getIndex(0)));
  return apply<arith::OrIOp>(writes, isWhole(frame));
}

/// Whether the combiner yields the same expressions when its tuples trade
/// places, up to the order of operands that commute.
static bool commutes(Region &combiner) {
  using Key = std::tuple<const void *, const void *, const void *, unsigned,
                         SmallVector<size_t>>;
  std::map<Key, size_t> numbers;
  size_t count = combiner.getNumArguments();
  auto numberResults = [&](size_t rotation) {
    DenseMap<Value, size_t> known;
    for (BlockArgument argument : combiner.getArguments())
      known[argument] = (argument.getArgNumber() + rotation) % count;
    auto number = [&](ValueRange values) {
      return SmallVector<size_t>(llvm::map_range(values, [&](Value value) {
        return known.lookup_or(value, SIZE_MAX);
      }));
    };
    for (Operation &op : combiner.front().without_terminator()) {
      SmallVector<size_t> operands = number(op.getOperands());
      if (op.hasTrait<OpTrait::IsCommutative>())
        llvm::sort(operands);
      for (OpResult result : op.getResults()) {
        Key key(op.getName().getAsOpaquePointer(),
                op.getAttrDictionary().getAsOpaquePointer(),
                result.getType().getAsOpaquePointer(), result.getResultNumber(),
                operands);
        known[result] =
            numbers.try_emplace(key, count + numbers.size()).first->second;
      }
    }
    return number(getYielded(combiner));
  };
  return numberResults(0) == numberResults(count / 2);
}

Value Emitter::isTotalingPass(PrefixOp op, const Frame &frame) {
  if (!isCut())
    return getBool(false);
  return apply<arith::AndIOp>(
      isPass(op, 0), apply<arith::XOrIOp>(isWhole(frame), getBool(true)));
}

bool Emitter::totalsByLane(PrefixOp op) const {
  return scanLanes * scanThreads > 1 && commutes(op.getCombiner());
}

//===----------------------------------------------------------------------===//
// Cells
//===----------------------------------------------------------------------===//

SizeExpr Emitter::getScratchBytes() const {
  return min(pieces - 1, 1) * (pieces + 1) * itemCount * filledVectors *
         cellBytes;
}

/// Each result has an array, in which neighboring items lie side by side.
Value Emitter::getCell(Value result, Value piece, const Frame &frame) {
  int64_t bytes = laneBytes * frame.lanes;
  auto [offset, isNew] = cellOffsets.try_emplace(result, cellBytes);
  if (isNew)
    cellBytes += bytes;
  Value item = apply<arith::AddIOp>(
      apply<arith::MulIOp>(piece, emitSize(itemCount, frame)), frame.item);
  Value cell = apply<arith::AddIOp>(
      apply<arith::MulIOp>(item, emitSize(filledVectors, frame)), frame.vector);
  Value array = LLVM::GEPOp::create(
      builder, scratch.getType(), builder.getI8Type(), scratch,
      emitSize((pieces + 1) * itemCount * filledVectors * offset->second,
               frame));
  return LLVM::GEPOp::create(builder, scratch.getType(),
                             getRegisterType(result.getType(), frame.lanes),
                             array, cell);
}

Emitter::Values Emitter::loadCells(Operation *op, Value piece,
                                   const Frame &frame) {
  return llvm::map_to_vector(op->getResults(), [&](Value result) -> Value {
    return LLVM::LoadOp::create(
        builder, getRegisterType(result.getType(), frame.lanes),
        getCell(result, piece, frame), getByteWidth(result.getType()));
  });
}

void Emitter::storeCells(Operation *op, ValueRange values, Value piece,
                         const Frame &frame) {
  for (auto [value, result] : llvm::zip_equal(values, op->getResults()))
    LLVM::StoreOp::create(builder, value, getCell(result, piece, frame),
                          getByteWidth(result.getType()));
}

//===----------------------------------------------------------------------===//
// Joining
//===----------------------------------------------------------------------===//

Emitter::Values Emitter::foldPieces(FoldOp fold, const Frame &frame,
                                    LoopBody body) {
  return accumulate(fold, emitSize(pieces, frame), pieces, {8}, frame.lanes,
                    frame, body);
}

Emitter::Values Emitter::joinPieces(FoldOp fold, const Values &own,
                                    const Frame &frame) {
  SmallVector<Type> types = getRegisterTypes(fold, frame.lanes);
  Value resultCell = emitSize(pieces, frame);
  auto join = [&] {
    Values total = foldPieces(fold, frame, [&](Value piece) {
      return loadCells(fold, piece, frame);
    });
    when(frame.isLeader, [&] { storeCells(fold, total, resultCell, frame); });
    return total;
  };
  auto recall = [&] {
    return emitIf(isPass(fold, 1, Relation::ugt), types,
                  [&] { return loadCells(fold, resultCell, frame); });
  };
  return emitIf(
      isWhole(frame), types, [&] { return own; },
      [&] {
        when(apply<arith::AndIOp>(isPass(fold, 0), frame.isLeader),
             [&] { storeCells(fold, own, frame.piece, frame); });
        return emitIf(isJoiningPass(fold, frame), types, join, recall);
      });
}

void Emitter::beginScan(const Frame &frame) {
  for (PrefixOp op : kernel.getOps<PrefixOp>()) {
    Values arrays = getCarries(op, frame);
    storeArrays(getIdentity(op, frame.lanes), arrays, frame);
    if (!isCut())
      continue;
    Value before = apply<arith::SubIOp>(frame.piece, getIndex(1));
    when(apply<arith::AndIOp>(isPass(op, 1, Relation::ugt),
                              compare(Relation::sge, before, getIndex(0))),
         [&] { storeArrays(loadCells(op, before, frame), arrays, frame); });
  }
}

void Emitter::scanPieces(PrefixOp op, const Frame &frame) {
  Value count = emitSize(pieces, frame);
  auto steps =
      scf::ForOp::create(builder, getIndex(0), count, getIndex(scanThreads),
                         getIdentity(op, frame.lanes));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(steps.getBody());
  Value piece = apply<arith::AddIOp>(steps.getInductionVar(), frame.member);
  Value exists = compare(Relation::slt, piece, count);
  Values totals = emitIf(exists, getRegisterTypes(op, frame.lanes),
                         [&] { return loadCells(op, piece, frame); });
  if (scanThreads > 1)
    totals = scanStep(op, totals, frame);
  totals = combine(op.getCombiner(), steps.getRegionIterArgs(), totals, frame);
  when(exists, [&] { storeCells(op, totals, piece, frame); });
  for (Value &total : totals)
    total = spreadLast(total, frame);
  scf::YieldOp::create(builder, totals);
}

/// The piece in which a row ends may take in lanes past that end. No piece that
/// has elements comes after it, so its total does not matter.
void Emitter::endScan(const Frame &frame) {
  if (!isCut())
    return;
  for (PrefixOp op : kernel.getOps<PrefixOp>()) {
    when(isTotalingPass(op, frame), [&] {
      Values totals = loadArrays(getCarries(op, frame), frame);
      if (totalsByLane(op))
        totals = llvm::map_to_vector(scanStep(op, totals, frame), [&](Value v) {
          return spreadLast(v, frame);
        });
      when(frame.isLeader, [&] { storeCells(op, totals, frame.piece, frame); });
    });
    when(isJoiningPass(op, frame), [&] { scanPieces(op, frame); });
  }
}
