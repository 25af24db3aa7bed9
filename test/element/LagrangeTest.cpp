// Lagrange elements: nodes, the spaces that they span, and conformity.

#include "Support.h"

#include <algorithm>
#include <cmath>
#include <utility>

using namespace nekc;
using namespace nekc::test;

static std::vector<Element> lagrangeElements(Shape shape) {
  std::vector<Element> elements = sampleElements(shape);
  std::erase_if(elements, [](const Element &element) {
    return element.family != Family::Lagrange;
  });
  return elements;
}

static Values identity(int size) {
  Table table(size, size);
  for (int i = 0; i < size; ++i)
    table(i, i) = 1;
  return table.values;
}

template <typename Function>
static Values valuesAt(const std::vector<Point> &xi, Function function) {
  Values values(xi.size());
  std::ranges::transform(xi, values.begin(), function);
  return values;
}

template <typename Function>
static void expectReproduces(const Element &element, Function function,
                             double tolerance) {
  std::vector<Point> xi = interiorPoints(element.shape, 20);
  EXPECT_TRUE(
      near(times(tabulate(element, xi), valuesAt(nodes(element), function)),
           valuesAt(xi, function), tolerance))
      << describe(element);
}

static auto polynomial(int degree) {
  return [degree](Point xi) {
    return std::pow(0.3 - 0.4 * xi[0] + 0.2 * xi[1] - 0.1 * xi[2], degree);
  };
}

TEST(Lagrange, IsExactlyTheIdentityAtItsNodes) {
  for (Shape shape : kShapes)
    for (const Element &element : lagrangeElements(shape))
      EXPECT_EQ(tabulate(element, nodes(element)).values,
                identity(dofCount(element)))
          << describe(element);
}

TEST(Lagrange, CollocatedFactorsAreExactlyTheIdentity) {
  for (int n = 2; n <= kMaxDegree + 1; ++n) {
    for (PointFamily family : kPointFamilies) {
      NodeSet set =
          family == PointFamily::Gauss ? NodeSet::Gauss : NodeSet::Default;
      EXPECT_EQ(factorTable(elementOf(Shape::Seg, Family::Lagrange, n - 1, set),
                            {Shape::Seg, family, {n, 0, 0}}, 0)
                    .values,
                identity(n));
    }
  }
}

TEST(Lagrange, ReproducesPolynomials) {
  for (Shape shape : kShapes)
    for (const Element &element : lagrangeElements(shape))
      expectReproduces(element,
                       polynomial(std::ranges::min(std::span(
                           element.degrees.data(), dimension(shape)))),
                       1e-14);
}

TEST(Lagrange, PyramidsReproduceBergotsRationalFunctions) {
  for (int degree : {1, 2, 5})
    expectReproduces(
        elementOf(Shape::Pyr, Family::Lagrange, degree),
        [&](Point xi) {
          return xi[2] == 1 ? 0
                            : std::pow((1 + xi[0]) * (1 + xi[1]) / (1 - xi[2]),
                                       degree);
        },
        1e-14);
}

TEST(Lagrange, TheConstantHasItsNodeAtTheCentroid) {
  for (Shape shape : kShapes) {
    Rule rule = gaussRule(shape, {4, 4, 4});
    std::vector<Point> node = nodes(elementOf(shape, Family::Lagrange, 0));
    ASSERT_EQ(node.size(), 1U);
    for (int d = 0; d < 3; ++d)
      EXPECT_NEAR(dot(pointWeights(rule),
                      valuesAt(referencePoints(rule),
                               [&](Point xi) { return xi[d] - node[0][d]; })),
                  0, 1e-15);
  }
}

TEST(Lagrange, EquispacedNodesAreTheLattice) {
  for (Shape shape : kShapes) {
    std::vector<Triple> indices = lattice(shape, {5, 5, 5});
    std::vector<Point> xi =
        nodes(elementOf(shape, Family::Lagrange, 5, NodeSet::Equispaced));
    ASSERT_EQ(xi.size(), indices.size());
    for (size_t i = 0; i < xi.size(); ++i)
      for (int d = 0; d < dimension(shape); ++d)
        EXPECT_NEAR(xi[i][d], (0.4 * indices[i][d]) - 1, 1e-15);
  }
}

namespace {

/// A face or an edge, by the vertices that its own origin and that origin's
/// neighbours lie on.
struct Side {
  Shape cell;
  Shape shape;
  std::array<int, 3> corners;
};

} // namespace

