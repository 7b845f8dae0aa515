//===- Memory.cpp - Allocating and copying tensors on a device ------------===//

#include "argand/Runtime/Memory.h"

#include "argand/Runtime/Message.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include <sys/mman.h>

using namespace argand;
using namespace argand::runtime;

static constexpr size_t cacheLine = 64;
static constexpr size_t hugePage = 2 << 20;

std::optional<size_t> runtime::countBytes(DType dtype,
                                          std::span<const int64_t> shape) {
  auto bytes = static_cast<int64_t>(getByteSize(dtype));
  for (int64_t size : shape)
    if (size < 0 ||
        __builtin_mul_overflow(bytes, std::max<int64_t>(size, 1), &bytes))
      return std::nullopt;
  return TensorView{.shape = shape}.isEmpty() ? 0 : bytes;
}

std::vector<int64_t> runtime::getDenseStrides(std::span<const int64_t> shape) {
  std::vector<int64_t> strides(shape.size());
  uint64_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = static_cast<int64_t>(stride);
  return strides;
}

Expected<Block> Memory::allocate(size_t bytes, void *) const {
  if (bytes == 0)
    return Block();
  // The faults on fresh small pages take longer than a kernel that fills them.
  bool isLarge = bytes >= 16 * hugePage;
  void *data = nullptr;
  if (posix_memalign(&data, isLarge ? hugePage : cacheLine, bytes) != 0)
    return makeError(Error::Kind::System, "cannot allocate ", bytes, " bytes");
  if (isLarge)
    madvise(data, bytes, MADV_HUGEPAGE);
  return Block(data, std::free);
}

MaybeError Memory::copyBytes(const void *from, void *to, size_t bytes, Route,
                             void *) const {
  std::memcpy(to, from, bytes);
  return std::nullopt;
}

/// Copies the part of a tensor that starts at `from` and spans the axes from
/// `axis` on. Returns the end of the copy.
static char *gather(const TensorView &tensor, size_t axis, const char *from,
                    char *to) {
  auto bytes = static_cast<int64_t>(getByteSize(tensor.dtype));
  if (tensor.isDenseFrom(axis)) {
    size_t count = *countBytes(tensor.dtype, tensor.shape.subspan(axis));
    return std::copy_n(from, count, to);
  }
  for (int64_t i = 0; i < tensor.shape[axis]; ++i) {
    const char *next = from + i * tensor.strides[axis] * bytes;
    to = axis + 1 == tensor.shape.size() ? std::copy_n(next, bytes, to)
                                         : gather(tensor, axis + 1, next, to);
  }
  return to;
}

static void applySigns(const TensorView &tensor, char *data, size_t bytes) {
  int64_t signs = tensor.getSigns();
  size_t parts = isComplex(tensor.dtype) ? 2 : 1;
  size_t width = getByteSize(tensor.dtype) / parts;
  for (size_t i = 0; signs != 0 && i < bytes / width; ++i) {
    if ((signs >> i % parts & 1) == 0)
      continue;
    uint64_t bits = 0;
    std::memcpy(&bits, data + i * width, width);
    bits = tensor.dtype < DType::Float16
               ? -bits
               : bits ^ uint64_t{1} << (8 * width - 1);
    std::memcpy(data + i * width, &bits, width);
  }
}

MaybeError Memory::copy(const TensorView &from, void *to, Route route,
                        void *stream) const {
  if (from.isEmpty())
    return std::nullopt;
  size_t bytes = *countBytes(from.dtype, from.shape);
  if (from.isDenseFrom(0) && from.getSigns() == 0)
    return copyBytes(from.data, to, bytes, route, stream);

  // Any other layout is put in order on the host.
  const auto *first = static_cast<const char *>(from.data);
  std::vector<char> fetched, ordered;
  if (!route.fromHost && !isHost()) {
    auto width = static_cast<int64_t>(getByteSize(from.dtype));
    int64_t low = 0, high = from.strides.empty() ? bytes : width;
    for (size_t axis = 0; axis < from.strides.size(); ++axis)
      (from.strides[axis] < 0 ? low : high) +=
          (from.shape[axis] - 1) * from.strides[axis] * width;
    fetched.resize(high - low);
    if (MaybeError error = copyBytes(first + low, fetched.data(),
                                     fetched.size(), {false, true}, stream))
      return error;
    first = fetched.data() - low;
  }
  ordered.resize(route.toHost || isHost() ? 0 : bytes);
  char *target = ordered.empty() ? static_cast<char *>(to) : ordered.data();
  gather(from, 0, first, target);
  applySigns(from, target, bytes);
  if (ordered.empty())
    return std::nullopt;
  return copyBytes(target, to, bytes, {true, false}, stream);
}
