// The order in which Gmsh lists the nodes of complete Lagrange elements.
//
// Vertices come first, then the insides of edges, of faces and of the cell.
// Each inside is ordered like a smaller element of its shape. Gmsh's axes
// (u, v, w) are our directions (0, 1, 2), but (2, 0, 1) on a prism.

#include "element/Gmsh.h"

#include <algorithm>
#include <map>

using namespace nekc;

namespace {

struct Topology {
  /// In Gmsh's order, on the lattice of one step.
  std::vector<Triple> corners;
  /// The corners of each edge and then of each face, but not of the cell.
  std::vector<std::vector<int>> parts;
  /// How much lower the degree of the inside is, where that has this shape.
  int inset = 0;
};

} // namespace

static Topology topologyOf(Shape shape) {
  // clang-format off
  switch (shape) {
  case Shape::Seg:
    return {{{0, 0, 0}, {1, 0, 0}}, {}};
  case Shape::Tri:
    return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1}, {1, 2}, {2, 0}}, 3};
  case Shape::Quad:
    return {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}},
            {{0, 1}, {1, 2}, {2, 3}, {3, 0}}, 2};
  case Shape::Tet:
    return {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
            {{0, 1}, {1, 2}, {2, 0}, {3, 0}, {3, 2}, {3, 1},
             {0, 2, 1}, {0, 1, 3}, {0, 3, 2}, {3, 1, 2}}, 4};
  case Shape::Hex:
    return {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
             {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}},
            {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 5}, {2, 3},
             {2, 6}, {3, 7}, {4, 5}, {4, 7}, {5, 6}, {6, 7},
             {0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3},
             {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}, 2};
  case Shape::Prism:
    return {{{0, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 1, 0}, {0, 1, 1}, {1, 1, 0}},
            {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {1, 4}, {2, 5},
             {3, 4}, {3, 5}, {4, 5}, {0, 2, 1}, {3, 4, 5},
             {0, 1, 4, 3}, {0, 3, 5, 2}, {1, 2, 5, 4}}};
  default:
    return {{{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}},
            {{0, 1}, {0, 3}, {0, 4}, {1, 2}, {1, 4}, {2, 3}, {2, 4}, {3, 4},
             {0, 1, 4}, {3, 0, 4}, {1, 2, 4}, {2, 3, 4}, {0, 3, 2, 1}}, 3};
  }
  // clang-format on
}

static std::vector<Triple> gmshLattice(Shape shape, int degree);

/// The indices that are on no vertex, edge or face of the cell's boundary.
static std::vector<Triple> inside(Shape shape, int degree) {
  std::vector<Triple> indices;
  if (shape == Shape::Seg) {
    for (int i = 1; i < degree; ++i)
      indices.push_back({i, 0, 0});
  } else if (shape == Shape::Prism) {
    for (Triple across : inside(Shape::Tri, degree))
      for (Triple along : gmshLattice(Shape::Seg, degree - 2))
        indices.push_back({across[1], along[0] + 1, across[0]});
  } else {
    indices = gmshLattice(shape, degree - topologyOf(shape).inset);
    for (Triple &index : indices)
      for (int d = 0; d < dimension(shape); ++d)
        ++index[d];
  }
  return indices;
}

static std::vector<Triple> gmshLattice(Shape shape, int degree) {
  static constexpr std::array kByCorners = {Shape::Seg, Shape::Tri,
                                            Shape::Quad};
  if (degree <= 0)
    return std::vector<Triple>(degree == 0 ? 1 : 0);
  Topology topology = topologyOf(shape);
  std::vector<Triple> indices = topology.corners;
  for (Triple &index : indices)
    for (int &steps : index)
      steps *= degree;
  for (const std::vector<int> &part : topology.parts) {
    Triple origin = topology.corners[part[0]];
    Triple next = topology.corners[part[1]];
    Triple last = topology.corners[part.back()];
    for (Triple steps : inside(kByCorners[part.size() - 2], degree)) {
      Triple &index = indices.emplace_back();
      for (int d = 0; d < 3; ++d)
        index[d] = (degree * origin[d]) + (steps[0] * (next[d] - origin[d])) +
                   (steps[1] * (last[d] - origin[d]));
    }
  }
  std::ranges::copy(inside(shape, degree), std::back_inserter(indices));
  return indices;
}

std::vector<int> nekc::gmshOrder(Shape shape, int degree) {
  std::map<Triple, int> positions =
      latticePositions(shape, {degree, degree, degree});
  std::vector<int> order;
  for (Triple index : gmshLattice(shape, degree))
    order.push_back(positions.at(index));
  return order;
}