/// Some are turned or mirrored, as they are between neighbours.
static constexpr std::array<Side, 21> kSides = {{
    {Shape::Quad, Shape::Seg, {3, 1}},
    {Shape::Tri, Shape::Seg, {0, 1}},
    {Shape::Tri, Shape::Seg, {2, 0}},
    {Shape::Tri, Shape::Seg, {1, 2}},
    {Shape::Tri, Shape::Tri, {1, 2, 0}},
    {Shape::Tri, Shape::Tri, {0, 2, 1}},
    {Shape::Hex, Shape::Quad, {7, 3, 5}},
    {Shape::Tet, Shape::Tri, {0, 1, 2}},
    {Shape::Tet, Shape::Tri, {3, 0, 1}},
    {Shape::Tet, Shape::Tri, {2, 0, 3}},
    {Shape::Tet, Shape::Tri, {1, 2, 3}},
    {Shape::Prism, Shape::Tri, {0, 1, 4}},
    {Shape::Prism, Shape::Tri, {5, 3, 2}},
    {Shape::Prism, Shape::Quad, {0, 1, 2}},
    {Shape::Prism, Shape::Quad, {4, 5, 0}},
    {Shape::Prism, Shape::Quad, {1, 4, 3}},
    {Shape::Pyr, Shape::Quad, {3, 1, 2}},
    {Shape::Pyr, Shape::Tri, {0, 1, 4}},
    {Shape::Pyr, Shape::Tri, {4, 0, 2}},
    {Shape::Pyr, Shape::Tri, {1, 4, 3}},
    {Shape::Pyr, Shape::Tri, {3, 2, 4}},
}};

static std::vector<Point> embed(const Side &side, std::vector<Point> xi) {
  std::vector<Point> corners = vertices(side.cell);
  Point origin = corners[side.corners[0]];
  for (Point &point : xi) {
    Point own = std::exchange(point, origin);
    for (int along = 0; along < dimension(side.shape); ++along)
      for (int d = 0; d < 3; ++d)
        point[d] += (1 + own[along]) / 2 *
                    (corners[side.corners[along + 1]][d] - origin[d]);
  }
  return xi;
}

// On a side, a function depends on that side's nodes alone, and in the same
// way whatever the cell.
TEST(Lagrange, SidesCarryTheElementOfTheirOwnShape) {
  for (const Side &side : kSides) {
    for (int degree : {1, 3, 4, 7}) {
      Element cell = elementOf(side.cell, Family::Lagrange, degree);
      Element trace = elementOf(side.shape, Family::Lagrange, degree);
      SCOPED_TRACE(describe(cell) + testing::PrintToString(side.corners));
      std::vector<Point> cellNodes = nodes(cell);
      Values dofs = randomValues(dofCount(cell));
      Values traceDofs;
      for (Point node : embed(side, nodes(trace))) {
        auto found = std::ranges::find_if(cellNodes, [&](Point xi) {
          return std::hypot(xi[0] - node[0], xi[1] - node[1], xi[2] - node[2]) <
                 1e-14;
        });
        ASSERT_NE(found, cellNodes.end());
        traceDofs.push_back(dofs[found - cellNodes.begin()]);
      }
      std::vector<Point> xi = interiorPoints(side.shape, 10);
      EXPECT_TRUE(near(times(tabulate(cell, embed(side, xi)), dofs),
                       times(tabulate(trace, xi), traceDofs), 1e-13));
    }
  }
}

static double sampledLebesgueConstant(const Element &element) {
  Table table =
      tabulate(element, referencePoints({element.shape, PointFamily::Gauss,
                                         within(element.shape, {7, 8, 12})}));
  for (double &value : table.values)
    value = std::abs(value);
  return std::ranges::max(times(table, Values(table.columns, 1)));
}

// Warp and blend is known to reach about 18 and 220 on simplices.
TEST(Lagrange, DefaultNodesAreWellConditionedAtDegree15) {
  for (auto [shape, bound] : {std::pair{Shape::Tri, 20},
                              {Shape::Tet, 250},
                              {Shape::Prism, 50},
                              {Shape::Pyr, 80}})
    EXPECT_LT(sampledLebesgueConstant(elementOf(shape, Family::Lagrange, 15)),
              bound)
        << name(shape);
}

TEST(Lagrange, ReproducesPolynomialsOfHighDegree) {
  for (Shape shape : kShapes)
    expectReproduces(elementOf(shape, Family::Lagrange, highDegree()),
                     polynomial(highDegree()), 1e-13);
}

TEST(Lagrange, InterpolatesToOtherNodes) {
  for (Shape shape : kShapes) {
    for (const Element &from : lagrangeElements(shape)) {
      Values dofs = randomValues(dofCount(from));
      for (const Element &to : lagrangeElements(shape)) {
        Array result =
            run(toPoints({from}, nodesRule(to)), dofArray(from, dofs));
        EXPECT_EQ(result.shape, dofArray(to, {}).shape);
        EXPECT_TRUE(
            near(result.values, times(tabulate(from, nodes(to)), dofs), 1e-13))
            << describe(from) << " to " << describe(to);
      }
    }
  }
}
