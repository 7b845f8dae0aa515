//===- Restate.cpp - Conditions as a person would put them ----------------===//

#include "argand/Shape/Solver.h"

#include "../Replace.h"
#include "llvm/ADT/STLExtras.h"

using namespace argand;
using Kind = Atom::Kind;
using Test = Predicate::Kind;

/// Whether the expression contains a division, or else a minimum or maximum.
static bool contains(const SizeExpr &expr, bool division) {
  bool found = false;
  expr.walk([&](const Atom &atom) {
    found |= !atom.isSymbol() && atom.isDivision() == division;
  });
  return found;
}

/// Rewrites `factor*atom + rest`, compared with zero, without the atom.
static std::optional<Predicate> remove(Test test, int64_t factor,
                                       const Atom &atom, const SizeExpr &rest) {
  const SizeExpr &a = atom.getLhs(), &b = atom.getRhs();
  if (!atom.isDivision()) {
    bool isMin = atom.getKind() == Kind::Min;
    if (test == Test::NonNegative && isMin == (factor > 0) &&
        !contains(rest, /*division=*/false))
      return Predicate::all({Predicate::lessEqual(0, a * factor + rest),
                             Predicate::lessEqual(0, b * factor + rest)});
    for (const auto &[side, other] : {std::pair(a, b), {b, a}})
      if (test == Test::Zero && side * factor + rest == 0)
        return isMin ? Predicate::lessEqual(side, other)
                     : Predicate::lessEqual(other, side);
    return std::nullopt;
  }
  if (atom.getKind() != Kind::FloorDiv || b.getConstant().value_or(0) <= 0 ||
      std::abs(factor) != 1 || contains(rest, /*division=*/true))
    return std::nullopt;
  SizeExpr quotient = rest * -factor;
  Predicate reaches = Predicate::lessEqual(quotient * b, a);
  Predicate stays = Predicate::less(a, (quotient + 1) * b);
  if (test == Test::NonNegative)
    return factor > 0 ? reaches : stays;
  if (test == Test::Zero && quotient.getConstant())
    return Predicate::all({reaches, stays});
  return std::nullopt;
}

/// Finds a remainder that is written out, as in `k*(q // k) == q`.
static std::optional<Predicate> findRemainder(Test test, const SizeExpr &expr,
                                              const Atom &atom) {
  if (atom.getKind() != Kind::FloorDiv)
    return std::nullopt;
  const SizeExpr &a = atom.getLhs(), &b = atom.getRhs();
  for (int64_t sign : {1, -1}) {
    SizeExpr rest = expr - (a - b * atom) * sign;
    if (rest.getConstant())
      return Predicate::compare(mod(a, b) * sign + rest,
                                test == Test::NonNegative ? ">="
                                : test == Test::Zero      ? "=="
                                                          : "!=",
                                0);
  }
  return std::nullopt;
}

/// Rounding factors down keeps their product only if it is zero or none
/// changes. That is what `h*w == 16*(h // 4)*(w // 4)` says.
static std::optional<Predicate> findMultiples(const SizeExpr &zero,
                                              const Term &term) {
  SizeExpr whole = term.coefficient, divisor = 1;
  llvm::SmallVector<Predicate> multiples;
  for (const Atom &atom : term.factors) {
    if (!SizeExpr(atom).isPlainlyNonNegative())
      return std::nullopt;
    if (atom.getKind() != Kind::FloorDiv) {
      whole = whole * atom;
      continue;
    }
    whole = whole * atom.getLhs();
    divisor = divisor * atom.getRhs();
    multiples.push_back(Predicate::equal(mod(atom.getLhs(), atom.getRhs()), 0));
  }
  SizeExpr rest = zero - SizeExpr(term);
  if (multiples.size() < 2 || whole + rest * divisor != 0)
    return std::nullopt;
  return Predicate::any({Predicate::equal(rest, 0), Predicate::all(multiples)});
}

Predicate argand::restate(const Predicate &condition) {
  Test test = condition.getKind();
  if (!condition.isComparison())
    return mapParts(condition, restate);
  const SizeExpr &expr = condition.getExpr();
  constexpr unsigned maxWeight = 64;
  if (expr.getWeight() > maxWeight)
    return condition;
  for (const Term &term : expr.getTerms()) {
    if (test == Test::Zero)
      if (std::optional<Predicate> simpler = findMultiples(expr, term))
        return *simpler;
    for (const Atom &atom : term.factors) {
      if (atom.isSymbol())
        continue;
      std::optional<Predicate> simpler = findRemainder(test, expr, atom);
      if (!simpler && term.factors.size() == 1)
        simpler = remove(test, term.coefficient, atom, expr - SizeExpr(term));
      if (simpler && simpler->isValid())
        return restate(*simpler);
    }
  }
  return condition;
}
