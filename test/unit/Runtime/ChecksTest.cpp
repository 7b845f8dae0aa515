//===- ChecksTest.cpp - Calls that a plan refuses -------------------------===//

#include "PlanFixture.h"

#include <bit>

using namespace argand::runtime;

namespace {
class Checks : public PlanFixture {
protected:
  /// The message of a refused call, which must have had no effect.
  std::string refuse(const std::vector<TensorView> &inputs,
                     Error::Kind kind = Error::Kind::Shape) {
    std::string message = run(inputs);
    EXPECT_TRUE(error && error->kind == kind);
    EXPECT_EQ(log, Log());
    return message;
  }
};
} // namespace

TEST_F(Checks, Signature) {
  addInput("q", {constant(4)});
  addAllocation({});
  EXPECT_EQ(refuse({}, Error::Kind::Argument),
            "the program takes 1 tensor, but the call has 0");
  EXPECT_EQ(refuse({tensor({4, 1})}),
            "argument 'q' has rank 2, but the program was compiled for rank 1");
  EXPECT_EQ(refuse({tensor({5})}), "argument 'q' has size 5 on axis 0, but the "
                                   "program was compiled for size 4");

  TensorView q = tensor({4});
  q.data = nullptr;
  EXPECT_EQ(refuse({q}, Error::Kind::Argument),
            "argument 'q' has no data in memory");
  q.dtype = DType::Float32;
  EXPECT_EQ(refuse({q}, Error::Kind::Argument),
            "argument 'q' has dtype float32, but the program was compiled for "
            "complex64");
}

TEST_F(Checks, RepeatedSymbol) {
  Formula s = symbol("S", 0, 0);
  addInput("q", {s});
  addInput("k", {s, combine(s, Op::Mul, constant(2))});
  EXPECT_EQ(run({tensor({8}), tensor({8, 16})}), "");
  EXPECT_EQ(refuse({tensor({8}), tensor({1, 16})}),
            "argument 'k' has size 1 on axis 0, but 'q' set S = 8 on axis 0");
  EXPECT_EQ(refuse({tensor({8}), tensor({8, 7})}),
            "argument 'k' has size 7 on axis 1, but it must be S * 2 = 16, "
            "where 'q' set S = 8 on axis 0");
}

TEST_F(Checks, DerivedAxis) {
  Formula n = symbol("n", 0, 0, /*scale=*/2, /*offset=*/3);
  Formula twice = combine(constant(2), Op::Mul, n);
  addInput("x", {combine(twice, Op::Add, constant(3))});
  EXPECT_EQ(run({tensor({3})}), "");
  EXPECT_EQ(refuse({tensor({8})}), "argument 'x' has size 8 on axis 0, but it "
                                   "must be 2 * n + 3 for an integer n >= 0");
  EXPECT_EQ(refuse({tensor({1})}), "argument 'x' has size 1 on axis 0, but it "
                                   "must be 2 * n + 3 for an integer n >= 0");
}

TEST_F(Checks, ConstraintsInOrder) {
  Formula q = symbol("q_0", 0, 0);
  Formula k = symbol("k_0", 1, 0);
  addInput("q", {q});
  addInput("k", {k});
  plan.constraints = {{combine(q, Op::Equal, k), "model.py:41: q * k"},
                      {combine(q, Op::LessEqual, constant(4)), ""}};
  addAllocation({q});
  EXPECT_EQ(run({tensor({4}), tensor({4})}), "");
  EXPECT_EQ(refuse({tensor({8}), tensor({7})}),
            "argument 'k' has size 7 on axis 0, so k_0 = 7, but the program "
            "requires q_0 == k_0, where 'q' set q_0 = 8 on axis 0 "
            "(model.py:41: q * k)");
  EXPECT_EQ(refuse({tensor({8}), tensor({8})}),
            "argument 'q' has size 8 on axis 0, so q_0 = 8, but the program "
            "requires q_0 <= 4");
}

TEST_F(Checks, ConstraintWithNoValue) {
  Formula n = symbol("n", 0, 0);
  addInput("x", {n});
  Formula rest = combine(constant(8), Op::Mod, n);
  plan.constraints = {{combine(rest, Op::Equal, constant(0)), ""}};
  EXPECT_EQ(refuse({tensor({0})}),
            "argument 'x' has size 0 on axis 0, so n = 0, but the program "
            "requires 8 % n == 0, which overflows or divides by zero");
}

