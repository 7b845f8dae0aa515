//===- ExecutableTest.cpp - Performing the steps of a plan ----------------===//

#include "PlanFixture.h"

#include <algorithm>

using namespace argand::runtime;

namespace {
/// A plan with one input, of shape `[B, S]`.
class Steps : public PlanFixture {
protected:
  Steps() { addInput("z", {batch, length}); }

  /// Launches "first" into a scratch buffer, then "second" into a result.
  void addTwoKernels() {
    BufferId scratch = addAllocation({length});
    addLaunch({makeVariant("first", length)});
    plan.results = {addAllocation({batch, length})};
    addLaunch({makeVariant("second", batch)});
    plan.steps.emplace_back(Release{scratch});
  }

  Formula batch = symbol("B", 0, 0);
  Formula length = symbol("S", 0, 1);
};

/// A kernel with a demanding variant, a modest one and a general one.
class Variants : public Steps, LaunchListener {
protected:
  Variants() {
    Variant dense = makeVariant("dense", batch);
    dense.layouts = {{.buffer = 0, .denseFrom = 0, .alignment = 16}};
    dense.conditions = {combine(constant(4), Op::LessEqual, length).value};
    Variant rows = makeVariant("rows", batch);
    rows.layouts = {{.buffer = 0, .denseFrom = 1}};
    Variant strided = makeVariant("strided", batch);
    strided.layouts = {{.buffer = 0, .denseFrom = 2, .allowsSigns = true}};
    addLaunch({dense, rows, strided});
  }

  std::string choose(const TensorView &input, std::string_view forced = {}) {
    EXPECT_EQ(run({input}, {.variant = forced, .listener = this}), "");
    EXPECT_EQ(log, (Log{"before", chosen + " 2", "after"}));
    return chosen;
  }

private:
  void beforeLaunch(const Launch &, const Variant &variant) override {
    log.emplace_back("before");
    chosen = variant.name;
  }
  void afterLaunch() override { log.emplace_back("after"); }

  std::string chosen;
};
} // namespace

TEST_F(Steps, RunInOrderAndLeaveTheResults) {
  addTwoKernels();
  EXPECT_EQ(run({tensor({2, 3})}), "");
  EXPECT_EQ(log, (Log{"allocate 1 { 3 }", "first 3", "allocate 2 { 2, 3 }",
                      "second 2", "release 1"}));
}

TEST_F(Steps, SkipALaunchWithNoWork) {
  addTwoKernels();
  EXPECT_EQ(run({tensor({2, 0})}), "");
  EXPECT_EQ(log, (Log{"allocate 1 { 0 }", "allocate 2 { 2, 0 }", "second 2",
                      "release 1"}));
}

TEST_F(Steps, ReleaseScratchWhenAllocationFails) {
  addTwoKernels();
  failingBuffer = 2;
  EXPECT_EQ(run({tensor({2, 3})}),
            "cannot allocate a complex64 tensor of shape [2, 3]");
  EXPECT_EQ(log, (Log{"allocate 1 { 3 }", "first 3", "release 1"}));
}

TEST_F(Steps, ReleaseResultsWhenALaunchFails) {
  plan.results = {addAllocation({batch})};
  addLaunch({makeVariant("only", batch)});
  launchesFail = true;
  EXPECT_EQ(run({tensor({2, 3})}), "the device failed");
  EXPECT_EQ(log, (Log{"allocate 1 { 2 }", "release 1"}));
}

TEST_F(Steps, PassEveryKindOfParameter) {
  using Kind = Parameter::Kind;
  BufferId result = addAllocation({length, batch});
  Variant variant = makeVariant("only", batch);
  variant.parameters = {{Kind::Address, 0},
                        {Kind::Size, length.value},
                        {Kind::Stride, 0, 1},
                        {Kind::Stride, result, 0},
                        {Kind::Signs, 0}};
  addLaunch({variant});

  TensorView z = tensor({2, 3}, {1, 5});
  z.conjugated = true;
  EXPECT_EQ(run({z}), "");
  EXPECT_EQ(lastParameters,
            (Integers{reinterpret_cast<intptr_t>(memory), 3, 10, 4, 2}));
}

TEST_F(Steps, PassAlignedZerosForAnEmptyTensor) {
  BufferId scratch = addAllocation({length});
  Variant variant = makeVariant("only", batch);
  variant.parameters = {{Parameter::Kind::Address, 0},
                        {Parameter::Kind::Address, scratch}};
  addLaunch({variant});

  TensorView z = tensor({2, 0});
  z.data = nullptr;
  EXPECT_EQ(run({z}), "");
  ASSERT_EQ(lastParameters.size(), 2U);
  for (int64_t address : lastParameters) {
    EXPECT_EQ(address % 64, 0);
    const auto *bytes = reinterpret_cast<const char *>(address);
    EXPECT_EQ(std::count(bytes, bytes + 64, 0), 64);
  }
}

TEST_F(Variants, TheFirstThatFitsRuns) {
  EXPECT_EQ(choose(tensor({2, 4}, {4, 1})), "dense");
  EXPECT_EQ(choose(tensor({2, 3}, {3, 1})), "rows");
  EXPECT_EQ(choose(tensor({2, 4}, {8, 1})), "rows");
  EXPECT_EQ(choose(tensor({2, 4}, {1, 2})), "strided");
}

TEST_F(Variants, AlignmentAndSignsCount) {
  TensorView z = tensor({2, 4});
  z.data = memory + 8;
  EXPECT_EQ(choose(z), "rows");
  z.conjugated = true;
  EXPECT_EQ(choose(z), "strided");
}

TEST_F(Variants, OneCanBeForcedWhereItFits) {
  EXPECT_EQ(choose(tensor({2, 4}), "strided"), "strided");
  EXPECT_EQ(choose(tensor({2, 3}), "dense"), "rows");
  EXPECT_EQ(choose(tensor({2, 4}), "unknown"), "dense");
}
