// The graph's rewrites and derivatives, against plain arithmetic.

#include "algebra/Calculus.h"
#include "algebra/Fingerprint.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

namespace nekc::algebra {
namespace {

class Algebra : public testing::Test {
protected:
  using Point = std::array<double, 3>;

  Expr number(double value) { return graph.constant(value); }
  Expr pow(Expr base, double n) {
    return graph.apply(Op::Pow, {base, number(n)});
  }
  Expr less(Expr x, Expr y) { return graph.apply(Op::Less, {x, y}); }
  Expr partial(Expr f, unsigned leaf) {
    return partialDerivatives(graph, f, leaf).front();
  }
  double at(Expr f, Point point) const {
    return evaluate(graph, f, [&](unsigned i) { return point[i]; }).front();
  }
  bool isLinearIn(unsigned variable, Expr f) const {
    return isLinear(graph, f, [&](unsigned leaf) { return leaf == variable; });
  }
  bool isLinearInAAndB(Expr f) const {
    return isLinear(graph, f, [](unsigned leaf) { return leaf < 2; });
  }
  bool haveOneFingerprint(Expr f, Expr g,
                          Equality equality = Equality::Rational) const {
    std::vector<uint64_t> both = fingerprints(graph, {f, g}, equality);
    return both[0] == both[1];
  }

