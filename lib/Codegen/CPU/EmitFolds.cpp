//===- EmitFolds.cpp - Reductions along a row and across rows -------------===//
//
// Along a contiguous row, each lane accumulates every `lanes`-th element, and
// the lanes are combined at the end. Across rows, a strip of columns keeps its
// totals in the first level of cache while a few rows at a time stream past.
//
//===----------------------------------------------------------------------===//

#include "CPUEmitter.h"

using namespace argand;
using namespace mlir;
using Relation = arith::CmpIPredicate;

/// Along a row, the vectors in a block, and how many are added in turn.
static constexpr int64_t blockVectors = 64, runVectors = 8;
/// Across rows, as many as the prefetcher can follow at once.
static constexpr int64_t blockRows = 8;
/// How many totals of blocks are added in turn, and then how many of those.
static constexpr int64_t cascade[] = {16, 32};

/// A nest of loops as one sequence of blocks, each a range of the innermost
/// loop. A piece can then start anywhere, whichever of the loops is long.
class CPUEmitter::Blocks {
public:
  Blocks(CPUEmitter &emitter, ArrayRef<Loop> loops, int64_t size,
         const Frame &frame)
      : emitter(emitter), inner(loops.back()), size(size), digits(loops) {
    digits.back() = {"#block", ceilDiv(inner.extent, size)};
    auto [begin, end] = emitter.getPiece(getBound(), frame);
    first = begin;
    count = emitter.apply<arith::SubIOp>(end, begin);
  }

  const Loop &getInnerLoop() const { return inner; }
  /// The number of blocks in all, and in the frame's piece.
  SizeExpr getBound() const { return product(getExtents(digits)); }
  Value getCount() const { return count; }

  /// Binds the outer loops for a block of the piece, and returns its range.
  Range enter(Value number, Frame &frame) const {
    emitter.bindPosition(emitter.apply<arith::AddIOp>(first, number), digits,
                         frame);
    if (digits.back().extent == 1)
      return {emitter.getIndex(0), emitter.emitSize(inner.extent, frame)};
    SizeExpr begin = digits.back().getIndex() * size;
    return {emitter.emitSize(begin, frame),
            emitter.emitSize(min(begin + size, inner.extent), frame)};
  }

private:
  CPUEmitter &emitter;
  const Loop &inner;
  int64_t size;
  Loops digits;
  Value first, count;
};

CPUEmitter::Values CPUEmitter::emitFold(FoldOp fold, const Frame &frame) {
  if (row)
    return loadArrays(totals.at(fold), frame);
  Values own = emitIf(isFoldingPass(fold, frame), getRegisterTypes(fold, 1),
                      [&] { return foldAlong(fold, frame); });
  return joinPieces(fold, own, frame);
}

//===----------------------------------------------------------------------===//
// Along a row
//===----------------------------------------------------------------------===//

CPUEmitter::Values CPUEmitter::foldAlong(FoldOp fold, const Frame &frame) {
  Blocks blocks(*this, indexing.getLoops(fold), blockVectors * lanes, frame);
  const Loop &loop = blocks.getInnerLoop();
  auto foldBlock = [&](Value number) {
    Frame block = withLanes(frame, loop);
    Range range = blocks.enter(number, block);
    Value vectors =
        divide(apply<arith::SubIOp>(range.end, range.begin), lanes, block);
    Values total = accumulate(
        fold, vectors, floorDiv(loop.extent, lanes), {runVectors}, lanes, block,
        [&](Value vector) {
          Frame at = block;
          at.symbols[loop.name] = apply<arith::AddIOp>(
              range.begin, apply<arith::MulIOp>(vector, getIndex(lanes)));
          return emitRegion(fold.getBody(), at);
        });
    return emitRemainder(range.end, block, total, [&](Frame &masked) {
      Values more = combine(fold.getCombiner(), total,
                            emitRegion(fold.getBody(), masked), block);
      for (auto [value, old] : llvm::zip_equal(more, total))
        value = choose(masked.mask, value, old);
      return more;
    });
  };
  return foldLanes(fold,
                   accumulate(fold, blocks.getCount(), blocks.getBound(),
                              cascade, lanes, frame, foldBlock),
                   frame);
}

void CPUEmitter::emitFoldsAlong(Frame frame) {
  Block &body = *kernel.getBody();
  auto isAfter = [&](Operation *op) { return indexing.isAfterFolds(op); };
  emitOps(body, frame, std::not_fn(isAfter));
  when(isWritingPass(frame), [&] {
    if (indexing.getRevisitedLoops().empty())
      return emitOps(body, frame, isAfter);
    Blocks blocks(*this, indexing.getRevisitedLoops(), maxStrip, frame);
    emitFor(getIndex(0), blocks.getCount(), [&](Value number) {
      Range range = blocks.enter(number, frame);
      emitVectors(blocks.getInnerLoop(), range, frame,
                  [&](Frame &at) { emitOps(body, at, isAfter); });
    });
  });
}

//===----------------------------------------------------------------------===//
// Across rows
//===----------------------------------------------------------------------===//

