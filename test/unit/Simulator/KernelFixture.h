//===- KernelFixture.h - Running a few lines of PTX in the simulator ------===//

#ifndef ARGAND_TEST_UNIT_SIMULATOR_KERNELFIXTURE_H
#define ARGAND_TEST_UNIT_SIMULATOR_KERNELFIXTURE_H

#include "argand/Simulator/Device.h"

#include <gtest/gtest.h>

#include <numeric>

namespace argand::simulator {

/// Launches a kernel `k` through the simulator's driver. Its body may use
///
///   %p0, %h0, %r0, %d0, ...  registers of 1, 16, 32 and 64 bits,
///   %t                       the thread's `%tid.x`,
///   %in, %out                the addresses of `input` and `output`, and
///   %mine                    the address of `output[%t]`.
///
/// Everything before the body is on line 1.
class KernelFixture : public testing::Test {
protected:
  using Result = runtime::cuda::Result;
  using Extent = std::array<unsigned, 3>;
  using Words = std::vector<uint32_t>;

  KernelFixture() { std::iota(input.begin(), input.end(), 0); }

  std::string wrap(const std::string &body) const {
    return ".version 8.0 .target sm_90 .address_size 64 " + declarations +
           " .visible .entry k(.param .u64 in, .param .u64 out) " + attributes +
           " { .reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>, %t;"
           " .reg .b64 %d<8>, %in, %out, %mine;"
           " ld.param.u64 %in, [in]; ld.param.u64 %out, [out];"
           " mov.u32 %t, %tid.x; mad.wide.u32 %mine, %t, 4, %out; " +
           body + "\n}";
  }

  /// Returns the driver's log, the device's fault, or "".
  std::string runModule(const std::string &ptx, Extent threads = {1, 1, 1},
                        Extent blocks = {1, 1, 1}) {
    using namespace runtime::cuda;
    Device device(limits);
    device.map(input.data(), sizeof(input), Contents::ReadOnly);
    device.map(output.data(), sizeof(output), Contents::Undefined);
    const Driver &driver = Device::getDriver();
    Context context = nullptr;
    driver.cuDevicePrimaryCtxRetain(&context, 0);
    driver.cuCtxPushCurrent(context);

    char log[256] = "";
    JitOption options[] = {JitOption::ErrorLogBuffer,
                           JitOption::ErrorLogBufferSize};
    void *values[] = {log, reinterpret_cast<void *>(sizeof(log))};
    Module module = nullptr;
    Function function = nullptr;
    uintptr_t addresses[] = {reinterpret_cast<uintptr_t>(input.data()),
                             reinterpret_cast<uintptr_t>(output.data())};
    void *parameters[] = {&addresses[0], &addresses[1]};
    result =
        driver.cuModuleLoadDataEx(&module, ptx.c_str(), 2, options, values);
    if (result == Result::Success)
      result = driver.cuModuleGetFunction(&function, module, "k");
    if (result == Result::Success)
      result = driver.cuLaunchKernel(function, blocks[0], blocks[1], blocks[2],
                                     threads[0], threads[1], threads[2], 0,
                                     nullptr, parameters, nullptr);
    if (module)
      driver.cuModuleUnload(module);
    driver.cuCtxPopCurrent(&context);
    traffic = device.getTraffic().empty() ? Traffic() : device.getTraffic()[0];
    return log + device.getFault();
  }

  std::string run(const std::string &body, unsigned threads = 1,
                  unsigned blocks = 1) {
    return runModule(wrap(body), {threads, 1, 1}, {blocks, 1, 1});
  }

  /// What the body leaves in each thread's `%r0`.
  Words evaluate(const std::string &body, unsigned threads = 1) {
    EXPECT_EQ(run(body + " st.global.b32 [%mine], %r0;", threads), "") << body;
    return getOutput(threads);
  }

  Words getOutput(size_t count) const {
    return {output.begin(), output.begin() + count};
  }

  /// What precedes the kernel, and what follows its parameters.
  std::string declarations, attributes;
  Limits limits;
  /// Holds 0, 1, 2 and so on.
  alignas(64) std::array<uint32_t, 1024> input;
  /// Unwritten, as far as the device knows.
  alignas(64) std::array<uint32_t, 1024> output = {};

  Result result = Result::Success;
  Traffic traffic;
};

} // namespace argand::simulator

#endif // ARGAND_TEST_UNIT_SIMULATOR_KERNELFIXTURE_H
