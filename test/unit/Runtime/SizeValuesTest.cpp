//===- SizeValuesTest.cpp - Size arithmetic -------------------------------===//

#include "argand/Runtime/SizeValues.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>

using namespace argand::runtime;

using Op = SizeNode::Op;

static std::optional<int64_t> apply(Op op, int64_t lhs, int64_t rhs) {
  SizeNode nodes[] = {{Op::Constant, lhs}, {Op::Constant, rhs}, {op, 0, 1}};
  return SizeValues(nodes, {}).lookup(2);
}

/// Applies `op` to a constant and a size with no value, in both orders.
static std::optional<int64_t> applyToUndefined(Op op, int64_t other) {
  SizeNode nodes[] = {{Op::Constant, other},
                      {Op::Constant, 0},
                      {Op::Mod, 0, 1},
                      {op, 0, 2},
                      {op, 2, 0}};
  SizeValues sizes(nodes, {});
  EXPECT_EQ(sizes.lookup(3), sizes.lookup(4));
  return sizes.lookup(3);
}

TEST(SizeValues, ReadsTheInputs) {
  int64_t shape[] = {3, 5};
  TensorView inputs[] = {{}, {.shape = shape}};
  SizeNode nodes[] = {
      {Op::InputSize, 1, 0}, {Op::InputSize, 1, 1}, {Op::Mul, 0, 1}};
  EXPECT_EQ(SizeValues(nodes, inputs)[2], 15);
}

TEST(SizeValues, DividesAsPythonDoes) {
  const int64_t rows[][4] = {{7, 2, 3, 1},    {-7, 2, -4, 1}, {7, -2, -4, -1},
                             {-7, -2, 3, -1}, {-6, 2, -3, 0}, {7, -1, -7, 0}};
  for (auto [lhs, rhs, quotient, rest] : rows) {
    EXPECT_EQ(apply(Op::FloorDiv, lhs, rhs), quotient);
    EXPECT_EQ(apply(Op::Mod, lhs, rhs), rest);
  }
}

TEST(SizeValues, Compares) {
  EXPECT_EQ(apply(Op::Min, 2, -3), -3);
  EXPECT_EQ(apply(Op::Max, 2, -3), 2);
  EXPECT_EQ(apply(Op::Equal, 2, 2), 1);
  EXPECT_EQ(apply(Op::NotEqual, 2, 2), 0);
  EXPECT_EQ(apply(Op::LessEqual, 2, 2), 1);
  EXPECT_EQ(apply(Op::LessEqual, 3, 2), 0);
  EXPECT_EQ(apply(Op::And, 1, 1), 1);
  EXPECT_EQ(apply(Op::Or, 0, 0), 0);
}

TEST(SizeValues, OverflowAndDivisionByZeroHaveNoValue) {
  EXPECT_EQ(apply(Op::Add, INT64_MAX, 1), std::nullopt);
  EXPECT_EQ(apply(Op::Mul, 1LL << 32, 1LL << 31), std::nullopt);
  EXPECT_EQ(apply(Op::FloorDiv, INT64_MIN, -1), std::nullopt);
  EXPECT_EQ(apply(Op::FloorDiv, 1, 0), std::nullopt);
  EXPECT_EQ(apply(Op::Mod, 1, 0), std::nullopt);
  EXPECT_EQ(apply(Op::Mod, INT64_MIN, -1), 0);
}

TEST(SizeValues, OnlyADecidedConnectiveAbsorbsAMissingValue) {
  EXPECT_EQ(applyToUndefined(Op::Or, 1), 1);
  EXPECT_EQ(applyToUndefined(Op::And, 0), 0);
  EXPECT_EQ(applyToUndefined(Op::Or, 0), std::nullopt);
  EXPECT_EQ(applyToUndefined(Op::And, 1), std::nullopt);
  EXPECT_EQ(applyToUndefined(Op::Mul, 0), std::nullopt);
}

static int64_t bits(double value) { return std::bit_cast<int64_t>(value); }