TEST_F(Checks, SizeOfALaterBuffer) {
  Formula n = symbol("n", 0, 0);
  addInput("x", {n});
  addAllocation({});
  addAllocation({combine(combine(n, Op::Mul, n), Op::Add, constant(-1))});
  EXPECT_EQ(refuse({tensor({0})}),
            "the size n * n + -1 is negative, where 'x' set n = 0 on axis 0");
  EXPECT_EQ(refuse({tensor({1LL << 32})}),
            "the size n * n + -1 overflows or divides by zero, where 'x' set "
            "n = 4294967296 on axis 0");
}

TEST_F(Checks, SizeInBytes) {
  Formula n = symbol("n", 0, 0);
  Formula m = symbol("m", 0, 1);
  addInput("x", {n, m});
  addAllocation({n, n, m});
  EXPECT_EQ(run({tensor({1 << 30, 0})}), "");
  EXPECT_EQ(refuse({tensor({1 << 30, 1})}),
            "no memory can hold a complex64 tensor of shape [n, n, m], where "
            "'x' set n = 1073741824 on axis 0 and 'x' set m = 1 on axis 1");
}

TEST_F(Checks, ParameterMattersOnlyIfThereIsWork) {
  Formula n = symbol("n", 0, 0);
  Formula m = symbol("m", 0, 1);
  addInput("x", {n, m});
  addAllocation({});
  Variant variant = makeVariant("only", n);
  variant.parameters = {{Parameter::Kind::Size, combine(n, Op::Mod, m).value}};
  addLaunch({variant});
  EXPECT_EQ(run({tensor({0, 0})}), "");
  EXPECT_EQ(refuse({tensor({1, 0})}),
            "a size in kernel 'kernel' overflows or divides by zero");
}

TEST_F(Checks, IntegerArgument) {
  Formula s = symbol("S", 0, 0);
  addInput("x", {s});
  Formula n = addInteger("n");
  plan.constraints = {{combine(s, Op::LessEqual, n), "m.py:2: pad(x, n)"}};
  EXPECT_EQ(run({tensor({8}), integer(8)}), "");
  EXPECT_EQ(refuse({tensor({8}), integer(7)}),
            "argument 'n' is 7, but the program requires S <= n, where 'x' set "
            "S = 8 on axis 0 (m.py:2: pad(x, n))");
  EXPECT_EQ(refuse({tensor({8}), integer(-1)}),
            "argument 'n' is -1, but the program requires n >= 0");

  plan.constraints.clear();
  plan.symbols.back().isSigned = true;
  EXPECT_EQ(run({tensor({8}), integer(-1)}), "");
}

TEST_F(Checks, ComputedSymbol) {
  Formula n = addInteger("n");
  plan.symbols.back().isSigned = true;
  SizeId quotient =
      node(Op::FloatDiv, constant(std::bit_cast<int64_t>(6.0)).value,
           node(Op::ToFloat, n.value));
  Formula k = addSymbol({.name = "k",
                         .value = node(Op::ToInteger, quotient),
                         .origin = Symbol::Origin::Computed,
                         .source = "6 / n at m.py:1: f(n)"});
  plan.constraints = {{combine(k, Op::LessEqual, constant(3)), "m.py:2: g(k)"}};
  EXPECT_EQ(run({integer(2)}), "");
  EXPECT_EQ(refuse({integer(1)}),
            "the program requires k <= 3, where k = 6 (6 / n at m.py:1: f(n)) "
            "and 'n' set n = 1 (m.py:2: g(k))");
  EXPECT_EQ(refuse({integer(-2)}), "the size k = -3 is negative, where 'n' set "
                                   "n = -2 (6 / n at m.py:1: f(n))");
  EXPECT_EQ(refuse({integer(0)}),
            "the size k is not a number that fits 64 bits, where 'n' set n = 0 "
            "(6 / n at m.py:1: f(n))");

  // An earlier constraint that guards the symbol speaks first.
  plan.constraints.insert(plan.constraints.begin(),
                          {combine(constant(1), Op::LessEqual, n), ""});
  EXPECT_EQ(refuse({integer(0)}),
            "argument 'n' is 0, but the program requires 1 <= n");
}
