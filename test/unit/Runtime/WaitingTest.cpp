//===- WaitingTest.cpp - When a GPU call waits, and when it reports -------===//

#include "PlanFixture.h"
#include "argand/Runtime/CUDA/CUDABackend.h"
#include "argand/Simulator/Simulation.h"

using namespace argand;
using namespace argand::runtime;
using namespace argand::runtime::cuda;

namespace {
const Driver &simulated = simulator::Device::getDriver();

/// One word for each buffer.
struct Words final : Allocator {
  std::optional<void *> allocate(BufferId buffer, DType,
                                 std::span<const int64_t>) override {
    if (device)
      device->map(&words[buffer], sizeof(int64_t),
                  simulator::Contents::Undefined);
    return &words[buffer];
  }
  void release(BufferId buffer) override {
    if (device)
      device->unmap(&words[buffer]);
    words.erase(buffer);
  }

  simulator::Device *device = nullptr;
  std::map<BufferId, int64_t> words;
};

/// The kernel stores its argument, and asserts that it is less than 5.
class Waiting : public PlanFixture {
protected:
  Waiting() {
    plan.code = {Device::CUDA, "sm_90", {}, R"(
      .version 7.8 .target sm_90 .address_size 64
      .visible .entry k(.param .u64 n, .param .u64 to, .param .u64 status) {
        .reg .pred %p; .reg .b64 %d<3>;
        ld.param.u64 %d0, [n]; ld.param.u64 %d1, [to];
        ld.param.u64 %d2, [status];
        st.global.b64 [%d1], %d0;
        setp.ge.s64 %p, %d0, 5;
        @%p st.global.v2.b64 [%d2], {1, %d0};
      })"};
    addInteger("n");
    plan.assertions = {{"unused", ""}, {"{} is too large", ""}};
    plan.results = {addAllocation({})};
    Variant variant = makeVariant("k", constant(1));
    variant.blockSize = 1;
    variant.parameters = {{Parameter::Kind::Value, 0},
                          {Parameter::Kind::Address, 1},
                          {Parameter::Kind::Status, 1}};
    addLaunch({variant});

    self = this;
    driver.cuStreamSynchronize = [](Stream stream) {
      self->waits.push_back(stream);
      return simulated.cuStreamSynchronize(stream);
    };
    driver.cuStreamIsCapturing = [](Stream, CaptureStatus *status) {
      *status = self->capture;
      return Result::Success;
    };
    driver.cuMemHostAlloc = [](auto... arguments) {
      ++self->pinned;
      return simulated.cuMemHostAlloc(arguments...);
    };
    driver.cuMemFreeHost = [](void *host) {
      --self->pinned;
      return simulated.cuMemFreeHost(host);
    };
  }

  ~Waiting() override { executable.reset(); }

  void load() {
    executable.reset();
    executable.emplace(std::move(*Executable::load(
        plan, std::move(*loadCUDABackend(plan.code, driver, 0)))));
    heap.device = &device;
  }

  // These return the error message or "".
  std::string call(int64_t n) {
    TensorView input = integer(n);
    error = executable->run({&input, 1}, heap, {.stream = this});
    return error ? error->message : "";
  }

  std::string check() {
    error = executable->check({.stream = this});
    return error ? error->message : "";
  }

  simulator::Device device;
  Driver driver = simulated;
  Words heap;
  std::optional<Executable> executable;
  CaptureStatus capture = CaptureStatus::None;
  std::vector<Stream> waits;
  int pinned = 0;

private:
  static inline Waiting *self = nullptr;
};
} // namespace

TEST_F(Waiting, ALaterCallReportsOnceWithoutWaiting) {
  load();
  EXPECT_EQ(call(7), "");
  EXPECT_EQ(call(1), "in an earlier call, 7 is too large");
  EXPECT_EQ(device.getTraffic().size(), 1U);
  EXPECT_EQ(call(1), "");
  EXPECT_TRUE(waits.empty());
}

TEST_F(Waiting, ACheckWaitsAndReportsOnce) {
  load();
  EXPECT_EQ(call(7), "");
  EXPECT_EQ(check(), "7 is too large");
  EXPECT_EQ(waits, std::vector<Stream>{this});
  EXPECT_EQ(check(), "");
  EXPECT_EQ(call(1), "");
}

TEST_F(Waiting, AReadWaitsAndReportsFirst) {
  Formula read = addRead("u0", 1);
  plan.constraints = {{combine(read, Op::Equal, constant(3)), "", 1}};
  load();
  EXPECT_EQ(call(3), "");
  EXPECT_EQ(waits, std::vector<Stream>{this});
  EXPECT_TRUE(
      call(4).starts_with("the program requires u0 == 3, where u0 = 4"));
  EXPECT_EQ(call(7), "7 is too large");
  EXPECT_TRUE(heap.words.empty());
  EXPECT_EQ(call(3), "");
}

TEST_F(Waiting, OnlyWhatWaitsIsRefusedInAGraph) {
  capture = CaptureStatus::Active;
  load();
  EXPECT_EQ(call(1), "");
  EXPECT_EQ(check(), "a check must wait for the GPU, but the stream is being "
                     "captured in a CUDA graph");
  addRead("u0", 1);
  load();
  EXPECT_EQ(call(1), "the program must wait for a size that comes from data, "
                     "but the stream is being captured in a CUDA graph");
  EXPECT_EQ(device.getTraffic().size(), 1U);
  EXPECT_TRUE(waits.empty());
}

TEST_F(Waiting, MemoryIsPinnedOnlyForAssertions) {
  load();
  EXPECT_EQ(pinned, 1);
  plan.assertions.clear();
  load();
  EXPECT_EQ(pinned, 0);
}

TEST_F(Waiting, TheStatusIsNoTraffic) {
  load();
  EXPECT_EQ(call(7), "");
  EXPECT_EQ(device.getTraffic()[0].bytesWritten, 8U);
  EXPECT_EQ(device.getTraffic()[0].sectors, 1U);
}

TEST_F(Waiting, ASimulationReportsAtOnce) {
  Expected<simulator::Simulation> simulation =
      simulator::Simulation::load(plan);
  ASSERT_TRUE(simulation);
  TensorView wrong = integer(7), right = integer(4);
  EXPECT_EQ(simulation->run({&wrong, 1}, heap).takeError().message,
            "7 is too large");
  EXPECT_TRUE(heap.words.empty());
  EXPECT_TRUE(simulation->run({&right, 1}, heap));
  EXPECT_EQ(heap.words[1], 4);
}
