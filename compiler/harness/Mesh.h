// The elements on which operators are checked and timed.

#ifndef NEKC_HARNESS_MESH_H
#define NEKC_HARNESS_MESH_H

#include "element/Element.h"
#include "harness/Random.h"

namespace nekc::harness {

struct Mesh {
  int64_t elements = 0;
  /// [element][node][dim]
  std::vector<double> coordinates;
};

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

/// The unit cube as n^dim boxes, first direction fastest. Each is one tensor
/// cell, or is cut into simplices or prisms. Not for pyramids.
class Grid {
public:
  Grid(Shape shape, int64_t n);

  int cellsPerBox() const;

  /// Unless `affine`, interior vertices move by up to 0.15 of a box.
  Mesh mesh(const Element &geometry, bool affine, Random &random) const;

  /// One DoF for each place where a Lagrange element has nodes, numbered in the
  /// order in which the elements reach them.
  Numbering number(const Element &element) const;

  /// What each box adds to the size of that numbering, away from the boundary.
  int dofsPerBox(const Element &element) const;

private:
  /// The nodes of all cells of one box, in coordinates from 0 to 1.
  std::vector<Point> nodesInBox(const Element &element) const;

  /// The grid vertex at a box's corner. Bit d of `corner` is direction d.
  int64_t vertexOf(int64_t box, unsigned corner) const;

  Shape shape;
  int dim;
  int64_t n;
  int64_t boxes = 1;
  int64_t vertexCount = 1;
};

} // namespace nekc::harness

#endif // NEKC_HARNESS_MESH_H
