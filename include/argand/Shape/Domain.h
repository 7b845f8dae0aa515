//===- Domain.h - The values that one symbol may take ---------------------===//

#ifndef ARGAND_SHAPE_DOMAIN_H
#define ARGAND_SHAPE_DOMAIN_H

#include "argand/Shape/Predicate.h"

namespace argand {

/// The integers in a range that leave one remainder. Its ends are members.
struct Domain {
  std::optional<int64_t> lower = {}, upper = {};
  /// 0 if there is one member, which is then the residue.
  int64_t modulus = 1;
  int64_t residue = 0;

  /// All that a symbol can be.
  static Domain of(const Atom &symbol) {
    return symbol.isSigned() ? Domain{} : Domain{0};
  }
  static Domain only(int64_t value) { return {value, value, 0, value}; }

  std::optional<int64_t> getValue() const {
    return modulus == 0 ? lower : std::nullopt;
  }
  /// How many members there are, or `UINT64_MAX` if at least so many.
  uint64_t getCount() const;
  /// For a finite domain, counting from the least.
  int64_t getMember(uint64_t number) const;
  /// The least domain that holds both.
  Domain join(const Domain &other) const;

  /// Each is true where the domain sets no such limit.
  Predicate getLowerBound(const SizeExpr &size) const;
  Predicate getUpperBound(const SizeExpr &size) const;
  Predicate getCongruence(const SizeExpr &size) const;
  Predicate contains(const SizeExpr &size) const {
    return Predicate::all(
        {getLowerBound(size), getUpperBound(size), getCongruence(size)});
  }

  bool operator==(const Domain &other) const = default;
};

} // namespace argand

#endif // ARGAND_SHAPE_DOMAIN_H
