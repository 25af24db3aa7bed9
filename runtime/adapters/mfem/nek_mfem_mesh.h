// What the adapter asks of an MFEM mesh: whether it has moved, and where it
// ends.

#ifndef NEK_MFEM_MESH_H
#define NEK_MFEM_MESH_H

#include <mfem.hpp>

#include <cstring>
#include <utility>
#include <vector>

namespace nek::mfem_detail {

/// A copy of a mesh's nodes. MFEM counts only some of the calls that move them:
/// not MoveVertices, nor writes through GetNodes.
class NodeCopy {
public:
  NodeCopy() = default;
  explicit NodeCopy(const mfem::Mesh &mesh)
      : sequence(mesh.GetNodesSequence()) {
    const auto [nodes, count] = nodesOf(mesh);
    values.assign(nodes, nodes + count);
  }

  bool matches(const mfem::Mesh &mesh) const {
    const auto [nodes, count] = nodesOf(mesh);
    return sequence == mesh.GetNodesSequence() && count == values.size() &&
           (count == 0 ||
            std::memcmp(nodes, values.data(), count * sizeof *nodes) == 0);
  }

private:
  static std::pair<const double *, size_t> nodesOf(const mfem::Mesh &mesh) {
    if (const mfem::GridFunction *nodes = mesh.GetNodes())
      return {nodes->HostRead(), nodes->Size()};
    if (mesh.GetNV() == 0)
      return {};
    return {mesh.GetVertex(0),
            mesh.GetNV() * (sizeof(mfem::Vertex) / sizeof(double))};
  }

  long sequence = -1;
  std::vector<double> values;
};

/// By face, whether there is no element behind it, on this rank or another.
inline std::vector<bool> findBoundary(const mfem::Mesh &mesh) {
  std::vector<bool> isBoundary(mesh.GetNumFaces());
  for (int face = 0; face < mesh.GetNumFaces(); ++face)
    isBoundary[face] = mesh.GetFaceInformation(face).IsBoundary();
#ifdef MFEM_USE_MPI
  // These look like boundary until the neighbours' data has been exchanged.
  if (const auto *part = dynamic_cast<const mfem::ParMesh *>(&mesh))
    for (int i = 0; i < part->GetNSharedFaces(); ++i)
      if (const int face = part->GetSharedFace(i); face < mesh.GetNumFaces())
        isBoundary[face] = false;
#endif
  return isBoundary;
}

/// Numbers the vertices of each element apart from its neighbours'. libnek then
/// sees no hanging node or period, and a tag alone decides what `ds` covers.
inline int64_t cornerNumber(int element, int vertex) {
  constexpr int64_t kMostVertices = 8;
  return kMostVertices * element + vertex;
}

/// The numbers of the corners that a boundary element covers.
inline std::vector<int64_t> cornersOf(const mfem::Mesh &mesh,
                                      int boundaryElement) {
  int element = 0, side = 0;
  mesh.GetBdrElementAdjacentElement(boundaryElement, element, side);
  mfem::Array<int> all, covered;
  mesh.GetElementVertices(element, all);
  mesh.GetBdrElementVertices(boundaryElement, covered);
  std::vector<int64_t> numbers;
  for (int vertex : covered)
    numbers.push_back(cornerNumber(element, all.Find(vertex)));
  return numbers;
}

} // namespace nek::mfem_detail

#endif // NEK_MFEM_MESH_H
