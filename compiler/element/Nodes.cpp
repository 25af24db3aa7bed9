// Where Lagrange elements have their nodes.
//
// Simplices use Warburton's warp and blend: the shift that takes an edge's
// equispaced points to its nodes is blended into faces, and theirs into the
// interior. Prisms and pyramids are built from the same triangle.

#include "element/Nodes.h"

#include "element/Collapse.h"
#include "element/FacePoints.h"
#include "element/Gmsh.h"
#include "element/Memo.h"
#include "element/SimplexRules.h"

#include <algorithm>

using namespace nekc;
using namespace nekc::precise;

Vector precise::lineNodes(NodeSet set, int degree) {
  if (set == NodeSet::Gauss || degree == 0)
    return lineRule(PointFamily::Gauss, degree + 1).points;
  if (set == NodeSet::Default || set == NodeSet::Listed)
    return lineRule(PointFamily::Lobatto, degree + 1).points;
  Vector nodes;
  for (int i = 0; i <= degree; ++i)
    nodes.push_back(Real((2 * i) - degree) / degree);
  return nodes;
}

/// Warburton's parameter for triangles. Tetrahedra share it, to conform.
static Real blendParameter(int degree) {
  // NOLINTBEGIN(modernize-use-std-numbers): near the root of 2 by chance.
  static constexpr std::array kOptimised = {
      0.0L,    0.0L,    0.0L,    1.4152L, 0.1001L, 0.2751L, 0.9800L, 1.0999L,
      1.2832L, 1.3648L, 1.4773L, 1.4959L, 1.5743L, 1.5770L, 1.6223L, 1.6258L};
  // NOLINTEND(modernize-use-std-numbers)
  return degree < std::ssize(kOptimised) ? kOptimised[degree] : 5.0L / 3;
}

namespace {

/// The nodes of a triangle or tetrahedron; a triangle is the face xi_2 = -1.
class SimplexNodes {
public:
  SimplexNodes(NodeSet set, int degree)
      : degree(degree), alpha(blendParameter(degree)),
        equispaced(lineNodes(NodeSet::Equispaced, degree)),
        edgeNodes(lineNodes(set, degree)) {}

  Coordinates operator()(Triple index) const;

private:
  /// Entry d < 3 is (1 + xi_d) / 2.
  using Barycentric = std::array<Real, 4>;

  Real warp(Real x) const;
  Real boost(Real distance) const { return 1 + power(alpha * distance, 2); }
  void addFaceShift(const Barycentric &at, int opposite, Real weight,
                    Barycentric &node) const;

  int degree;
  Real alpha;
  Vector equispaced;
  Vector edgeNodes;
};

} // namespace

/// The interpolated shift along an edge, divided by the edge's bubble.
Real SimplexNodes::warp(Real x) const {
  Real shift = 0;
  for (int i = 0; i <= degree; ++i)
    shift += (edgeNodes[i] - equispaced[i]) * lagrange(equispaced, i, x);
  return shift / (1 - x * x);
}

void SimplexNodes::addFaceShift(const Barycentric &at, int opposite,
                                Real weight, Barycentric &node) const {
  auto corner = [&](int i) { return (opposite + 1 + (i % 3)) % 4; };
  for (int edge = 0; edge < 3; ++edge) {
    int from = corner(edge);
    int to = corner(edge + 1);
    if (at[from] == 0 || at[to] == 0)
      continue;
    Real shift = weight * 2 * at[from] * at[to] * warp(at[to] - at[from]) *
                 boost(at[corner(edge + 2)]);
    node[to] += shift;
    node[from] -= shift;
  }
}

Coordinates SimplexNodes::operator()(Triple index) const {
  auto [i, j, k] = index;
  Barycentric at = {Real(i) / degree, Real(j) / degree, Real(k) / degree,
                    Real(degree - i - j - k) / degree};
  Barycentric node = at;
  int face = static_cast<int>(std::ranges::find(at, 0) - at.begin());
  if (face < 4) {
    addFaceShift(at, face, 1, node);
  } else {
    for (int opposite = 0; opposite < 4; ++opposite) {
      Real blend = boost(at[opposite]);
      for (int corner = 0; corner < 4; ++corner)
        if (corner != opposite)
          blend *= at[corner] / (at[corner] + at[opposite] / 2);
      addFaceShift(at, opposite, blend, node);
    }
  }
  return {difference(2 * node[0], 1), difference(2 * node[1], 1),
          difference(2 * node[2], 1)};
}

