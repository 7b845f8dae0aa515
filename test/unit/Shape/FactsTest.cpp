//===- FactsTest.cpp - Proving and simplifying ----------------------------===//

#include "argand/Shape/Facts.h"
#include "RandomSizes.h"
#include "argand/Shape/IndexMap.h"

#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>

#include <set>

using namespace argand;
using namespace argand::test;

namespace {
class FactsTest : public testing::Test {
protected:
  SizeExpr m = SizeExpr::symbol("m"), n = SizeExpr::symbol("n");
  SizeExpr i = SizeExpr::symbol("i"), j = SizeExpr::symbol("j");
  Facts facts;
};
} // namespace

TEST_F(FactsTest, ProvesWhatHoldsForEverySize) {
  EXPECT_TRUE(facts.proves(Predicate::lessEqual(floorDiv(n, 2), n)));
  EXPECT_TRUE(facts.proves(Predicate::less(mod(n, 4), 4)));
  EXPECT_TRUE(facts.proves(Predicate::lessEqual(min(m, n), max(m, n))));
  EXPECT_TRUE(
      facts.proves(Predicate::equal(floorDiv(n, 2) + ceilDiv(n, 2), n)));
}

TEST_F(FactsTest, AllowsForSizesZeroAndOne) {
  EXPECT_FALSE(facts.proves(Predicate::lessEqual(1, n)));
  EXPECT_FALSE(facts.proves(!Predicate::equal(n, 1)));
  EXPECT_FALSE(facts.proves(Predicate::lessEqual(n, m * n)));
  EXPECT_EQ(facts.simplify(min(n, 1)), min(n, 1));
}

TEST_F(FactsTest, ProvesBoundsOnProducts) {
  facts.assume(Predicate::lessEqual(1, m));
  EXPECT_TRUE(facts.proves(Predicate::lessEqual(n, m * n)));
  facts.assume(Predicate::lessEqual(m, 8));
  facts.assume(Predicate::lessEqual(n, 4));
  EXPECT_TRUE(facts.proves(Predicate::lessEqual(m * n, 32)));
  EXPECT_FALSE(facts.proves(Predicate::lessEqual(m * n, 31)));
}

TEST_F(FactsTest, ChainsInequalities) {
  facts.assume(Predicate::less(i, j));
  facts.assume(Predicate::less(j, n));
  EXPECT_TRUE(facts.proves(Predicate::lessEqual(i + 2, n)));
  EXPECT_FALSE(facts.proves(Predicate::lessEqual(i + 3, n)));
}

TEST_F(FactsTest, ProvesCongruences) {
  facts.assume(Predicate::equal(mod(n, 4), 0));
  EXPECT_TRUE(facts.proves(Predicate::equal(mod(n, 2), 0)));
  EXPECT_FALSE(facts.proves(Predicate::equal(mod(n, 8), 0)));
  EXPECT_EQ(facts.simplify(4 * m * floorDiv(n, 4)), m * n);
}

TEST_F(FactsTest, ADisjunctionProvesNeitherPart) {
  Predicate either = Predicate::equal(m * n, 0);
  facts.assume(either);
  EXPECT_TRUE(facts.proves(either));
  EXPECT_FALSE(facts.proves(Predicate::equal(m, 0)));
  EXPECT_FALSE(facts.proves(Predicate::equal(n, 0)));
}

TEST_F(FactsTest, NeverProvesAnInvalidPredicate) {
  Predicate invalid = Predicate::equal(SizeExpr::invalid(), 0);
  facts.assume(invalid);
  EXPECT_FALSE(facts.proves(invalid));
}

TEST_F(FactsTest, EqualSymbolsGetOneName) {
  facts.assume(Predicate::lessEqual(4, n));
  facts.assume(Predicate::equal(m, n));
  EXPECT_EQ(facts.simplify(m), facts.simplify(n));
  EXPECT_TRUE(facts.proves(Predicate::lessEqual(4, m)));
}

TEST_F(FactsTest, BoundsDecideExtrema) {
  facts.assume(Predicate::lessEqual(n, 64));
  EXPECT_EQ(facts.simplify(min(n, 64)), n);
  EXPECT_EQ(facts.simplify(max(n, 64)), 64);
  EXPECT_EQ(facts.simplify(min(n, 63)), min(n, 63));
}

TEST_F(FactsTest, LoopRangesRemoveDivisions) {
  facts.addLoops({{"i", m}, {"j", n}});
  EXPECT_EQ(facts.simplify(floorDiv(i * n + j, n)), i);
  EXPECT_EQ(facts.simplify(mod(i * n + j, n)), j);
  EXPECT_EQ(facts.simplify(mod(j + 1, n)), mod(j + 1, n));
}

TEST_F(FactsTest, LowDigitsCannotCarry) {
  facts.addLoops({{"i", m}, {"j", 64}});
  EXPECT_EQ(facts.simplify(floorDiv(64 * i + j, 128)), floorDiv(i, 2));
  EXPECT_EQ(facts.simplify(mod(64 * i + j, 128)), 64 * mod(i, 2) + j);
}

TEST_F(FactsTest, ALoopOfOneIterationIsZero) {
  facts.addLoops({{"i", 1}});
  EXPECT_EQ(facts.simplify(i + n), n);
}

