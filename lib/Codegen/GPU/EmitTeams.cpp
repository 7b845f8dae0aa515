//===- EmitTeams.cpp - Threads that share a reduction or a scan -----------===//
//
// A thread's number has the digits (piece, band, member, column). A band is
// `width` items side by side, and a `team` of members shares each of them:
//
//   fold along a row     width 1, and a team of 1, 2, 4, 32 or 256 by length
//   fold across rows     width 32, or 4 or 8 for few columns; a team of 1,
//                        or the rest of the block if the columns are long
//   scan                 width 1; a warp along a row, a thread across rows
//
// The host picks these from the sizes, so one function serves them all. A team
// lies within a warp and combines by shuffles, or else its band is the whole
// block, whose warps then meet in shared memory.
//
//===----------------------------------------------------------------------===//

#include "GPUEmitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace argand;
using namespace mlir;
using Relation = arith::CmpIPredicate;

/// About the threads that a large GPU runs at once.
static constexpr int64_t residentThreads = 1 << 18;
/// The fewest steps of each thread that repay a piece of its own.
static constexpr int64_t minFoldSteps = 16, minScanSteps = 64;
/// The most steps in which one team joins the pieces of a scan.
static constexpr int64_t maxJoinSteps = 128;
/// The shortest columns that several warps share.
static constexpr int64_t minSharedColumn = 128;
/// How many terms a thread adds in turn, and then how many of those sums.
static constexpr int64_t cascade[] = {16, 32};

/// 1 if the size is at least `bound`, or else 0.
static SizeExpr reaches(const SizeExpr &size, int64_t bound) {
  return min(floorDiv(size, bound), 1);
}

/// The steps of a nest of loops that one thread takes. Members and pieces take
/// turns, so that neighboring threads stay side by side in memory.
class GPUEmitter::Walk {
public:
  Walk(GPUEmitter &emitter, ArrayRef<Loop> loops, const Frame &frame)
      : emitter(emitter), inner(loops.back()), digits(loops),
        stride(emitter.pieces * emitter.team) {
    if (hasLanes())
      digits.back().extent = floorDiv(inner.extent, emitter.schedule.lanes);
    first = emitter.apply<arith::AddIOp>(
        emitter.apply<arith::MulIOp>(frame.piece,
                                     emitter.emitSize(emitter.team, frame)),
        frame.member);
    Value end =
        emitter.emitSize(product(getExtents(digits)) + stride - 1, frame);
    count =
        emitter.divide(emitter.apply<arith::SubIOp>(end, first), stride, frame);
  }

  Value getCount() const { return count; }
  SizeExpr getBound() const {
    return ceilDiv(product(getExtents(digits)),
                   stride.getConstant().value_or(1));
  }

  Frame enter(Value step, Frame frame) const {
    emitter.bindPosition(
        emitter.apply<arith::AddIOp>(
            emitter.apply<arith::MulIOp>(step, emitter.emitSize(stride, frame)),
            first),
        digits, frame);
    if (hasLanes())
      emitter.enterLanes(inner, frame);
    return frame;
  }

private:
  bool hasLanes() const {
    return emitter.schedule.alongRows && emitter.schedule.lanes > 1;
  }

  GPUEmitter &emitter;
  const Loop &inner;
  Loops digits;
  SizeExpr stride;
  Value first, count;
};

//===----------------------------------------------------------------------===//
// Teams
//===----------------------------------------------------------------------===//

bool GPUEmitter::sharesColumns(const Indexing &indexing) {
  return indexing.hasFolds() &&
         reaches(indexing.getRowLength(), minSharedColumn) != 0;
}

void GPUEmitter::chooseFoldTeams() {
  int64_t bytes = 0;
  for (FoldOp fold : kernel.getOps<FoldOp>())
    for (Type type : fold.getResultTypes())
      bytes += blockSize * getByteWidth(type);
  int64_t threads = bytes <= maxSharedBytes ? blockSize : warpSize;
  SizeExpr length = indexing.getRowLength(), largest = threads, isLarge;

  if (schedule.alongRows) {
    length = derive("length", floorDiv(length, schedule.lanes));
    // A block on each row keeps few enough rows in flight for the caches to
    // hold them until they are read again.
    bool rereads =
        indexing.getLevelCount() > 1 || !indexing.getRevisitedLoops().empty();
    isLarge = reaches(length, rereads ? 512 : 2048);
    team = 1 + reaches(length, 2) + 2 * reaches(length, 3) +
           28 * reaches(length, warpSize) + (threads - warpSize) * isLarge;
  } else if (sharesColumns(indexing)) {
    length = derive("length", length);
    const SizeExpr &columns = digits.back().extent;
    width = derive("width",
                   4 + 4 * reaches(columns, 5) + 24 * reaches(columns, 16));
    largest = floorDiv(threads, width);
    isLarge = reaches(length, minSharedColumn);
    team = 1 + (largest - 1) * isLarge;
  }
  spansWarps = threads > warpSize && isLarge != 0;
  team = derive("team", team);
  bands = derive("bands", ceilDiv(work * indexing.hasPoints(), width));
  if (isLarge != 0)
    cutIntoPieces(work, {floorDiv(length, minFoldSteps * largest),
                         floorDiv(residentThreads / threads, max(bands, 1))});
  work = pieces * bands * team * width;
  if (team != 1)
    work = ceilDiv(work, warpSize) * warpSize;
}

