// What the caller has said of how elements meet: vertices, tags and ghosts.

#ifndef NEK_RUNTIME_MESH_MESH_H
#define NEK_RUNTIME_MESH_MESH_H

#include "mesh/Connectivity.h"

#include <map>
#include <memory>

namespace nek {

/// Counts changes. Whatever was computed at one revision is stale once
/// something that it read has a later one.
using Revision = int64_t;

/// Setters check before they change anything, and then restructure the state.
class Mesh {
public:
  explicit Mesh(State &state);

  void setVertices(int64_t block, const int64_t *vertices, int64_t count);
  void setGhosts(int64_t block, int64_t count);
  void setTag(const char *name, int64_t faceCount, const int64_t *vertices,
              int64_t count);
  /// For the coordinates that the block has just been given.
  void setForms(int64_t block, std::vector<CellForm> fresh) noexcept;
  /// Notes that the space's present map follows from the connectivity.
  void markBuilt(int64_t space) noexcept;
  /// Turns elements until their collapsed vertices agree.
  void orient();
  /// For a block whose number of elements has changed.
  void unset(int64_t block) noexcept;

  /// The caller's coordinates for a block, as its elements are turned. Empty if
  /// they are not.
  std::vector<double> turned(int64_t block,
                             std::span<const double> coordinates) const;
  /// [element][node]: where the caller lists each node of the geometry.
  void nodeOrder(int64_t block, int32_t *order, int64_t count) const;

  /// When the vertices, the ghosts or a tag last changed.
  Revision revision() const { return changedAt; }

  /// The block's last so many elements are ghosts.
  int64_t ghostCount(int64_t block) const { return ghosts[block]; }
  bool isGhost(Cell cell) const;
  bool hasGhosts() const;

  std::span<const CellForm> formsOf(int64_t block) const {
    return forms[block];
  }
  /// Fails if the mesh has moved so that two neighbours overlap.
  void checkMoves() const;
  /// Whether the space's map is the one that libnek built.
  bool isBuilt(int64_t space) const;
  /// What that map was built from, if it has periodic faces; else null.
  const Connectivity *periodsOf(int64_t space) const {
    return built[space].periods.get();
  }

  /// It needs the vertices of all blocks, and lasts until one of those changes.
  const Connectivity &connectivity() const;
  /// Whether a face has a measure but no neighbour, and is not a ghost's.
  bool isBoundary(Entity face) const {
    const Connectivity &mesh = connectivity();
    return !mesh.faces.isLinked(face) && !isGhost(face.cell()) &&
           !mesh.isCollapsed(face);
  }
  /// Ascending. An interior face is there from both sides.
  std::span<const Entity> taggedFaces(const char *name) const;

private:
  struct Tag {
    /// [face][vertex], as the caller gave them.
    std::vector<int64_t> numbers;
    int64_t width = 0;
    /// Found when first needed.
    mutable std::optional<std::vector<Entity>> faces;
  };

  struct BuiltMap {
    /// The state's, just after it was built; 0 for never.
    Revision revision = 0;
    std::shared_ptr<const Connectivity> periods;
  };

  std::vector<Entity> findFaces(const char *name, const Tag &tag) const;
  void requireNothingOn(int64_t block) const;
  void forgetConnectivity() noexcept;
  void touch() noexcept;

  State &state;
  /// By block.
  std::vector<BlockVertices> blocks;
  std::vector<int64_t> ghosts;
  std::vector<std::vector<CellForm>> forms;
  /// By space.
  std::vector<BuiltMap> built;
  std::map<std::string, Tag, std::less<>> tags;
  Revision changedAt = 0;
  mutable std::shared_ptr<const Connectivity> known;
  /// Whether an element has been mirrored since the neighbours were checked.
  mutable bool mayFold = false;
};

} // namespace nek

#endif // NEK_RUNTIME_MESH_MESH_H
