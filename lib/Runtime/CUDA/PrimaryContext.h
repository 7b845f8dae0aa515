//===- PrimaryContext.h - Calling the driver for one GPU ------------------===//

#ifndef ARGAND_LIB_RUNTIME_CUDA_PRIMARYCONTEXT_H
#define ARGAND_LIB_RUNTIME_CUDA_PRIMARYCONTEXT_H

#include "argand/Runtime/CUDA/Driver.h"

/// Calls the driver, and returns from the enclosing function if that fails.
#define ARGAND_CUDA(function, ...)                                             \
  if (MaybeError error =                                                       \
          driver.check(#function, driver.function(__VA_ARGS__)))               \
  return error

namespace argand::runtime::cuda {

/// Holds the context that all users of a GPU in the process share.
class PrimaryContext {
public:
  explicit PrimaryContext(const Driver &driver) : driver(driver) {}
  PrimaryContext(const PrimaryContext &) = delete;
  PrimaryContext &operator=(const PrimaryContext &) = delete;
  ~PrimaryContext() {
    if (context)
      driver.cuDevicePrimaryCtxRelease(device);
  }

protected:
  MaybeError findDevice(int ordinal) {
    ARGAND_CUDA(cuInit, 0);
    ARGAND_CUDA(cuDeviceGet, &device, ordinal);
    return std::nullopt;
  }

  MaybeError retainContext() {
    ARGAND_CUDA(cuDevicePrimaryCtxRetain, &context, device);
    return std::nullopt;
  }

  /// Leaves the thread's current context as it was. A thread that has not used
  /// CUDA has none, and one that uses several devices may have another's.
  template <typename Action>
  MaybeError inContext(Action action) const {
    Context previous = nullptr;
    ARGAND_CUDA(cuCtxGetCurrent, &previous);
    if (previous == context)
      return action();
    ARGAND_CUDA(cuCtxPushCurrent, context);
    MaybeError outcome = action();
    MaybeError popped =
        driver.check("cuCtxPopCurrent", driver.cuCtxPopCurrent(&previous));
    return outcome ? outcome : popped;
  }

  /// While any stream is being captured, the driver refuses calls that such a
  /// capture might miss, and spoils it. Loading code is no part of any graph,
  /// nor is waiting for a stream that is not being captured.
  template <typename Action>
  MaybeError outsideCapture(Action action) const {
    return inContext([&]() -> MaybeError {
      CaptureMode mode = CaptureMode::Relaxed;
      ARGAND_CUDA(cuThreadExchangeStreamCaptureMode, &mode);
      MaybeError outcome = action();
      driver.cuThreadExchangeStreamCaptureMode(&mode);
      return outcome;
    });
  }

  Driver driver;
  DeviceHandle device = 0;

private:
  Context context = nullptr;
};

} // namespace argand::runtime::cuda

#endif // ARGAND_LIB_RUNTIME_CUDA_PRIMARYCONTEXT_H