TEST_F(FactsTest, LinearizingUndoesDelinearizing) {
  Shape shape = {m, n};
  EXPECT_EQ(facts.simplify(linearize(delinearize(i, shape), shape)), i);
}

TEST_F(FactsTest, DelinearizingUndoesLinearizing) {
  Shape shape = {m, n, 12, 64};
  IndexMap map = IndexMap::get(shape, [&](llvm::ArrayRef<SizeExpr> index) {
    return delinearize(linearize(index, shape), shape);
  });
  EXPECT_EQ(map.apply({i, j, 3, 5}), Shape({i, j, 3, 5}));
}

TEST_F(FactsTest, ProvesAlternativesThatCoverEverySize) {
  SizeExpr size = SizeExpr::symbol("S");
  Predicate large = Predicate::lessEqual(5, size);
  EXPECT_TRUE(
      Facts().proves(Predicate::any({large, Predicate::less(size, 5)})));
  EXPECT_FALSE(
      Facts().proves(Predicate::any({large, Predicate::less(size, 4)})));
}

TEST_F(FactsTest, ProvesThatPaddingReachesAMultiple) {
  SizeExpr size = SizeExpr::symbol("S"), block = SizeExpr::symbol("c");
  EXPECT_TRUE(Facts().proves(
      Predicate::equal(mod(size + mod(-size, block), block), 0)));
}

TEST_F(FactsTest, TriesBothSidesOfAMinimum) {
  SizeExpr size = SizeExpr::symbol("S");
  EXPECT_TRUE(
      Facts().proves(Predicate::equal(min(size, 1) + max(size - 1, 0), size)));
  EXPECT_FALSE(
      Facts().proves(Predicate::equal(min(size, 2) + max(size - 1, 0), size)));
}

namespace {
/// Random facts, and the points of the grid at which they all hold.
struct Situation {
  explicit Situation(Sampler &sampler)
      : points(llvm::to_vector(llvm::seq(gridPoints))) {
    for (int64_t count = sampler.pick(4); count > 0; --count) {
      PredicateSample known = sampler.getPredicate(count == 3 ? 2 : 1);
      facts.assume(known.predicate);
      text += known.predicate.str() + "; ";
      llvm::erase_if(points,
                     [&](int64_t at) { return known.truths[at] != true; });
    }
    // `b` may be a loop over a size in `a`, and `c` over one in both.
    for (int64_t symbol : {1, 2}) {
      if (sampler.pick(2) == 0)
        continue;
      SizeSample extent = sampler.getSize(1, symbol);
      Loop loop{symbol == 1 ? "b" : "c", extent.expr};
      facts.addLoops(loop);
      text += "loop " + loop.name + " < " + loop.extent.str() + "; ";
      llvm::erase_if(points, [&](int64_t at) {
        return getPoint(at)[symbol] >= extent.values[at].value_or(0);
      });
    }
  }

  Facts facts;
  llvm::SmallVector<int64_t> points;
  std::string text;
};
} // namespace

TEST(FactsProperty, TheProverIsNeverWrong) {
  Sampler sampler(4);
  int proofs = 0;
  for (int trial = 0; trial < 1300; ++trial) {
    Situation situation(sampler);
    for (int goal = 0; goal < 8 && !situation.points.empty(); ++goal) {
      auto [predicate, truths] = sampler.getPredicate(2 + goal % 2);
      if (predicate.isTrue() || !situation.facts.proves(predicate))
        continue;
      ++proofs;
      for (int64_t at : situation.points)
        ASSERT_NE(truths[at], false) << situation.text << "gave " << predicate
                                     << ", false at " << describe(getPoint(at));
    }
  }
  // A prover that gave up on everything would never be wrong either.
  EXPECT_GT(proofs, 200);
}

TEST(FactsProperty, NoBoundIsProvedThatFailsByOne) {
  Sampler sampler(6);
  int proofs = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Situation situation(sampler);
    auto [expr, values] = sampler.getSize(3);
    std::set<int64_t> taken;
    for (int64_t at : situation.points)
      if (Integer value = values[at])
        taken.insert(*value);
    if (taken.empty())
      continue;
    int64_t least = *taken.begin(), greatest = *taken.rbegin();
    for (const Predicate &wrong :
         {Predicate::less(least, expr), Predicate::less(expr, greatest),
          !Predicate::equal(expr, least)})
      ASSERT_FALSE(situation.facts.proves(wrong))
          << situation.text << "gave " << wrong;
    Predicate tight = Predicate::lessEqual(least, expr);
    proofs += !tight.isTrue() && situation.facts.proves(tight);
  }
  EXPECT_GT(proofs, 20);
}

TEST(FactsProperty, SimplifyingKeepsTheValueWhereverTheFactsHold) {
  Sampler sampler(5);
  int changes = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    Situation situation(sampler);
    for (int size = 0; size < 8 && !situation.points.empty(); ++size) {
      auto [expr, values] = sampler.getSize(3);
      SizeExpr simpler = situation.facts.simplify(expr);
      changes += simpler != expr;
      for (int64_t at : situation.points) {
        if (!values[at])
          continue;
        ASSERT_EQ(evaluate(simpler, getPoint(at)), values[at])
            << situation.text << expr << " became " << simpler << " at "
            << describe(getPoint(at));
      }
    }
  }
  EXPECT_GT(changes, 200);
}
