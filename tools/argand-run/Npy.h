//===- Npy.h - NumPy's files of one array ---------------------------------===//

#ifndef ARGAND_TOOLS_RUN_NPY_H
#define ARGAND_TOOLS_RUN_NPY_H

#include "argand/Runtime/Program.h"

namespace argand::run {

/// The tensor is contiguous, and in this machine's byte order.
runtime::Expected<runtime::Tensor> readNpy(const std::string &path);

/// The tensor must be contiguous, and in the host's memory.
[[nodiscard]] runtime::MaybeError writeNpy(const runtime::Tensor &tensor,
                                           const std::string &path);

} // namespace argand::run

#endif // ARGAND_TOOLS_RUN_NPY_H
