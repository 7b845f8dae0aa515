//===- Overlap.h - Layouts at which a write would not be eager's ----------===//
//
// A plan reads all its inputs before it writes any, as if each had memory of
// its own. So a call is refused unless that is true of the written ones.
//
//===----------------------------------------------------------------------===//

#ifndef ARGAND_LIB_RUNTIME_OVERLAP_H
#define ARGAND_LIB_RUNTIME_OVERLAP_H

#include "argand/Runtime/Error.h"
#include "argand/Runtime/Plan.h"
#include "argand/Runtime/TensorView.h"

namespace argand::runtime {

/// Whether `checkLayouts` can fail.
bool restrictsLayouts(const Plan &plan);

/// The inputs must have passed `checkCall`.
MaybeError checkLayouts(const Plan &plan, std::span<const TensorView> inputs);

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_OVERLAP_H
