// The faces of a block that one of the module's face sets chooses.

#include "dofs/FaceSet.h"

#include "base/Error.h"

#include <numeric>

namespace nek {

/// A rank cannot tell, since another may have the tag's boundary faces.
static void requireBoundary(const Mesh &mesh, const char *tag) {
  const std::span tagged = mesh.taggedFaces(tag);
  const Links &faces = mesh.connectivity().faces;
  if (!tagged.empty() && !mesh.hasGhosts() &&
      std::ranges::all_of(tagged,
                          [&](Entity face) { return faces.isLinked(face); }))
    fail(NEK_ERROR_ARGUMENT, "tag `", tag,
         "` has only interior faces, such as ",
         faces.entities.describe(tagged.front()), ", and `ds(", tag,
         ")` covers only the boundary");
}

/// The same bits in any order of the vertices.
template <typename At>
static double meanHeight(int64_t count, At at) {
  std::array<double, 8> all = {};
  const std::span heights = view(all.data(), count);
  for (int64_t i = 0; i < count; ++i)
    heights[i] = heightOf(at(i));
  std::ranges::sort(heights);
  return std::accumulate(heights.begin(), heights.end(), 0.0) /
         static_cast<double>(count);
}

std::shared_ptr<const FaceSet> FaceSet::of(const State &state, Caches &caches,
                                           int64_t index, int64_t block) {
  struct Key {
    int64_t index;
    int64_t block;
    Revision mesh;

    auto operator<=>(const Key &) const = default;
  };

  return caches.derived.get(Key{index, block, state.mesh.revision()}, [&] {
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
  if (declared.kind == NEK_FACES_TAGGED)
    requireBoundary(mesh, declared.tag);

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

  sides.resize(state.mesh.elementCount(block) * local.size());
  for (int64_t element = 0; element < state.mesh.elementCount(block); ++element)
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

// Each rank orders its elements in its own way, but all have the same
// coordinates. So the plus side is the one whose face rises more above its
// element's centre, which a shift by a period does not change.
std::vector<int8_t> FaceSet::presentSides(const State &state,
                                          int64_t block) const {
  std::vector<int8_t> result = sides;
  if (!state.mesh.hasGhosts())
    return result;
  const Cells &cells = state.mesh.connectivity().cells;
  const Links &faces = state.mesh.connectivity().faces;
  const nek_block &declared = state.module.blocks[block];
  const Positions positions = state.mesh.positionsOf(cells);
  const Cell first = cells.begin(block);

  std::vector<double> centres(cells.end(block) - first);
  for (Cell cell = first; cell < cells.end(block); ++cell)
    centres[cell - first] =
        meanHeight(declared.cell.n_vertices,
                   [&](int64_t i) { return positions.at(cell, i); });
  auto rankOf = [&](Entity face) {
    const nek_face &local = declared.faces[face.index()];
    const double height = meanHeight(local.n_vertices, [&](int64_t i) {
      return positions.at(face.cell(), local.vertices[i]);
    });
    // Under half a turn, both faces may rise alike.
    return std::pair(height - centres[face.cell() - first], -height);
  };
  auto sideOf = [&](Entity face) -> int8_t & {
    return result[(face.cell() - first) * declared.n_faces + face.index()];
  };
  for (int32_t element : elements)
    for (int64_t i = 0; i < declared.n_faces; ++i) {
      const Entity face(first + element, i), other = faces[face].target;
      if (other > face && other.cell() < cells.end(block) &&
          rankOf(face) < rankOf(other))
        std::swap(sideOf(face), sideOf(other));
    }
  return result;
}

} // namespace nek
