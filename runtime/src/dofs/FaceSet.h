// The faces of a block that one of the module's face sets chooses.

#ifndef NEK_RUNTIME_DOFS_FACESET_H
#define NEK_RUNTIME_DOFS_FACESET_H

#include "state/Caches.h"

namespace nek {

/// It holds until the mesh's revision changes.
class FaceSet {
public:
  static std::shared_ptr<const FaceSet> of(const State &state, Caches &caches,
                                           int64_t index, int64_t block);

  /// Fails unless the mesh has its vertices, and the set's tag is set and
  /// is not all inside the mesh.
  FaceSet(const State &state, const nek_face_set &declared, int64_t block);

  /// As in NEK_SLOT_SIDES, for the present coordinates.
  std::vector<int8_t> presentSides(const State &state, int64_t block) const;

  /// [element][face]: likewise, as they would be without ghosts.
  std::vector<int8_t> sides;
  /// Those with a face in the set, ascending.
  std::vector<int32_t> elements;
  /// Those of its faces that may be one side of a periodic pair.
  std::vector<Entity> seams;
};

} // namespace nek

#endif // NEK_RUNTIME_DOFS_FACESET_H
