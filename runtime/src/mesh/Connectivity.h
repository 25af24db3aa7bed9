// Which cells share which faces, edges and vertices.

#ifndef NEK_RUNTIME_MESH_CONNECTIVITY_H
#define NEK_RUNTIME_MESH_CONNECTIVITY_H

#include "mesh/Positions.h"

#include <optional>

namespace nek {

/// Leads from an entity to the same one in another cell, or to itself. Vertex i
/// of the target is the source's vertex `nek_oriented_vertex(orientation, i)`.
struct Link {
  Entity target;
  int orientation = 0;
};

/// A link from each entity of one kind.
class Links {
public:
  /// The links are then still to be set.
  Links(const Cells &cells, EntityKind kind)
      : entities(cells, kind), targets(entities.slotCount()),
        orientations(targets.size()) {}

  Link operator[](Entity source) const {
    uint32_t slot = entities.slot(source);
    return {targets[slot], orientations[slot]};
  }
  bool isLinked(Entity source) const {
    return (*this)[source].target != source;
  }

  void set(Entity source, Link link) {
    uint32_t slot = entities.slot(source);
    targets[slot] = link.target;
    orientations[slot] = static_cast<uint8_t>(link.orientation);
  }
  /// Sets the link and the one back.
  void pair(Entity source, Link link);

  Entities entities;

private:
  std::vector<Entity> targets;
  std::vector<uint8_t> orientations;
};

/// The first orientation that lists `source` as `target` does, and that is
/// accepted.
template <typename Accept>
std::optional<int> findOrientation(const Vertices &source,
                                   const Vertices &target, Accept accept) {
  int size = 4 - static_cast<int>(std::ranges::count(source, kNoVertex));
  for (int first = 0; first < size; ++first) {
    if (source[first] != target[0])
      continue;
    for (int orientation : {2 * first, 2 * first + 1}) {
      bool agrees = nek_has_orientation(size, orientation);
      for (int i = 1; agrees && i < size; ++i)
        agrees = source[nek_oriented_vertex(size, orientation, i)] == target[i];
      if (agrees && accept(orientation))
        return orientation;
    }
  }
  return std::nullopt;
}

/// It is found from the vertices' numbers. Their positions tell apart the
/// entities of a periodic mesh that have the same numbers.
class Connectivity {
public:
  /// Fails, naming a face, unless the mesh is manifold and conforms.
  Connectivity(const State &state, std::span<const BlockVertices> blocks);
  Connectivity(const Connectivity &) = delete;
  Connectivity &operator=(const Connectivity &) = delete;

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

  /// Whether one of them is in more than one place, as in a periodic mesh.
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

/// Pairs the periodic faces that are no translates of each other. Fails where
/// it cannot tell whether two faces with the same numbers are one.
void pairPeriodicFaces(Connectivity &mesh, const Positions &positions);

/// Fails if faces without a neighbour cover each other in part.
void checkConformity(const Connectivity &mesh, const Positions &positions);

/// Fails if two linked entities differ between their vertices.
void checkCurves(const Links &links, const Positions &positions);

/// Fails if two neighbours lie on the same side of their face.
void checkFolds(const Connectivity &mesh, const Positions &positions);

} // namespace nek

#endif // NEK_RUNTIME_MESH_CONNECTIVITY_H
