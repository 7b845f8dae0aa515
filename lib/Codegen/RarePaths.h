//===- RarePaths.h - Keeping careful formulas off the common path ---------===//
//
// A shortcut (see Math/Shortcuts.h) selects between a cheap value and a careful
// one. What only the careful one needs moves to a function, which is called
// when some lane is not ordinary. The `select` stays behind the call, so no
// element's bits depend on its neighbors.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_CODEGEN_RAREPATHS_H
#define ARGAND_LIB_CODEGEN_RAREPATHS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace argand {

using RareOps = llvm::SetVector<mlir::Operation *>;

/// The arithmetic within the block that nothing needs but the careful sides of
/// shortcuts, if those. Each op comes before the ones that it uses.
RareOps findRareOps(mlir::Block &block);

/// Puts a branch in place of each shortcut in a module of kernels. Equal rare
/// paths share a function, so they are compiled once for all variants.
void outlineRarePaths(mlir::Operation *module);

} // namespace argand

#endif // ARGAND_LIB_CODEGEN_RAREPATHS_H
