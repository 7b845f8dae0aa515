//===- Sieve.cpp - The values of one symbol that meet a condition ---------===//

#include "Sieve.h"

#include "../Replace.h"
#include "Wide.h"
#include "argand/Shape/Solver.h"
#include "llvm/ADT/STLExtras.h"

using namespace argand;
using Kind = Atom::Kind;

/// With no budget left, a sieve still gets enough for a plain bound.
static constexpr int64_t leastPieces = 8;
static constexpr int64_t mostPieces = 1 << 14;
static constexpr unsigned maxProbes = 1024;
static constexpr int64_t unitsPerAtom = 24;

namespace {
/// `first + step*k` for `0 <= k < count`. The count is vast if there is no end.
struct Progression {
  Wide first, step, count;

  Progression drop(Wide members) const {
    return {first + multiply(step, members), step,
            isVast(count) ? count : count - members};
  }
  /// Every `factor`-th member, from the first on.
  Progression thin(Wide factor) const {
    return {first, multiply(step, factor),
            isVast(count) ? count : (count + factor - 1) / factor};
  }

  std::optional<Domain> getDomain() const {
    std::optional<int64_t> start = narrow(first), end;
    if (start && count == 1)
      return Domain::only(*start);
    std::optional<int64_t> modulus = narrow(magnitude(step));
    if (!isVast(count))
      end = narrow(first + multiply(step, count - 1));
    if (!start || !modulus || (!end && !isVast(count)))
      return std::nullopt;
    return Domain{step > 0 ? start : end, step > 0 ? end : start, *modulus,
                  static_cast<int64_t>(floorMod(first, *modulus))};
  }
};

/// The coefficients of a polynomial in `k`, from the constant up. The last of
/// several is not zero.
using Polynomial = llvm::SmallVector<Wide, 3>;

/// Evaluates a condition over as long a start of a progression as has one
/// answer.
class Sweep {
public:
  explicit Sweep(const Progression &members)
      : members(members), count(members.count) {}

  /// Whether the condition is true. Either of the last two fields can void
  /// that.
  bool holds(const Predicate &condition) {
    using Test = Predicate::Kind;
    auto partHolds = [&](const Predicate &part) { return holds(part); };
    if (!condition.isComparison())
      return condition.getKind() == Test::All
                 ? llvm::all_of(condition.getParts(), partHolds)
                 : llvm::any_of(condition.getParts(), partHolds);
    isDefined = true;
    Polynomial value = evaluate(condition.getExpr());
    if (!isDefined || isVoid())
      return false;
    if (condition.getKind() == Test::NonNegative)
      return keepSign(value);
    return keepZero(value) == (condition.getKind() == Test::Zero);
  }

  Progression members;
  /// How many members the answer is for.
  Wide count;
  /// Those members must first be dealt into this many classes.
  Wide classes = 1;
  bool failed = false;

private:
  bool isVoid() const { return failed || classes > 1; }

  /// `a + b * factor * k**shift`.
  Polynomial addMultiple(Polynomial a, const Polynomial &b, Wide factor,
                         size_t shift = 0) {
    a.resize(std::max(a.size(), b.size() + shift));
    for (auto [power, coefficient] : llvm::enumerate(b)) {
      Wide term = multiply(coefficient, factor);
      a[power + shift] = saturate(a[power + shift] + term);
      failed |= isVast(term) || isVast(a[power + shift]);
    }
    while (a.size() > 1 && a.back() == 0)
      a.pop_back();
    return a;
  }

  Polynomial times(const Polynomial &a, const Polynomial &b) {
    Polynomial result = {0};
    for (auto [power, coefficient] : llvm::enumerate(a))
      result = addMultiple(std::move(result), b, coefficient, power);
    return result;
  }

  /// The sum of the terms that have this sign, which only grows with `k`.
  static Wide sumTerms(const Polynomial &p, int sign, Wide k) {
    Wide sum = 0;
    for (Wide coefficient : llvm::reverse(p))
      sum = saturate(multiply(sum, k) + std::max<Wide>(coefficient * sign, 0));
    return sum;
  }

