// The curves and surfaces that the edges and faces of curved cells are.

#ifndef NEK_RUNTIME_MESH_PATCHES_H
#define NEK_RUNTIME_MESH_PATCHES_H

#include "mesh/Positions.h"

namespace nek {

inline bool isCurved(const nek_block &block) {
  return block.n_nodes > block.cell.n_vertices;
}

inline bool hasCurvedCells(const Cells &cells) {
  for (int64_t block = 0; block < cells.module.n_blocks; ++block)
    if (cells.begin(block) < cells.end(block) &&
        isCurved(cells.module.blocks[block]))
      return cells.module.dim > 1;
  return false;
}

/// Each is the polynomial through the geometry's nodes that lie on it.
class Patches {
public:
  /// From an entity's vertex 0 towards its vertices 1 and 2, from 0 to 1.
  using Coordinates = std::array<double, 2>;

  Patches(const Entities &entities, const Positions &positions);

  Vector at(Entity entity, Coordinates place) const;
  /// On the way from one of its vertices to the next.
  Vector between(Entity entity, int from, int to, double fraction) const;
  /// How far its middle is from where it would be if it were straight.
  Vector bulge(Entity entity) const;
  /// Whether a point is much closer to it than it is to its straight self.
  bool passesThrough(Entity entity, const Vector &point) const;

private:
  /// One entity of a block's cell.
  struct Patch {
    Patch(const nek_block &block, int64_t dim, const nek_face &entity);

    /// By node, for the position at a place.
    std::vector<double> weights(Coordinates place) const;
    void factorise(std::span<const Coordinates> places);

    std::vector<int64_t> nodes;
    /// Of the basis: products of two Chebyshev polynomials.
    std::vector<std::array<int, 2>> degrees;
    /// The LU factors of [function][node], and the rows that were exchanged.
    std::vector<double> factors;
    std::vector<size_t> pivots;
    std::vector<double> bulgeWeights;
  };

  const Patch &patchOf(Entity entity) const {
    return byBlock[entities.cells.blockOf(entity.cell())][entity.index()];
  }
  Vector combine(Entity entity, std::span<const double> weights) const;
  Coordinates nearest(Entity entity, const Vector &point) const;

  const Entities &entities;
  const Positions &positions;
  std::vector<std::vector<Patch>> byBlock;
};

} // namespace nek

#endif // NEK_RUNTIME_MESH_PATCHES_H
