// What the tests of compiler/element share.

#ifndef NEKC_TEST_ELEMENT_SUPPORT_H
#define NEKC_TEST_ELEMENT_SUPPORT_H

#include "element/Factorization.h"

#include <gtest/gtest.h>

#include <functional>

namespace nekc::test {

using Values = std::vector<double>;

inline constexpr std::array kShapes = {Shape::Seg, Shape::Quad, Shape::Tri,
                                       Shape::Hex, Shape::Tet,  Shape::Prism,
                                       Shape::Pyr};
inline constexpr std::array kFamilies = {Family::Modified, Family::Orthogonal,
                                         Family::Lagrange};
inline constexpr std::array kPointFamilies = {PointFamily::Gauss,
                                              PointFamily::Lobatto};

/// The entries that the shape has directions for.
Triple within(Shape shape, Triple triple);

Element elementOf(Shape shape, Family family, int degree,
                  NodeSet nodes = NodeSet::Default);

/// A Lagrange element whose nodes are the default ones, shuffled and moved.
Element listedElement(Shape shape, Triple degrees);

/// `kValue`, and every first and second derivative.
std::vector<int> directionsOn(Shape shape);

/// Every family and node set of a shape, in low equal and unequal degrees.
std::vector<Element> sampleElements(Shape shape);

/// 15, or with NEKC_LONG_TESTS=1 the highest degree.
int highDegree();

std::string describe(const Element &element);
std::string describe(const Rule &rule);

/// Uniform in [-1, 1].
Values randomValues(int count, unsigned seed = 1);

/// Random points, well away from the cell's boundary.
std::vector<Point> interiorPoints(Shape shape, int count);

Values times(const Table &table, const Values &input);
double dot(const Values &a, const Values &b);

struct Array {
  std::vector<int> shape;
  Values values;
};

/// In the shape that the element's chains start from.
Array dofArray(const Element &element, Values dofs);

/// Applies the sweeps literally, and fails the test where one is malformed.
Array run(const Chain &chain, Array input);

/// The sum-factorised values at a rule's points, or their d/d eta_direction.
Values evaluate(const Element &element, const Rule &rule, const Values &dofs,
                int direction = kValue);

/// d/d xi_direction at a rule's points, from d/d eta by direction.
Values byChainRule(const Rule &rule, int direction,
                   const std::function<Values(int)> &slopesInEta);

/// The evaluation at a rule's points: from the basis at their coordinates, or
/// by the chain rule and `collocate`.
Values atPoints(const Evaluation &evaluation, const Rule &rule,
                const Values &dofs);

/// d/d eta_direction of the interpolant through values at a rule's points.
Values collocate(const Rule &rule, const Values &values, int direction);

/// Compares in the maximum norm, relative to that of `expected` if above 1.
testing::AssertionResult near(const Values &actual, const Values &expected,
                              double tolerance);

} // namespace nekc::test

#endif // NEKC_TEST_ELEMENT_SUPPORT_H
