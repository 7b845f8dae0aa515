//===- Predicate.cpp - Conditions on sizes --------------------------------===//

#include "argand/Shape/Predicate.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace argand;
using llvm::ArrayRef;

Predicate Predicate::test(Kind kind, const SizeExpr &expr) {
  if (!expr.isValid())
    return {kind, expr};
  if (std::optional<int64_t> value = expr.getConstant())
    return Predicate(kind == Kind::NonNegative
                         ? *value >= 0
                         : (*value == 0) == (kind == Kind::Zero));

  int64_t tail = expr.getConstantTerm();
  int64_t common = (expr - tail).getContent().coefficient;
  SizeExpr head = (expr - tail).divide(common).first;

  if (kind == Kind::NonNegative) {
    SizeExpr reduced = head + llvm::divideFloorSigned(tail, common);
    if (reduced.isPlainlyNonNegative() || (-reduced - 1).isPlainlyNonNegative())
      return Predicate(reduced.isPlainlyNonNegative());
    return {kind, reduced};
  }

  SizeExpr reduced = head + tail / common;
  if (head.getTerms().front().coefficient < 0)
    reduced = -reduced;
  if (tail % common != 0 || (reduced - 1).isPlainlyNonNegative())
    return Predicate(kind == Kind::NonZero);

  // A product is zero where a factor is.
  if (Term content = reduced.getContent();
      !content.factors.empty() && !reduced.getAtom()) {
    llvm::SmallVector<Predicate> factors;
    for (const Atom &atom : content.factors)
      factors.push_back(test(kind, atom));
    factors.push_back(test(kind, reduced.divide(SizeExpr(content)).first));
    return kind == Kind::Zero ? any(factors) : all(factors);
  }
  std::optional<Atom> atom = reduced.getAtom();
  // 3*n % 2 is zero where n % 2 is.
  if (atom && atom->getKind() == Atom::Kind::Mod &&
      atom->getRhs().getConstant()) {
    int64_t factor = atom->getLhs().getContent().coefficient;
    if (factor > 1 && std::gcd(factor, atom->getRhs().getConstantTerm()) == 1)
      return test(kind,
                  mod(atom->getLhs().divide(factor).first, atom->getRhs()));
  }
  if (kind == Kind::NonZero && atom && atom->isSymbol() && !atom->isSigned())
    return {Kind::NonNegative, reduced - 1};
  return {kind, reduced};
}

Predicate Predicate::join(Kind kind, ArrayRef<Predicate> parts) {
  Predicate result(kind == Kind::All);
  for (const Predicate &part : parts) {
    if (part == Predicate(kind != Kind::All))
      return part;
    for (const Predicate &p :
         part.kind == kind ? part.getParts() : ArrayRef(part))
      if (!llvm::is_contained(result.parts, p))
        result.parts.push_back(p);
  }
  return result.parts.size() == 1 ? result.parts.front() : result;
}

std::optional<Predicate> Predicate::compare(const SizeExpr &a,
                                            llvm::StringRef relation,
                                            const SizeExpr &b) {
  if (relation == "==" || relation == "eq")
    return equal(a, b);
  if (relation == "!=" || relation == "ne")
    return !equal(a, b);
  if (relation == "<" || relation == "lt")
    return less(a, b);
  if (relation == "<=" || relation == "le")
    return lessEqual(a, b);
  if (relation == ">" || relation == "gt")
    return less(b, a);
  if (relation == ">=" || relation == "ge")
    return lessEqual(b, a);
  return std::nullopt;
}

Predicate Predicate::operator!() const {
  if (kind == Kind::NonNegative)
    return test(kind, -expr - 1);
  if (isComparison())
    return test(kind == Kind::Zero ? Kind::NonZero : Kind::Zero, expr);
  llvm::SmallVector<Predicate> negated;
  for (const Predicate &part : parts)
    negated.push_back(!part);
  return kind == Kind::All ? any(negated) : all(negated);
}

bool Predicate::isValid() const {
  return expr.isValid() &&
         llvm::all_of(parts, [](const Predicate &p) { return p.isValid(); });
}

void Predicate::walk(llvm::function_ref<void(const Atom &)> visit) const {
  walkSizes([&](const SizeExpr &size) { size.walk(visit); });
}

void Predicate::walkSizes(
    llvm::function_ref<void(const SizeExpr &)> visit) const {
  if (isComparison())
    visit(expr);
  for (const Predicate &part : parts)
    part.walkSizes(visit);
}

Predicate Predicate::mapSizes(
    llvm::function_ref<SizeExpr(const SizeExpr &)> replace) const {
  if (isComparison())
    return test(kind, replace(expr));
  llvm::SmallVector<Predicate> mapped;
  for (const Predicate &part : parts)
    mapped.push_back(part.mapSizes(replace));
  return join(kind, mapped);
}