  Graph graph;
  Expr a = graph.leaf(0);
  Expr b = graph.leaf(1);
  Expr c = graph.leaf(2);
};

TEST_F(Algebra, BuildsEachExpressionOnce) {
  EXPECT_EQ(graph.leaf(1), b);
  EXPECT_EQ(graph.mul(a, b), graph.mul(b, a));
  EXPECT_EQ(number(-0.0), number(0));
  EXPECT_NE(graph.sub(a, b), graph.sub(b, a));
  EXPECT_NE(graph.select(less(a, b), a, c), graph.select(less(a, b), c, a));
}

TEST_F(Algebra, Folds) {
  EXPECT_EQ(graph.add(number(1), number(2)), number(3));
  EXPECT_EQ(graph.add(a, number(0)), a);
  EXPECT_EQ(graph.mul(a, number(0)), number(0));
  EXPECT_EQ(graph.mul(number(1), a), a);
  EXPECT_EQ(graph.neg(graph.neg(a)), a);
  EXPECT_EQ(graph.add(a, graph.neg(a)), number(0));
  EXPECT_EQ(graph.div(graph.add(a, a), number(2)), a);
  EXPECT_EQ(graph.div(a, number(4)), graph.mul(number(0.25), a));
  EXPECT_EQ(graph[graph.div(a, number(3))].op, Op::Div);
  EXPECT_EQ(pow(a, 3), graph.mul(a, graph.mul(a, a)));
  EXPECT_EQ(pow(a, -2), graph.div(number(1), graph.mul(a, a)));
  EXPECT_EQ(graph.select(less(number(1), number(2)), a, b), a);
  EXPECT_EQ(graph.apply(Op::And, {number(1), less(a, b)}), less(a, b));
  EXPECT_EQ(graph.apply(Op::Or, {number(1), less(a, b)}), number(1));
}

TEST_F(Algebra, FoldingKeepsValues) {
  std::mt19937 random(1);
  constexpr Point kPoint = {0.7, -1.3, 2.1};
  constexpr std::array kOps = {Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div,
                               Op::Pow, Op::Abs, Op::Min, Op::Max};
  for (int round = 0; round < 300; ++round) {
    std::vector<Expr> pool = {a, b, c};
    for (double value : {0.0, 1.0, -1.0, 2.0, 0.5, -3.0})
      pool.push_back(number(value));
    for (int step = 0; step < 30; ++step) {
      Op op = kOps[random() % kOps.size()];
      std::vector<Expr> operands;
      std::vector<double> values;
      while (operands.size() < arity(op)) {
        operands.push_back(pool[random() % pool.size()]);
        values.push_back(at(operands.back(), kPoint));
      }
      double expected = compute(op, values);
      if (!(std::abs(expected) < 1e6))
        continue;
      pool.push_back(graph.apply(op, operands));
      ASSERT_NEAR(at(pool.back(), kPoint), expected,
                  1e-14 * (1 + std::abs(expected)));
    }
  }
}

TEST_F(Algebra, DerivativesMatchDifferences) {
  constexpr double kStep = 1e-6;
  for (Op op = Op::Neg; op < Op::Less; op = Op(static_cast<int>(op) + 1)) {
    double x = op == Op::Acosh ? 2.3 : 0.6;
    std::vector<Expr> operands = {graph.mul(a, b), graph.sub(b, a)};
    operands.resize(arity(op));
    Expr f = graph.apply(op, operands);
    double difference =
        (at(f, {x + kStep, 0.9}) - at(f, {x - kStep, 0.9})) / (2 * kStep);
    EXPECT_NEAR(at(partial(f, 0), {x, 0.9}), difference, 1e-8)
        << "operation " << static_cast<int>(op);
    Expr directional = differentiate(graph, f, [&](unsigned) { return c; })[0];
    EXPECT_TRUE(isLinearIn(2, directional));
  }
}

TEST_F(Algebra, NothingLeaksFromTheBranchNotTaken) {
  Expr sinc = graph.select(
      less(number(1e-8), a), graph.div(graph.apply(Op::Sin, {a}), a),
      graph.sub(number(1), graph.div(pow(a, 2), number(6))));
  EXPECT_EQ(at(sinc, {}), 1);
  EXPECT_EQ(at(partial(sinc, 0), {}), 0);
}

TEST_F(Algebra, DerivativesHaveTheirLimitsAtZero) {
  Expr norm = graph.apply(Op::Sqrt, {graph.add(pow(a, 2), pow(b, 2))});
  EXPECT_EQ(at(partial(graph.mul(norm, a), 0), {}), 0);
  EXPECT_EQ(at(partial(graph.mul(norm, a), 1), {}), 0);
  Expr scaledSquare = graph.mul(graph.mul(graph.constant(3), norm), norm);
  EXPECT_EQ(at(partial(partial(scaledSquare, 0), 0), {}), 6);
  EXPECT_EQ(at(partial(pow(a, 2), 0), {-3}), -6);
  EXPECT_EQ(at(partial(pow(a, 2.5), 0), {}), 0);

  Expr power = graph.apply(Op::Pow, {a, b});
  EXPECT_EQ(at(partial(power, 0), {0, 0}), 0);
  EXPECT_EQ(at(partial(power, 0), {-3, 2}), -6);
  EXPECT_EQ(at(partial(power, 1), {0, 2}), 0);
}

TEST_F(Algebra, RecognisesLinearity) {
  Expr sign = less(c, number(0));
  EXPECT_TRUE(isLinearInAAndB(number(0)));
  EXPECT_TRUE(isLinearInAAndB(graph.sub(graph.mul(c, a), graph.div(b, c))));
  EXPECT_TRUE(isLinearInAAndB(graph.select(sign, a, number(0))));
  EXPECT_FALSE(isLinearInAAndB(c));
  EXPECT_FALSE(isLinearInAAndB(graph.add(a, c)));
  EXPECT_FALSE(isLinearInAAndB(graph.mul(a, b)));
  EXPECT_FALSE(isLinearInAAndB(graph.div(c, a)));
  EXPECT_FALSE(isLinearInAAndB(graph.select(sign, a, c)));
  EXPECT_FALSE(isLinearInAAndB(graph.select(less(a, c), a, b)));
}

TEST_F(Algebra, FingerprintsSeeThroughRearrangement) {
  EXPECT_TRUE(haveOneFingerprint(graph.mul(graph.add(a, b), graph.sub(a, b)),
                                 graph.sub(pow(a, 2), pow(b, 2))));
  EXPECT_TRUE(haveOneFingerprint(
      graph.div(graph.mul(number(-0.75), a), graph.mul(number(3), b)),
      graph.div(graph.div(a, b), number(-4))));
  EXPECT_TRUE(haveOneFingerprint(graph.apply(Op::Abs, {graph.sub(a, b)}),
                                 graph.apply(Op::Abs, {graph.sub(b, a)})));
  Expr larger = graph.apply(Op::Max, {a, b});
  EXPECT_TRUE(haveOneFingerprint(
      graph.neg(larger), graph.apply(Op::Min, {graph.neg(a), graph.neg(b)})));
  EXPECT_FALSE(haveOneFingerprint(larger, graph.apply(Op::Min, {a, b})));
  EXPECT_FALSE(haveOneFingerprint(graph.div(a, b), graph.div(b, a)));
  EXPECT_FALSE(haveOneFingerprint(a, graph.mul(number(0x1p61), a)));
  EXPECT_FALSE(
      haveOneFingerprint(graph.apply(Op::Sin, {a}), graph.apply(Op::Cos, {a})));
}

TEST_F(Algebra, TermwiseFingerprintsCancelNothing) {
  auto areAlike = [&](Expr f, Expr g) {
    return haveOneFingerprint(f, g, Equality::Termwise);
  };
  EXPECT_TRUE(areAlike(
      graph.mul(graph.sub(a, b), graph.div(c, a)),
      graph.div(graph.sub(graph.mul(c, b), graph.mul(a, c)), graph.neg(a))));
  EXPECT_FALSE(areAlike(graph.sub(graph.add(a, b), b), a));
  EXPECT_FALSE(areAlike(graph.div(graph.mul(a, b), b), a));
  EXPECT_FALSE(
      areAlike(pow(graph.div(a, b), 4), graph.div(pow(a, 4), pow(b, 4))));
  EXPECT_FALSE(areAlike(
      graph.select(less(a, b), graph.mul(a, c), graph.mul(c, graph.neg(a))),
      graph.mul(a, c)));
}

TEST_F(Algebra, MinAndMaxOfNaNAreNaN) {
  for (Op op : {Op::Min, Op::Max}) {
    EXPECT_TRUE(std::isnan(compute(op, {1, NAN})));
    EXPECT_TRUE(std::isnan(compute(op, {NAN, 1})));
  }
}

TEST_F(Algebra, SubstitutionStopsAtWhatItReplaces) {
  Expr product = graph.mul(a, b);
  std::vector<Expr> result =
      substitute(graph, graph.add(product, c), [&](Expr expr) {
        EXPECT_NE(expr, a);
        return expr == product ? std::optional(number(0)) : std::nullopt;
      });
  EXPECT_EQ(result.front(), c);
}

TEST_F(Algebra, DeepAndSharedGraphsAreCheap) {
  // As a tree this has 2^50000 leaves.
  Expr f = a;
  for (int i = 0; i < 50000; ++i)
    f = graph.sub(graph.mul(f, b), f);
  EXPECT_EQ(at(partial(f, 0), {5, 2}), 1);
  EXPECT_TRUE(isLinearIn(0, f));
}

TEST(Calculus, GradientsMatchPartialsAndSkipDeadBranches) {
  // With so many leaves, only the reverse sweep is used.
  Graph graph;
  std::vector<unsigned> leaves;
  Expr product = graph.constant(1);
  for (unsigned id = 0; id < 40; ++id) {
    leaves.push_back(id);
    Expr x = graph.leaf(id);
    Expr root = graph.apply(Op::Sqrt, {graph.neg(x)});
    Expr isNegative = graph.apply(Op::Less, {x, graph.constant(0)});
    Expr smooth = graph.div(graph.apply(Op::Atan2, {product, x}),
                            graph.apply(Op::Pow, {x, product}));
    product =
        graph.add(graph.mul(product, graph.apply(Op::Cos, {x})),
                  id % 8 == 0 ? graph.select(isNegative, root, x) : smooth);
  }
  auto at = [](unsigned id) { return 1.1 + 0.01 * id; };
  std::vector<double> found = evaluate(
      graph,
      gradient(graph, product, leaves, [](size_t) { return true; }).value(),
      at);
  for (unsigned id : leaves) {
    double expected =
        evaluate(graph, partialDerivatives(graph, product, id), at).front();
    EXPECT_NEAR(found[id], expected, 1e-11 * std::abs(expected));
  }
  EXPECT_FALSE(gradient(graph, product, leaves, [](size_t) { return false; }));
}

TEST(Calculus, TellsAffineFromNonlinear) {
  Graph graph;
  Expr x = graph.leaf(0);
  Expr shifted = graph.add(x, graph.leaf(1));
  auto isX = [](unsigned id) { return id == 0; };
  EXPECT_TRUE(isAffine(graph, graph.div(shifted, graph.leaf(2)), isX));
  EXPECT_FALSE(isAffine(graph, graph.mul(shifted, x), isX));
  EXPECT_FALSE(isAffine(graph, graph.apply(Op::Floor, {x}), isX));
}

} // namespace
} // namespace nekc::algebra
