// Small meshes of every shape, straight and curved.

#ifndef NEKC_TEST_HOSTS_MFEM_MESHES_H
#define NEKC_TEST_HOSTS_MFEM_MESHES_H

#include <mfem.hpp>

#include <array>
#include <cmath>

namespace meshes {

/// Gives the boundary at y = 0, or in 1D at x = 0, attribute 1, and the rest 2.
inline mfem::Mesh withTwoAttributes(mfem::Mesh mesh) {
  for (int i = 0; i < mesh.GetNBE(); ++i) {
    mfem::Array<int> vertices;
    mesh.GetBdrElementVertices(i, vertices);
    double sum = 0;
    for (int vertex : vertices)
      sum += mesh.GetVertex(vertex)[mesh.Dimension() > 1 ? 1 : 0];
    mesh.SetBdrAttribute(i, sum == 0 ? 1 : 2);
  }
  mesh.SetAttributes();
  return mesh;
}

inline mfem::Mesh segments() {
  return withTwoAttributes(mfem::Mesh::MakeCartesian1D(7));
}

inline mfem::Mesh quads() {
  return withTwoAttributes(
      mfem::Mesh::MakeCartesian2D(4, 3, mfem::Element::QUADRILATERAL));
}

inline mfem::Mesh hangingHexes() {
  mfem::Mesh mesh = withTwoAttributes(
      mfem::Mesh::MakeCartesian3D(3, 2, 2, mfem::Element::HEXAHEDRON));
  mesh.EnsureNCMesh();
  mesh.GeneralRefinement(mfem::Array<int>({0, 7}));
  return mesh;
}

/// An empty mesh with the vertices of another.
inline mfem::Mesh verticesOf(const mfem::Mesh &grid) {
  mfem::Mesh mesh(grid.Dimension(), grid.GetNV(), 0);
  for (int vertex = 0; vertex < grid.GetNV(); ++vertex)
    mesh.AddVertex(grid.GetVertex(vertex));
  return mesh;
}

inline mfem::Mesh finished(mfem::Mesh mesh) {
  mesh.FinalizeTopology();
  mesh.Finalize();
  return withTwoAttributes(std::move(mesh));
}

inline mfem::Mesh mixed2D() {
  const mfem::Mesh grid = quads();
  mfem::Mesh mesh = verticesOf(grid);
  for (int cell = 0; cell < grid.GetNE(); ++cell) {
    const int *v = grid.GetElement(cell)->GetVertices();
    if (cell % 3 == 0) {
      mesh.AddTriangle(v[0], v[1], v[2]);
      mesh.AddTriangle(v[3], v[0], v[2]);
    } else {
      mesh.AddQuad(v[1], v[2], v[3], v[0]);
    }
  }
  return finished(std::move(mesh));
}

inline mfem::Mesh hanging2D() {
  mfem::Mesh mesh = mixed2D();
  mesh.EnsureNCMesh(/*simplices_nonconforming=*/true);
  mesh.GeneralRefinement(mfem::Array<int>({0, 2}));
  mesh.GeneralRefinement(mfem::Array<int>({0}));
  return mesh;
}

/// Rows along x of a hexahedron, five pyramids and two tetrahedra about one
/// point, and two prisms.
inline mfem::Mesh mixed3D() {
  mfem::Mesh grid = mfem::Mesh::MakeCartesian3D(
      3, 2, 1, mfem::Element::HEXAHEDRON, 1, 1, 0.5, /*sfc_ordering=*/false);
  mfem::Mesh mesh = verticesOf(grid);
  for (int cell = 0; cell < grid.GetNE(); ++cell) {
    const int *v = grid.GetElement(cell)->GetVertices();
    if (cell % 3 == 0) {
      mesh.AddHex(v);
    } else if (cell % 3 == 2) {
      mesh.AddWedge(v[0], v[3], v[7], v[1], v[2], v[6]);
      mesh.AddWedge(v[0], v[7], v[4], v[1], v[6], v[5]);
    } else {
      mfem::Vector centre;
      grid.GetElementCenter(cell, centre);
      const int apex = mesh.AddVertex(centre);
      using Base = std::array<int, 4>;
      for (Base f : {Base{0, 1, 2, 3}, Base{7, 6, 5, 4}, Base{0, 4, 5, 1},
                     Base{3, 2, 6, 7}, Base{0, 3, 7, 4}})
        mesh.AddPyramid(v[f[0]], v[f[1]], v[f[2]], v[f[3]], apex);
      mesh.AddTet(v[1], v[6], v[2], apex);
      mesh.AddTet(v[1], v[5], v[6], apex);
    }
  }
  return finished(std::move(mesh));
}

inline mfem::Mesh withoutPyramids() {
  const mfem::Mesh all = mixed3D();
  mfem::Mesh mesh = verticesOf(all);
  for (int cell = 0; cell < all.GetNE(); ++cell)
    if (all.GetElementGeometry(cell) != mfem::Geometry::PYRAMID)
      mesh.AddElement(all.GetElement(cell)->Duplicate(&mesh));
  return finished(std::move(mesh));
}

inline void shear(const mfem::Vector &x, mfem::Vector &y) {
  y = x;
  for (int d = 0; d < x.Size(); ++d)
    y[d] += 0.1 * (d + 2) * x[(d + 1) % x.Size()];
}

inline void bend(const mfem::Vector &x, mfem::Vector &y) {
  shear(x, y);
  for (int d = 0; d < x.Size(); ++d)
    y[d] += 0.05 * std::sin(2 * x.Sum() + 3 * x[(d + 1) % x.Size()] + d);
}

} // namespace meshes

#endif // NEKC_TEST_HOSTS_MFEM_MESHES_H
