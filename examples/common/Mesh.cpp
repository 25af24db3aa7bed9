// Reads and makes meshes through Gmsh's library.

#include "Mesh.h"

#include <gmsh.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

using namespace example;
namespace model = gmsh::model;

ElementType::ElementType(int type) {
  model::mesh::getElementProperties(type, name, dim, order, nNodes, nodes,
                                    nVertices);
}

namespace {
/// Gmsh runs while this lives.
struct Gmsh {
  explicit Gmsh(int cells) {
    std::string words[] = {"", "-setnumber", "cells", std::to_string(cells)};
    std::vector<char *> arguments;
    for (std::string &word : words)
      arguments.push_back(word.data());
    gmsh::initialize(arguments.size(), arguments.data(),
                     /*readConfigFiles=*/false);
    gmsh::option::setNumber("General.Terminal", 0);
  }
  ~Gmsh() { gmsh::finalize(); }
};
} // namespace

static std::vector<int> getTypes(int dim, int entity = -1) {
  std::vector<int> types;
  model::mesh::getElementTypes(types, dim, entity);
  return types;
}

/// No elements yet, of the kind that the block takes.
static Elements describe(const nek_block &block) {
  static const std::map<std::string, std::string> families = {
      {"seg", "Line"},       {"tri", "Triangle"},    {"quad", "Quadrangle"},
      {"hex", "Hexahedron"}, {"tet", "Tetrahedron"}, {"prism", "Prism"},
      {"pyr", "Pyramid"}};
  const std::string &family = families.at(block.shape);
  for (int order = 1;; ++order) {
    const ElementType type(model::mesh::getElementType(family, order));
    if (type.nNodes >= block.n_nodes)
      return {family, order, type.nNodes, type.nVertices, {}};
  }
}

/// Adds an entity's elements of a type, or the whole model's. A straight block
/// takes only the vertices of a curved mesh.
static void append(Elements &elements, int type, int entity = -1) {
  std::vector<size_t> ids, nodes;
  model::mesh::getElementsByType(type, ids, nodes, entity);
  const int stride = ElementType(type).nNodes;
  for (auto first = nodes.begin(); first != nodes.end(); first += stride)
    elements.nodes.insert(elements.nodes.end(), first, first + elements.nNodes);
}

static void readBlocks(Mesh &mesh, int dim) {
  for (int number : getTypes(dim)) {
    const ElementType type(number);
    auto block = std::ranges::find_if(mesh.blocks, [&](const Elements &block) {
      return number == model::mesh::getElementType(block.family, type.order) &&
             (block.order == 1 || block.order == type.order);
    });
    if (block == mesh.blocks.end())
      throw std::runtime_error("no block takes the mesh's elements of type '" +
                               type.name + "'");
    append(*block, number);
  }
}

static void readNodes(Mesh &mesh) {
  std::vector<size_t> nodes;
  std::vector<double> positions, parameters;
  model::mesh::getNodes(nodes, positions, parameters);
  mesh.positions.resize(std::ranges::max(nodes) + 1);
  for (size_t i = 0; i < nodes.size(); ++i)
    std::copy_n(&positions[3 * i], 3, mesh.positions[nodes[i]].begin());
}

/// Gives periodic nodes one number. A corner is joined in several steps.
static void numberVertices(Mesh &mesh) {
  std::vector<int64_t> &numbers = mesh.vertexNumbers;
  numbers.resize(mesh.positions.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  auto getRoot = [&](int64_t node) {
    while (numbers[node] != node)
      node = numbers[node];
    return node;
  };

  gmsh::vectorpair entities;
  model::getEntities(entities);
  for (auto [dim, entity] : entities) {
    int source = 0;
    std::vector<size_t> images, originals;
    std::vector<double> transform;
    model::mesh::getPeriodicNodes(dim, entity, source, images, originals,
                                  transform);
    for (size_t i = 0; i < images.size(); ++i)
      numbers[getRoot(images[i])] = getRoot(originals[i]);
  }
  for (int64_t &number : numbers)
    number = getRoot(number);
}

static void readTags(Mesh &mesh, int faceDim) {
  gmsh::vectorpair groups;
  model::getPhysicalGroups(groups, faceDim);
  for (auto [dim, group] : groups) {
    std::string name;
    model::getPhysicalName(dim, group, name);
    if (name.empty())
      continue;
    std::vector<int> entities;
    model::getEntitiesForPhysicalGroup(dim, group, entities);
    for (int entity : entities)
      for (int type : getTypes(dim, entity)) {
        Elements &faces = mesh.tags[name].emplace_back();
        faces.nNodes = faces.nVertices = ElementType(type).nVertices;
        append(faces, type, entity);
      }
  }
}

Mesh example::readMesh(const nek_module &module, const Options &options) {
  const Gmsh running(options.cells);
  const int dim = module.dim;
  Mesh mesh;
  int order = 1;
  try {
    for (int64_t i = 0; i < module.n_blocks; ++i) {
      mesh.blocks.push_back(describe(module.blocks[i]));
      order = std::max(order, mesh.blocks.back().order);
    }
    gmsh::open(options.mesh);
    if (model::getDimension() != dim)
      throw std::runtime_error("it is not a model in " + std::to_string(dim) +
                               " dimensions");
    if (getTypes(dim).empty())
      model::mesh::generate(dim);
    if (getTypes(dim).empty())
      throw std::runtime_error("Gmsh made no elements");
    if (ElementType(getTypes(dim).front()).order != order)
      model::mesh::setOrder(order);
    readBlocks(mesh, dim);
    readNodes(mesh);
    numberVertices(mesh);
    readTags(mesh, dim - 1);
  } catch (const std::string &message) { // Gmsh's own errors.
    throw std::runtime_error(options.mesh + ": " + message);
  } catch (const std::runtime_error &error) {
    throw std::runtime_error(options.mesh + ": " + error.what());
  }
  if (options.warp != 0)
    warp(mesh, dim, options.warp);
  if (options.shuffle)
    shuffle(mesh, options.shuffle);
  return mesh;
}
