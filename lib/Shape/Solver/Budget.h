//===- Budget.h - A limit on the solver's work ----------------------------===//

#ifndef ARGAND_LIB_SHAPE_SOLVER_BUDGET_H
#define ARGAND_LIB_SHAPE_SOLVER_BUDGET_H

#include <cstdint>

namespace argand {

/// Counts work, not time, so that an answer is the same on every machine. A
/// unit is about what one step of interval arithmetic takes.
class Budget {
public:
  explicit Budget(int64_t units) : left(units) {}

  /// Tells whether the units were there.
  bool spend(int64_t units) {
    left -= units;
    return left >= 0;
  }
  bool isSpent() const { return left <= 0; }
  int64_t getLeft() const { return left; }

private:
  int64_t left;
};

} // namespace argand

#endif // ARGAND_LIB_SHAPE_SOLVER_BUDGET_H
