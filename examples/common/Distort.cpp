// Makes a mesh harder: bends its elements, and numbers it at random.

#include "Mesh.h"

#include <gmsh.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <random>

using namespace example;

void example::warp(Mesh &mesh, int dim, double amplitude) {
  std::array<double, 3> low, high;
  low.fill(HUGE_VAL);
  high.fill(-HUGE_VAL);
  std::vector<bool> moves(mesh.positions.size());
  for (const Elements &block : mesh.blocks) {
    if (block.order == 1)
      continue;
    for (size_t node : block.nodes) {
      moves[node] = true;
      for (int d = 0; d < dim; ++d) {
        low[d] = std::min(low[d], mesh.positions[node][d]);
        high[d] = std::max(high[d], mesh.positions[node][d]);
      }
    }
  }

  for (size_t node = 0; node < moves.size(); ++node) {
    if (!moves[node])
      continue;
    std::array<double, 3> &x = mesh.positions[node];
    double bump = amplitude;
    for (int d = 0; d < dim; ++d)
      bump *= std::sin(std::numbers::pi * (x[d] - low[d]) / (high[d] - low[d]));
    for (int d = 0; d < dim; ++d)
      x[d] += bump * (high[d] - low[d]);
  }
}

using Permutation = std::vector<int>;

namespace {
/// The nodes of a reference element, each as a mean of its vertices.
class NodeWeights {
public:
  NodeWeights(const std::string &family, int order)
      : type(gmsh::model::mesh::getElementType(family, order)),
        weights(ElementType(gmsh::model::mesh::getElementType(family, 1))
                    .getBasisAt(type)) {}

  /// Where the nodes go if the vertices are permuted. Empty if some node then
  /// lands on none.
  Permutation follow(const Permutation &vertices) const {
    Permutation nodes;
    for (int from = 0; from < type.nNodes; ++from) {
      int to = 0;
      while (!landsOn(from, to, vertices))
        if (++to == type.nNodes)
          return {};
      nodes.push_back(to);
    }
    return nodes;
  }

private:
  bool landsOn(int from, int to, const Permutation &vertices) const {
    const int n = type.nVertices;
    for (int v = 0; v < n; ++v)
      if (std::abs(weights[from * n + v] - weights[to * n + vertices[v]]) >
          1e-6)
        return false;
    return true;
  }

  ElementType type;
  std::vector<double> weights;
};
} // namespace

/// A permutation of the vertices is a symmetry if it keeps the edges, whose
/// midpoints are nodes of the quadratic element.
static std::vector<Permutation> getSymmetries(const Elements &block) {
  const NodeWeights quadratic(block.family, 2), own(block.family, block.order);
  std::vector<Permutation> symmetries;
  Permutation vertices(block.nVertices);
  std::iota(vertices.begin(), vertices.end(), 0);
  do {
    if (!quadratic.follow(vertices).empty())
      symmetries.push_back(own.follow(vertices));
  } while (std::next_permutation(vertices.begin(), vertices.end()));
  return symmetries;
}

void example::shuffle(Mesh &mesh, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int64_t> newNumbers(mesh.vertexNumbers.size());
  std::iota(newNumbers.begin(), newNumbers.end(), 0);
  std::shuffle(newNumbers.begin(), newNumbers.end(), random);
  for (int64_t &number : mesh.vertexNumbers)
    number = newNumbers[number];

  for (Elements &block : mesh.blocks) {
    const std::vector<Permutation> symmetries = getSymmetries(block);
    std::vector<size_t> nodes;
    for (size_t element = 0; element < block.size(); ++element)
      for (int node : symmetries[random() % symmetries.size()])
        nodes.push_back(block.nodes[element * block.nNodes + node]);
    block.nodes = std::move(nodes);
  }
}
