//===- RandomSizes.h - Random expressions, and their true values ----------===//
//
// A sample pairs an expression with its value at every point of a small grid.
// The values are computed operation by operation, with no normal form, so they
// are an independent answer.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_TEST_UNIT_SHAPE_RANDOMSIZES_H
#define ARGAND_TEST_UNIT_SHAPE_RANDOMSIZES_H

#include "argand/Shape/Predicate.h"

#include "llvm/ADT/STLExtras.h"

#include <array>
#include <ostream>
#include <random>

namespace argand {
inline std::ostream &operator<<(std::ostream &stream, const SizeExpr &expr) {
  return stream << expr.str();
}
inline std::ostream &operator<<(std::ostream &stream,
                                const Predicate &predicate) {
  return stream << predicate.str();
}
} // namespace argand

namespace argand::test {

/// Empty where a divisor is zero.
using Integer = std::optional<int64_t>;
/// Values of the symbols `a`, `b` and `c`, and of `d`, which is signed.
using Point = std::array<int64_t, 4>;

inline constexpr int64_t gridSide = 7;
inline constexpr int64_t gridPoints = gridSide * gridSide * gridSide;

inline Point getPoint(int64_t number) {
  int64_t a = number % gridSide, b = number / gridSide % gridSide;
  int64_t c = number / gridSide / gridSide;
  // A fourth axis would take seven times as long. This meets every value of any
  // two of the others.
  return {a, b, c, (a + 2 * b + 3 * c) % gridSide - gridSide / 2};
}

inline std::string describe(const Point &point) {
  return "a = " + std::to_string(point[0]) +
         ", b = " + std::to_string(point[1]) +
         ", c = " + std::to_string(point[2]) +
         ", d = " + std::to_string(point[3]);
}

/// Applies an operation with Python's rounding.
inline Integer evaluate(Atom::Kind kind, Integer x, Integer y) {
  if (!x || !y)
    return std::nullopt;
  if (kind == Atom::Kind::Min)
    return std::min(*x, *y);
  if (kind == Atom::Kind::Max)
    return std::max(*x, *y);
  if (*y == 0)
    return std::nullopt;
  int64_t remainder = (*x % *y + *y) % *y;
  return kind == Atom::Kind::Mod ? remainder : (*x - remainder) / *y;
}

inline Integer evaluate(const SizeExpr &expr, const Point &point) {
  int64_t sum = 0;
  for (const Term &term : expr.getTerms()) {
    int64_t value = term.coefficient;
    for (const Atom &atom : term.factors) {
      Integer factor =
          atom.isSymbol()
              ? point.at(atom.isSigned() ? 3 : atom.getName().front() - 'a')
              : evaluate(atom.getKind(), evaluate(atom.getLhs(), point),
                         evaluate(atom.getRhs(), point));
      if (!factor)
        return std::nullopt;
      value *= *factor;
    }
    sum += value;
  }
  return sum;
}

inline std::optional<bool> evaluate(const Predicate &predicate,
                                    const Point &point) {
  using Kind = Predicate::Kind;
  Kind kind = predicate.getKind();
  if (predicate.isComparison()) {
    Integer value = evaluate(predicate.getExpr(), point);
    if (!value)
      return std::nullopt;
    return kind == Kind::NonNegative ? *value >= 0
                                     : (*value == 0) == (kind == Kind::Zero);
  }
  size_t holding = 0;
  for (const Predicate &part : predicate.getParts()) {
    std::optional<bool> truth = evaluate(part, point);
    if (!truth)
      return std::nullopt;
    holding += *truth;
  }
  return kind == Kind::All ? holding == predicate.getParts().size()
                           : holding > 0;
}

struct SizeSample {
  SizeExpr expr;
  std::vector<Integer> values;
};

struct PredicateSample {
  Predicate predicate;
  std::vector<std::optional<bool>> truths;
};

class Sampler {
public:
  explicit Sampler(unsigned seed) : random(seed) {}

