// The curves and surfaces that the edges and faces of curved cells are.

#include "mesh/Patches.h"

#include <utility>

namespace nek {

using Coordinates = Patches::Coordinates;

/// On the reference cell, whose nodes a user may have listed.
static constexpr double kOnEntity = 1e-9;

/// The place that comes closest to `offset`, with these two directions. An edge
/// has no second one.
static Coordinates solveInPlane(const Vector &first, const Vector &second,
                                const Vector &offset) {
  double a = dot(first, first), b = dot(first, second), c = dot(second, second);
  double u = dot(first, offset), v = dot(second, offset), det = a * c - b * b;
  if (det > 0)
    return {(c * u - b * v) / det, (a * v - b * u) / det};
  return {a > 0 ? u / a : 0, 0};
}

/// The weights of a straight entity's vertices.
static std::array<double, 4> straightWeights(int64_t size, Coordinates place) {
  auto [s, t] = place;
  if (size < 4)
    return {1 - s - t, s, t, 0};
  return {(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t};
}

static Coordinates middleOf(int64_t size) {
  return size == 3 ? Coordinates{1.0 / 3, 1.0 / 3}
                   : Coordinates{0.5, size == 4 ? 0.5 : 0};
}

static Coordinates placeOfVertex(int vertex) {
  return {vertex % 2 == 1 ? 1.0 : 0.0, vertex > 1 ? 1.0 : 0.0};
}

static double basisAt(std::array<int, 2> degrees, Coordinates place) {
  auto chebyshev = [](int degree, double x) {
    double value = 1, before = x;
    for (int i = 0; i < degree; ++i)
      before = std::exchange(value, 2 * x * value - before);
    return value;
  };
  return chebyshev(degrees[0], 2 * place[0] - 1) *
         chebyshev(degrees[1], 2 * place[1] - 1);
}

/// The degrees are those that the nodes on the two edges at vertex 0 allow.
static std::vector<std::array<int, 2>>
basisFor(std::span<const Coordinates> places, bool isTriangle) {
  auto countAlong = [&](int axis) {
    return std::ranges::count_if(places, [&](Coordinates place) {
      return std::abs(place[1 - axis]) <= kOnEntity;
    });
  };
  std::vector<std::array<int, 2>> degrees;
  const int64_t first = countAlong(0), second = countAlong(1);
  for (int j = 0; j < second; ++j)
    for (int i = 0; i < first - (isTriangle ? j : 0); ++i)
      degrees.push_back({i, j});
  return degrees;
}

Patches::Patch::Patch(const nek_block &block, int64_t dim,
                      const nek_face &entity) {
  const int64_t size = entity.n_vertices;
  auto nodeAt = [&](int64_t node) {
    return toVector(block.cell.nodes + node * dim, dim);
  };
  std::vector<Coordinates> places;
  for (int vertex = 0; vertex < size; ++vertex) {
    nodes.push_back(block.cell.vertex_nodes[entity.vertices[vertex]]);
    places.push_back(placeOfVertex(vertex));
  }
  const Vector origin = nodeAt(nodes[0]), first = nodeAt(nodes[1]) - origin;
  const Vector second = size > 2 ? nodeAt(nodes[2]) - origin : Vector{};
  for (int64_t node = 0; node < block.n_nodes; ++node) {
    const Vector offset = nodeAt(node) - origin;
    const Coordinates place = solveInPlane(first, second, offset);
    if (norm(offset - place[0] * first - place[1] * second) <= kOnEntity &&
        std::ranges::count(nodes, node) == 0) {
      nodes.push_back(node);
      places.push_back(place);
    }
  }
  // Listed nodes need not determine the entity. Its vertices then stand for it.
  if (basisFor(places, size == 3).size() != nodes.size()) {
    nodes.resize(size);
    places.resize(size);
  }
  degrees = basisFor(places, size == 3);
  factorise(places);

  bulgeWeights = weights(middleOf(size));
  for (int64_t i = 0; i < size; ++i)
    bulgeWeights[i] -= straightWeights(size, middleOf(size))[i];
}

void Patches::Patch::factorise(std::span<const Coordinates> places) {
  const size_t n = nodes.size();
  for (std::array<int, 2> function : degrees)
    for (Coordinates place : places)
      factors.push_back(basisAt(function, place));
  for (size_t k = 0; k < n; ++k) {
    size_t pivot = k;
    for (size_t i = k; i < n; ++i)
      if (std::abs(factors[i * n + k]) > std::abs(factors[pivot * n + k]))
        pivot = i;
    pivots.push_back(pivot);
    for (size_t j = k; j < n; ++j)
      std::swap(factors[k * n + j], factors[pivot * n + j]);
    for (size_t i = k + 1; i < n; ++i) {
      const double ratio = factors[i * n + k] /= factors[k * n + k];
      for (size_t j = k + 1; j < n; ++j)
        factors[i * n + j] -= ratio * factors[k * n + j];
    }
  }
}

std::vector<double> Patches::Patch::weights(Coordinates place) const {
  const size_t n = nodes.size();
  std::vector<double> result(n);
  for (size_t i = 0; i < n; ++i)
    result[i] = basisAt(degrees[i], place);
  for (size_t k = 0; k < n; ++k) {
    std::swap(result[k], result[pivots[k]]);
    for (size_t i = k + 1; i < n; ++i)
      result[i] -= factors[i * n + k] * result[k];
  }
  for (size_t k = n; k-- > 0;) {
    for (size_t j = k + 1; j < n; ++j)
      result[k] -= factors[k * n + j] * result[j];
    result[k] /= factors[k * n + k];
  }
  return result;
}

Patches::Patches(const Entities &entities, const Positions &positions)
    : entities(entities), positions(positions) {
  const nek_module &module = entities.cells.module;
  for (int64_t block = 0; block < module.n_blocks; ++block) {
    std::vector<Patch> &patches = byBlock.emplace_back();
    for (const nek_face &entity : entities.on(block))
      patches.emplace_back(module.blocks[block], module.dim, entity);
  }
}

/// Relative to the entity's vertex 0, so that a far origin costs no digits.
Vector Patches::combine(Entity entity, std::span<const double> weights) const {
  const std::vector<int64_t> &nodes = patchOf(entity).nodes;
  const double *all = positions.nodesOf(entity.cell());
  const int64_t dim = entities.cells.module.dim;
  const Vector origin = toVector(all + nodes[0] * dim, dim);
  Vector sum = {};
  for (size_t i = 1; i < nodes.size(); ++i)
    sum = sum + weights[i] * (toVector(all + nodes[i] * dim, dim) - origin);
  return sum;
}

Vector Patches::at(Entity entity, Coordinates place) const {
  return positions.at(entity.cell(), entities.local(entity).vertices[0]) +
         combine(entity, patchOf(entity).weights(place));
}

Vector Patches::between(Entity entity, int from, int to,
                        double fraction) const {
  const Coordinates a = placeOfVertex(from), b = placeOfVertex(to);
  return at(entity,
            {std::lerp(a[0], b[0], fraction), std::lerp(a[1], b[1], fraction)});
}

Vector Patches::bulge(Entity entity) const {
  return combine(entity, patchOf(entity).bulgeWeights);
}

/// By the Gauss-Newton method, which finds a point that is on the entity.
Coordinates Patches::nearest(Entity entity, const Vector &point) const {
  constexpr int kSteps = 8;
  constexpr double kDelta = 1e-3;
  const int size = entities.sizeOf(entity);
  Coordinates place = middleOf(size);
  for (int step = 0; step < kSteps; ++step) {
    auto [s, t] = place;
    const Vector here = at(entity, place);
    const Coordinates move = solveInPlane(
        at(entity, {s + kDelta, t}) - here,
        size > 2 ? at(entity, {s, t + kDelta}) - here : Vector{}, point - here);
    s = std::clamp(s + kDelta * move[0], 0.0, 1.0);
    t = std::clamp(t + kDelta * move[1], 0.0, 1.0);
    const double excess = size == 3 ? std::max(s + t - 1, 0.0) / 2 : 0;
    place = {s - excess, t - excess};
  }
  return place;
}

bool Patches::passesThrough(Entity entity, const Vector &point) const {
  // Two interpolants of one surface differ by less, and a gap that ends in a
  // cusp is wider.
  constexpr double kFractionOfBulge = 0.02;
  const Outline outline = positions.of(entities, entity);
  const Coordinates place = nearest(entity, point);
  const Vector curved = at(entity, place);
  const std::array weights = straightWeights(outline.size, place);
  Vector straight = outline.points[0];
  for (int i = 1; i < outline.size; ++i)
    straight = straight + weights[i] * (outline.points[i] - outline.points[0]);
  return norm(point - curved) < kFractionOfBulge * norm(curved - straight);
}

} // namespace nek
