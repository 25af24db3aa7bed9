// Recognises an element whose nodes are in the order of VTK and Gmsh.

#include "geometry/NodeOrder.h"

#include "geometry/Vector.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

namespace nek {

namespace {

using Corners = std::array<int64_t, 8>;

struct Convention {
  std::string_view shape;
  /// The vertex at each corner of the cube that collapses to the cell.
  Corners corners;
  /// Where VTK and Gmsh list each vertex. They list the vertices first.
  Corners theirs;
};

constexpr std::array kConventions = {
    Convention{"seg", {0, 1}, {0, 1}},
    Convention{"tri", {0, 1, 2, 2}, {0, 1, 2}},
    Convention{"quad", {0, 1, 2, 3}, {0, 1, 3, 2}},
    Convention{"tet", {0, 1, 2, 2, 3, 3, 3, 3}, {0, 1, 2, 3}},
    Convention{"pyr", {0, 1, 2, 3, 4, 4, 4, 4}, {0, 1, 3, 2, 4}},
    Convention{"prism", {0, 1, 2, 3, 4, 4, 5, 5}, {0, 1, 3, 4, 2, 5}},
    Convention{"hex", {0, 1, 2, 3, 4, 5, 6, 7}, {0, 1, 3, 2, 4, 5, 7, 6}},
};

/// The least volume that the edges at a vertex span, in the straight cell with
/// these nodes as its vertices. It is negative if their signs differ.
double worstCorner(const Corners &corners, const int64_t *vertexNodes,
                   int64_t dim, const double *nodes) {
  double lowest = HUGE_VAL, highest = -HUGE_VAL;
  for (unsigned corner = 0; corner < 1U << dim; ++corner) {
    std::array<Vector, 3> edges = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    bool isCollapsed = false;
    for (unsigned axis = 0; axis < dim; ++axis) {
      const int64_t from = vertexNodes[corners[corner & ~(1U << axis)]];
      const int64_t to = vertexNodes[corners[corner | 1U << axis]];
      isCollapsed |= from == to;
      for (int64_t k = 0; k < dim; ++k)
        edges[axis][k] = nodes[to * dim + k] - nodes[from * dim + k];
    }
    if (isCollapsed)
      continue;
    const double volume = dot(edges[0], cross(edges[1], edges[2]));
    lowest = std::min(lowest, volume);
    highest = std::max(highest, volume);
  }
  return std::max(lowest, -highest);
}

} // namespace

std::string nodeOrderHint(const nek_block &block, int64_t dim,
                          const double *nodes) {
  const auto *found = std::ranges::find(
      kConventions, std::string_view(block.shape), &Convention::shape);
  if (found == kConventions.end() || !block.cell.vertex_nodes)
    return "";
  const double given =
      worstCorner(found->corners, block.cell.vertex_nodes, dim, nodes);
  const double theirs =
      worstCorner(found->corners, found->theirs.data(), dim, nodes);
  if (!std::isfinite(theirs) || theirs <= std::max(given, 0.0))
    return "";

  std::string hint = ". Its nodes seem to be in the order of VTK and Gmsh";
  if (block.n_nodes > block.cell.n_vertices)
    return hint + ", with the vertices first: for Gmsh's, write `geometry = "
                  "lagrange(P, nodes = gmsh)`; for VTK's, list the nodes in a "
                  "file";
  hint += ": take them in the order";
  for (int64_t vertex = 0; vertex < block.n_nodes; ++vertex)
    hint += " " + std::to_string(found->theirs[vertex]);
  return hint + ", or write `geometry = lagrange(1, nodes = gmsh)`";
}

} // namespace nek
