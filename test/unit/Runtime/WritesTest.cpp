//===- WritesTest.cpp - Plans that write inputs, or return views of them --===//

#include "PlanFixture.h"

using namespace argand::runtime;

namespace {
class WritesTest : public PlanFixture {
protected:
  WritesTest() {
    Formula rows = symbol("R", 0, 0), columns = symbol("C", 0, 1);
    addInput("a", {rows, columns});
    addInput("b", {rows, columns});
    plan.buffers[0].isWritten = true;
    addLaunch({makeVariant("compute", rows)});
    addLaunch({makeVariant("store", rows)});
    getLaunch(1).writesInput = true;
  }

  Launch &getLaunch(size_t step) { return std::get<Launch>(plan.steps[step]); }

  /// A view of `elements`, from the given one on.
  TensorView at(size_t first, const Integers &shape,
                const Integers &strides = {}) {
    TensorView view = tensor(shape, strides);
    view.data = &elements[first];
    return view;
  }

  int64_t elements[32] = {};
};
} // namespace

TEST_F(WritesTest, OverlapIsFoundWithOmittedAndNegativeStrides) {
  const char *shared = "argument 'a' is changed in place, but may share memory "
                       "with 'b'; pass a clone of one";
  EXPECT_EQ(run({at(0, {2, 3}), at(6, {2, 3})}), "");
  EXPECT_EQ(run({at(0, {2, 3}), at(5, {2, 3})}), shared);
  EXPECT_EQ(log, Log());
  EXPECT_EQ(run({at(10, {2, 3}, {-6, -2}), at(1, {2, 3}, {6, 2})}), "");
  EXPECT_EQ(run({at(10, {2, 3}, {-6, -2}), at(2, {2, 3}, {6, 2})}), shared);
  EXPECT_NE(run({at(4, {2, 3}, {2, -1}), at(16, {2, 3})}), "");
}

TEST_F(WritesTest, AnErrorInDataStopsTheCallBeforeItWrites) {
  plan.assertions.push_back({"index {} is out of range", ""});
  getLaunch(0).variants[0].parameters = {{Parameter::Kind::Status, 0}};
  kernel = [](std::span<const int64_t> parameters) {
    auto *status = reinterpret_cast<int64_t *>(parameters[0]);
    status[0] = 1;
    status[1] = 9;
  };
  EXPECT_EQ(run({at(0, {2, 3}), at(6, {2, 3})}), "index 9 is out of range");
  EXPECT_EQ(log, Log{"compute 2"});
}

TEST_F(WritesTest, AnAliasFollowsTheLayoutOfTheCall) {
  using Step = Alias::Step;
  SizeId zero = constant(0).value, one = constant(1).value;
  // The imaginary parts of row 1.
  Step row{Step::Op::Reindex, {plan.symbols[1].value}, {one, zero, zero, one}};
  plan.aliases.push_back({.steps = {row, {Step::Op::Imag}}});

  std::vector<AliasView> views;
  TensorView conjugate = at(0, {2, 3});
  conjugate.conjugated = true;
  ASSERT_EQ(run({conjugate, at(6, {2, 3})}, {.aliases = &views}), "");
  ASSERT_EQ(views.size(), 1U);
  EXPECT_EQ(views[0].dtype, DType::Float32);
  EXPECT_EQ(views[0].offset, 7);
  EXPECT_EQ(views[0].shape, Integers{3});
  EXPECT_EQ(views[0].strides, Integers{2});
  EXPECT_TRUE(views[0].negated);

  EXPECT_NE(run({at(0, {1, 3}), at(6, {1, 3})}), "") << "there is no row 1";
  EXPECT_EQ(log, Log());
}
