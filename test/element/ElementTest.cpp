// Which elements exist, and their dense tabulation.

#include "Support.h"

#include <cmath>

using namespace nekc;
using namespace nekc::test;

TEST(Element, RefusesThoseThatDoNotExist) {
  auto why = [](Shape shape, Family family, Triple degrees,
                NodeSet nodes = NodeSet::Default) {
    return whyInvalid(Element{shape, family, degrees, nodes});
  };
  EXPECT_EQ(why(Shape::Tet, Family::Modified, {2, 4, 3}),
            "on a `tet`, the second degree must not exceed the third, but they "
            "are 4 and 3");
  EXPECT_EQ(why(Shape::Prism, Family::Lagrange, {2, 3, 2}),
            "on a `prism`, the degrees of `lagrange` must be equal, but they "
            "are 2 and 3");
  EXPECT_TRUE(why(Shape::Tri, Family::Orthogonal, {3, 2, 0}));
  EXPECT_TRUE(why(Shape::Prism, Family::Modified, {3, 3, 2}));
  EXPECT_TRUE(why(Shape::Pyr, Family::Modified, {2, 3, 2}));
  EXPECT_TRUE(why(Shape::Quad, Family::Modified, {1, 0, 0}));
  EXPECT_TRUE(why(Shape::Seg, Family::Lagrange, {-1, 0, 0}));
  EXPECT_TRUE(why(Shape::Seg, Family::Lagrange, {kMaxDegree + 1, 0, 0}));
  EXPECT_TRUE(why(Shape::Tri, Family::Lagrange, {2, 2, 0}, NodeSet::Gauss));
  EXPECT_TRUE(why(Shape::Seg, Family::Modified, {2, 0, 0}, NodeSet::Gauss));
  EXPECT_FALSE(why(Shape::Prism, Family::Modified, {2, 5, 3}));
  EXPECT_FALSE(why(Shape::Pyr, Family::Modified, {3, 2, 3}));
  EXPECT_FALSE(why(Shape::Tet, Family::Points, {40, 3, 2}));
}

TEST(Element, CountsItsDofs) {
  for (Family family : kFamilies) {
    std::vector<int> counts;
    counts.reserve(kShapes.size());
    for (Shape shape : kShapes)
      counts.push_back(dofCount(elementOf(shape, family, 4)));
    EXPECT_EQ(counts, (std::vector{5, 25, 15, 125, 35, 75, 55}));
  }
  EXPECT_EQ(dofCount({Shape::Tet, Family::Points, {1, 2, 3}}), 24);
}

/// Central differences in xi_along of the table of a direction.
static Values differences(const Element &element, const std::vector<Point> &xi,
                          int direction, int along) {
  constexpr double kStep = 1e-5;
  Values slopes(xi.size() * dofCount(element));
  for (double step : {kStep, -kStep}) {
    std::vector<Point> moved = xi;
    for (Point &point : moved)
      point[along] += step;
    Values values = tabulate(element, moved, direction).values;
    for (size_t i = 0; i < slopes.size(); ++i)
      slopes[i] += values[i] / (2 * step);
  }
  return slopes;
}

TEST(Element, DerivativesMatchFiniteDifferences) {
  for (Shape shape : kShapes) {
    std::vector<Point> xi = interiorPoints(shape, 5);
    for (const Element &element : sampleElements(shape)) {
      SCOPED_TRACE(describe(element));
      for (int i = 0; i < dimension(shape); ++i) {
        EXPECT_TRUE(near(tabulate(element, xi, i).values,
                         differences(element, xi, kValue, i), 1e-7));
        for (int j = 0; j < dimension(shape); ++j)
          EXPECT_TRUE(near(tabulate(element, xi, secondDerivative(i, j)).values,
                           differences(element, xi, i, j), 1e-7));
      }
    }
  }
}

