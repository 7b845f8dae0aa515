//===- Replace.h - Substitution for any atom ------------------------------===//

#ifndef ARGAND_LIB_SHAPE_REPLACE_H
#define ARGAND_LIB_SHAPE_REPLACE_H

#include "argand/Shape/SizeExpr.h"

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

} // namespace argand

#endif // ARGAND_LIB_SHAPE_REPLACE_H
