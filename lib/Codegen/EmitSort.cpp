//===- EmitSort.cpp - One round of a merge sort ---------------------------===//
//
// A round merges each two sorted runs of a row into one. Any piece of the
// merged run can be made alone: a binary search finds how many of the elements
// before it came from the left run, and the merge goes on from there. So a few
// long rows keep as many threads busy as many short ones do.
//
//===----------------------------------------------------------------------===//

#include "Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace argand;
using namespace mlir;

void Emitter::emitMerge(Value begin, int64_t count, const Frame &frame) {
  enum : uint8_t { Payload, Keys, MergedPayload, MergedKeys };
  auto real = [&](Value value) { return Real(builder, value); };
  const Loop &rows = indexing.getLoops(kernel)[0];
  Real n = real(emitSize(indexing.getLoops(kernel)[1].extent, frame));
  Real row = real(frame.symbols.lookup(rows.name)) * n;
  Real run = real(runLength), one = n.integer(1), zero = n.integer(0);

  auto locate = [&](unsigned buffer, const Real &position) {
    return getAddress({kernel.getBuffers()[buffer]}, row + position);
  };
  auto read = [&](unsigned buffer, const Real &position) {
    Type type = getTensorType(kernel.getBuffers()[buffer]).getScalarType();
    return real(LLVM::LoadOp::create(builder, type, locate(buffer, position)));
  };

  // The piece lies within one pair of runs, or holds whole pairs.
  OpBuilder::InsertionGuard guard(builder);
  Real pair = run << 1, step = min(pair, n.integer(count));
  Real end = min(real(begin) + n.integer(count), n);
  auto parts = scf::ForOp::create(builder, begin, end, step);
  builder.setInsertionPointToStart(parts.getBody());
  Real first = real(parts.getInductionVar()), start = first & -pair;
  Real middle = min(start + run, n), stop = min(middle + run, n);

  // With the left run at i, the right one is at `sum - i`.
  Real sum = middle + first;
  Type i64 = builder.getI64Type();
  auto search = scf::WhileOp::create(
      builder, TypeRange{i64, i64},
      ValueRange{max(start, sum - stop), min(first, middle)},
      [&](OpBuilder &, Location, ValueRange bounds) {
        scf::ConditionOp::create(builder, real(bounds[0]) < real(bounds[1]),
                                 bounds);
      },
      [&](OpBuilder &, Location, ValueRange bounds) {
        Real low = real(bounds[0]), high = real(bounds[1]);
        Real i = (low + high) >> 1;
        Real isTaken = read(Keys, i) <= read(Keys, sum - i - one);
        scf::YieldOp::create(builder, ValueRange{select(isTaken, i + one, low),
                                                 select(isTaken, high, i)});
      });

  Real left = real(search.getResult(0));
  scf::ForOp::create(
      builder, first, min(first + step, end), one, ValueRange{left, sum - left},
      [&](OpBuilder &, Location, Value position, ValueRange heads) {
        Real i = real(heads[0]), j = real(heads[1]);
        Real a = read(Keys, min(i, n - one)), b = read(Keys, min(j, n - one));
        // Arithmetic keeps this free of branches, which could not be predicted.
        Real isLeft = (i < middle) & ((stop <= j) | (a <= b));
        Real taken = select(isLeft, one, zero), from = j + ((i - j) & -taken);
        for (auto [source, target] :
             {std::pair(Keys, MergedKeys), {Payload, MergedPayload}})
          LLVM::StoreOp::create(builder, read(source, from),
                                locate(target, real(position)));
        scf::YieldOp::create(builder, ValueRange{i + taken, j + one - taken});
      });
}
