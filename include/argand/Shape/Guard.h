//===- Guard.h - Conditions on sizes, as Python means them ----------------===//
//
// The normal form forgets where an expression has no value: `(n*m) // m` is
// `n`. A guard that divides by zero does not hold, so here each divisor gets a
// test of its own, ahead of its use.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_SHAPE_GUARD_H
#define ARGAND_SHAPE_GUARD_H

#include "argand/Shape/Predicate.h"

#include "llvm/Support/Error.h"

namespace argand {

struct Guard {
  /// Invalid if no predicate can say it, as for `2**n <= 1024`.
  Predicate condition;
  /// If it was parsed.
  std::string text = {};
  /// Its symbols, in the order of their first mention.
  std::vector<Atom> symbols = {};

  /// A comparison that divides by zero is not true.
  static Guard get(const Predicate &condition);

  /// Takes integers, names, `+ - * // % **`, `min`, `max`, comparisons, `and`,
  /// `or` and `not`. Names that are in `values` are replaced as they are read.
  static llvm::Expected<Guard> parse(llvm::StringRef text,
                                     const Substitution &values = {});
};

} // namespace argand

#endif // ARGAND_SHAPE_GUARD_H
