//===- Box.h - Conditions judged over a domain for each symbol ------------===//

#ifndef ARGAND_LIB_SHAPE_SOLVER_BOX_H
#define ARGAND_LIB_SHAPE_SOLVER_BOX_H

#include "Budget.h"
#include "argand/Shape/Domain.h"

#include "llvm/ADT/StringMap.h"

namespace argand {

/// The methods that narrow the box keep every point that meets their
/// conditions, and return false if there is none.
class Box {
public:
  explicit Box(Budget &budget) : budget(budget) {}

  Domain &operator[](const Atom &symbol) { return domains[symbol.getName()]; }

  /// The condition's truth, if interval arithmetic shows it to be the same at
  /// every point. `closely` does better with products, and takes longer.
  std::optional<bool> judge(const Predicate &condition, bool closely = false);

  /// A condition that is the same at every point, without the parts and the
  /// atoms that the domains decide.
  Predicate simplify(const Predicate &condition);

  /// Cuts off each end of a symbol's range as far as the condition is false.
  bool shave(const Atom &symbol, const Predicate &condition);

  /// Tries each point, and narrows each symbol to what it is at those that
  /// pass. Does nothing if there are too many.
  bool search(llvm::ArrayRef<Atom> symbols, const Predicate &condition);

private:
  struct Interval;
  Interval evaluate(const SizeExpr &expr);
  Interval evaluate(const Atom &atom);
  Interval evaluateClosely(const SizeExpr &expr);
  std::optional<SizeExpr> decide(const Atom &atom);

  Budget &budget;
  llvm::StringMap<Domain> domains;
};

} // namespace argand

#endif // ARGAND_LIB_SHAPE_SOLVER_BOX_H