  /// The least `k` from `low` to `high` at which `p` is negative.
  std::optional<Wide> findNegative(const Polynomial &p, Wide low, Wide high) {
    Wide loss = sumTerms(p, -1, high);
    if (failed || (!isVast(loss) && sumTerms(p, 1, low) >= loss))
      return std::nullopt;
    failed = ++probes > maxProbes || (low == high && isVast(loss));
    if (low == high)
      return low;
    Wide middle = (low + high) / 2;
    std::optional<Wide> found = findNegative(p, low, middle);
    return found ? found : findNegative(p, middle + 1, high);
  }

  /// Whether `p >= 0` at the first member. Drops the members from the first at
  /// which that changes.
  bool keepSign(Polynomial p) {
    bool isNonNegative = p[0] >= 0;
    if (!isNonNegative)
      p = addMultiple({-1}, p, -1);
    if (p.size() == 2 && p[1] < 0)
      count = std::min(count, p[0] / -p[1] + 1);
    if (p.size() <= 2)
      return isNonNegative;
    // No root lies past this bound, which is Cauchy's.
    Wide largest = 0;
    for (Wide coefficient : llvm::drop_end(p))
      largest = std::max(largest, magnitude(coefficient));
    probes = 0;
    Wide last = std::min(count - 1, largest / magnitude(p.back()) + 2);
    count = findNegative(p, 0, last).value_or(count);
    return isNonNegative;
  }

  bool keepZero(const Polynomial &p) {
    return keepSign(p) && keepSign(addMultiple({0}, p, -1));
  }

  Polynomial divide(Polynomial a, Polynomial b) {
    if (keepZero(b)) {
      isDefined = false;
      return {0};
    }
    if (b[0] < 0) {
      a = addMultiple({0}, a, -1);
      b = addMultiple({0}, b, -1);
    }
    Polynomial quotient = {0};
    while (a.size() >= std::max<size_t>(b.size(), 2) && !failed &&
           a.back() % b.back() == 0) {
      Wide factor = a.back() / b.back();
      size_t shift = a.size() - b.size();
      quotient = addMultiple(std::move(quotient), {1}, factor, shift);
      a = addMultiple(std::move(a), b, -factor, shift);
    }
    if (b.size() == 1 && a.size() > 1) {
      Wide period = b[0];
      for (Wide coefficient : llvm::drop_begin(a))
        period = gcd(period, coefficient);
      period = b[0] / period;
      // Over a short stretch the quotient has fewer values than that.
      Wide steps = (sumTerms(a, 1, count) + sumTerms(a, -1, count)) / b[0];
      if (count > period && (isVast(count) || steps > period)) {
        classes = period;
        return {0};
      }
    }
    Wide whole = floorDivide(a[0], b[0]);
    keepSign(addMultiple(a, b, -whole));
    keepSign(addMultiple(a, b, -whole - 1));
    return addMultiple(std::move(quotient), {1}, whole);
  }

  Polynomial evaluate(const Atom &atom) {
    if (atom.isSymbol())
      return count == 1 ? Polynomial{members.first}
                        : Polynomial{members.first, members.step};
    Polynomial a = evaluate(atom.getLhs()), b = evaluate(atom.getRhs());
    if (isVoid() || !isDefined)
      return {0};
    if (!atom.isDivision())
      return keepSign(addMultiple(a, b, -1)) == (atom.getKind() == Kind::Max)
                 ? a
                 : b;
    Polynomial quotient = divide(a, b);
    return atom.getKind() == Kind::FloorDiv
               ? quotient
               : addMultiple(a, times(quotient, b), -1);
  }

  Polynomial evaluate(const SizeExpr &expr) {
    Polynomial sum = {0};
    for (const Term &term : expr.getTerms()) {
      Polynomial value = {1};
      for (const Atom &atom : term.factors)
        value = times(evaluate(atom), value);
      sum = addMultiple(std::move(sum), value, term.coefficient);
    }
    return sum;
  }

  bool isDefined = true;
  unsigned probes = 0;
};
} // namespace

