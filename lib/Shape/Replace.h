//===- Replace.h - Replacing the parts of sizes and predicates ------------===//

#ifndef ARGAND_LIB_SHAPE_REPLACE_H
#define ARGAND_LIB_SHAPE_REPLACE_H

#include "argand/Shape/Predicate.h"

namespace argand {

/// Puts `value` in the place of an atom, at any depth.
inline SizeExpr replace(const SizeExpr &expr, const Atom &old,
                        const SizeExpr &value) {
  return expr.mapAtoms([&](const Atom &atom) -> SizeExpr {
    if (atom == old || atom.isSymbol())
      return atom == old ? value : atom;
    return SizeExpr::apply(atom.getKind(), replace(atom.getLhs(), old, value),
                           replace(atom.getRhs(), old, value));
  });
}

/// The `and` or `or` of what `change` makes of each of its parts.
inline Predicate
mapParts(const Predicate &joined,
         llvm::function_ref<Predicate(const Predicate &)> change) {
  llvm::SmallVector<Predicate> parts;
  for (const Predicate &part : joined.getParts())
    parts.push_back(change(part));
  return joined.getKind() == Predicate::Kind::All ? Predicate::all(parts)
                                                  : Predicate::any(parts);
}

} // namespace argand

#endif // ARGAND_LIB_SHAPE_REPLACE_H
