//===- Box.cpp - Conditions judged over a domain for each symbol ----------===//

#include "Box.h"

#include "../Replace.h"
#include "Wide.h"
#include "llvm/ADT/STLExtras.h"

using namespace argand;
using Kind = Atom::Kind;

static constexpr uint64_t mostPoints = 1 << 14;
static constexpr int64_t unitsPerDecision = 16;
static constexpr int64_t unitsPerRegrouping = 200;
static constexpr unsigned maxCloseWeight = 24;

/// A vast end is open, if it points outward.
struct Box::Interval {
  Wide low = -vast, high = vast;

  bool isPoint() const { return low == high && !isVast(low); }
  Interval operator-() const { return {-high, -low}; }

  Interval operator+(const Interval &other) const {
    return {std::min(low, other.low) == -vast ? -vast
                                              : saturate(low + other.low),
            std::max(high, other.high) == vast ? vast
                                               : saturate(high + other.high)};
  }

  Interval operator*(const Interval &other) const {
    auto [least, greatest] =
        std::minmax({multiply(low, other.low), multiply(low, other.high),
                     multiply(high, other.low), multiply(high, other.high)});
    return {least, greatest};
  }

  /// For a positive divisor.
  Interval divide(const Interval &by) const {
    auto quotient = [&](Wide end, bool shrinks) {
      if (!shrinks && isVast(end))
        return end;
      if (shrinks && isVast(by.high))
        return Wide{end < 0 ? -1 : 0};
      return floorDivide(end, shrinks ? by.high : by.low);
    };
    return {quotient(low, low >= 0), quotient(high, high < 0)};
  }

  Interval remainder(const Interval &by) const {
    Interval quotient = divide(by);
    if (quotient.isPoint() && (by.isPoint() || quotient.low == 0))
      return *this + -(quotient * by);
    Wide greatest = isVast(by.high) ? vast : by.high - 1;
    return {0, low >= 0 ? std::min(high, greatest) : greatest};
  }
};

Box::Interval Box::evaluate(const Atom &atom) {
  budget.spend(2);
  if (atom.isSymbol()) {
    const Domain &domain = (*this)[atom];
    return {domain.lower ? *domain.lower : -vast,
            domain.upper ? *domain.upper : vast};
  }
  Interval a = evaluate(atom.getLhs()), b = evaluate(atom.getRhs());
  if (atom.getKind() == Kind::Min)
    return {std::min(a.low, b.low), std::min(a.high, b.high)};
  if (atom.getKind() == Kind::Max)
    return {std::max(a.low, b.low), std::max(a.high, b.high)};
  if (b.low <= 0 && b.high >= 0)
    return {};
  if (atom.getKind() == Kind::FloorDiv)
    return b.low > 0 ? a.divide(b) : (-a).divide(-b);
  return b.low > 0 ? a.remainder(b) : -(-a).remainder(-b);
}

Box::Interval Box::evaluate(const SizeExpr &expr) {
  if (!expr.isValid())
    return {};
  Interval sum = {0, 0};
  for (const Term &term : expr.getTerms()) {
    Interval value = {term.coefficient, term.coefficient};
    for (const Atom &atom : term.factors)
      value = value * evaluate(atom);
    sum = sum + value;
  }
  return sum;
}

/// In `x*y - x - y` intervals take the two `x` to be unrelated. Counted from
/// its least value `a`, it is `(x - a)*(y - 1) + (a - 1)*y - a`, with each
/// once.
Box::Interval Box::evaluateClosely(const SizeExpr &expr) {
  llvm::ArrayRef<Term> terms = expr.getTerms();
  if (terms.size() < 2 || terms[0].factors.size() < 2 ||
      expr.getWeight() > maxCloseWeight)
    return evaluate(expr);
  for (const Atom &atom : terms[0].factors) {
    if (llvm::none_of(terms.drop_front(), [&](const Term &term) {
          return llvm::is_contained(term.factors, atom);
        }))
      continue;
    Interval range = evaluate(atom);
    std::optional<int64_t> least = narrow(range.low);
    if (!least || !budget.spend(unitsPerRegrouping))
      continue;
    auto [slope, rest] = expr.divide(atom);
    if (slope == 0)
      break;
    return (range + -Interval{range.low, range.low}) * evaluateClosely(slope) +
           evaluateClosely(slope * *least + rest);
  }
  return evaluate(expr);
}

std::optional<bool> Box::judge(const Predicate &condition, bool closely) {
  using Test = Predicate::Kind;
  Test test = condition.getKind();
  if (!condition.isComparison()) {
    bool decisive = test == Test::Any;
    std::optional<bool> truth = !decisive;
    for (const Predicate &part : condition.getParts()) {
      std::optional<bool> own = judge(part, closely);
      if (own == decisive)
        return own;
      if (!own)
        truth.reset();
    }
    return truth;
  }
  auto [low, high] = closely ? evaluateClosely(condition.getExpr())
                             : evaluate(condition.getExpr());
  if (test == Test::NonNegative)
    return low >= 0 || high < 0 ? std::optional(low >= 0) : std::nullopt;
  if (low > 0 || high < 0 || low == high)
    return (low == 0 && high == 0) == (test == Test::Zero);
  return std::nullopt;
}

