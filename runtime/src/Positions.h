// Where the vertices of cells are.

#ifndef NEK_RUNTIME_POSITIONS_H
#define NEK_RUNTIME_POSITIONS_H

#include "Buffer.h"
#include "Cells.h"
#include "Vector.h"

namespace nek {

class State;

/// The positions of an entity's vertices.
struct Outline {
  /// With the vertices as an orientation lists them.
  Outline oriented(int orientation) const;

  /// How far apart two points may be, and still be the same at this scale.
  double tolerance() const;
  bool hasPoint(const Vector &point) const;
  /// Whether one shift moves each vertex onto the other's.
  bool isTranslate(const Outline &other, double slack) const;

  std::array<Vector, 4> points = {};
  int size = 0;
};

/// The state's coordinates, until it changes.
class Positions {
public:
  Positions(const State &state, const Cells &cells);

  Vector at(Cell cell, int64_t vertex) const {
    int64_t block = cells.blockOf(cell), dim = cells.module.dim;
    const nek_block &declared = cells.module.blocks[block];
    int64_t node = (cell - cells.begin(block)) * declared.n_nodes +
                   declared.cell.vertex_nodes[vertex];
    const double *x = &coordinates[block][node * dim];
    return {x[0], dim > 1 ? x[1] : 0, dim > 2 ? x[2] : 0};
  }

  Outline of(const Entities &entities, Entity entity) const;

private:
  const Cells &cells;
  std::vector<HostView<double>> coordinates;
};

} // namespace nek

#endif // NEK_RUNTIME_POSITIONS_H
