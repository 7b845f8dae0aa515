//===- Solver.h - The simplest statement of a set of guards ---------------===//
//
// The answer accepts exactly the sizes that the guards accept. For
//
//   2*c == 6,  c*h <= 90,  h + c >= 8,  w == 2*h,  w % 4 == 0
//
// it is `c == 3`, `6 <= h <= 30`, `h % 2 == 0` and `w == 2*h`. The work is
// bounded: a guard that would take too much is kept as it is.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_SHAPE_SOLVER_H
#define ARGAND_SHAPE_SOLVER_H

#include "argand/Shape/Domain.h"
#include "argand/Shape/Guard.h"

namespace argand {

/// A condition, and the number of the guard that led to it.
struct Rule {
  Predicate condition;
  unsigned source = 0;
};

struct Solution {
  struct Symbol {
    Atom symbol;
    /// A constant, or an expression in symbols that have no definition.
    std::optional<SizeExpr> definition;
    /// The guard that gave the definition.
    unsigned source = 0;
    /// Holds every value that a symbol with no definition can take.
    Domain domain;
  };

  struct Constraint {
    enum class Kind : uint8_t {
      Value,
      Range,
      Congruence,
      Definition,
      Relation
    };
    Kind kind;
    /// A Python expression.
    std::string text;
    /// One, or the two ends of a range. Invalid for a guard that no predicate
    /// can say.
    llvm::SmallVector<Rule, 1> rules;
  };

  /// If no size is accepted: guards that conflict, none of which can be left
  /// out.
  std::vector<unsigned> conflict;
  std::vector<Symbol> symbols;
  std::vector<Constraint> constraints;
};

/// Where one symbol can stand for another, the earlier does: those in `order`,
/// then the rest as the guards mention them.
Solution solve(llvm::ArrayRef<Guard> guards, llvm::ArrayRef<Atom> order = {});

/// The same condition as a person would put it: `2*(n // 2) == n` becomes
/// `n % 2 == 0`, and `min(a, b) >= 3` becomes `a >= 3 and b >= 3`. It has a
/// value wherever the condition has one.
Predicate restate(const Predicate &condition);

} // namespace argand

#endif // ARGAND_SHAPE_SOLVER_H
