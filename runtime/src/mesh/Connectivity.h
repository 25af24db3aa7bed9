// Which cells share which faces, edges and vertices.

#ifndef NEK_RUNTIME_MESH_CONNECTIVITY_H
#define NEK_RUNTIME_MESH_CONNECTIVITY_H

#include "mesh/Links.h"

namespace nek {

/// It is found from the vertices' numbers. Their positions tell apart the
/// entities of a periodic mesh that have the same numbers.
class Connectivity {
public:
  /// The faces are then still to be linked.
  Connectivity(const nek_module &module, std::span<const BlockVertices> blocks)
      : cells(module, blocks), faces(cells, EntityKind::Face) {}
  Connectivity(const Connectivity &) = delete;
  Connectivity &operator=(const Connectivity &) = delete;

  /// Pairs the faces that are translates of each other. Fails, naming one,
  /// unless the mesh is manifold.
  void linkFaces(const Positions &positions);
  /// Each edge is linked to the first of all that are the same.
  Links linkEdges(const Positions &positions) const;

  /// Whether a face and its neighbour differ by a shift at most, so that
  /// vectors on them compare as they are.
  bool isTranslate(Entity face, const Positions &positions) const;
  /// Whether a rigid motion takes one face to the other, and its cell to the
  /// other's outside.
  bool isRotation(Entity face, Link link, const Positions &positions) const;

  /// 1 if the normal of the face's outline points out of its cell, and else -1.
  int outwardSign(Entity face, const Positions &positions) const;
  /// Whether the cells are on opposite sides, once the faces are laid on each
  /// other.
  bool areOpposite(Entity face, Link link, const Positions &positions) const;

  /// Such a face has no measure. It has no neighbour, and is no boundary.
  bool isCollapsed(Entity face) const {
    return std::ranges::binary_search(collapsed, face);
  }
  /// Whether a face was no translate of its neighbour when they were paired.
  bool isTurned(Entity face) const {
    return std::ranges::binary_search(turned, face);
  }

  /// Calls `visit` on the cell across each of this one's faces that has any.
  /// That may repeat, and may be the cell itself.
  template <typename Visit>
  void forEachNeighbour(Cell cell, Visit visit) const {
    const int64_t count = std::ssize(faces.entities.on(cells.blockOf(cell)));
    for (int64_t face = 0; face < count; ++face)
      if (faces.isLinked({cell, face}))
        visit(faces[{cell, face}].target.cell());
  }

  /// Whether any vertex is in more than one place.
  bool isPeriodic() const { return !repeated.empty(); }
  /// Whether one of these vertices is.
  bool hasRepeated(const Vertices &vertices) const {
    return !repeated.empty() && std::ranges::any_of(vertices, [&](Vertex v) {
      return v != kNoVertex && repeated[v];
    });
  }

  const Cells cells;
  /// Each face is linked to its neighbour, or to itself if it has none.
  Links faces;
  /// One side of each periodic pair.
  std::vector<Entity> seams;
  /// Ascending: both sides of those that are no translates.
  std::vector<Entity> turned;

private:
  void findOutwardSigns();
  void findRepeated(const Positions &positions);
  /// Links each entity to the first that has its numbers and is a translate.
  void linkToFirst(Links &links, const Positions &positions) const;
  /// Makes the edges of each pair of faces the same, where their numbers and
  /// shapes cannot: across a period, and where an edge is collapsed.
  void glueEdges(Links &edges, const Positions &positions) const;

  /// By vertex; empty if none is.
  std::vector<bool> repeated;
  /// Ascending.
  std::vector<Entity> collapsed;
  /// [block][face], for a cell that is not mirrored.
  std::vector<std::array<int, 6>> outwardSigns;
  bool hasPinches = false;
};

} // namespace nek

#endif // NEK_RUNTIME_MESH_CONNECTIVITY_H
