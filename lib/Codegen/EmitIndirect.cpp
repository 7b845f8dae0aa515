//===- EmitIndirect.cpp - Positions and errors that come from data --------===//

#include "Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace argand;
using namespace mlir;

/// Names the values in the frame, and returns where all are within their
/// extents. As an unsigned number, a negative value is past any.
Value Emitter::bindValues(ArrayRef<Loop> loops, ValueRange values,
                          Operation *user, Frame &frame) {
  Value fits = getBool(true);
  for (auto [loop, value] : llvm::zip_equal(loops, values)) {
    Value extent = emitLaneSizes(indexing.collapse(loop.extent, user), frame);
    Value index = frame.symbols[loop.name] = frame.values.at(value);
    fits = apply<arith::AndIOp>(
        compare(arith::CmpIPredicate::ult, index, extent), fits);
  }
  return fits;
}

Emitter::Values Emitter::emitLookup(LookupOp op, Frame frame) {
  Value fits = bindValues(op.getLoops(), op.getIndices(), op, frame);
  SmallVector<Type> types = getRegisterTypes(op, frame.lanes);
  Values results = emitWhere(fits, frame, types, [&](Frame &inner) {
    return emitRegion(op.getBody(), inner);
  });
  if (getLanes(fits) > 1)
    for (Value &result : results)
      result = choose(fits, result,
                      arith::ConstantOp::create(
                          builder, builder.getZeroAttr(result.getType())));
  return results;
}

void Emitter::emitAccumulate(AccumulateOp op, Frame frame) {
  Value fits = bindValues(op.getLoops(), op.getIndices(), op, frame);
  emitWhere(fits, frame, {}, [&](Frame &inner) {
    emitUpdate(op, spread(inner.values.at(op.getValue()), inner.lanes), inner);
    return Values();
  });
}

void Emitter::emitUpdate(AccumulateOp op, Value value, const Frame &frame) {
  const Access &access = indexing.getAccess(op);
  Words words = getWords(access);
  Value old = readWords(access, words, frame).front();
  if (op.getKind() == Accumulation::Max)
    value = apply<arith::MaxSIOp>(old, value);
  else
    value = isa<FloatType>(words.type) ? apply<arith::AddFOp>(old, value)
                                       : apply<arith::AddIOp>(old, value);
  writeWords(access, words, {value}, frame);
}

void Emitter::emitReport(ReportOp op, const Frame &frame) {
  Value shown = frame.values.at(op.getShown());
  Value fails = apply<arith::XOrIOp>(
      frame.values.at(op.getHolds()),
      getConstant(builder.getBoolAttr(true), getLanes(shown)));
  emitWhere(fails, frame, {}, [&](Frame &inner) {
    if (getLanes(shown) > 1)
      shown = vector::ReductionOp::create(
          builder, vector::CombiningKind::MAXSI,
          choose(inner.mask, shown, getIndex(INT64_MIN)));
    // One store, so that a host that sees the flag also sees the value.
    Value words = vector::FromElementsOp::create(
        builder, VectorType::get(2, shown.getType()), {getIndex(1), shown});
    LLVM::StoreOp::create(
        builder, words,
        addresses[cast<BlockArgument>(op.getBuffer()).getArgNumber()],
        /*alignment=*/16);
    return Values();
  });
}
