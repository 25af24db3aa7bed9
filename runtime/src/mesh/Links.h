// Which vertices, edges or faces of different cells are the same.

#ifndef NEK_RUNTIME_MESH_LINKS_H
#define NEK_RUNTIME_MESH_LINKS_H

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

/// Fails if two linked entities differ between their vertices.
void checkCurves(const Links &links, const Positions &positions);

} // namespace nek

#endif // NEK_RUNTIME_MESH_LINKS_H
