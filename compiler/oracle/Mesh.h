// The elements on which operators are checked and timed.

#ifndef NEKC_ORACLE_MESH_H
#define NEKC_ORACLE_MESH_H

#include "element/Element.h"
#include "oracle/Random.h"

#include <set>

namespace nekc::harness {

struct Mesh {
  int64_t elements = 0;
  /// [element][node][dim]
  std::vector<double> coordinates;
  /// As `nek_set_vertices` takes them. Empty for unconnected elements.
  std::vector<int64_t> vertices = {};
};

/// A face's vertex numbers, descending, and then -1.
using FaceKey = std::array<int64_t, 4>;
using Tags = std::map<std::string, std::set<FaceKey>>;

FaceKey faceKey(std::span<const int64_t> vertices);

/// For each vertex in lattice order, its place among an element's numbers.
std::vector<int> vertexPlaces(const Element &geometry);

/// Where the DoFs of a space lie in a vector of `size` values.
struct Numbering {
  int64_t size = 0;
  /// Each is [element][local dof].
  std::vector<std::vector<int32_t>> byBlock;
};

/// Unconnected elements inside the unit cube, each skewed in its own way, and
/// curved unless `affine`. Every other one is mirrored.
Mesh looseElements(const Element &geometry, bool affine, int64_t count,
                   Random &random);

/// Elements with straight edges. `points` is [vertex][dim], and `cells` is
/// [element][vertex], in lattice order.
Mesh makeMesh(const Element &geometry, std::span<const double> points,
              std::span<const int64_t> cells);

/// The unit cube as n^dim boxes, first direction fastest. Each is one tensor
/// cell, or is cut into cells of another shape. Unless `affine`, interior
/// vertices move by up to 0.15 of a box.
Mesh makeGrid(const Element &geometry, bool affine, int64_t n, Random &random);

int cellsPerBox(Shape shape);

/// What each box adds to a continuous space, away from the boundary.
int dofsPerBox(const Element &element);

} // namespace nekc::harness

#endif // NEKC_ORACLE_MESH_H
