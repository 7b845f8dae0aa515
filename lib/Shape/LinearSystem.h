//===- LinearSystem.h - Sizes as a Presburger problem ---------------------===//

#ifndef ARGAND_LIB_SHAPE_LINEARSYSTEM_H
#define ARGAND_LIB_SHAPE_LINEARSYSTEM_H

#include "argand/Shape/Predicate.h"

namespace argand {

/// Linear constraints over one integer variable for each product of atoms. A
/// division by a constant is described exactly; other atoms are only bounded.
class LinearSystem {
public:
  /// Whether the assumptions that share a symbol with `expr`, directly or
  /// through one another, rule out `expr == 0`, or without `isEquality`,
  /// `expr >= 0`.
  static bool refutes(llvm::ArrayRef<Predicate> assumptions,
                      const SizeExpr &expr, bool isEquality);

  /// Adds those of the condition's conjuncts that are equalities or
  /// inequalities.
  void add(const Predicate &condition);
  /// Nothing else may be asked of a system that does not fit.
  bool fits() const;
  /// About how many steps of interval arithmetic a question is worth.
  int64_t getCost() const {
    return static_cast<int64_t>(60 * columns.size() * columns.size() *
                                rows.size());
  }
  /// Values of the symbols at one point, or nothing if there is no point. A
  /// value beyond 64 bits is invalid.
  std::optional<Substitution> findPoint() const;

private:
  /// The library has no time limit, so it is given only small problems.
  static constexpr size_t maxVariables = 10;
  static constexpr size_t maxRows = 40;

  void addRow(const SizeExpr &expr, bool isEquality);
  void describe(const SizeExpr &variable);

  std::map<SizeExpr, unsigned> columns;
  /// Each is `expr >= 0`, or `expr == 0` if the flag is set.
  std::vector<std::pair<SizeExpr, bool>> rows;
};

} // namespace argand

#endif // ARGAND_LIB_SHAPE_LINEARSYSTEM_H
