// A mesh from Gmsh, sorted into the blocks of a module.

#ifndef NEKC_EXAMPLES_MESH_H
#define NEKC_EXAMPLES_MESH_H

#include "Options.h"

#include "nek_module.h"

#include <array>
#include <map>

namespace example {

/// Elements of one shape, whose nodes are in Gmsh's order: vertices first.
struct Elements {
  /// Gmsh's name for the shape.
  std::string family;
  int order = 0;
  int nNodes = 0;
  int nVertices = 0;
  /// [element][node].
  std::vector<size_t> nodes;

  size_t size() const { return nodes.size() / nNodes; }
};

struct Mesh {
  /// By node.
  std::vector<std::array<double, 3>> positions;
  /// By node. The images of a periodic node have the same.
  std::vector<int64_t> vertexNumbers;
  /// In the module's order.
  std::vector<Elements> blocks;
  /// The faces of each physical group, under its number and under its name.
  std::map<std::string, std::vector<Elements>> tags;
};

/// Opens `options.mesh`, meshes it if it has no elements yet, and warps and
/// shuffles it as the options say. The module has a block for each of its
/// shapes, with a geometry whose nodes are in Gmsh's order. A saved mesh
/// keeps its geometry, or is refused.
Mesh readMesh(const nek_module &module, const Options &options);

/// Moves the nodes of curved blocks, but not those on their bounding box.
void warp(Mesh &mesh, int dim, double amplitude);

/// Renumbers the vertices, and turns and mirrors each element, at random. The
/// mesh stays the same, and so must every result. Gmsh must be running.
void shuffle(Mesh &mesh, unsigned seed);

/// What Gmsh knows of a type of element.
struct ElementType {
  explicit ElementType(int type);

  /// This type's functions at the other's nodes, [node][function].
  std::vector<double> getBasisAt(const ElementType &other) const;

  int number;
  std::string name;
  int dim = 0;
  int order = 0;
  int nNodes = 0;
  int nVertices = 0;
  /// [node][dim], on the reference cell.
  std::vector<double> nodes;
};

} // namespace example

#endif // NEKC_EXAMPLES_MESH_H
