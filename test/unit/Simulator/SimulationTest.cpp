//===- SimulationTest.cpp - Running a plan in the simulator ---------------===//

#include "argand/Simulator/Simulation.h"

#include "../Runtime/PlanFixture.h"

#include <thread>

using namespace argand::runtime;
using argand::simulator::Limits;
using argand::simulator::Simulation;
using argand::simulator::Traffic;

namespace {
using Elements = std::vector<uint64_t>;

/// Each complex64 element is held as one integer.
struct Heap final : Allocator {
  std::optional<void *> allocate(BufferId buffer, DType,
                                 std::span<const int64_t> shape) override {
    return (buffers[buffer] = Elements(shape[0])).data();
  }
  void release(BufferId buffer) override { buffers.erase(buffer); }

  std::map<BufferId, Elements> buffers;
};

/// Copies a vector to an intermediate, and that to the result.
class SimulationTest : public PlanFixture {
protected:
  SimulationTest() {
    plan.code = {Device::CUDA, "sm_90", {}, R"(.version 7.8
      .target sm_90
      .address_size 64
      .visible .entry copy(.param .u64 from, .param .u64 stride,
                           .param .u64 to, .param .u64 count) {
        .reg .pred %p; .reg .b32 %r<4>; .reg .b64 %d<8>;
        ld.param.u64 %d0, [from]; ld.param.u64 %d1, [stride];
        ld.param.u64 %d2, [to]; ld.param.u64 %d3, [count];
        mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %nctaid.x;
        mov.u32 %r3, %tid.x; cvt.u64.u32 %d4, %r3;
        mad.wide.u32 %d4, %r0, %r1, %d4; shl.b64 %d1, %d1, 2;
      Loop:
        setp.ge.s64 %p, %d4, %d3; @%p ret;
        mad.lo.s64 %d5, %d4, %d1, %d0; ld.global.b64 %d6, [%d5];
        mad.lo.s64 %d5, %d4, 8, %d2; st.global.b64 [%d5], %d6;
        mad.wide.u32 %d4, %r1, %r2, %d4;
        bra Loop;
      })"};
    size = symbol("N", 0, 0);
    addInput("x", {size});
  }

  void addCopy(BufferId from, BufferId to, int64_t extra = 0) {
    using Kind = Parameter::Kind;
    Variant variant = makeVariant("copy", size);
    variant.blockSize = 32;
    variant.parameters = {
        {Kind::Address, from},
        {Kind::Stride, from, 0},
        {Kind::Address, to},
        {Kind::Size, combine(size, Op::Add, constant(extra)).value}};
    addLaunch({variant});
  }

  /// The extras are how many elements too many each copy takes.
  void addCopies(int64_t firstExtra = 0, int64_t secondExtra = 0) {
    BufferId middle = addAllocation({size});
    addCopy(0, middle, firstExtra);
    plan.results = {addAllocation({size})};
    addCopy(middle, plan.results[0], secondExtra);
    plan.steps.emplace_back(Release{middle});
  }

  /// Returns the error message or "".
  std::string simulate(const Elements &x, int64_t stride = 1,
                       const Limits &limits = {}) {
    Expected<Simulation> simulation = Simulation::load(plan, limits);
    if (!simulation)
      return simulation.takeError().message;
    TensorView view = tensor(
        {(static_cast<int64_t>(x.size()) + stride - 1) / stride}, {stride});
    view.data = x.data();
    Expected<std::vector<Traffic>> outcome = simulation->run({&view, 1}, heap);
    if (!outcome)
      return outcome.takeError().message;
    traffic = *outcome;
    return "";
  }

  Formula size;
  Heap heap;
  std::vector<Traffic> traffic;
};
} // namespace

TEST_F(SimulationTest, RunsEachLaunchAndCountsItsTraffic) {
  addCopies();
  ASSERT_EQ(simulate({1, 0, 0, 0, 2, 0, 0, 0, 3}, 4), "");
  EXPECT_EQ(heap.buffers, (std::map<BufferId, Elements>{{2, {1, 2, 3}}}));
  ASSERT_EQ(traffic.size(), 2U);
  EXPECT_EQ(traffic[0].bytesRead, 24U);
  EXPECT_EQ(traffic[1].bytesWritten, 24U);
}

TEST_F(SimulationTest, CoversTheWorkWithASmallerGrid) {
  addCopies();
  Elements x(200, 7);
  ASSERT_EQ(simulate(x, 1, {.grid = {2, 1, 1}}), "");
  EXPECT_EQ(heap.buffers[2], x);
}

TEST_F(SimulationTest, SkipsEmptyLaunches) {
  addCopies();
  ASSERT_EQ(simulate({}), "");
  EXPECT_TRUE(traffic.empty());
}

TEST_F(SimulationTest, RunsAPlanWithNoKernels) {
  plan.code.image.clear();
  plan.results = {addAllocation({constant(0)})};
  EXPECT_EQ(simulate({1}), "");
}

TEST_F(SimulationTest, ReportsTheDriversErrorAndTheFault) {
  addCopies(/*firstExtra=*/1);
  std::string message = simulate({1, 2, 3});
  EXPECT_TRUE(message.starts_with(
      "cuLaunchKernel failed with CUDA_ERROR_ILLEGAL_ADDRESS (in the "
      "simulator): kernel 'copy', line 14, block (0, 0, 0), thread (3, 0, 0): "
      "ld.global.b64 of 8 bytes at global address "))
      << message;
  EXPECT_TRUE(heap.buffers.empty());
}

TEST_F(SimulationTest, RefusesAReadOfAnUnwrittenIntermediate) {
  addCopies(/*firstExtra=*/-1);
  EXPECT_TRUE(simulate({1, 2, 3}).ends_with("was never written"));
}

TEST_F(SimulationTest, RefusesAResultLeftUnwritten) {
  addCopies(0, /*secondExtra=*/-1);
  EXPECT_EQ(simulate({1, 2, 3}), "the kernels left part of result 0 unwritten");
  EXPECT_TRUE(heap.buffers.empty());
}

TEST_F(SimulationTest, RefusesAWriteToAnInput) {
  addCopy(0, 0);
  EXPECT_TRUE(simulate({1}).ends_with("writes to an input"));
}

TEST_F(SimulationTest, RefusesACPUPlan) {
  plan.code = {Device::CPU, "x86-64-v3"};
  EXPECT_EQ(simulate({1}), "a program for x86-64-v3 has no PTX to simulate");
}

TEST_F(SimulationTest, RunsOnManyThreadsAtOnce) {
  addCopies();
  Expected<Simulation> simulation = Simulation::load(plan);
  ASSERT_TRUE(simulation);
  auto call = [&](int64_t count) {
    Elements x(count, count);
    TensorView view{x.data(), DType::Complex64, {&count, 1}};
    Heap own;
    EXPECT_TRUE(simulation->run({&view, 1}, own));
    EXPECT_EQ(own.buffers[2], x);
  };
  std::jthread first(call, 5000), second(call, 7000);
}
