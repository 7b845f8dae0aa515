//===- EmitScans.cpp - Scans along a row and across rows ------------------===//

#include "CPUEmitter.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace argand;
using namespace mlir;

/// The lanes follow the scan if it is the innermost loop. Otherwise each vector
/// of the strip carries its own totals from row to row.
void CPUEmitter::emitScan(const Frame &frame) {
  const Loop &loop = *indexing.getScanLoop();
  auto emitStep = [&](Frame &at) {
    emitOps(*kernel.getBody(), at, std::not_fn(isWrite));
    when(isWritingPass(at), [&] { emitOps(*kernel.getBody(), at, isWrite); });
  };
  emitSlots(frame, [&](Frame &at) { beginScan(at); });
  when(isScanningPass(), [&] {
    auto [first, last] = getPiece(ceilDiv(loop.extent, scanLanes), frame);
    if (&loop != row) {
      emitFor(first, last, [&](Value index) {
        Frame inner = frame;
        inner.symbols[loop.name] = index;
        emitVectors(*row, getStrip(inner), inner, emitStep);
      });
      return;
    }
    Range range{
        apply<arith::MulIOp>(first, getIndex(lanes)),
        apply<arith::MinSIOp>(apply<arith::MulIOp>(last, getIndex(lanes)),
                              emitSize(loop.extent, frame))};
    when(compare(arith::CmpIPredicate::slt, first, last),
         [&] { emitVectors(loop, range, frame, emitStep); });
  });
  if (isCut())
    emitSlots(frame, [&](Frame &at) { endScan(at); });
}

/// In blocks of 2, 4, 8, ... lanes, the upper half takes in the last of the
/// lower. Unlike shifts, most of these shuffles stay within 128 bits.
CPUEmitter::Values CPUEmitter::scanStep(PrefixOp op, Values values,
                                        const Frame &frame) {
  if (scanLanes == 1)
    return values;
  int64_t count = getLanes(values.front());
  auto pick = [&](const Values &a, const Values &b, int64_t size,
                  function_ref<int64_t(int64_t)> getSource) {
    auto picks = llvm::map_to_vector(llvm::seq(size), getSource);
    Values picked;
    for (auto [first, second] : llvm::zip_equal(a, b))
      picked.push_back(
          vector::ShuffleOp::create(builder, first, second, picks));
    return picked;
  };
  // Values that take two registers are scanned one register at a time.
  if (count == lanes && llvm::any_of(op.getResultTypes(), [](Type type) {
        return type.getIntOrFloatBitWidth() == 64;
      })) {
    int64_t half = count / 2;
    Values lower = scanStep(
        op, pick(values, values, half, [](int64_t lane) { return lane; }),
        frame);
    Values upper = scanStep(
        op,
        pick(values, values, half, [&](int64_t lane) { return half + lane; }),
        frame);
    upper = combine(op.getCombiner(),
                    pick(lower, lower, half, [&](int64_t) { return half - 1; }),
                    upper, frame);
    return pick(lower, upper, count, [](int64_t lane) { return lane; });
  }
  for (int64_t half = 1; half < count; half *= 2) {
    Values earlier =
        pick(values, getIdentity(op, count), count, [&](int64_t lane) {
          return (lane & half) != 0 ? (lane & -half) - 1 : count + lane;
        });
    values = combine(op.getCombiner(), earlier, values, frame);
  }
  return values;
}

Value CPUEmitter::spreadLast(Value value, const Frame &) {
  if (scanLanes == 1)
    return value;
  return vector::ShuffleOp::create(builder, value, value,
                                   SmallVector<int64_t>(lanes, lanes - 1));
}
