//===- PredicateTest.cpp - Conditions on sizes ----------------------------===//

#include "RandomSizes.h"

#include <gtest/gtest.h>

using namespace argand;
using namespace argand::test;

namespace {
class PredicateTest : public testing::Test {
protected:
  SizeExpr m = SizeExpr::symbol("m"), n = SizeExpr::symbol("n");
};
} // namespace

TEST_F(PredicateTest, BoundsAreTightenedToIntegers) {
  EXPECT_EQ(Predicate::less(3, 2 * n).str(), "n >= 2");
  EXPECT_EQ(Predicate::lessEqual(2 * n, 7).str(), "n <= 3");
}

TEST_F(PredicateTest, EqualityHasOneForm) {
  EXPECT_EQ(Predicate::equal(2 * m, 2 * n), Predicate::equal(n, m));
}

TEST_F(PredicateTest, TheFormAloneDecidesSome) {
  EXPECT_TRUE(Predicate::lessEqual(n, n + m).isTrue());
  EXPECT_TRUE(Predicate::lessEqual(0, mod(n - m, 4)).isTrue());
  EXPECT_TRUE(Predicate::less(n, 0).isFalse());
  EXPECT_TRUE(Predicate::equal(2 * n, 2 * m + 1).isFalse());
  EXPECT_TRUE(Predicate::equal(n + 1, 0).isFalse());
}

TEST_F(PredicateTest, AProductIsZeroWhereAFactorIs) {
  EXPECT_EQ(Predicate::equal(m * n, 0).str(), "m == 0 or n == 0");
  EXPECT_EQ((!Predicate::equal(m * n, 0)).str(), "m >= 1 and n >= 1");
  EXPECT_EQ(Predicate::equal(m * n, 4 * m).str(), "m == 0 or n == 4");
}

TEST_F(PredicateTest, JoinsFlattenAndDropWhatIsDecided) {
  Predicate p = Predicate::less(m, n), q = Predicate::equal(n, 4);
  EXPECT_EQ(Predicate::all({p, Predicate(true), p}), p);
  EXPECT_TRUE(Predicate::all({p, Predicate(false)}).isFalse());
  EXPECT_TRUE(Predicate::any({p, Predicate(true)}).isTrue());
  EXPECT_EQ(Predicate::all({Predicate::all({p, q}), q}).getConjuncts().size(),
            2U);
  EXPECT_EQ(Predicate::any({p, q}).getConjuncts().size(), 1U);
}

TEST_F(PredicateTest, NegationReachesTheComparisons) {
  Predicate both =
      Predicate::all({Predicate::lessEqual(2, m), Predicate::equal(n, 4)});
  EXPECT_EQ((!both).str(), "m <= 1 or n != 4");
  EXPECT_EQ(!!both, both);
}

TEST_F(PredicateTest, ComparesByTheRelationsName) {
  EXPECT_EQ(Predicate::compare(m, "gt", n), Predicate::less(n, m));
  EXPECT_EQ(Predicate::compare(m, ">=", n), Predicate::lessEqual(n, m));
  EXPECT_EQ(Predicate::compare(m, "=", n), std::nullopt);
}

TEST_F(PredicateTest, PrintsInEachSyntax) {
  Predicate p =
      Predicate::all({Predicate::lessEqual(n, 9),
                      Predicate::any({!Predicate::equal(n, 4),
                                      Predicate::equal(mod(m, 2), 0)})});
  EXPECT_EQ(p.str(), "n <= 9 and (n != 4 or m % 2 == 0)");
  EXPECT_EQ(p.str(Syntax::Operation), "n <= 9 and (n ne 4 or m mod 2 == 0)");
  EXPECT_EQ(p.str(Syntax::Attribute), "n le 9 and (n ne 4 or m mod 2 eq 0)");
  EXPECT_EQ(Predicate(true).str(), "0 == 0");
  EXPECT_EQ(Predicate(false).str(), "0 != 0");
}

TEST_F(PredicateTest, AnInvalidSizeDecidesNothing) {
  Predicate p = Predicate::equal(floorDiv(n, 0), 0);
  EXPECT_FALSE(p.isValid());
  EXPECT_FALSE(p.isTrue());
  EXPECT_FALSE(p.isFalse());
  EXPECT_FALSE((!p).isValid());
}

TEST(PredicateProperty, NormalizingAndNegatingKeepTheTruth) {
  Sampler sampler(3);
  for (int trial = 0; trial < 2000; ++trial) {
    auto [predicate, truths] = sampler.getPredicate(3);
    Predicate negation = !predicate;
    for (int64_t number = 0; number < gridPoints; ++number) {
      std::optional<bool> truth = truths[number];
      if (!truth)
        continue;
      Point point = getPoint(number);
      ASSERT_EQ(evaluate(predicate, point), *truth)
          << predicate << " at " << describe(point);
      ASSERT_EQ(evaluate(negation, point), !*truth)
          << negation << " at " << describe(point);
    }
  }
}