/// The ops of the kernel whose values a fold's body uses, at any remove. It
/// stops at earlier folds, whose results are at hand.
static DenseSet<Operation *> findSources(FoldOp fold) {
  DenseSet<Operation *> sources;
  SmallVector<Operation *> pending = {fold};
  while (!pending.empty())
    pending.pop_back_val()->walk([&](Operation *user) {
      for (Value operand : user->getOperands()) {
        Operation *source = operand.getDefiningOp();
        if (source && source->getBlock() == fold->getBlock() &&
            sources.insert(source).second && !isa<FoldOp>(source))
          pending.push_back(source);
      }
    });
  return sources;
}

void CPUEmitter::foldAcross(FoldOp fold, const Values &arrays,
                            const Frame &frame) {
  Blocks blocks(*this, indexing.getLoops(fold), blockRows, frame);
  DenseSet<Operation *> sources = findSources(fold);
  auto isSource = [&](Operation *op) {
    return sources.contains(op) ||
           (isa<LoadOp>(op) &&
            llvm::any_of(indexing.getAccess(op).members,
                         [&](const Access::Member &member) {
                           return sources.contains(member.op);
                         }));
  };
  auto addTo = [&](const Values &into, const Values &more, const Frame &at) {
    storeArrays(combine(fold.getCombiner(), loadArrays(into, at), more, at),
                into, at);
  };
  auto clear = [&](const Values &level) {
    emitSlots(frame, [&](Frame &at) {
      storeArrays(getIdentity(fold, lanes), level, at);
    });
  };
  auto move = [&](const Values &from, const Values &into) {
    emitSlots(frame, [&](Frame &at) { addTo(into, loadArrays(from, at), at); });
    clear(from);
  };

  // A sum has further arrays, which a short one never touches.
  SmallVector<Values> levels = {arrays};
  SmallVector<int64_t> spans = {1};
  clear(arrays);
  auto reaches = [&](int64_t span) {
    return compare(Relation::sge, blocks.getCount(), getIndex(span));
  };
  for (int64_t width : cascade) {
    if (!addsFloats(fold) || blocks.getBound().getConstant().value_or(
                                 INT64_MAX) <= spans.back() * width)
      break;
    spans.push_back(spans.back() * width);
    levels.push_back(allocateArrays(fold.getResults(), lanes));
    when(reaches(spans.back()), [&] { clear(levels.back()); });
  }

  emitFor(getIndex(0), blocks.getCount(), [&](Value number) {
    Frame block = frame;
    Range range = blocks.enter(number, block);
    Value rows = apply<arith::SubIOp>(range.end, range.begin);
    emitVectors(*row, getStrip(block), block, [&](Frame &at) {
      emitOps(*kernel.getBody(), at, isSource);
      addTo(arrays,
            accumulate(fold, rows, blockRows, {}, lanes, at,
                       [&](Value step) {
                         at.symbols[blocks.getInnerLoop().name] =
                             apply<arith::AddIOp>(range.begin, step);
                         return emitRegion(fold.getBody(), at);
                       }),
            at);
    });
    Value done = apply<arith::AddIOp>(number, getIndex(1));
    for (size_t level : llvm::seq<size_t>(1, levels.size()))
      when(compare(Relation::eq,
                   apply<arith::RemUIOp>(done, getIndex(spans[level])),
                   getIndex(0)),
           [&] { move(levels[level - 1], levels[level]); });
  });
  for (size_t level : llvm::reverse(llvm::seq<size_t>(1, levels.size())))
    when(reaches(spans[level]),
         [&] { move(levels[level], levels[level - 1]); });
}

void CPUEmitter::emitFoldsAcross(const Frame &frame) {
  for (FoldOp fold : kernel.getOps<FoldOp>()) {
    Values arrays = allocateArrays(fold.getResults(), lanes);
    totals[fold] = arrays;
    when(isFoldingPass(fold, frame), [&] { foldAcross(fold, arrays, frame); });
    if (isCut())
      when(apply<arith::XOrIOp>(isWhole(frame), getBool(true)), [&] {
        emitSlots(frame, [&](Frame &at) {
          storeArrays(joinPieces(fold, loadArrays(arrays, at), at), arrays, at);
        });
      });
  }

  Block &body = *kernel.getBody();
  auto isAfter = [&](Operation *op) { return indexing.isAfterFolds(op); };
  when(isWritingPass(frame), [&] {
    if (indexing.getRevisitedLoops().empty())
      return emitRows(frame, {});
    Blocks blocks(*this, indexing.getRevisitedLoops(), blockRows, frame);
    emitFor(getIndex(0), blocks.getCount(), [&](Value number) {
      Frame block = frame;
      Range range = blocks.enter(number, block);
      emitVectors(*row, getStrip(block), block, [&](Frame &at) {
        emitOps(body, at, std::not_fn(isAfter));
        emitFor(range.begin, range.end, [&](Value index) {
          at.symbols[blocks.getInnerLoop().name] = index;
          emitOps(body, at, isAfter);
        });
      });
    });
  });
}
