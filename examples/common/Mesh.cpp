// Reads and makes meshes through Gmsh's library.

#include "Mesh.h"

#include "Saved.h"

#include <gmsh.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <stdexcept>

using namespace example;
namespace model = gmsh::model;

ElementType::ElementType(int type) : number(type) {
  model::mesh::getElementProperties(type, name, dim, order, nNodes, nodes,
                                    nVertices);
}

std::vector<double> ElementType::getBasisAt(const ElementType &other) const {
  std::vector<double> points(3L * other.nNodes), values;
  for (size_t i = 0; i < other.nodes.size(); ++i)
    points[i / dim * 3 + i % dim] = other.nodes[i];
  int nComponents = 0, nOrientations = 0;
  model::mesh::getBasisFunctions(number, points, "Lagrange", nComponents,
                                 values, nOrientations);
  return values;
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

/// Whether the model's elements come from a file, and not from its shapes.
static bool isSaved(int dim) {
  gmsh::vectorpair entities;
  model::getEntities(entities, dim);
  return std::ranges::any_of(entities, [&](const auto &entity) {
    std::string kind;
    model::getType(dim, entity.second, kind);
    return kind.starts_with("Discrete") &&
           !getTypes(dim, entity.second).empty();
  });
}

static void readBlocks(Mesh &mesh, int dim, bool keepsGeometry) {
  for (int number : getTypes(dim)) {
    const ElementType type(number);
    auto block =
        std::ranges::find(mesh.blocks, type.nVertices, &Elements::nVertices);
    if (block == mesh.blocks.end() ||
        (!keepsGeometry && block->order != 1 && block->nNodes != type.nNodes))
      throw std::runtime_error("no block takes the mesh's elements of type '" +
                               type.name + "'");
    if (keepsGeometry &&
        number != model::mesh::getElementType(block->family, block->order)) {
      std::vector<size_t> ids, nodes;
      model::mesh::getElementsByType(number, ids, nodes);
      appendResampled(mesh, *block, number, nodes);
    } else {
      append(*block, number);
    }
  }
}

/// libnek is given only the first `dim` coordinates.
static void requireFlat(const Mesh &mesh, int dim) {
  constexpr double kFlat = 1e-10;
  std::array<double, 3> low, high;
  low.fill(HUGE_VAL);
  high.fill(-HUGE_VAL);
  for (const Elements &block : mesh.blocks)
    for (size_t node : block.nodes)
      for (int d = 0; d < 3; ++d) {
        low[d] = std::min(low[d], mesh.positions[node][d]);
        high[d] = std::max(high[d], mesh.positions[node][d]);
      }
  const double size = std::hypot(high[0] - low[0], high[1] - low[1]);
  for (int d = dim; d < 3; ++d)
    if (high[d] - low[d] > kFlat * size)
      throw std::runtime_error(
          "it is a model in " + std::to_string(dim) + " dimensions, but its " +
          "xyz"[d] + " varies; curves and surfaces in space are not supported");
}

static void readNodes(Mesh &mesh) {
  std::vector<size_t> nodes;
  std::vector<double> positions, parameters;
  model::mesh::getNodes(nodes, positions, parameters);
  mesh.positions.resize(std::ranges::max(nodes) + 1);
  for (size_t i = 0; i < nodes.size(); ++i)
    std::copy_n(&positions[3 * i], 3, mesh.positions[nodes[i]].begin());
}

static NodePairs getPeriods() {
  NodePairs pairs;
  gmsh::vectorpair entities;
  model::getEntities(entities);
  for (auto [dim, entity] : entities) {
    int source = 0;
    std::vector<size_t> images, originals;
    std::vector<double> transform;
    model::mesh::getPeriodicNodes(dim, entity, source, images, originals,
                                  transform);
    for (size_t i = 0; i < images.size(); ++i)
      pairs.push_back({images[i], originals[i]});
  }
  return pairs;
}

/// Gmsh skips those of MSH 2, also in a file that a script merges. This may
/// leave it with another model.
static NodePairs findSavedPeriods(const std::string &path) {
  NodePairs pairs = readOldPeriods(path);
  if (pairs.empty())
    pairs = getPeriods();
  if (!pairs.empty() || path.ends_with(".msh"))
    return pairs;
  gmsh::clear();
  gmsh::option::setNumber("Mesh.IgnorePeriodicity", 0);
  gmsh::open(path);
  return getPeriods();
}

/// Gives periodic nodes one number. A corner is joined in several steps.
static void numberVertices(Mesh &mesh, const NodePairs &periods) {
  std::vector<int64_t> &numbers = mesh.vertexNumbers;
  numbers.resize(mesh.positions.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  auto getRoot = [&](int64_t node) {
    while (numbers[node] != node)
      node = numbers[node];
    return node;
  };

  for (auto [image, original] : periods) {
    if (std::max(image, original) >= numbers.size())
      throw std::runtime_error("a period names a node that does not exist");
    numbers[getRoot(image)] = getRoot(original);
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
    std::vector<int> entities;
    model::getEntitiesForPhysicalGroup(dim, group, entities);
    std::vector<Elements> parts;
    for (int entity : entities)
      for (int type : getTypes(dim, entity)) {
        Elements &faces = parts.emplace_back();
        faces.nNodes = faces.nVertices = ElementType(type).nVertices;
        append(faces, type, entity);
      }
    for (const std::string &tag : std::set{std::to_string(group), name})
      if (!tag.empty())
        std::ranges::copy(parts, std::back_inserter(mesh.tags[tag]));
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
    const bool wasSaved = isSaved(dim);
    if (getTypes(dim).empty())
      model::mesh::generate(dim);
    if (getTypes(dim).empty())
      throw std::runtime_error("Gmsh made no elements");
    // Gmsh takes new nodes from the shapes, and without any makes them
    // straight.
    if (!wasSaved && ElementType(getTypes(dim).front()).order != order)
      model::mesh::setOrder(order);
    readNodes(mesh);
    readBlocks(mesh, dim, wasSaved);
    requireFlat(mesh, dim);
    readTags(mesh, dim - 1);
    numberVertices(mesh,
                   wasSaved ? findSavedPeriods(options.mesh) : getPeriods());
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