/// A layer takes eta_0 and eta_1 from its rows on the triangular faces. Those
/// rows bulge in eta_2, and the middle of the layer takes the mean of the two
/// bulges: their sum makes the Lebesgue constant of degree 15 over 10 times
/// larger.
static Coordinates pyramidNode(const SimplexNodes &simplex, Triple index) {
  auto onFace = [&](int i) {
    return toCollapsed(Shape::Tri, simplex({i, index[2], 0}));
  };
  Coordinates first = onFace(index[0]);
  Coordinates second = onFace(index[1]);
  Real level = onFace(0)[1];
  Real height = level + ((first[1] - level) * (1 + power(second[0], 2)) / 2) +
                ((second[1] - level) * (1 + power(first[0], 2)) / 2);
  return toReference(Shape::Pyr, {first[0], second[0], height});
}

static Coordinates centroid(Shape shape) {
  Coordinates eta = {};
  for (int d = 0; d < dimension(shape); ++d)
    eta[d] = lineRule(gaussRule(shape, {}), d).points[0];
  return toReference(shape, eta);
}

static std::vector<Coordinates> latticeNodes(const Element &element) {
  Shape shape = element.shape;
  std::vector<Triple> indices = lattice(shape, element.degrees);
  if (indices.size() == 1)
    return {centroid(shape)};

  std::array<Vector, 3> lines = {{{0}, {0}, {0}}};
  for (int d = 0; d < dimension(shape); ++d)
    lines[d] = lineNodes(element.nodes, element.degrees[d]);
  SimplexNodes simplex(element.nodes, element.degrees[0]);
  auto node = [&](Triple index) -> Coordinates {
    auto [i, j, k] = index;
    switch (shape) {
    case Shape::Tri: {
      Coordinates xi = simplex(index);
      return {xi[0], xi[1], 0};
    }
    case Shape::Tet:
      return simplex(index);
    case Shape::Prism: {
      Coordinates xi = simplex({i, k, 0});
      return {xi[0], lines[1][j], xi[1]};
    }
    case Shape::Pyr:
      return pyramidNode(simplex, index);
    default:
      return {lines[0][i], lines[1][j], lines[2][k]};
    }
  };
  std::vector<Coordinates> nodes(indices.size());
  std::ranges::transform(indices, nodes.begin(), node);
  return nodes;
}

std::vector<Coordinates> precise::cellNodes(const Element &element) {
  if (element.nodes == NodeSet::Listed)
    return extended(element.listedNodes);
  static Memo<Element, std::vector<Coordinates>> memo;
  std::vector<Coordinates> nodes =
      memo.get(element, [&] { return latticeNodes(element); });
  if (element.nodes != NodeSet::Gmsh)
    return nodes;
  std::vector<Coordinates> reordered;
  for (int position : gmshOrder(element.shape, element.degrees[0]))
    reordered.push_back(nodes[position]);
  return reordered;
}

std::vector<Coordinates> precise::cellPoints(const Rule &rule) {
  if (rule.face)
    return facePoints(rule);
  if (rule.family == PointFamily::Nodes)
    return cellNodes(elementOfNodes(rule));
  if (rule.family == PointFamily::Symmetric)
    return findSimplexRule(rule.shape, rule.counts[0])->points;
  std::array<Vector, 3> etas = {{{0}, {0}, {0}}};
  for (int d = 0; d < dimension(rule.shape); ++d)
    etas[d] = lineRule(rule, d).points;
  std::vector<Coordinates> result;
  for (Real third : etas[2])
    for (Real second : etas[1])
      for (Real first : etas[0])
        result.push_back(toReference(rule.shape, {first, second, third}));
  return result;
}
