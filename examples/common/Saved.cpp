// What a saved mesh needs, which has no shapes behind it for Gmsh to consult.

#include "Saved.h"

#include <gmsh.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <stdexcept>

using namespace example;

using Position = std::array<double, 3>;

/// In an element's size. Files may round their coordinates.
constexpr double kSamePlace = 1e-6;

static bool skipPast(std::istream &file, const std::string &section) {
  for (std::string line; std::getline(file, line);)
    if (line == section || line == section + "\r")
      return true;
  return false;
}

NodePairs example::readOldPeriods(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  double version = 0;
  if (!skipPast(file, "$MeshFormat") || !(file >> version) || version >= 3 ||
      !skipPast(file, "$Periodic"))
    return {};

  // This section is text in a binary file too.
  NodePairs pairs;
  size_t links = 0;
  for (file >> links; file && links > 0; --links) {
    int dim = 0, image = 0, source = 0;
    file >> dim >> image >> source >> std::ws;
    if (file.peek() == 'A') // "Affine", and a matrix.
      file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    size_t count = 0;
    for (file >> count; file && count > 0; --count) {
      auto &[first, second] = pairs.emplace_back();
      file >> first >> second;
    }
  }
  if (std::string end; !(file >> end) || end != "$EndPeriodic")
    throw std::runtime_error("its section $Periodic is malformed");
  return pairs;
}

static Position combine(const Mesh &mesh, const size_t *nodes,
                        const double *weights, int count) {
  Position sum = {};
  for (int i = 0; i < count; ++i)
    for (int d = 0; d < 3; ++d)
      sum[d] += weights[i] * mesh.positions[nodes[i]][d];
  return sum;
}

static double distance(const Position &a, const Position &b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

void example::appendResampled(Mesh &mesh, Elements &block, int type,
                              const std::vector<size_t> &nodes) {
  const ElementType from(type);
  const ElementType to(
      gmsh::model::mesh::getElementType(block.family, block.order));
  const std::vector<double> there = from.getBasisAt(to),
                            back = to.getBasisAt(from);
  for (size_t first = 0; first < nodes.size(); first += from.nNodes) {
    const size_t *old = &nodes[first];
    block.nodes.insert(block.nodes.end(), old, old + to.nVertices);
    for (int64_t i = to.nVertices; i < to.nNodes; ++i) {
      block.nodes.push_back(mesh.positions.size());
      mesh.positions.push_back(
          combine(mesh, old, &there[i * from.nNodes], from.nNodes));
    }

    const size_t *fresh = &block.nodes[block.nodes.size() - to.nNodes];
    double size = 0, error = 0;
    for (int64_t i = from.nVertices; i < from.nNodes; ++i) {
      const Position &x = mesh.positions[old[i]];
      size = std::max(size, distance(x, mesh.positions[old[0]]));
      error = std::max(
          error,
          distance(x, combine(mesh, fresh, &back[i * to.nNodes], to.nNodes)));
    }
    if (error > kSamePlace * size)
      throw std::runtime_error(
          "its elements of type '" + from.name + "' are curved to order " +
          std::to_string(from.order) +
          ", but their block's geometry has order " + std::to_string(to.order));
  }
}