/// The points, moved by a share of the way to a target.
static std::vector<Point> towards(std::vector<Point> xi, Point target,
                                  double share) {
  for (Point &point : xi)
    for (int d = 0; d < 3; ++d)
      point[d] += share * (target[d] - point[d]);
  return xi;
}

TEST(Element, PolynomialsAreSmoothWhereTheCellCollapses) {
  for (Shape shape : kShapes) {
    std::vector<Point> boundary = nodes(elementOf(shape, Family::Lagrange, 3));
    for (double share : {1e-15, 1e-12, 1e-9}) {
      std::vector<Point> nearby =
          towards(boundary, interiorPoints(shape, 1)[0], share);
      for (const Element &element : sampleElements(shape))
        for (int direction : directionsOn(shape))
          if (shape != Shape::Pyr || direction == kValue)
            EXPECT_TRUE(near(tabulate(element, boundary, direction).values,
                             tabulate(element, nearby, direction).values, 1e-7))
                << describe(element) << ", direction " << direction;
    }
  }
}

TEST(Element, GradientsAtAnApexAreLimitsAlongTheAxis) {
  std::vector<Point> apex = {vertices(Shape::Pyr).back()};
  std::vector<Point> nearby = towards(apex, {0, 0, -1}, 1e-9);
  for (const Element &element : sampleElements(Shape::Pyr))
    for (int d = 0; d < 3; ++d)
      EXPECT_TRUE(near(tabulate(element, apex, d).values,
                       tabulate(element, nearby, d).values, 1e-7))
          << describe(element);
}

TEST(Element, SecondDerivativesOfAPolynomialAreExactAtTheNodes) {
  constexpr Point kSlopes = {-0.4, 0.2, 0.7};
  for (Shape shape : kShapes) {
    Element element = elementOf(shape, Family::Lagrange, 3);
    std::vector<Point> xi = nodes(element);
    Values linear;
    Values cubes;
    for (const Point &node : xi) {
      linear.push_back(0.3 + dot({node.begin(), node.end()},
                                 {kSlopes.begin(), kSlopes.end()}));
      cubes.push_back(std::pow(linear.back(), 3));
    }
    for (int direction : directionsOn(shape)) {
      if (!isSecondDerivative(direction))
        continue;
      auto [i, j] = directionsOf(direction);
      Values expected = linear;
      for (double &value : expected)
        value *= 6 * kSlopes[i] * kSlopes[j];
      EXPECT_TRUE(
          near(times(tabulate(element, xi, direction), cubes), expected, 1e-13))
          << name(shape) << ", direction " << direction;
    }
  }
}

TEST(Element, OrthogonalModesAreOrthonormal) {
  for (Shape shape : kShapes) {
    Element element = {shape, Family::Orthogonal, within(shape, {3, 4, 6})};
    auto [p, q, r] = collapsedDegrees(element);
    Rule rule = gaussRule(shape, {2 * p, 2 * q, 2 * r});
    Values dofs = randomValues(dofCount(element));
    Values squares = times(tabulate(element, referencePoints(rule)), dofs);
    for (double &value : squares)
      value *= value;
    EXPECT_NEAR(dot(pointWeights(rule), squares) / dot(dofs, dofs), 1, 1e-14)
        << describe(element);
  }
}

// Collocation is exact just if there are more points than the degree.
TEST(Element, CollapsedDegreesAreSharp) {
  for (Shape shape : kShapes) {
    for (const Element &element : sampleElements(shape)) {
      Values dofs = randomValues(dofCount(element));
      for (int d = 0; d < dimension(shape); ++d) {
        int degree = collapsedDegrees(element)[d];
        for (int count = std::max(degree, 1); count <= degree + 1; ++count) {
          Rule rule = {shape, PointFamily::Gauss, within(shape, {4, 4, 4})};
          rule.counts[d] = count;
          bool isExact = near(collocate(rule, evaluate(element, rule, dofs), d),
                              evaluate(element, rule, dofs, d), 1e-12);
          EXPECT_EQ(isExact, count > degree) << describe(element);
        }
      }
    }
  }
}
