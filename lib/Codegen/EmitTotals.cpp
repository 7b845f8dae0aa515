//===- EmitTotals.cpp - What folds and prefixes need on every target ------===//

#include "Emitter.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace argand;
using namespace mlir;

Emitter::Values Emitter::combine(Region &combiner, ValueRange a, ValueRange b,
                                 Frame frame) {
  for (auto [argument, value] :
       llvm::zip_equal(combiner.getArguments(), llvm::concat<Value>(a, b)))
    frame.values[argument] = value;
  frame.lanes = getLanes(a.front());
  return emitRegion(combiner, std::move(frame));
}

Emitter::Values Emitter::getIdentity(Operation *op, unsigned lanes) {
  Values identity;
  for (auto [type, number] : llvm::zip_equal(
           op->getResultTypes(), op->getAttrOfType<ArrayAttr>("identity")))
    identity.push_back(getConstant(getScalarAttr(type, number), lanes));
  return identity;
}

//===----------------------------------------------------------------------===//
// Arrays of registers
//===----------------------------------------------------------------------===//

Emitter::Values Emitter::allocateArrays(ValueRange values, unsigned lanes) {
  return llvm::map_to_vector(values, [&](Value value) {
    return allocate(getRegisterType(value.getType(), lanes), vectorCount);
  });
}

static Type getArrayElement(Value array) {
  return array.getDefiningOp<LLVM::AllocaOp>().getElemType();
}

/// An array of one is left whole, so that it becomes a register.
static Value getSlot(ImplicitLocOpBuilder &builder, Value array, int64_t count,
                     Value number) {
  if (count == 1)
    return array;
  return LLVM::GEPOp::create(builder, array.getType(), getArrayElement(array),
                             array, number);
}

Emitter::Values Emitter::loadArrays(ValueRange arrays, const Frame &frame) {
  return llvm::map_to_vector(arrays, [&](Value array) -> Value {
    return LLVM::LoadOp::create(
        builder, getArrayElement(array),
        getSlot(builder, array, vectorCount, frame.vector));
  });
}

void Emitter::storeArrays(ValueRange values, ValueRange arrays,
                          const Frame &frame) {
  for (auto [value, array] : llvm::zip_equal(values, arrays))
    LLVM::StoreOp::create(builder, spread(value, frame.lanes),
                          getSlot(builder, array, vectorCount, frame.vector));
}

//===----------------------------------------------------------------------===//
// Folds
//===----------------------------------------------------------------------===//

/// Adding to one running total loses accuracy in step with the number of terms.
/// A product gains nothing from any order.
bool Emitter::addsFloats(FoldOp fold) {
  return llvm::any_of(getYielded(fold.getCombiner()), [](Value value) {
    auto sum = value.getDefiningOp<arith::AddFOp>();
    return sum && isa<BlockArgument>(sum.getLhs());
  });
}

Emitter::Values Emitter::accumulate(FoldOp fold, Value count,
                                    const SizeExpr &bound,
                                    ArrayRef<int64_t> blocks, unsigned lanes,
                                    const Frame &frame, LoopBody body) {
  SmallVector<int64_t> strides = {1};
  for (int64_t block : blocks) {
    if (!addsFloats(fold) ||
        bound.getConstant().value_or(INT64_MAX) <= strides.back() * block)
      break;
    strides.push_back(strides.back() * block);
  }

  Values identity = getIdentity(fold, lanes);
  OpBuilder::InsertionGuard guard(builder);
  SmallVector<scf::ForOp> nest;
  Value begin = getIndex(0), end = count;
  for (int64_t stride : llvm::reverse(strides)) {
    Value step = getIndex(stride);
    nest.push_back(scf::ForOp::create(builder, begin, end, step, identity));
    builder.setInsertionPointToEnd(nest.back().getBody());
    begin = nest.back().getInductionVar();
    if (stride > 1)
      end = apply<arith::MinSIOp>(apply<arith::AddIOp>(begin, step), end);
  }
  if (foldUnrolling > 0 && !count.getDefiningOp<arith::ConstantOp>())
    unroll(nest.back(), foldUnrolling);
  Values total = body(begin);
  for (scf::ForOp level : llvm::reverse(nest)) {
    builder.setInsertionPointToEnd(level.getBody());
    scf::YieldOp::create(
        builder,
        combine(fold.getCombiner(), level.getRegionIterArgs(), total, frame));
    total = level.getResults();
  }
  return total;
}

Emitter::Values Emitter::foldLanes(FoldOp fold, Values totals,
                                   const Frame &frame) {
  for (int64_t half = getLanes(totals.front()) / 2; half > 0; half /= 2) {
    auto take = [&](int64_t first) {
      auto picks = llvm::to_vector(llvm::seq(first, first + half));
      return llvm::map_to_vector(totals, [&](Value v) -> Value {
        if (half == 1)
          return vector::ExtractOp::create(builder, v, picks);
        return vector::ShuffleOp::create(builder, v, v, picks);
      });
    };
    Values lower = take(0);
    totals = combine(fold.getCombiner(), lower, take(half), frame);
  }
  return totals;
}

//===----------------------------------------------------------------------===//
// Prefixes
//===----------------------------------------------------------------------===//

Emitter::Values Emitter::getCarries(PrefixOp op, const Frame &frame) {
  Values &arrays = carries[op];
  if (arrays.empty())
    arrays = allocateArrays(op.getResults(), frame.lanes);
  return arrays;
}

Emitter::Values Emitter::emitPrefix(PrefixOp op, const Frame &frame) {
  Values step = llvm::map_to_vector(op.getInputs(), [&](Value input) {
    return spread(frame.values.at(input), frame.lanes);
  });
  Values arrays = getCarries(op, frame), earlier = loadArrays(arrays, frame);
  auto total = [&] {
    Values totals = combine(op.getCombiner(), earlier, step, frame);
    storeArrays(totals, arrays, frame);
    return totals;
  };
  auto scan = [&] {
    Values totals =
        combine(op.getCombiner(), earlier, scanStep(op, step, frame), frame);
    storeArrays(llvm::map_to_vector(
                    totals, [&](Value v) { return spreadLast(v, frame); }),
                arrays, frame);
    return totals;
  };
  if (!totalsByLane(op))
    return scan();
  return emitIf(isTotalingPass(op, frame), getRegisterTypes(op, frame.lanes),
                total, scan);
}
