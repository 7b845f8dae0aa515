//===- SizeValuesTest.cpp - Size arithmetic -------------------------------===//

#include "argand/Runtime/SizeValues.h"

#include <gtest/gtest.h>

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
