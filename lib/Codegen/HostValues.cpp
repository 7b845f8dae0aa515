//===- HostValues.cpp - Numbers that need no kernel -----------------------===//

#include "argand/Codegen/HostValues.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/SetVector.h"

using namespace argand;
using namespace mlir;

/// `SizeWriter::getScalar` must have an opcode for each op that this admits.
static bool isHostArithmetic(Operation &op) {
  using namespace arith;
  auto isHeld = [](Type type) {
    return type.isF64() || type.isInteger(64) || type.isInteger(1);
  };
  if (!llvm::all_of(op.getOperandTypes(), isHeld) ||
      !llvm::all_of(op.getResultTypes(), isHeld))
    return false;
  if (auto test = dyn_cast<CmpFOp>(op))
    return test.getPredicate() <= CmpFPredicate::OLE
               ? test.getPredicate() != CmpFPredicate::AlwaysFalse
               : test.getPredicate() == CmpFPredicate::UNE;
  if (isa<arith::ConstantOp, SelectOp, YieldOp>(op))
    return true;
  if (llvm::any_of(op.getOperandTypes(), [](Type t) { return t.isInteger(1); }))
    return isa<AndIOp, OrIOp, XOrIOp, ExtUIOp, UIToFPOp>(op);
  if (auto test = dyn_cast<CmpIOp>(op))
    return test.getPredicate() <= CmpIPredicate::sge;
  return isa<AddIOp, SubIOp, MulIOp, FloorDivSIOp, MinSIOp, MaxSIOp, SIToFPOp,
             FPToSIOp, AddFOp, SubFOp, MulFOp, DivFOp, NegFOp, MinimumFOp,
             MaximumFOp, math::PowFOp, math::AbsFOp, math::FloorOp,
             math::CeilOp, math::TruncOp, math::RoundEvenOp, math::SqrtOp,
             math::ExpOp, math::LogOp, math::Log2Op>(op);
}

bool argand::isHostValue(Value tensor) {
  llvm::SetVector<Value> needed;
  needed.insert(tensor);
  for (size_t next = 0; next < needed.size(); ++next) {
    Value value = needed[next];
    if (isScalarArgument(value) || value.getDefiningOp<IndexOp>())
      continue;
    auto map = value.getDefiningOp<MapOp>();
    if (!map || !llvm::all_of(map.getBody().front(), isHostArithmetic))
      return false;
    needed.insert_range(map.getInputs());
  }
  return true;
}