  /// The standard fixes the engine's output, but not that of a distribution.
  int64_t pick(int64_t count) { return static_cast<int64_t>(random() % count); }

  /// A valid expression over the first `symbols` symbols.
  SizeSample getSize(unsigned depth, int64_t symbols = 4) {
    if (depth == 0 || pick(6) == 0)
      return getLeaf(symbols);
    SizeSample x = getSize(depth - 1, symbols);
    SizeSample y = getSize(pick(2) ? depth - 1 : 0, symbols);
    switch (pick(10)) {
    case 0:
    case 1:
      return combine(x, y, std::plus<>());
    case 2:
      return combine(x, y, std::minus<>());
    case 3:
    case 4:
      return combine(x, y, std::multiplies<>());
    case 5:
    case 6:
      return apply(Atom::Kind::FloorDiv, x, y);
    case 7:
    case 8:
      return apply(Atom::Kind::Mod, x, y);
    default:
      return apply(pick(2) ? Atom::Kind::Min : Atom::Kind::Max, x, y);
    }
  }

  PredicateSample getComparison(unsigned depth) {
    static constexpr llvm::StringRef relations[] = {"==", "!=", "<",
                                                    "<=", ">",  ">="};
    SizeSample x = getSize(depth), y = getSize(depth - 1);
    int64_t relation = pick(6);
    PredicateSample result{
        Predicate::compare(x.expr, relations[relation], y.expr)
            .value_or(Predicate()),
        {}};
    for (auto [p, q] : llvm::zip_equal(x.values, y.values)) {
      bool truths[] = {p == q, p != q, (p < q), p <= q, (p > q), p >= q};
      result.truths.push_back(p && q ? std::optional(truths[relation])
                                     : std::nullopt);
    }
    return result;
  }

  /// A comparison, or two joined by `and` or `or`.
  PredicateSample getPredicate(unsigned depth) {
    PredicateSample x = getComparison(depth);
    if (pick(3) != 0)
      return x;
    PredicateSample y = getComparison(depth);
    bool both = pick(2) != 0;
    x.predicate = both ? Predicate::all({x.predicate, y.predicate})
                       : Predicate::any({x.predicate, y.predicate});
    for (auto [p, q] : llvm::zip_equal(x.truths, y.truths))
      p = p && q ? std::optional(both ? *p && *q : *p || *q) : std::nullopt;
    return x;
  }

private:
  SizeSample getLeaf(int64_t symbols) {
    if (pick(5) < 2) {
      int64_t value = pick(12) - 3;
      return {value, std::vector<Integer>(gridPoints, value)};
    }
    int64_t symbol = pick(symbols);
    SizeSample result{
        symbol == 3
            ? SizeExpr::signedSymbol("d")
            : SizeExpr::symbol(llvm::StringRef("abc").substr(symbol, 1)),
        {}};
    for (int64_t number = 0; number < gridPoints; ++number)
      result.values.emplace_back(getPoint(number)[symbol]);
    return result;
  }

  template <typename Operation>
  static SizeSample combine(SizeSample x, const SizeSample &y,
                            Operation operation) {
    x.expr = operation(x.expr, y.expr);
    for (auto [p, q] : llvm::zip_equal(x.values, y.values))
      p = p && q ? Integer(operation(*p, *q)) : std::nullopt;
    return x;
  }

  static SizeSample apply(Atom::Kind kind, SizeSample x, const SizeSample &y) {
    if (y.expr == 0 &&
        (kind == Atom::Kind::FloorDiv || kind == Atom::Kind::Mod))
      return x;
    x.expr = SizeExpr::apply(kind, x.expr, y.expr);
    for (auto [p, q] : llvm::zip_equal(x.values, y.values))
      p = evaluate(kind, p, q);
    return x;
  }

  std::mt19937 random;
};

} // namespace argand::test

#endif // ARGAND_TEST_UNIT_SHAPE_RANDOMSIZES_H
