// Where the vertices of cells are.

#ifndef NEK_RUNTIME_MESH_POSITIONS_H
#define NEK_RUNTIME_MESH_POSITIONS_H

#include "device/Buffer.h"
#include "geometry/CellForm.h"
#include "geometry/Vector.h"
#include "mesh/Cells.h"

namespace nek {

/// Where a block's elements are.
struct BlockGeometry {
  /// [element][node][dim], on the device.
  Buffer coordinates;
  /// By element.
  std::vector<CellForm> forms;
};

/// The positions of an entity's vertices.
struct Outline {
  /// With the vertices as an orientation lists them.
  Outline oriented(int orientation) const;

  /// The distance from vertex 0 to the farthest.
  double extent() const;
  /// To the right of an edge in the plane, or by the right-hand rule. Its
  /// length is arbitrary.
  Vector normal() const;
  /// How far apart two points may be, and still be the same at this scale.
  double tolerance() const;
  bool hasPoint(const Vector &point) const;
  /// Whether one shift moves each vertex onto the other's.
  bool isTranslate(const Outline &other, double slack) const;

  std::array<Vector, 4> points = {};
  int size = 0;
};

/// The blocks' coordinates on the host, until they change.
class Positions {
public:
  Positions(const Device &device, std::span<const BlockGeometry> blocks,
            const Cells &cells);

  /// [node][dim].
  const double *nodesOf(Cell cell) const {
    return nodesOf(cells.blockOf(cell), cell);
  }

  Vector at(Cell cell, int64_t vertex) const {
    const int64_t block = cells.blockOf(cell), dim = cells.module.dim;
    const int64_t node = cells.module.blocks[block].cell.vertex_nodes[vertex];
    return toVector(nodesOf(block, cell) + node * dim, dim);
  }

  Outline of(const Entities &entities, Entity entity) const;

  CellForm formOf(Cell cell) const {
    int64_t block = cells.blockOf(cell);
    return forms[block][cell - cells.begin(block)];
  }
  double rounding(Cell cell) const {
    return roundingOf(blockOf(cell), cells.module.dim, nodesOf(cell));
  }
  /// Whether an edge has no length, or a face no measure.
  bool isCollapsed(const Entities &entities, Entity entity) const;
  /// Whether any entity may be.
  bool hasPinches() const;

private:
  const double *nodesOf(int64_t block, Cell cell) const {
    const int64_t each = cells.module.blocks[block].n_nodes * cells.module.dim;
    return &coordinates[block][(cell - cells.begin(block)) * each];
  }
  const nek_block &blockOf(Cell cell) const {
    return cells.module.blocks[cells.blockOf(cell)];
  }

  const Cells &cells;
  std::vector<HostView<double>> coordinates;
  std::vector<std::span<const CellForm>> forms;
};

} // namespace nek

#endif // NEK_RUNTIME_MESH_POSITIONS_H
