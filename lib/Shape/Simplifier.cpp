//===- Simplifier.cpp - Simplifying with what is known --------------------===//

#include "argand/Shape/Facts.h"

#include "llvm/ADT/STLExtras.h"

using namespace argand;
using Kind = Atom::Kind;

/// Simplifying takes time in a high power of an expression's weight, so one
/// that is heavier than any real index is left as it is.
static constexpr unsigned maxSimplifiedWeight = 512;

static unsigned countDivisions(const SizeExpr &expr) {
  unsigned count = 0;
  expr.walk([&](const Atom &atom) { count += atom.isDivision(); });
  return count;
}

bool Facts::isBelow(const SizeExpr &value, const SizeExpr &limit) const {
  return provesNonNegative(value) && provesNonNegative(limit - 1 - value);
}

SizeExpr Facts::rewriteDivision(const Atom &atom) const {
  const SizeExpr &a = atom.getLhs(), &b = atom.getRhs();
  bool isMod = atom.getKind() == Kind::Mod;
  if (isMod && llvm::is_contained(assumptions, Predicate::equal(atom, 0)))
    return 0;
  for (int64_t quotient : {0, -1, 1})
    if (isBelow(a - b * quotient, b))
      return isMod ? a - b * quotient : quotient;

  // Low digits cannot carry: with j < 64, (64*h + j) // 128 is h // 2.
  for (const Term &term : a.getTerms()) {
    SizeExpr digit(Term::gcd(term, b.getContent()));
    if (digit == 1)
      continue;
    auto [high, low] = a.divide(digit);
    if (!isBelow(low, digit))
      continue;
    SizeExpr upper =
        rewrite(SizeExpr::apply(atom.getKind(), high, b.divide(digit).first));
    return isMod ? upper * digit + low : upper;
  }
  return atom;
}

/// Uses a == b * (a // b) + a % b wherever that leaves fewer divisions, which
/// undoes a reshape that another reshape follows.
SizeExpr Facts::cancelDivisions(const SizeExpr &expr) const {
  unsigned divisions = countDivisions(expr);
  for (const Term &term : expr.getTerms()) {
    for (const Atom &atom : term.factors) {
      if (!atom.isDivision())
        continue;
      const SizeExpr &a = atom.getLhs(), &b = atom.getRhs();
      SizeExpr candidate = expr;
      if (atom.getKind() == Kind::Mod) {
        auto [factor, rest] = expr.divide(atom);
        candidate = factor * (a - b * floorDiv(a, b)) + rest;
      } else if (llvm::is_contained(assumptions,
                                    Predicate::equal(mod(a, b), 0))) {
        auto [factor, rest] = expr.divide(b * atom);
        candidate = factor * a + rest;
      }
      if (candidate.isValid() && countDivisions(candidate) < divisions)
        return cancelDivisions(candidate);
    }
  }
  return expr;
}

SizeExpr Facts::rewrite(const SizeExpr &expr) const {
  return cancelDivisions(expr).mapAtoms([&](const Atom &atom) -> SizeExpr {
    if (atom.isSymbol()) {
      auto range = ranges.find(std::string_view(atom.getName()));
      if (range == ranges.end())
        return atom;
      const auto &[lower, upper] = range->second;
      return lower && upper == SizeExpr(*lower) ? *upper : SizeExpr(atom);
    }
    SizeExpr a = rewrite(atom.getLhs()), b = rewrite(atom.getRhs());
    if (a != atom.getLhs() || b != atom.getRhs()) {
      // Rewriting the operands again would double the work at each level.
      SizeExpr changed = SizeExpr::apply(atom.getKind(), a, b);
      if (!atom.isDivision() || changed != Atom(atom.getKind(), a, b))
        return rewrite(changed);
    }
    if (atom.isDivision())
      return rewriteDivision(Atom(atom.getKind(), a, b));
    if (provesNonNegative(a - b))
      return atom.getKind() == Kind::Max ? a : b;
    if (provesNonNegative(b - a))
      return atom.getKind() == Kind::Max ? b : a;
    return atom;
  });
}

SizeExpr Facts::simplify(const SizeExpr &expr) const {
  SizeExpr result = expr.substitute(solved);
  if (result.getWeight() <= maxSimplifiedWeight)
    result = cancelDivisions(rewrite(result));
  return result.isValid() ? result : expr;
}

Shape Facts::simplify(llvm::ArrayRef<SizeExpr> exprs) const {
  Shape result;
  for (const SizeExpr &expr : exprs)
    result.push_back(simplify(expr));
  return result;
}