TEST(SizeValues, ReadsScalarsAndWhatIsKnownOfTheData) {
  const int64_t scalar = -7, reads[] = {4};
  TensorView inputs[] = {{&scalar, DType::Int64}};
  SizeNode nodes[] = {{Op::InputValue, 0}, {Op::Read, 0}, {Op::Read, 1}};
  SizeValues sizes(nodes, inputs, reads);
  EXPECT_EQ(sizes.lookup(0), -7);
  EXPECT_EQ(sizes.lookup(1), 4);
  EXPECT_EQ(sizes.lookup(2), std::nullopt);
}

TEST(SizeValues, SelectNeedsOnlyItsConditionAndOneSide) {
  auto select = [](SizeId condition, SizeId lhs, SizeId rhs) {
    SizeNode nodes[] = {{Op::Constant, 0},
                        {Op::Constant, 5},
                        {Op::Mod, 1, 0},
                        {Op::Select, lhs, rhs, condition}};
    return SizeValues(nodes, {}).lookup(3);
  };
  EXPECT_EQ(select(1, 1, 2), 5);
  EXPECT_EQ(select(0, 2, 1), 5);
  EXPECT_EQ(select(0, 1, 2), std::nullopt);
  EXPECT_EQ(select(2, 1, 1), std::nullopt);
}

TEST(SizeValues, ComputesOnFloats) {
  const struct {
    Op op;
    double lhs, rhs, result;
  } rows[] = {{Op::FloatAdd, 1.5, 2, 3.5},
              {Op::FloatSub, 1.5, 2, -0.5},
              {Op::FloatMul, 1.5, 2, 3},
              {Op::FloatDiv, 1.5, 2, 0.75},
              {Op::FloatDiv, 1, 0, INFINITY},
              {Op::FloatPow, 1.5, 2, 2.25},
              {Op::FloatMin, -1, -2, -2},
              {Op::FloatMax, -1, -2, -1},
              {Op::Neg, 0, 0, -0.0},
              {Op::Abs, -2, 0, 2},
              {Op::Floor, -1.5, 0, -2},
              {Op::Ceil, 1.25, 0, 2},
              {Op::Trunc, -1.75, 0, -1},
              {Op::RoundEven, 2.5, 0, 2},
              {Op::RoundEven, 3.5, 0, 4},
              {Op::Sqrt, 2.25, 0, 1.5},
              {Op::Exp, 1, 0, M_E},
              {Op::Log, 2, 0, M_LN2},
              {Op::Log2, 8, 0, 3}};
  for (auto [op, lhs, rhs, result] : rows)
    EXPECT_EQ(apply(op, bits(lhs), bits(rhs)), bits(result)) << result;
  EXPECT_EQ(apply(Op::FloatEqual, bits(0.0), bits(-0.0)), 1);
  EXPECT_EQ(apply(Op::FloatLess, bits(-2), bits(-1)), 1);
  EXPECT_EQ(apply(Op::FloatLess, bits(1), bits(1)), 0);
  EXPECT_EQ(apply(Op::FloatLessEqual, bits(1), bits(1)), 1);
}

TEST(SizeValues, NaNSpreadsAndComparesFalse) {
  for (Op op : {Op::FloatMin, Op::FloatMax}) {
    EXPECT_EQ(apply(op, bits(NAN), bits(1)), bits(NAN));
    EXPECT_EQ(apply(op, bits(1), bits(NAN)), bits(NAN));
  }
  for (Op op : {Op::FloatEqual, Op::FloatLess, Op::FloatLessEqual})
    EXPECT_EQ(apply(op, bits(NAN), bits(NAN)), 0);
}

TEST(SizeValues, ConvertsOnlyFloatsThatFit) {
  EXPECT_EQ(apply(Op::ToFloat, -3, 0), bits(-3));
  EXPECT_EQ(apply(Op::ToInteger, bits(-1.75), 0), -1);
  EXPECT_EQ(apply(Op::ToInteger, bits(-0x1p63), 0), INT64_MIN);
  for (double value : {0x1p63, -0x1p64, double{INFINITY}, double{NAN}})
    EXPECT_EQ(apply(Op::ToInteger, bits(value), 0), std::nullopt);
}
