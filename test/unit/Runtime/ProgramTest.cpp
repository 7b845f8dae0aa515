//===- ProgramTest.cpp - Choosing a target, and copying tensors -----------===//

#include "argand/Runtime/Program.h"

#include <gtest/gtest.h>

#include <unistd.h>

using namespace argand::runtime;

/// Returns the target that was chosen, or the error message.
static std::string choose(const std::vector<Code> &codes) {
  Package package;
  for (const Code &code : codes)
    package.plans.emplace_back().code = code;
  std::string path = testing::TempDir() + std::to_string(getpid()) + ".argand";
  EXPECT_FALSE(savePackage(package, path));
  Expected<std::unique_ptr<Program>> program = Program::open(path);
  unlink(path.c_str());
  if (!program)
    return program.takeError().message;
  MaybeError error = (*program)->load();
  return error ? error->message : (*program)->getTarget();
}

TEST(Program, TakesTheFirstTargetThatTheCPUCanRun) {
  Code future{Device::CPU, "x86-64-v9", {"avx1024", "telepathy"}, "code"};
  Code older{Device::CPU, "x86-64-v2"}, oldest{Device::CPU, "x86-64"};
  EXPECT_EQ(choose({future, older, oldest}), "x86-64-v2");
  EXPECT_EQ(choose({future}), "the program was compiled for x86-64-v9, but "
                              "this CPU lacks avx1024, telepathy");
}

TEST(HostMemory, CopiesInOrderAndAppliesSigns) {
  const float floats[] = {1, 2, 3, 4, 5, 6};
  const int16_t integers[] = {1, 2, 3, 4, 5, 6};
  const int64_t shape[] = {2}, strides[] = {-2};
  std::vector<float> parts(4);
  TensorView pairs{floats + 4, DType::Complex64, shape, strides};
  pairs.conjugated = true;
  EXPECT_FALSE(Memory().copy(pairs, parts.data()));
  EXPECT_EQ(parts, (std::vector<float>{5, -6, 1, -2}));
  pairs.negated = true;
  EXPECT_FALSE(Memory().copy(pairs, parts.data()));
  EXPECT_EQ(parts, (std::vector<float>{-5, 6, -1, 2}));

  std::vector<int16_t> negatives(2);
  EXPECT_FALSE(Memory().copy({.data = integers,
                              .dtype = DType::Int16,
                              .shape = shape,
                              .negated = true},
                             negatives.data()));
  EXPECT_EQ(negatives, (std::vector<int16_t>{-1, -2}));
}
