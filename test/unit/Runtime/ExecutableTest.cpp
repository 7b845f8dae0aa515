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

/// Two launches, each of which can break either of two assertions.
class Assertions : public Steps {
protected:
  Assertions() {
    plan.assertions = {{"index {} is out of range", "m.py:4: x[i]"},
                       {"a count is negative", ""}};
    plan.results = {addAllocation({batch})};
    Variant variant = makeVariant("test", batch);
    variant.parameters = {{Parameter::Kind::Status, 0},
                          {Parameter::Kind::Status, 1}};
    addLaunch({variant});
    addLaunch({variant});
    kernel = [this](std::span<const int64_t> statuses) {
      if (broken.empty())
        return;
      auto *words = reinterpret_cast<int64_t *>(statuses[broken.front()]);
      words[0] = 1;
      words[1] = -7;
      broken.pop_front();
    };
  }

  /// The assertion that each launch breaks.
  std::deque<size_t> broken;
};

/// Reads two sizes from the data, and makes a buffer of each.
class Reads : public Steps {
protected:
  Reads() {
    BufferId count = addAllocation({});
    Formula first = addRead("u0", count);
    addAllocation({first});
    Formula second = addRead("u1", count);
    plan.results = {addAllocation({combine(first, Op::Mul, second)})};
    plan.constraints = {{combine(length, Op::LessEqual, second), "", 2}};
  }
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

TEST_F(Steps, PassTheBitsOfAScalar) {
  addInteger("n");
  Variant variant = makeVariant("only", batch);
  variant.parameters = {{Parameter::Kind::Value, 1}};
  addLaunch({variant});
  EXPECT_EQ(run({tensor({2, 3}), integer(1LL << 40)}), "");
  EXPECT_EQ(lastParameters, Integers{1LL << 40});
}

TEST_F(Steps, PassWhatReplacesADivision) {
  Formula n = addInteger("n");
  plan.symbols.back().isSigned = true;
  Variant variant = makeVariant("only", batch);
  variant.parameters = {{Parameter::Kind::Reciprocal, n.value},
                        {Parameter::Kind::Shift, n.value}};
  addLaunch({variant});
  const struct {
    int64_t divisor;
    uint64_t reciprocal;
    int64_t shift;
  } rows[] = {{-3, 0, 0},
              {0, 0, 0},
              {1, 1ULL << 63, 0},
              {3, 0xAAAAAAAAAAAAAAAA, 2},
              {4, 1ULL << 63, 2},
              {5, 0xCCCCCCCCCCCCCCCC, 3},
              {INT64_MAX, (1ULL << 63) + 1, 63}};
  for (auto [divisor, reciprocal, shift] : rows) {
    EXPECT_EQ(run({tensor({2, 3}), integer(divisor)}), "");
    EXPECT_EQ(lastParameters,
              (Integers{static_cast<int64_t>(reciprocal), shift}));
  }
}

TEST_F(Steps, RepeatALaunchForAnEvenNumberOfRounds) {
  addInput("scratch", {});
  Variant variant = makeVariant("merge", batch);
  variant.parameters = {{Parameter::Kind::RunLength},
                        {Parameter::Kind::Address, 0},
                        {Parameter::Kind::Address, 1}};
  plan.steps.emplace_back(
      Launch{"sort", {variant}, batch.value, Rounds{length.value, {{0, 1}}}});
  TensorView scratch = tensor({});
  scratch.data = memory + 8;

  Integers runLengths;
  kernel = [&](std::span<const int64_t> parameters) {
    EXPECT_EQ(parameters[2] - parameters[1], runLengths.size() % 2 ? -8 : 8);
    runLengths.push_back(parameters[0]);
  };
  const std::pair<int64_t, Integers> rows[] = {
      {0, {}},     {1, {}},           {2, {1, 2}},
      {4, {1, 2}}, {5, {1, 2, 4, 8}}, {16, {1, 2, 4, 8}}};
  for (const auto &[count, expected] : rows) {
    runLengths.clear();
    EXPECT_EQ(run({tensor({2, count}), scratch}), "");
    EXPECT_EQ(runLengths, expected);
  }
}

TEST_F(Assertions, FailTheCallAndReleaseItsResults) {
  EXPECT_EQ(run({tensor({2, 3})}), "");
  broken = {1};
  EXPECT_EQ(run({tensor({2, 3})}), "a count is negative");
  EXPECT_TRUE(error && error->kind == Error::Kind::Data);
  EXPECT_EQ(log, (Log{"allocate 1 { 2 }", "test 2", "test 2", "release 1"}));
}

TEST_F(Assertions, TheLowestNumberWins) {
  broken = {1, 0};
  EXPECT_EQ(run({tensor({2, 3})}), "index -7 is out of range (m.py:4: x[i])");
}

TEST_F(Reads, DecideLaterSizes) {
  found = {2, 5};
  EXPECT_EQ(run({tensor({2, 3})}), "");
  EXPECT_EQ(log, (Log{"allocate 1 {}", "read", "allocate 2 { 2 }", "read",
                      "allocate 3 { 10 }", "release 1", "release 2"}));
}

TEST_F(Reads, AreCheckedBeforeTheNextStep) {
  found = {-1};
  EXPECT_EQ(run({tensor({2, 3})}),
            "the size u0 = -1 is negative (m.py:3: x.item())");
  EXPECT_EQ(log, (Log{"allocate 1 {}", "read", "release 1"}));

  found = {2, 1};
  EXPECT_EQ(run({tensor({2, 3})}),
            "the program requires S <= u1, where 'z' set S = 3 on axis 1 and "
            "u1 = 1 (m.py:3: x.item())");
  EXPECT_EQ(log, (Log{"allocate 1 {}", "read", "allocate 2 { 2 }", "read",
                      "release 1", "release 2"}));

  found = {2, INT64_MAX};
  EXPECT_TRUE(run({tensor({2, 3})}).starts_with("the size u0 * u1 overflows"));
}