/// What a compound atom is all over the box, if that is simpler.
std::optional<SizeExpr> Box::decide(const Atom &atom) {
  const SizeExpr &a = atom.getLhs(), &b = atom.getRhs();
  if (!atom.isDivision()) {
    auto [low, high] = evaluate(a - b);
    if (low < 0 && high > 0)
      return std::nullopt;
    return (low >= 0) == (atom.getKind() == Kind::Max) ? a : b;
  }
  bool isMod = atom.getKind() == Kind::Mod;
  if (Interval range = evaluate(Atom(Kind::FloorDiv, a, b)); range.isPoint())
    if (std::optional<int64_t> quotient = narrow(range.low))
      return isMod ? a - b * *quotient : *quotient;
  int64_t divisor = b.getConstant().value_or(0);
  if (!isMod || divisor <= 0)
    return std::nullopt;
  for (const Term &term : a.getTerms()) {
    if (term.factors.size() != 1 || !term.factors[0].isSymbol())
      continue;
    const Domain &domain = (*this)[term.factors[0]];
    if (Wide{term.coefficient} * domain.modulus % divisor == 0)
      return mod(
          a - SizeExpr(term) + SizeExpr(term.coefficient) * domain.residue, b);
  }
  return std::nullopt;
}

Predicate Box::simplify(const Predicate &condition) {
  if (std::optional<bool> truth = judge(condition))
    return Predicate(*truth);
  if (!condition.isComparison())
    return mapParts(condition,
                    [&](const Predicate &part) { return simplify(part); });
  // One atom at a time, the innermost first.
  std::optional<std::pair<Atom, SizeExpr>> change;
  condition.walk([&](const Atom &atom) {
    if (change || atom.isSymbol() || !budget.spend(unitsPerDecision))
      return;
    if (std::optional<SizeExpr> value = decide(atom))
      change.emplace(atom, *value);
  });
  if (!change)
    return condition;
  Predicate simpler = condition.mapSizes([&](const SizeExpr &size) {
    return replace(size, change->first, change->second);
  });
  return simpler.isValid() ? simplify(simpler) : condition;
}

bool Box::shave(const Atom &symbol, const Predicate &condition) {
  if (judge(condition) == false)
    return false;
  Domain &domain = (*this)[symbol];
  // No size is this far out, so an open end is tried from here.
  constexpr Wide far = Wide{1} << 62;
  for (int inward : {1, -1}) {
    if (domain.getValue())
      break;
    Domain whole = domain;
    auto &end = inward > 0 ? domain.lower : domain.upper;
    auto &inner = inward > 0 ? domain.upper : domain.lower;
    Wide step = Wide{inward} * whole.modulus;
    Wide first = end ? *end : whole.residue - far / whole.modulus * step;
    Wide last = inner ? *inner : whole.residue + far / whole.modulus * step;

    // The members up to number `refuted` fail, and not all up to `open` do.
    auto failsUpTo = [&](Wide number) {
      inner = static_cast<int64_t>(first + number * step);
      return judge(condition) == false ||
             judge(condition, /*closely=*/true) == false;
    };
    Wide refuted = 0, open = (last - first) / step;
    bool cuts = open > 0 && failsUpTo(0);
    while (cuts && open - refuted > 1) {
      Wide middle = (refuted + open) / 2;
      (failsUpTo(middle) ? refuted : open) = middle;
    }
    domain = whole;
    if (cuts)
      end = static_cast<int64_t>(first + open * step);
    if (domain.lower && domain.lower == domain.upper)
      domain = Domain::only(*domain.lower);
  }
  return true;
}

bool Box::search(llvm::ArrayRef<Atom> symbols, const Predicate &condition) {
  uint64_t points = 1;
  for (const Atom &symbol : symbols)
    points *= std::min((*this)[symbol].getCount(),
                       points > mostPoints ? 1 : mostPoints + 1);
  int64_t cost = 0;
  condition.walk([&](const Atom &) { cost += 2; });
  if (points > mostPoints ||
      cost * static_cast<int64_t>(points) > budget.getLeft() / 4)
    return true;

  llvm::SmallVector<Domain> found;
  auto visit = [&](size_t depth, auto &self) -> void {
    std::optional<bool> truth = judge(condition);
    if (truth == false)
      return;
    if (truth == true || depth == symbols.size()) {
      for (auto [number, symbol] : llvm::enumerate(symbols)) {
        if (found.size() == number)
          found.push_back((*this)[symbol]);
        found[number] = found[number].join((*this)[symbol]);
      }
      return;
    }
    Domain &domain = (*this)[symbols[depth]];
    Domain whole = domain;
    for (uint64_t member = 0; member < whole.getCount(); ++member) {
      domain = Domain::only(whole.getMember(member));
      self(depth + 1, self);
    }
    domain = whole;
  };
  visit(0, visit);
  for (auto [symbol, domain] : llvm::zip(symbols, found))
    (*this)[symbol] = domain;
  return !found.empty();
}
