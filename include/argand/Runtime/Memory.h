//===- Memory.h - Allocating and copying tensors on a device --------------===//

#ifndef ARGAND_RUNTIME_MEMORY_H
#define ARGAND_RUNTIME_MEMORY_H

#include "argand/Runtime/Error.h"
#include "argand/Runtime/TensorView.h"

#include <memory>
#include <vector>

namespace argand::runtime {

/// Memory that is given back when the last copy of this goes. Null if empty.
using Block = std::shared_ptr<void>;

/// What kernels assume of the buffers that a program allocates.
inline constexpr size_t blockAlignment = 16;

/// The bytes of a contiguous tensor. Nothing if a size is negative, or if the
/// sizes other than 0 are too many bytes for 63 bits.
std::optional<size_t> countBytes(DType dtype, std::span<const int64_t> shape);

/// Those of a contiguous tensor, in elements.
std::vector<int64_t> getDenseStrides(std::span<const int64_t> shape);

/// For each end of a copy, whether it is in the host's memory or the device's.
struct Route {
  bool fromHost = true;
  bool toHost = true;
};

/// The memory of one device, for any thread. This base is the host's.
class Memory {
public:
  virtual ~Memory() = default;

  /// On a GPU the block is both taken and given back in the stream's order. It
  /// may outlive this object.
  virtual Expected<Block> allocate(size_t bytes, void *stream = nullptr) const;

  /// Stores a tensor's values contiguously, with any lazy signs applied. Joins
  /// the stream, and waits for it.
  [[nodiscard]] MaybeError copy(const TensorView &from, void *to,
                                Route route = {}, void *stream = nullptr) const;

  /// Waits for all the work on the device.
  [[nodiscard]] virtual MaybeError drain() const { return std::nullopt; }

private:
  virtual bool isHost() const { return true; }
  [[nodiscard]] virtual MaybeError copyBytes(const void *from, void *to,
                                             size_t bytes, Route route,
                                             void *stream) const;
};

} // namespace argand::runtime

#endif // ARGAND_RUNTIME_MEMORY_H
