//===- CUDAMemory.h - A GPU's memory, for callers that bring no allocator -===//

#ifndef ARGAND_LIB_RUNTIME_CUDA_CUDAMEMORY_H
#define ARGAND_LIB_RUNTIME_CUDA_CUDAMEMORY_H

#include "CUDA/PrimaryContext.h"
#include "argand/Runtime/Memory.h"

namespace argand::runtime {

/// Allocates from the device's default pool, so no call waits for memory.
class CUDAMemory final : public Memory,
                         public std::enable_shared_from_this<CUDAMemory>,
                         cuda::PrimaryContext {
public:
  using PrimaryContext::PrimaryContext;

  [[nodiscard]] MaybeError open(int ordinal);
  /// As in sm_90.
  int getCapability() const { return 10 * major + minor; }

  Expected<Block> allocate(size_t bytes, void *stream) const override;
  MaybeError drain() const override;

private:
  bool isHost() const override { return false; }
  MaybeError copyBytes(const void *from, void *to, size_t bytes, Route route,
                       void *stream) const override;

  int major = 0, minor = 0;
};

} // namespace argand::runtime

#endif // ARGAND_LIB_RUNTIME_CUDA_CUDAMEMORY_H
