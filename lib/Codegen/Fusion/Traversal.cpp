//===- Traversal.cpp - How a kernel has to walk its points ----------------===//

#include "Traversal.h"

using namespace argand;
using namespace mlir;

ScanOp argand::findScan(Operation *op) {
  auto map = dyn_cast<MapOp>(op);
  if (!map || map.getInputs().empty())
    return dyn_cast<ScanOp>(op);
  auto scan = map.getInputs()[0].getDefiningOp<ScanOp>();
  bool isAlone = llvm::all_of(map.getInputs(), [&](Value input) {
    return input.getDefiningOp() == scan;
  });
  return isAlone ? scan : nullptr;
}

Traversal argand::getTraversal(Operation *op) {
  using Kind = Traversal::Kind;
  if (ScanOp scan = findScan(op))
    return {Kind::Scan, {scan.getAxis()}};
  if (auto scatter = dyn_cast<ScatterOp>(op))
    return {Kind::Scatter, llvm::to_vector(scatter.getKeep())};
  if (isa<LibraryOpInterface, ExternalOp>(op))
    return {Kind::Call};
  return {isa<SortOp>(op) ? Kind::Sort : Kind::Map};
}
