// Which elements exist, and their dense tabulation.

#include "Support.h"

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

TEST(Element, DerivativesMatchFiniteDifferences) {
  constexpr double kStep = 1e-5;
  for (Shape shape : kShapes) {
    std::vector<Point> xi = interiorPoints(shape, 5);
    for (const Element &element : sampleElements(shape)) {
      SCOPED_TRACE(describe(element));
      for (int d = 0; d < dimension(shape); ++d) {
        Values slopes(xi.size() * dofCount(element));
        for (double step : {kStep, -kStep}) {
          std::vector<Point> moved = xi;
          for (Point &point : moved)
            point[d] += step;
          Values values = tabulate(element, moved).values;
          for (size_t i = 0; i < slopes.size(); ++i)
            slopes[i] += values[i] / (2 * step);
        }
        EXPECT_TRUE(near(tabulate(element, xi, d).values, slopes, 1e-7));
      }
    }
  }
}

TEST(Element, ValuesAreContinuousWhereTheCellCollapses) {
  for (Shape shape : kShapes) {
    std::vector<Point> boundary = nodes(elementOf(shape, Family::Lagrange, 3));
    Point inside = interiorPoints(shape, 1)[0];
    std::vector<Point> nearby = boundary;
    for (Point &point : nearby)
      for (int d = 0; d < 3; ++d)
        point[d] += 1e-10 * (inside[d] - point[d]);
    for (const Element &element : sampleElements(shape))
      EXPECT_TRUE(near(tabulate(element, boundary).values,
                       tabulate(element, nearby).values, 1e-7))
          << describe(element);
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
