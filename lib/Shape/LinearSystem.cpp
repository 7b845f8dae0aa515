//===- LinearSystem.cpp - Sizes as a Presburger problem -------------------===//

#include "LinearSystem.h"

#include "mlir/Analysis/Presburger/IntegerRelation.h"
#include "llvm/ADT/StringSet.h"

using namespace argand;
using namespace mlir::presburger;

static SizeExpr getVariable(const Term &term) {
  return SizeExpr(Term{1, term.factors});
}

void LinearSystem::addRow(const SizeExpr &expr, bool isEquality) {
  if (!expr.isValid() || !fits())
    return;
  rows.emplace_back(expr, isEquality);
  for (const Term &term : expr.getTerms())
    if (!term.factors.empty() &&
        columns.try_emplace(getVariable(term), columns.size()).second)
      describe(getVariable(term));
}

void LinearSystem::describe(const SizeExpr &variable) {
  if (variable.isPlainlyNonNegative())
    addRow(variable, false);
  std::optional<Atom> atom = variable.getAtom();
  if (!atom || atom->isSymbol())
    return;
  const SizeExpr &a = atom->getLhs(), &b = atom->getRhs();
  if (!atom->isDivision()) {
    int64_t sign = atom->getKind() == Atom::Kind::Max ? 1 : -1;
    addRow((variable - a) * sign, false);
    addRow((variable - b) * sign, false);
  } else if (b.getConstant() && atom->getKind() == Atom::Kind::Mod) {
    addRow(a - b * floorDiv(a, b) - variable, true);
  } else if (b.getConstant()) {
    addRow(a - b * variable, false);
    addRow(b * variable + b - 1 - a, false);
  }
}

bool LinearSystem::fits() const {
  return columns.size() <= maxVariables && rows.size() <= maxRows;
}

void LinearSystem::add(const Predicate &condition) {
  for (const Predicate &part : condition.getConjuncts())
    if (part.getKind() == Predicate::Kind::Zero ||
        part.getKind() == Predicate::Kind::NonNegative)
      addRow(part.getExpr(), part.getKind() == Predicate::Kind::Zero);
}

std::optional<Substitution> LinearSystem::findPoint() const {
  IntegerPolyhedron set(PresburgerSpace::getSetSpace(columns.size()));
  for (const auto &[expr, isEquality] : rows) {
    llvm::SmallVector<int64_t> row(columns.size() + 1);
    for (const Term &term : expr.getTerms())
      row[term.factors.empty() ? columns.size()
                               : columns.at(getVariable(term))] =
          term.coefficient;
    if (isEquality)
      set.addEquality(row);
    else
      set.addInequality(row);
  }
  auto sample = set.findIntegerSample();
  if (!sample)
    return std::nullopt;
  Substitution point;
  for (const auto &[variable, column] : columns) {
    const llvm::DynamicAPInt &value = (*sample)[column];
    if (std::optional<Atom> atom = variable.getAtom(); atom && atom->isSymbol())
      point.emplace(atom->getName(), llvm::abs(value) > INT64_MAX
                                         ? SizeExpr::invalid()
                                         : static_cast<int64_t>(value));
  }
  return point;
}

bool LinearSystem::refutes(llvm::ArrayRef<Predicate> assumptions,
                           const SizeExpr &expr, bool isEquality) {
  LinearSystem system;
  system.addRow(expr, isEquality);
  if (!system.fits() || system.columns.empty())
    return false;

  llvm::StringSet<> symbols;
  auto noteSymbol = [&](const Atom &atom) {
    if (atom.isSymbol())
      symbols.insert(atom.getName());
  };
  expr.walk(noteSymbol);
  llvm::SmallVector<bool> tried(assumptions.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (auto [known, done] : llvm::zip_equal(assumptions, tried)) {
      bool isZero = known.getKind() == Predicate::Kind::Zero;
      bool related = false;
      if (!done && (isZero || known.getKind() == Predicate::Kind::NonNegative))
        known.walk(
            [&](const Atom &a) { related |= symbols.contains(a.getName()); });
      if (!related)
        continue;
      done = true;
      LinearSystem larger = system;
      larger.addRow(known.getExpr(), isZero);
      if (!larger.fits())
        continue;
      system = std::move(larger);
      known.walk(noteSymbol);
      grew = true;
    }
  }
  return !system.findPoint();
}
