//===- Variants.h - A kernel's variant, for one launch of it --------------===//

#ifndef ARGAND_LIB_COMPILER_VARIANTS_H
#define ARGAND_LIB_COMPILER_VARIANTS_H

#include "SizeWriter.h"

namespace argand {

/// `ids` are the plan's buffers for the kernel's, with the assertion's number
/// in the place of a `status` buffer. `addScratch` gives the plan a buffer of
/// so many bytes.
runtime::Variant describeVariant(
    LaunchOp launch, KernelOp kernel, VariantAttr attribute,
    llvm::ArrayRef<runtime::BufferId> ids, SizeWriter &sizes,
    llvm::function_ref<runtime::BufferId(runtime::SizeId)> addScratch);

} // namespace argand

#endif // ARGAND_LIB_COMPILER_VARIANTS_H