/// The `x` for which `a*x` leaves the same remainder by `m` as `gcd(a, m)`.
static Wide invert(Wide a, Wide m) {
  Wide x = 1, y = 0;
  while (m != 0) {
    Wide quotient = a / m;
    a = std::exchange(m, a - quotient * m);
    x = std::exchange(y, x - quotient * y);
  }
  return x;
}

/// Leaves the members that meet `(a*n + b) % m == r`, if the condition is of
/// that form. Trying each class would not do for a large `m`.
static void applyCongruence(Progression &members, const Predicate &condition) {
  int64_t wanted = -condition.getExpr().getConstantTerm();
  std::optional<Atom> atom = (condition.getExpr() + wanted).getAtom();
  if (condition.getKind() != Predicate::Kind::Zero || !atom ||
      atom->getKind() != Kind::Mod || atom->getLhs().getWeight() != 1)
    return;
  Wide modulus = atom->getRhs().getConstant().value_or(0);
  if (modulus <= 0)
    return;
  Wide a = atom->getLhs().getTerms()[0].coefficient;
  Wide slope = floorMod(a * members.step, modulus);
  Wide gap = floorMod(
      wanted - a * members.first - atom->getLhs().getConstantTerm(), modulus);
  Wide common = gcd(slope, modulus), period = modulus / common;
  Wide start = floorMod(gap / common * invert(slope, modulus), period);
  if (gap % common != 0 || start >= members.count)
    members.count = 0;
  else
    members = members.drop(start).thin(period);
}

static std::vector<Progression> getProgressions(const Domain &domain) {
  Wide step = std::max<Wide>(domain.modulus, 1);
  if (domain.lower)
    return {{*domain.lower, step, domain.upper ? domain.getCount() : vast}};
  if (domain.upper)
    return {{*domain.upper, -step, vast}};
  return {{domain.residue, step, vast}, {domain.residue - step, -step, vast}};
}

/// As two bounds, `n // 1000 != 7` has no division left to deal by.
static Predicate splitInequations(const Predicate &condition) {
  if (!condition.isComparison())
    return mapParts(condition, splitInequations);
  const SizeExpr &expr = condition.getExpr();
  std::optional<Atom> atom = (expr - expr.getConstantTerm()).getAtom();
  if (condition.getKind() != Predicate::Kind::NonZero || !atom ||
      atom->getKind() != Kind::FloorDiv)
    return condition;
  return restate(
      Predicate::any({Predicate::less(expr, 0), Predicate::less(0, expr)}));
}

std::optional<std::vector<Domain>>
argand::sieve(const Domain &domain, const Predicate &given, Budget &budget) {
  Predicate condition = splitInequations(given);
  int64_t cost = unitsPerAtom;
  condition.walk([&](const Atom &) { cost += unitsPerAtom; });
  // No one condition may take all that is left.
  int64_t pieces =
      std::clamp(budget.getLeft() / 16 / cost, leastPieces, mostPieces);

  std::vector<Progression> waiting = getProgressions(domain);
  for (Progression &members : waiting)
    applyCongruence(members, condition);
  std::vector<Domain> kept;
  while (!waiting.empty()) {
    Sweep sweep(waiting.back());
    waiting.pop_back();
    if (sweep.count == 0)
      continue;
    budget.spend(cost);
    bool holds = sweep.holds(condition);
    if (!condition.isValid() || sweep.failed || isVast(sweep.members.first) ||
        isVast(sweep.members.step) ||
        --pieces < sweep.classes + Wide(waiting.size()) - 1)
      return std::nullopt;

    Progression start = sweep.members;
    if (sweep.count < start.count)
      waiting.push_back(start.drop(sweep.count));
    start.count = sweep.count;
    if (sweep.classes > 1) {
      for (Wide member = 0; member < std::min(sweep.classes, start.count);
           ++member)
        waiting.push_back(start.drop(member).thin(sweep.classes));
    } else if (holds) {
      std::optional<Domain> piece = start.getDomain();
      if (!piece)
        return std::nullopt;
      kept.push_back(*piece);
    }
  }
  return kept;
}
