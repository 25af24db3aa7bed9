// Cells and rules, against exact integrals.

#include "Support.h"

#include <algorithm>
#include <cmath>

using namespace nekc;
using namespace nekc::test;

/// Of the product of ((1 + xi_d) / 2)^powers[d] over the cell.
static double exactIntegral(Shape shape, Triple powers) {
  auto [a, b, c] = powers;
  auto factorial = [](int n) { return std::tgamma(n + 1); };
  double scale = 1 << dimension(shape);
  switch (shape) {
  case Shape::Tri:
  case Shape::Tet:
    return scale * factorial(a) * factorial(b) * factorial(c) /
           factorial(a + b + c + dimension(shape));
  case Shape::Prism:
    return scale * factorial(a) * factorial(c) / factorial(a + c + 2) / (b + 1);
  case Shape::Pyr:
    return scale * factorial(a + b + 2) * factorial(c) /
           factorial(a + b + c + 3) / (a + 1) / (b + 1);
  default:
    return scale / (a + 1) / (b + 1) / (c + 1);
  }
}

static void expectExact(const Rule &rule, int degree) {
  SCOPED_TRACE(describe(rule));
  std::vector<Point> xi = referencePoints(rule);
  ASSERT_EQ(std::ssize(xi), pointCount(rule));
  for (Triple powers : lattice(rule.shape, {degree, degree, degree})) {
    if (rule.shape == Shape::Pyr && powers[0] + powers[1] + powers[2] > degree)
      continue;
    Values monomial(xi.size(), 1);
    for (size_t i = 0; i < xi.size(); ++i)
      for (int d = 0; d < 3; ++d)
        monomial[i] *= std::pow((1 + xi[i][d]) / 2, powers[d]);
    EXPECT_NEAR(dot(pointWeights(rule), monomial) /
                    exactIntegral(rule.shape, powers),
                1, 1e-14);
  }
}

TEST(Cell, VerticesAreInLatticeOrder) {
  EXPECT_EQ(vertices(Shape::Quad),
            (std::vector<Point>{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}));
  EXPECT_EQ(vertices(Shape::Prism), (std::vector<Point>{{-1, -1, -1},
                                                        {1, -1, -1},
                                                        {-1, 1, -1},
                                                        {1, 1, -1},
                                                        {-1, -1, 1},
                                                        {-1, 1, 1}}));
  for (Shape shape : kShapes) {
    std::vector<Point> corners = vertices(shape);
    EXPECT_EQ(corners, nodes(elementOf(shape, Family::Lagrange, 1)));
    for (int d = 0; d < dimension(shape); ++d) {
      Point neighbour = corners[0];
      neighbour[d] = 1;
      EXPECT_EQ(corners.at(neighbourOfOrigin(shape, d)), neighbour);
    }
  }
}

TEST(Cell, NamesRoundTrip) {
  for (Shape shape : kShapes)
    EXPECT_EQ(parseShape(name(shape)), shape);
  EXPECT_EQ(parseShape("pyr"), Shape::Pyr);
  EXPECT_EQ(parseShape("cube"), std::nullopt);
}

TEST(Quadrature, IntegratesMonomials) {
  for (Shape shape : kShapes) {
    for (int degree = 0; degree <= 7; ++degree)
      expectExact(gaussRule(shape, {degree, degree, degree}), degree);
    for (int n = 2; n <= 5; ++n)
      expectExact({shape, PointFamily::Lobatto, within(shape, {n, n, n})},
                  (2 * n) - 3);
  }
}

TEST(Quadrature, GaussRuleHasTheFewestPoints) {
  EXPECT_EQ(gaussRule(Shape::Tet, {1, 2, 5}).counts, (Triple{1, 2, 3}));
  EXPECT_EQ(gaussRule(Shape::Tri, {0, 3, 0}).counts, (Triple{1, 2, 0}));
}

// The directions of a tetrahedron have the weights 1, l and l^2.
TEST(Quadrature, EveryCountReachesItsDegree) {
  for (PointFamily family : kPointFamilies) {
    for (int n = 2; n <= kMaxPointsPerDirection; ++n) {
      Rule rule = {Shape::Tet, family, {n, n, n}};
      SCOPED_TRACE(describe(rule));
      for (int alpha = 0; alpha < 3; ++alpha) {
        int fixedEnds = family == PointFamily::Gauss ? 0 : 1 + (alpha == 0);
        int degree = (2 * n) - 1 - fixedEnds;
        Values eta = points(rule, alpha);
        EXPECT_TRUE(std::ranges::is_sorted(eta));
        for (double &x : eta)
          x = std::pow((1 - x) / 2, degree);
        EXPECT_NEAR(dot(weights(rule, alpha), eta) * (degree + alpha + 1), 2,
                    1e-13);
      }
    }
  }
}

