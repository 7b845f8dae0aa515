//===- Refiner.cpp - Choosing the loops that simplify a kernel's indices --===//

#include "Refiner.h"

using namespace argand;
using namespace mlir;

Refiner::Refiner(const Group &group, const Facts &facts) : facts(facts) {
  spaces.try_emplace(nullptr, group.domain, "#i");
  if (group.traversal.kind == Traversal::Kind::Scan)
    scanLoop = getKernelSpace().getPositions()[0][group.traversal.axes[0]];
}

const IterationSpace &Refiner::getFoldSpace(ReduceOp op,
                                            ArrayRef<SizeExpr> sizes) {
  std::string prefix = "#k" + std::to_string(spaces.size()) + ".";
  return spaces.try_emplace(op, sizes, prefix).first->second;
}

bool Refiner::refine() {
  if (!refinement)
    return false;
  std::exchange(refinement, nullptr)();
  return true;
}

/// If the expression is just the index of a loop that may be refined, that
/// loop and its space.
std::pair<IterationSpace *, const Loop *>
Refiner::findLoop(const SizeExpr &expr) {
  if (std::optional<Atom> atom = expr.getAtom();
      atom && atom->isSymbol() && expr != scanLoop)
    for (auto &[owner, space] : spaces)
      if (const Loop *loop = space.findLoop(atom->getName()))
        return {&space, loop};
  return {};
}

bool Refiner::divides(const SizeExpr &factor, const SizeExpr &extent) const {
  auto [quotient, remainder] = extent.divide(factor);
  return factor != 0 && extent != 0 && remainder == 0 &&
         facts.provesNonNegative(factor) && facts.provesNonNegative(quotient);
}

void Refiner::suggestSplitting(const SizeExpr &expr) {
  expr.walk([&](const Atom &atom) {
    if (refinement || !atom.isDivision())
      return;
    auto [space, loop] = findLoop(atom.getLhs());
    if (loop && divides(atom.getRhs(), loop->extent))
      refinement = [space, name = loop->name, factor = atom.getRhs()] {
        space->split(name, factor);
      };
  });
}

void Refiner::suggestUnrolling(const SizeExpr &position,
                               const SizeExpr &pieceSize) {
  if (pieceSize != 1 && findLoop(position).second) {
    auto [space, loop] = findLoop(position);
    if (divides(pieceSize, loop->extent) &&
        space->canUnroll(floorDiv(loop->extent, pieceSize)))
      suggestSplitting(floorDiv(position, pieceSize));
    return;
  }
  suggestSplitting(position);
  if (refinement || pieceSize == 0)
    return;
  auto [space, loop] = findLoop(position.divide(pieceSize).first);
  // A fold must keep a loop.
  if (loop && space->canUnroll(loop->extent) &&
      (space == &getKernelSpace() || space->getLoops().size() > 1))
    refinement = [space, name = loop->name] { space->unroll(name); };
}