void GPUEmitter::chooseScanTeams() {
  scanThreads = schedule.alongRows ? warpSize : 1;
  team = scanThreads;
  bands = derive("bands", work);
  // Pieces read their row twice, so fewer than four gain nothing, and they wait
  // until most of the GPU would idle.
  cutIntoPieces(
      bands,
      {4 * floorDiv(indexing.getRowLength(), 4 * minScanSteps * scanThreads),
       4 * floorDiv(residentThreads / scanThreads / 8, max(bands, 1)),
       maxJoinSteps * scanThreads});
  work = pieces * bands * team;
}

Value GPUEmitter::joinTeam(Value number, Frame &frame) {
  Loops places = {{"#piece", pieces},
                  {"#band", bands},
                  {"#member", team},
                  {"#column", width}};
  bool isPadded = indexing.hasFolds() && team != 1;
  bool hasPiece = isCut() || isPadded;
  bindPosition(narrow(number), ArrayRef(places).drop_front(!hasPiece), frame);
  Value isActive = getBool(true);
  auto clamp = [&](const SizeExpr &index, const SizeExpr &count) {
    Value value = emitSize(index, frame), last = emitSize(count - 1, frame);
    isActive =
        apply<arith::AndIOp>(compare(Relation::sle, value, last), isActive);
    return apply<arith::MinSIOp>(value, last);
  };
  if (hasPiece)
    frame.piece = isPadded ? clamp(places[0].getIndex(), pieces)
                           : frame.symbols.lookup(places[0].name);
  frame.item = width == 1
                   ? frame.symbols.lookup(places[1].name)
                   : clamp(places[1].getIndex() * width + places[3].getIndex(),
                           product(getExtents(digits)));
  if (team != 1)
    frame.member = frame.symbols.lookup(places[2].name);
  frame.isLeader = apply<arith::AndIOp>(
      compare(Relation::eq, frame.member, getIndex(0)), isActive);
  return isActive;
}

//===----------------------------------------------------------------------===//
// Folds
//===----------------------------------------------------------------------===//

void GPUEmitter::emitFolds(Value isActive, Frame &frame) {
  Block &body = *kernel.getBody();
  auto isAfter = [&](Operation *op) { return indexing.isAfterFolds(op); };
  foldUnrolling = 4;
  emitOps(body, frame, std::not_fn(isAfter));
  bool revisits = !indexing.getRevisitedLoops().empty();
  Value writes = apply<arith::AndIOp>(isWritingPass(frame),
                                      revisits ? isActive : frame.isLeader);
  when(writes, [&] {
    if (!revisits)
      return emitOps(body, frame, isAfter);
    Walk walk(*this, indexing.getRevisitedLoops(), frame);
    unroll(emitFor(getIndex(0), walk.getCount(),
                   [&](Value step) {
                     Frame at = walk.enter(step, frame);
                     emitOps(body, at, isAfter);
                   }),
           2);
  });
}

GPUEmitter::Values GPUEmitter::emitFold(FoldOp fold, const Frame &frame) {
  Values own = emitIf(
      isFoldingPass(fold, frame), getRegisterTypes(fold, frame.lanes), [&] {
        Walk walk(*this, indexing.getLoops(fold), frame);
        Values totals = accumulate(
            fold, walk.getCount(), walk.getBound(), cascade, schedule.lanes,
            frame, [&](Value step) {
              return emitRegion(fold.getBody(), walk.enter(step, frame));
            });
        if (schedule.alongRows)
          totals = foldLanes(fold, totals, frame);
        return foldTeam(fold, totals, frame);
      });
  return joinPieces(fold, own, frame);
}

GPUEmitter::Values GPUEmitter::foldPieces(FoldOp fold, const Frame &frame,
                                          LoopBody body) {
  Value count = divide(
      apply<arith::SubIOp>(emitSize(pieces + team - 1, frame), frame.member),
      team, frame);
  Values totals =
      accumulate(fold, count, pieces, {cascade[0]}, 1, frame, [&](Value step) {
        return body(apply<arith::AddIOp>(
            apply<arith::MulIOp>(step, emitSize(team, frame)), frame.member));
      });
  return foldTeam(fold, totals, frame);
}

