//===- SimulatedDriver.cpp - A libcuda.so.1 with the simulator behind it --===//
//
// Lets tests take a built library or tool down its GPU path, on one thread.
//
//===----------------------------------------------------------------------===//

#include "argand/Simulator/Device.h"

using argand::runtime::cuda::Driver;
using argand::runtime::cuda::Result;
using argand::simulator::Device;

static const Driver &getDriver() {
  [[maybe_unused]] static auto *device = new Device();
  return Device::getDriver();
}

template <auto entry, typename... Arguments>
static Result forward(Arguments... arguments) {
  return (getDriver().*entry)(arguments...);
}

// The loader calls the resolver, which saves spelling out each signature.
#define EXPORT(entry, suffix)                                                  \
  extern "C" decltype(Driver::entry) resolve_##entry() {                       \
    return forward<&Driver::entry>;                                            \
  }                                                                            \
  extern "C" [[gnu::ifunc(                                                     \
      "resolve_" #entry)]] std::remove_pointer_t<decltype(Driver::entry)>      \
      entry##suffix;

// NOLINTBEGIN(readability-identifier-naming)
EXPORT(cuGetErrorName, )
EXPORT(cuGetErrorString, )
EXPORT(cuInit, )
EXPORT(cuDeviceGet, )
EXPORT(cuDeviceGetAttribute, )
EXPORT(cuDevicePrimaryCtxRetain, )
EXPORT(cuDevicePrimaryCtxRelease, _v2)
EXPORT(cuCtxGetCurrent, )
EXPORT(cuCtxPushCurrent, _v2)
EXPORT(cuCtxPopCurrent, _v2)
EXPORT(cuCtxSynchronize, )
EXPORT(cuThreadExchangeStreamCaptureMode, )
EXPORT(cuModuleLoadDataEx, )
EXPORT(cuModuleGetFunction, )
EXPORT(cuModuleUnload, )
EXPORT(cuLaunchKernel, )
EXPORT(cuMemHostAlloc, )
EXPORT(cuMemHostGetDevicePointer, _v2)
EXPORT(cuMemFreeHost, )
EXPORT(cuMemAllocAsync, )
EXPORT(cuMemFreeAsync, )
EXPORT(cuMemcpyHtoDAsync, _v2)
EXPORT(cuMemcpyDtoDAsync, _v2)
EXPORT(cuMemcpyDtoHAsync, _v2)
EXPORT(cuStreamIsCapturing, )
EXPORT(cuStreamSynchronize, )
// NOLINTEND(readability-identifier-naming)
