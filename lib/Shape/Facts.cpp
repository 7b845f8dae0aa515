//===- Facts.cpp - Recording what is known about symbols ------------------===//

#include "argand/Shape/Facts.h"

#include "llvm/ADT/STLExtras.h"

using namespace argand;
using llvm::ArrayRef;

Shape argand::getIndices(ArrayRef<Loop> loops) {
  return Shape(llvm::map_range(loops, std::mem_fn(&Loop::getIndex)));
}

Shape argand::getExtents(ArrayRef<Loop> loops) {
  return Shape(llvm::map_range(loops, std::mem_fn(&Loop::extent)));
}

Substitution argand::bindLoops(ArrayRef<Loop> loops,
                               ArrayRef<SizeExpr> values) {
  Substitution result;
  for (auto [loop, value] : llvm::zip_equal(loops, values))
    result.emplace(loop.name, value);
  return result;
}

void Facts::addLoops(ArrayRef<Loop> loops) {
  for (const Loop &loop : loops)
    ranges[loop.name] = {0, simplify(loop.extent) - 1};
}

void Facts::assume(const Predicate &predicate) {
  for (const Predicate &conjunct : predicate.getConjuncts()) {
    Predicate current = conjunct.mapSizes(
        [&](const SizeExpr &size) { return size.substitute(solved); });
    if (!current.isValid() || current.isTrue())
      continue;
    if (current.getKind() == Predicate::Kind::All)
      assume(current);
    else if (current.getKind() != Predicate::Kind::Zero ||
             !solveForSymbol(current.getExpr()))
      record(current);
  }
}

/// Eliminates a symbol that `zero == 0` gives in terms of the others.
bool Facts::solveForSymbol(const SizeExpr &zero) {
  for (const Term &term : llvm::reverse(zero.getTerms())) {
    if (std::abs(term.coefficient) != 1 || term.factors.size() != 1 ||
        !term.factors[0].isSymbol())
      continue;
    std::string name = term.factors[0].getName().str();
    SizeExpr value = (SizeExpr(term) - zero) * term.coefficient;
    // A symbol is a better name for a size than a division that equals it.
    bool polynomial = true;
    value.walk([&](const Atom &atom) { polynomial &= atom.isSymbol(); });
    if (!polynomial || value.mentions(name))
      continue;

    Substitution step = {{name, value}};
    for (auto &entry : solved)
      entry.second = entry.second.substitute(step);
    solved.emplace(name, value);
    for (const Predicate &earlier : std::exchange(assumptions, {}))
      assume(earlier);
    if (!term.factors[0].isSigned())
      assume(Predicate::lessEqual(0, value));
    return true;
  }
  return false;
}

void Facts::record(const Predicate &predicate) {
  if (!llvm::is_contained(assumptions, predicate))
    assumptions.push_back(predicate);
  if (predicate.getKind() != Predicate::Kind::NonNegative)
    return;

  auto getRange = [&](const Atom &symbol) -> Range & {
    Range initial;
    if (!symbol.isSigned())
      initial.lower = 0;
    return ranges.try_emplace(symbol.getName().str(), initial).first->second;
  };
  int64_t tail = predicate.getExpr().getConstantTerm();
  SizeExpr head = predicate.getExpr() - tail;
  if (std::optional<Atom> atom = head.getAtom(); atom && atom->isSymbol()) {
    Range &range = getRange(*atom);
    range.lower = std::max(range.lower.value_or(-tail), -tail);
  } else if (atom = (-head).getAtom(); atom && atom->isSymbol()) {
    Range &range = getRange(*atom);
    if (!range.upper || range.upper->getConstant() > tail)
      range.upper = tail;
  }
}