/// Leaves the team's total in each of its members.
GPUEmitter::Values GPUEmitter::foldTeam(FoldOp fold, Values totals,
                                        const Frame &frame) {
  if (team == 1)
    return totals;
  auto combineIf = [&](Value condition, function_ref<Values()> combined) {
    totals = emitIf(condition, fold.getResultTypes(), combined,
                    [&] { return totals; });
  };
  Value nearest = emitSize(width, frame), span = emitSize(width * team, frame);
  for (int32_t distance = 1; distance < warpSize; distance *= 2) {
    Value isInTeam = apply<arith::AndIOp>(
        compare(Relation::sge, getIndex(distance), nearest),
        compare(Relation::slt, getIndex(distance), span));
    combineIf(isInTeam, [&] {
      Values others = llvm::map_to_vector(totals, [&](Value value) {
        return shuffle(value, gpu::ShuffleMode::XOR, distance);
      });
      return combine(fold.getCombiner(), totals, others, frame);
    });
  }
  if (spansWarps)
    combineIf(compare(Relation::eq, span, getIndex(blockSize)),
              [&] { return foldWarps(fold, totals, frame); });
  return totals;
}

/// Each thread combines what the threads at its place in every warp have.
GPUEmitter::Values GPUEmitter::foldWarps(FoldOp fold, const Values &totals,
                                         const Frame &frame) {
  auto locate = [&](Value result, Value thread) {
    return getSharedCell(result, result.getType(), blockSize, thread);
  };
  Value thread = getGridValue<gpu::ThreadIdOp>();
  for (auto [total, result] : llvm::zip_equal(totals, fold.getResults()))
    LLVM::StoreOp::create(builder, total, locate(result, thread));
  gpu::BarrierOp::create(builder);

  Value place = apply<arith::AndIOp>(thread, getIndex(warpSize - 1));
  SmallVector<Values> parts;
  for (int64_t first = 0; first < blockSize; first += warpSize)
    parts.push_back(
        llvm::map_to_vector(fold.getResults(), [&](Value result) -> Value {
          return LLVM::LoadOp::create(
              builder, result.getType(),
              locate(result, apply<arith::AddIOp>(place, getIndex(first))));
        }));
  // The block's next item writes the same arrays.
  gpu::BarrierOp::create(builder);
  for (size_t half = parts.size() / 2; half > 0; half /= 2)
    for (size_t part : llvm::seq(half))
      parts[part] =
          combine(fold.getCombiner(), parts[part], parts[part + half], frame);
  return parts.front();
}

//===----------------------------------------------------------------------===//
// Scans
//===----------------------------------------------------------------------===//

void GPUEmitter::emitScan(const Loop &loop, const Frame &frame) {
  beginScan(frame);
  when(isScanningPass(), [&] {
    auto [first, last] = getPiece(ceilDiv(loop.extent, scanThreads), frame);
    Value end = emitSize(loop.extent, frame);
    emitFor(first, last, [&](Value step) {
      Value index = apply<arith::AddIOp>(
          apply<arith::MulIOp>(step, getIndex(scanThreads)), frame.member);
      Value writes = isWritingPass(frame);
      // Threads past the end must join the shuffles, so they repeat the last.
      if (scanThreads > 1) {
        writes =
            apply<arith::AndIOp>(compare(Relation::slt, index, end), writes);
        index = apply<arith::MinSIOp>(index,
                                      apply<arith::SubIOp>(end, getIndex(1)));
      }
      Frame at = frame;
      at.symbols[loop.name] = index;
      emitOps(*kernel.getBody(), at, std::not_fn(isWrite));
      when(writes, [&] { emitOps(*kernel.getBody(), at, isWrite); });
    });
  });
  endScan(frame);
}

GPUEmitter::Values GPUEmitter::scanStep(PrefixOp op, Values values,
                                        const Frame &frame) {
  for (int32_t distance = 1; distance < scanThreads; distance *= 2) {
    Value hasEarlier = compare(Relation::sge, frame.member, getIndex(distance));
    Values earlier = getIdentity(op, 1);
    for (auto [shifted, value] : llvm::zip_equal(earlier, values))
      shifted = choose(hasEarlier,
                       shuffle(value, gpu::ShuffleMode::UP, distance), shifted);
    values = combine(op.getCombiner(), earlier, values, frame);
  }
  return values;
}

Value GPUEmitter::spreadLast(Value value, const Frame &) {
  return scanThreads > 1 ? shuffle(value, gpu::ShuffleMode::IDX, warpSize - 1)
                         : value;
}

/// The value of another thread of the warp. One instruction moves 32 bits.
Value GPUEmitter::shuffle(Value value, gpu::ShuffleMode mode,
                          int32_t distance) {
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
