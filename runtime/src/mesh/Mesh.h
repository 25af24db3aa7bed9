// What the caller has said of the elements: coordinates, vertices, tags and
// ghosts.

#ifndef NEK_RUNTIME_MESH_MESH_H
#define NEK_RUNTIME_MESH_MESH_H

#include "base/Clock.h"
#include "mesh/Connectivity.h"

#include <map>
#include <memory>

namespace nek {

/// Setters check before they change anything, and then advance the clock.
class Mesh {
public:
  Mesh(const nek_module &module, Device &device, Clock &clock);

  /// They have been checked. A new number of elements unsets the block's
  /// vertices and ghosts, and all tags.
  void setCoordinates(int64_t block, int64_t elements,
                      std::span<const double> coordinates);
  void setVertices(int64_t block, const int64_t *vertices, int64_t count);
  void setGhosts(int64_t block, int64_t count);
  void setTag(const char *name, int64_t faceCount, const int64_t *vertices,
              int64_t count);
  /// For the coordinates that the block has just been given.
  void setForms(int64_t block, std::vector<CellForm> fresh) noexcept;

  /// A block as it will be once its elements are turned.
  struct Turning {
    int64_t block;
    std::vector<uint8_t> turns;
    std::vector<double> coordinates;
  };

  /// For the blocks that must turn, so that collapsed vertices agree.
  std::vector<Turning> findTurnings() const;
  /// It allocates nothing, since the buffers keep their sizes.
  void turn(Turning turning);

  bool hasBlock(int64_t block) const { return counts[block].has_value(); }
  /// Fails if the block is not set.
  int64_t elementCount(int64_t block) const;
  const Buffer &coordinates(int64_t block) const {
    return geometry[block].coordinates;
  }
  Revision coordinatesRevision(int64_t block) const { return movedAt[block]; }
  /// For the cells of this connectivity, or of an earlier one.
  Positions positionsOf(const Cells &cells) const {
    return {device, geometry, cells};
  }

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
    return geometry[block].forms;
  }
  /// Fails if the mesh has moved so that two neighbours overlap.
  void checkMoves() const;

  /// It needs the vertices of all blocks, and lasts until one of those changes.
  const Connectivity &connectivity() const;
  /// The same, to be kept, if it has periodic faces; else null. It must have
  /// been asked for.
  std::shared_ptr<const Connectivity> periods() const noexcept {
    return known->seams.empty() ? nullptr : known;
  }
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

  std::vector<Entity> findFaces(const char *name, const Tag &tag) const;
  /// Fails, naming a face, unless the mesh is manifold and conforms.
  std::shared_ptr<const Connectivity> connect() const;
  void unset(int64_t block) noexcept;
  void forgetConnectivity() noexcept;
  void touch() noexcept;

  const nek_module &module;
  Device &device;
  Clock &clock;
  /// These five are by block. One that is not set has no count of elements.
  std::vector<std::optional<int64_t>> counts;
  std::vector<BlockGeometry> geometry;
  std::vector<Revision> movedAt;
  std::vector<BlockVertices> blocks;
  std::vector<int64_t> ghosts;
  std::map<std::string, Tag, std::less<>> tags;
  Revision changedAt = 0;
  mutable std::shared_ptr<const Connectivity> known;
  /// Whether an element has been mirrored since the neighbours were checked.
  mutable bool mayFold = false;
};

} // namespace nek

#endif // NEK_RUNTIME_MESH_MESH_H
