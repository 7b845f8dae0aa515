//===- CUDAMemory.cpp - A GPU's memory ------------------------------------===//

#include "CUDA/CUDAMemory.h"

#include "argand/Runtime/Message.h"

#include <cstring>

using namespace argand::runtime;
using namespace argand::runtime::cuda;

MaybeError CUDAMemory::open(int ordinal) {
  if (MaybeError error = findDevice(ordinal))
    return makeError(Error::Kind::Unsupported, "the program needs GPU ",
                     ordinal, ", but ", error->message);
  ARGAND_CUDA(cuDeviceGetAttribute, &major, Attribute::ComputeCapabilityMajor,
              device);
  ARGAND_CUDA(cuDeviceGetAttribute, &minor, Attribute::ComputeCapabilityMinor,
              device);
  return retainContext();
}

Expected<Block> CUDAMemory::allocate(size_t bytes, void *stream) const {
  if (bytes == 0)
    return Block();
  DeviceAddress address = 0;
  if (MaybeError failure = inContext([&]() -> MaybeError {
        ARGAND_CUDA(cuMemAllocAsync, &address, bytes, stream);
        return std::nullopt;
      }))
    return makeError(failure->kind, "cannot allocate ", bytes,
                     " bytes on the GPU: ", failure->message);
  return Block(reinterpret_cast<void *>(address),
               [self = shared_from_this(), address, stream](void *) {
                 (void)self->inContext([&]() -> MaybeError {
                   self->driver.cuMemFreeAsync(address, stream);
                   return std::nullopt;
                 });
               });
}

MaybeError CUDAMemory::drain() const {
  return outsideCapture([&] {
    return driver.check("cuCtxSynchronize", driver.cuCtxSynchronize());
  });
}

MaybeError CUDAMemory::copyBytes(const void *from, void *to, size_t bytes,
                                 Route route, void *stream) const {
  auto source = reinterpret_cast<uintptr_t>(from);
  auto target = reinterpret_cast<uintptr_t>(to);
  return outsideCapture([&]() -> MaybeError {
    CaptureStatus capture = CaptureStatus::None;
    ARGAND_CUDA(cuStreamIsCapturing, stream, &capture);
    if (capture != CaptureStatus::None)
      return makeError(Error::Kind::Unsupported,
                       "a copy must wait for the GPU, but the stream is being "
                       "captured in a CUDA graph");
    if (route.fromHost && route.toHost) {
      std::memcpy(to, from, bytes);
    } else if (route.fromHost) {
      ARGAND_CUDA(cuMemcpyHtoDAsync, target, from, bytes, stream);
    } else if (route.toHost) {
      ARGAND_CUDA(cuMemcpyDtoHAsync, to, source, bytes, stream);
    } else {
      ARGAND_CUDA(cuMemcpyDtoDAsync, target, source, bytes, stream);
    }
    ARGAND_CUDA(cuStreamSynchronize, stream);
    return std::nullopt;
  });
}
