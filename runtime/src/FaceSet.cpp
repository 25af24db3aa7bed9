// The faces of a block that one of the module's face sets chooses.

#include "FaceSet.h"

namespace nek {

std::shared_ptr<const FaceSet> FaceSet::of(const State &state, Caches &caches,
                                           int64_t index, int64_t block) {
  return caches.faceSets.get({index, block, state.mesh.revision()}, [&] {
    return FaceSet(state, state.module.face_sets[index], block);
  });
}

FaceSet::FaceSet(const State &state, const nek_face_set &declared,
                 int64_t block) {
  const Mesh &mesh = state.mesh;
  const Connectivity &connectivity = mesh.connectivity();
  const Cells &cells = connectivity.cells;
  const Links &faces = connectivity.faces;
  const std::span local = faces.entities.on(block);
  const std::span neighbours = view(declared.neighbours, declared.n_neighbours);
  const std::span tagged = declared.kind == NEK_FACES_TAGGED
                               ? mesh.taggedFaces(declared.tag)
                               : std::span<const Entity>();

  auto contains = [&](Entity face) {
    if ((declared.n_vertices != 0 &&
         declared.n_vertices != local[face.index()].n_vertices) ||
        (declared.face >= 0 && declared.face != face.index()))
      return false;
    if (declared.kind == NEK_FACES_INTERIOR)
      return faces.isLinked(face) &&
             std::ranges::count(neighbours,
                                cells.blockOf(faces[face].target.cell())) > 0;
    return mesh.isBoundary(face) && (declared.kind == NEK_FACES_BOUNDARY ||
                                     std::ranges::binary_search(tagged, face));
  };

  sides.resize(state.elementCount(block) * local.size());
  for (int64_t element = 0; element < state.elementCount(block); ++element)
    for (int64_t i = 0; i < std::ssize(local); ++i) {
      const Entity face(static_cast<Cell>(cells.begin(block) + element), i);
      if (!contains(face))
        continue;
      // Entities are ordered by block, element and face, as the sides are.
      sides[element * local.size() + i] = faces[face].target < face ? -1 : 1;
      if (elements.empty() || elements.back() != element)
        elements.push_back(static_cast<int32_t>(element));
      if (faces[face].target > face &&
          connectivity.hasRepeated(faces.entities.verticesOf(face)))
        seams.push_back(face);
    }
}

} // namespace nek
