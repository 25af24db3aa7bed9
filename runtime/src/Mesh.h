// What the caller has said of how elements meet: vertices, tags and ghosts.

#ifndef NEK_RUNTIME_MESH_H
#define NEK_RUNTIME_MESH_H

#include "Connectivity.h"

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

  /// It needs the vertices of all blocks, and lasts until one of those changes.
  const Connectivity &connectivity() const;
  /// Whether a face has no neighbour, and is not a ghost's.
  bool isBoundary(Entity face) const {
    return !connectivity().faces.isLinked(face) && !isGhost(face.cell());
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

  std::vector<Entity> findFaces(const char *name, const Tag &tag) const;
  void requireNothingOn(int64_t block) const;
  void forgetConnectivity() noexcept;
  void touch() noexcept;

  State &state;
  /// By block.
  std::vector<BlockVertices> blocks;
  std::vector<int64_t> ghosts;
  std::map<std::string, Tag, std::less<>> tags;
  Revision changedAt = 0;
  mutable std::unique_ptr<const Connectivity> known;
};

} // namespace nek

#endif // NEK_RUNTIME_MESH_H
