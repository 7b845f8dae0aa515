//===- TensorViewTest.cpp - Element types and layouts ---------------------===//

#include "argand/Runtime/TensorView.h"

#include <gtest/gtest.h>

#include <vector>

using namespace argand::runtime;

using Integers = std::vector<int64_t>;

static bool isDenseFrom(size_t axis, const Integers &shape,
                        const Integers &strides) {
  return TensorView{.shape = shape, .strides = strides}.isDenseFrom(axis);
}

static Integers getScalarStrides(DType dtype, const Integers &shape,
                                 const Integers &strides) {
  TensorView view{.dtype = dtype, .shape = shape, .strides = strides};
  Integers scalarStrides(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis)
    scalarStrides[axis] = view.getScalarStride(axis);
  return scalarStrides;
}

static int64_t getSigns(DType dtype, bool conjugated, bool negated) {
  TensorView view{.dtype = dtype, .conjugated = conjugated, .negated = negated};
  return view.getSigns();
}

TEST(DType, HasPyTorchsNames) {
  EXPECT_EQ(getName(DType::BFloat16), "bfloat16");
  EXPECT_EQ(parseDType("complex128"), DType::Complex128);
  EXPECT_EQ(parseDType("complex256"), std::nullopt);
  EXPECT_EQ(getByteSize(DType::Complex64), 8U);
}

TEST(TensorView, IsDenseFromAnAxis) {
  EXPECT_TRUE(isDenseFrom(0, {2, 3, 4}, {12, 4, 1}));
  EXPECT_FALSE(isDenseFrom(0, {2, 3, 4}, {24, 4, 1}));
  EXPECT_TRUE(isDenseFrom(1, {2, 3, 4}, {24, 4, 1}));
  EXPECT_FALSE(isDenseFrom(2, {2, 3, 4}, {12, 1, 3}));
  EXPECT_TRUE(isDenseFrom(3, {2, 3, 4}, {12, 1, 3}));
}

TEST(TensorView, DensityIgnoresStridesThatAreNeverUsed) {
  EXPECT_TRUE(isDenseFrom(0, {2, 1, 4}, {4, 99, 1}));
  EXPECT_TRUE(isDenseFrom(0, {2, 0, 4}, {7, 7, 7}));
}

TEST(TensorView, StridesCountRealScalars) {
  EXPECT_EQ(getScalarStrides(DType::Float32, {2, 3}, {1, 2}), (Integers{1, 2}));
  EXPECT_EQ(getScalarStrides(DType::Complex64, {2, 3}, {1, 2}),
            (Integers{2, 4}));
  EXPECT_EQ(getScalarStrides(DType::Complex64, {2, 3}, {}), (Integers{6, 2}));
}

TEST(TensorView, EveryIndexOfAnEmptyTensorIsElementZero) {
  EXPECT_EQ(getScalarStrides(DType::Float32, {9, 0}, {1, 1}), (Integers{0, 0}));
}

TEST(TensorView, SignsCombineConjugationAndNegation) {
  EXPECT_EQ(getSigns(DType::Complex64, false, false), 0);
  EXPECT_EQ(getSigns(DType::Complex64, true, false), 2);
  EXPECT_EQ(getSigns(DType::Complex64, false, true), 3);
  EXPECT_EQ(getSigns(DType::Complex64, true, true), 1);
  EXPECT_EQ(getSigns(DType::Float32, true, false), 0);
  EXPECT_EQ(getSigns(DType::Float32, false, true), 1);
}
