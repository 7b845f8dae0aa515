//===- DLPack.h - Between DLPack's tensors and the runtime's --------------===//

#ifndef ARGAND_LIB_RUNTIME_C_DLPACK_H
#define ARGAND_LIB_RUNTIME_C_DLPACK_H

#include "argand/Runtime/Program.h"
#include "argand/runtime.h"

namespace argand::runtime {

/// DLPack's types start at 1.
// NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
inline constexpr DLDevice noDevice = {};

DLDataType toDLPack(DType dtype);
DLDevice toDLPack(Place place);

/// As in `cuda:1`.
std::string printDevice(DLDevice device);
/// Whether kernels at the place can use that device's memory.
bool canReach(Place place, DLDevice device);

/// Checks all that needs no signature. An error's message lacks its subject,
/// as in `has no data`.
Expected<TensorView> fromDLPack(const DLTensor &tensor, Place place);

struct ManagedDeleter {
  void operator()(DLManagedTensor *tensor) const { tensor->deleter(tensor); }
};
using Managed = std::unique_ptr<DLManagedTensor, ManagedDeleter>;
Managed toDLPack(Tensor tensor, Place place);

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_C_DLPACK_H