TEST(Quadrature, UncollapsedDirectionsAreExactlySymmetric) {
  for (PointFamily family : kPointFamilies) {
    for (int n = 2; n <= kMaxPointsPerDirection; ++n) {
      Rule rule = {Shape::Seg, family, {n, 0, 0}};
      Values eta = points(rule, 0);
      Values weight = weights(rule, 0);
      for (int i = 0; i < n; ++i) {
        EXPECT_EQ(eta[i], -eta[n - 1 - i]);
        EXPECT_EQ(weight[i], weight[n - 1 - i]);
      }
    }
  }
}

TEST(Quadrature, CollocationDifferentiatesPolynomials) {
  for (PointFamily family : kPointFamilies) {
    Rule rule = {Shape::Tet, family, {5, 18, 3}};
    for (int d = 0; d < 3; ++d) {
      int degree = rule.counts[d] - 1;
      Values values;
      Values slopes;
      for (double x : points(rule, d)) {
        values.push_back(std::pow(x, degree));
        slopes.push_back(degree * std::pow(x, degree - 1));
      }
      EXPECT_TRUE(
          near(times(collocationDerivative(rule, d), values), slopes, 1e-13));
    }
  }
}

TEST(Quadrature, LobattoDerivativeHasAZeroInnerDiagonal) {
  for (int n = 3; n <= kMaxDegree + 2; ++n) {
    Table table =
        collocationDerivative({Shape::Seg, PointFamily::Lobatto, {n, 0, 0}}, 0);
    for (int i = 1; i + 1 < n; ++i)
      EXPECT_EQ(table(i, i), 0) << n << " points";
  }
}

TEST(Quadrature, SymmetricRulesAreExactPositiveAndInterior) {
  for (auto [shape, highest] : {std::pair{Shape::Tri, 20}, {Shape::Tet, 15}}) {
    for (int degree = 0; degree <= highest; ++degree) {
      Rule rule = symmetricRule(shape, degree).value();
      ASSERT_EQ(whyInvalid(rule), std::nullopt);
      expectExact(rule, degree);
      EXPECT_GT(std::ranges::min(pointWeights(rule)), 0);
      for (Point xi : referencePoints(rule)) {
        EXPECT_GT(std::ranges::min(xi), -1);
        EXPECT_LT(xi[0] + xi[1] + xi[2], 2 - dimension(shape));
      }
    }
    EXPECT_FALSE(symmetricRule(shape, highest + 1));
  }
  EXPECT_FALSE(symmetricRule(Shape::Prism, 2));
}

TEST(Quadrature, SymmetricRulesHaveFewPoints) {
  auto counts = [](Shape shape) {
    std::vector<int> result;
    for (int degree = 1; auto rule = symmetricRule(shape, degree); ++degree)
      result.push_back(pointCount(*rule));
    return result;
  };
  EXPECT_EQ(counts(Shape::Tri),
            (std::vector{1,  3,  6,  6,  7,  12, 15, 16, 19, 25,
                         28, 33, 37, 42, 49, 55, 60, 67, 73, 79}));
  EXPECT_EQ(counts(Shape::Tet), (std::vector{1, 4, 6, 11, 14, 23, 31, 44, 57,
                                             74, 95, 122, 146, 177, 214}));
}

TEST(Quadrature, RefusesRulesThatDoNotExist) {
  EXPECT_EQ(whyInvalid(Rule{Shape::Quad, PointFamily::Gauss, {2, 0, 0}}),
            "a rule has 1 to 64 points per direction, not 0");
  EXPECT_TRUE(whyInvalid(Rule{Shape::Seg, PointFamily::Gauss, {65, 0, 0}}));
  EXPECT_TRUE(whyInvalid(Rule{Shape::Tri, PointFamily::Lobatto, {1, 2, 0}}));
  EXPECT_FALSE(whyInvalid(Rule{Shape::Tri, PointFamily::Lobatto, {2, 1, 0}}));
  EXPECT_EQ(whyInvalid(Rule{Shape::Tet, PointFamily::Symmetric, {5, 0, 0}}),
            "on a `tet`, there is no symmetric rule with 5 points");
}
