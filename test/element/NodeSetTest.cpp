// Gmsh's nodes, against Gmsh, and nodes that a user lists.

#include "Support.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <set>

using namespace nekc;
using namespace nekc::test;

/// Gmsh's simplices have legs [0, 1], and its apex is above the base's middle.
static Point fromGmsh(Shape shape, Point at) {
  auto [u, v, w] = at;
  switch (shape) {
  case Shape::Tri:
    return {(2 * u) - 1, (2 * v) - 1, 0};
  case Shape::Tet:
    return {(2 * u) - 1, (2 * v) - 1, (2 * w) - 1};
  case Shape::Prism:
    return {(2 * v) - 1, w, (2 * u) - 1};
  case Shape::Pyr:
    return {u - w, v - w, (2 * w) - 1};
  default:
    return at;
  }
}

TEST(GmshNodes, AreThoseOfGmsh) {
  std::ifstream file(NEKC_TEST_DATA "/gmsh/nodes.txt");
  std::set<Shape> seen;
  std::string shapeName;
  for (int degree = 0, count = 0; file >> shapeName >> degree >> count;) {
    Shape shape = *seen.insert(parseShape(shapeName).value()).first;
    Element element = elementOf(shape, Family::Lagrange, degree, NodeSet::Gmsh);
    ASSERT_EQ(dofCount(element), count);
    for (Point actual : nodes(element)) {
      Point expected = {};
      for (int d = 0; d < dimension(shape); ++d) {
        file >> expected[d];
        expected[d] /= degree;
      }
      for (int d = 0; d < 3; ++d)
        ASSERT_NEAR(actual[d], fromGmsh(shape, expected)[d], 1e-15)
            << describe(element);
    }
  }
  EXPECT_EQ(seen.size(), kShapes.size());
}

TEST(GmshNodes, ReorderTheEquispacedOnesInEveryDegree) {
  for (Shape shape : kShapes) {
    for (int degree = 0; degree <= highDegree(); ++degree) {
      auto sorted = [&](NodeSet set) {
        std::vector<Point> all =
            nodes(elementOf(shape, Family::Lagrange, degree, set));
        std::ranges::sort(all);
        return all;
      };
      EXPECT_EQ(sorted(NodeSet::Gmsh), sorted(NodeSet::Equispaced));
    }
  }
}

TEST(GmshNodes, NeedEqualDegrees) {
  EXPECT_EQ(whyInvalid(Element{
                Shape::Hex, Family::Lagrange, {2, 2, 3}, NodeSet::Gmsh}),
            "`gmsh` nodes need the same degree in every direction");
}

TEST(Nodes, AreFoundAtVertices) {
  auto found = [](const Element &element) {
    std::vector<int> result;
    for (int v = 0; v < std::ssize(vertices(element.shape)); ++v)
      result.push_back(nodeAtVertex(element, v).value_or(-1));
    return result;
  };
  auto quad = [](NodeSet set) {
    return elementOf(Shape::Quad, Family::Lagrange, 2, set);
  };
  EXPECT_EQ(found(quad(NodeSet::Default)), (std::vector{0, 2, 6, 8}));
  EXPECT_EQ(found(quad(NodeSet::Gmsh)), (std::vector{0, 1, 3, 2}));
  EXPECT_EQ(found(quad(NodeSet::Gauss)), (std::vector{-1, -1, -1, -1}));
  EXPECT_EQ(found(elementOf(Shape::Prism, Family::Lagrange, 3, NodeSet::Gmsh)),
            (std::vector{0, 2, 3, 5, 1, 4}));
  EXPECT_EQ(found({Shape::Seg,
                   Family::Lagrange,
                   {2, 0, 0},
                   NodeSet::Listed,
                   {{0.2}, {-1}, {0.999}}}),
            (std::vector{1, -1}));
}

TEST(ListedNodes, AreRefusedWithTheReason) {
  auto why = [](std::vector<Point> list, int degree = 1) {
    Element triangle =
        elementOf(Shape::Tri, Family::Lagrange, degree, NodeSet::Listed);
    triangle.listedNodes = std::move(list);
    return whyInvalid(triangle).value_or("");
  };
  EXPECT_EQ(why({{0, 0}, {-1, 0}, {0, -1}}), "");
  EXPECT_EQ(why({{0, 0}, {-1, 0}}),
            "a `tri` of this degree has 3 nodes, but the list has 2");
  EXPECT_EQ(why({{0, 0}, {-1, std::numeric_limits<double>::quiet_NaN()}, {}}),
            "node 2 of the list is not finite");
  EXPECT_EQ(why({{0, 0}, {1, 0}, {0, 1}}),
            "node 2 of the list lies outside the reference `tri`");
  std::string singular = why({{0, 0}, {-1, 0}, {0, 0}});
  EXPECT_TRUE(singular.starts_with("values at these nodes do not determine"));
  EXPECT_EQ(why({{-1, -1}, {-1, -1}, {-1, -1}}), singular);
  EXPECT_EQ(why({{-1, -1}, {-0.3, -0.3}, {0, -1e-9}}), singular);
  std::vector<Point> circle;
  for (double angle : {0.0, 1.0, 2.0, 3.0, 4.0, 5.0})
    circle.push_back({(std::cos(angle) - 2) / 4, (std::sin(angle) - 2) / 4});
  EXPECT_EQ(why(circle, 2), singular);
  EXPECT_EQ(
      whyInvalid(elementOf(Shape::Hex, Family::Lagrange, 10, NodeSet::Listed)),
      "at most 1000 nodes can be listed, but a `hex` of this degree has 1331");
}

TEST(ListedNodes, AreThoseOfTheElement) {
  for (Shape shape : kShapes) {
    Element element = listedElement(shape, {3, 3, 3});
    ASSERT_EQ(whyInvalid(element), std::nullopt);
    EXPECT_EQ(nodes(element), element.listedNodes);
    EXPECT_EQ(elementOfNodes(nodesRule(element)), element);
    EXPECT_EQ(referencePoints(nodesRule(element)), element.listedNodes);
  }
}
