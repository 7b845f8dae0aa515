//===- CUDABackendTest.cpp - How the backend uses the driver --------------===//

#include "argand/Runtime/CUDA/CUDABackend.h"

#include "argand/Simulator/Device.h"

#include <gtest/gtest.h>

#include <algorithm>

using namespace argand;
using namespace argand::runtime;
using namespace argand::runtime::cuda;

namespace {
using Names = std::vector<std::string>;

const Driver &simulated = simulator::Device::getDriver();

/// Gives the backend a driver that logs each call and can be made to fail. It
/// keeps its own stack of contexts, so that another device's may be current.
class CUDABackendTest : public testing::Test {
protected:
  CUDABackendTest() {
    self = this;
    Context primary = nullptr;
    simulated.cuDevicePrimaryCtxRetain(&primary, 0);
    simulated.cuCtxPushCurrent(primary);

#define WRAP(entry, ...)                                                       \
  driver.entry = [](auto... arguments) {                                       \
    self->calls.emplace_back(#entry);                                          \
    return self->failing == #entry ? self->failure                             \
                                   : __VA_ARGS__(arguments...);                \
  }
    WRAP(cuInit, simulated.cuInit);
    WRAP(cuDeviceGet, simulated.cuDeviceGet);
    WRAP(cuDeviceGetAttribute, simulated.cuDeviceGetAttribute);
    WRAP(cuDevicePrimaryCtxRetain, simulated.cuDevicePrimaryCtxRetain);
    WRAP(cuDevicePrimaryCtxRelease, simulated.cuDevicePrimaryCtxRelease);
    WRAP(cuModuleGetFunction, simulated.cuModuleGetFunction);
    WRAP(cuModuleUnload, simulated.cuModuleUnload);
    WRAP(cuCtxGetCurrent, self->getContext);
    WRAP(cuCtxPushCurrent, self->pushContext);
    WRAP(cuCtxPopCurrent, self->popContext);
    WRAP(cuThreadExchangeStreamCaptureMode, self->exchangeMode);
    WRAP(cuModuleLoadDataEx, self->loadModule);
    WRAP(cuLaunchKernel, self->launchKernel);
#undef WRAP
  }

  ~CUDABackendTest() override {
    backend.reset();
    Context primary = nullptr;
    simulated.cuCtxPopCurrent(&primary);
  }

  // These return the error message or "".
  std::string load(int ordinal = 0) {
    auto loaded = loadCUDABackend(code, driver, ordinal);
    if (!loaded)
      return loaded.takeError().message;
    backend = std::move(*loaded);
    return "";
  }

  std::string launch(Dispatch dispatch = {.blockSize = 32},
                     const std::string &name = "k") {
    Expected<EntryHandle> entry = backend->findEntry(name);
    if (!entry)
      return entry.takeError().message;
    const int64_t parameters[] = {reinterpret_cast<intptr_t>(&stored), -7};
    dispatch.entry = *entry;
    dispatch.parameters = parameters;
    device.map(&stored, sizeof(stored), simulator::Contents::Undefined);
    calls.clear();
    MaybeError error = backend->launch(dispatch);
    device.unmap(&stored);
    return error ? error->message : "";
  }

  ptrdiff_t count(const char *call) const {
    return std::ranges::count(calls, call);
  }

  static Context getPrimary() {
    Context primary = nullptr;
    simulated.cuCtxGetCurrent(&primary);
    return primary;
  }

  simulator::Device device{{.grid = {10, 1, 1}}};
  Driver driver = simulated;
  Code code = {Device::CUDA, "sm_90", {}, R"(
    .version 7.8 .target sm_90 .address_size 64
    .visible .entry k(.param .u64 to, .param .u64 value) {
      .reg .b64 %d<2>;
      ld.param.u64 %d0, [to]; ld.param.u64 %d1, [value];
      st.global.b64 [%d0], %d1;
    })"};
  std::unique_ptr<Backend> backend;
  std::string failing;
  Result failure = Result::InvalidValue;

  Names calls;
  std::vector<Context> contexts = {nullptr};
  CaptureMode mode = CaptureMode::ThreadLocal, modeOfLoad = mode;
  /// Of the last launch: the grid, the block, and the bytes of shared memory.
  std::array<unsigned, 7> extents = {};
  Stream stream = nullptr;
  int64_t stored = 0;

private:
  Result getContext(Context *context) {
    *context = contexts.back();
    return Result::Success;
  }

  Result pushContext(Context context) {
    contexts.push_back(context);
    return Result::Success;
  }

  Result popContext(Context *context) {
    *context = contexts.back();
    contexts.pop_back();
    return Result::Success;
  }

  Result exchangeMode(CaptureMode *other) {
    std::swap(mode, *other);
    return Result::Success;
  }

  Result loadModule(Module *module, const void *image, unsigned optionCount,
                    JitOption *options, void **values) {
    EXPECT_EQ(contexts.back(), getPrimary());
    modeOfLoad = mode;
    return simulated.cuModuleLoadDataEx(module, image, optionCount, options,
                                        values);
  }

  Result launchKernel(Function function, unsigned gridX, unsigned gridY,
                      unsigned gridZ, unsigned blockX, unsigned blockY,
                      unsigned blockZ, unsigned shared, Stream given,
                      void **parameters, void **extra) {
    EXPECT_EQ(contexts.back(), getPrimary());
    extents = {gridX, gridY, gridZ, blockX, blockY, blockZ, shared};
    stream = given;
    return simulated.cuLaunchKernel(function, gridX, gridY, gridZ, blockX,
                                    blockY, blockZ, shared, given, parameters,
                                    extra);
  }

  static inline CUDABackendTest *self = nullptr;
};
} // namespace

TEST_F(CUDABackendTest, PassesOnParametersAndStream) {
  ASSERT_EQ(load(), "");
  ASSERT_EQ(launch({.blockSize = 32, .stream = this}), "");
  EXPECT_EQ(stored, -7);
  EXPECT_EQ(stream, this);
}

TEST_F(CUDABackendTest, CapsTheGridAtTheDevicesLimit) {
  ASSERT_EQ(load(), "");
  const std::pair<int64_t, unsigned> cases[] = {
      {1, 1}, {64, 1}, {65, 2}, {640, 10}, {641, 10}, {INT64_MAX, 10}};
  for (auto [work, blocks] : cases) {
    EXPECT_EQ(launch({.work = work, .blockSize = 64}), "");
    EXPECT_EQ(extents, (std::array<unsigned, 7>{blocks, 1, 1, 64, 1, 1, 0}));
  }
}

TEST_F(CUDABackendTest, LeavesTheThreadsContextAsItWas) {
  for (Context context :
       {Context(), getPrimary(), reinterpret_cast<Context>(this)}) {
    contexts = {context};
    failing.clear();
    ASSERT_EQ(load(), "");
    EXPECT_EQ(launch(), "");
    failing = "cuLaunchKernel";
    EXPECT_NE(launch(), "");
    backend.reset();
    EXPECT_EQ(contexts, std::vector{context});
  }
}

TEST_F(CUDABackendTest, CanBeCapturedInAGraph) {
  contexts = {getPrimary()};
  ASSERT_EQ(load(), "");
  EXPECT_EQ(modeOfLoad, CaptureMode::Relaxed);
  EXPECT_EQ(launch(), "");
  EXPECT_EQ(calls, (Names{"cuCtxGetCurrent", "cuLaunchKernel"}));
  backend.reset();
  EXPECT_EQ(mode, CaptureMode::ThreadLocal);
}

TEST_F(CUDABackendTest, UnloadsTheModuleAndThenReleasesTheContext) {
  ASSERT_EQ(load(), "");
  EXPECT_EQ(count("cuDevicePrimaryCtxRetain"), 1);
  backend.reset();
  EXPECT_EQ(count("cuModuleUnload"), 1);
  EXPECT_EQ(count("cuDevicePrimaryCtxRelease"), 1);
  EXPECT_EQ(calls.back(), "cuDevicePrimaryCtxRelease");
}

TEST_F(CUDABackendTest, NamesEachCallThatFailsInLoading) {
  bool retains = false;
  for (std::string call :
       {"cuInit", "cuDeviceGet", "cuDeviceGetAttribute",
        "cuDevicePrimaryCtxRetain", "cuCtxGetCurrent", "cuCtxPushCurrent",
        "cuThreadExchangeStreamCaptureMode", "cuModuleLoadDataEx",
        "cuCtxPopCurrent"}) {
    failing = call;
    calls.clear();
    std::string message = load();
    EXPECT_TRUE(message.starts_with(
        call + " failed with CUDA_ERROR_INVALID_VALUE (in the simulator)"))
        << message;
    // It gives back what it had taken, and nothing else.
    EXPECT_EQ(count("cuDevicePrimaryCtxRelease"), retains) << call;
    EXPECT_EQ(count("cuModuleUnload"), call == "cuCtxPopCurrent") << call;
    retains |= call == "cuDevicePrimaryCtxRetain";
  }
}

TEST_F(CUDABackendTest, NamesAFailedLaunch) {
  ASSERT_EQ(load(), "");
  EXPECT_EQ(launch({}), "a GPU kernel has no block size");
  EXPECT_EQ(launch({}, "absent"),
            "cuModuleGetFunction failed with CUDA_ERROR_NOT_FOUND (in the "
            "simulator) for 'absent'");
  failing = "cuLaunchKernel";
  failure = Result::LaunchFailed;
  EXPECT_EQ(launch(), "cuLaunchKernel failed with CUDA_ERROR_LAUNCH_FAILED (in "
                      "the simulator)");
  // A driver has neither a name nor a text for a value that it does not know.
  driver.cuGetErrorString = simulated.cuGetErrorName;
  EXPECT_EQ(driver.check("cuInit", Result{12345})->message,
            "cuInit failed with error 12345");
}

TEST_F(CUDABackendTest, ExplainsWhyCodeDoesNotLoad) {
  EXPECT_EQ(load(/*ordinal=*/1),
            "cuDeviceGet failed with CUDA_ERROR_INVALID_DEVICE (in the "
            "simulator)");
  code.image = "\n.bogus";
  EXPECT_EQ(load(), "cuModuleLoadDataEx failed with CUDA_ERROR_INVALID_PTX (in "
                    "the simulator) on PTX for sm_90: line 2: the directive "
                    "'.bogus' is not supported");
  failing = "cuModuleLoadDataEx";
  failure = Result::UnsupportedPTXVersion;
  EXPECT_TRUE(load().ends_with(
      "; update the driver, or compile for an older architecture"));
}

TEST_F(CUDABackendTest, EmptyImageHasNoEntries) {
  code.image.clear();
  ASSERT_EQ(load(), "");
  EXPECT_EQ(launch(), "the program's code lacks 'k'");
  EXPECT_EQ(count("cuModuleLoadDataEx") + count("cuModuleGetFunction"), 0);
}

TEST(CUDADriver, SaysThatItIsNotInstalled) {
  Expected<Driver> driver = loadDriver("libargand-absent.so");
  ASSERT_FALSE(driver);
  Error error = driver.takeError();
  EXPECT_EQ(error.kind, Error::Kind::Unsupported);
  EXPECT_TRUE(error.message.starts_with(
      "the program needs a GPU, but NVIDIA's driver is not installed: "
      "libargand-absent.so"))
      << error.message;
}

TEST(CUDADriver, NamesAnEntryThatItLacks) {
  Expected<Driver> driver = loadDriver("libm.so.6");
  ASSERT_FALSE(driver);
  EXPECT_EQ(driver.takeError().message,
            "the CUDA driver is too old: libm.so.6 has no cuGetErrorName");
}
