//===- Cost.cpp - Rough costs, in units of one addition -------------------===//

#include "argand/Codegen/Cost.h"

#include "RarePaths.h"
#include "ScalarLowering.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace argand;
using namespace mlir;

static SizeExpr getOpCost(Operation *op) {
  if (auto fold = dyn_cast<FoldOp>(op))
    return product(getExtents(fold.getLoops())) *
           (getCost(fold.getBody().front()) +
            getCost(fold.getCombiner().front()));
  if (auto branch = dyn_cast<BranchOp>(op))
    return 1 + max(getCost(branch.getThenRegion().front()),
                   getCost(branch.getElseRegion().front()));
  if (auto lookup = dyn_cast<LookupOp>(op))
    return 4 + getCost(lookup.getBody().front());
  if (auto prefix = dyn_cast<PrefixOp>(op))
    return 4 * getCost(prefix.getCombiner().front());
  if (isa<AccumulateOp, SortRowsOp>(op))
    return 32;
  if (isa<arith::ConstantOp, arith::BitcastOp, YieldOp>(op))
    return 0;
  if (isa<arith::DivFOp, math::SqrtOp>(op))
    return 8;
  if (isa<arith::RemFOp>(op) ||
      (isa<math::MathDialect>(op->getDialect()) && !isExactInHardware(op)))
    return 80;
  return 1;
}

SizeExpr argand::getCost(Block &block) {
  SizeExpr cost;
  RareOps rare = findRareOps(block);
  for (Operation &op : block)
    if (!rare.contains(&op))
      cost = cost + getOpCost(&op);
  return cost;
}

SizeExpr argand::getCost(KernelOp kernel) {
  SizeExpr points = product(getExtents(kernel.getLoops()));
  SizeExpr cost = points * getCost(*kernel.getBody());
  return cost.isValid() ? cost : points;
}

bool argand::isArithmeticBound(KernelOp kernel) {
  return getCost(*kernel.getBody()).getConstant() > 80;
}
