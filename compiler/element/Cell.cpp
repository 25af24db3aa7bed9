// The seven reference cells, and the collapse of a cube onto them.

#include "element/Cell.h"

#include <algorithm>

using namespace nekc;

static constexpr std::array<std::string_view, 7> kNames = {
    "seg", "quad", "tri", "hex", "tet", "prism", "pyr"};

int nekc::dimension(Shape shape) {
  if (shape == Shape::Seg)
    return 1;
  return shape == Shape::Quad || shape == Shape::Tri ? 2 : 3;
}

bool nekc::isTensor(Shape shape) {
  return shape == Shape::Seg || shape == Shape::Quad || shape == Shape::Hex;
}

std::string_view nekc::name(Shape shape) {
  return kNames[static_cast<size_t>(shape)];
}

std::optional<Shape> nekc::parseShape(std::string_view name) {
  const auto *found = std::ranges::find(kNames, name);
  if (found == kNames.end())
    return std::nullopt;
  return static_cast<Shape>(found - kNames.begin());
}

bool nekc::collapses(Shape shape, int inner, int outer) {
  switch (shape) {
  case Shape::Tri:
  case Shape::Tet:
    return 0 <= inner && inner < outer && outer < dimension(shape);
  case Shape::Prism:
    return inner == 0 && outer == 2;
  case Shape::Pyr:
    return (inner == 0 || inner == 1) && outer == 2;
  default:
    return false;
  }
}

std::vector<int> nekc::arrayShape(Shape shape, Triple extents) {
  return {extents.rend() - dimension(shape), extents.rend()};
}

std::vector<Triple> nekc::lattice(Shape shape, Triple steps) {
  auto last = [&](int direction, Triple index) {
    int result = direction < dimension(shape) ? steps[direction] : 0;
    for (int outer = 0; outer < 3; ++outer)
      if (collapses(shape, direction, outer))
        result -= index[outer];
    return result;
  };
  std::vector<Triple> indices;
  for (int k = 0; k <= last(2, {}); ++k)
    for (int j = 0; j <= last(1, {0, 0, k}); ++j)
      for (int i = 0; i <= last(0, {0, j, k}); ++i)
        indices.push_back({i, j, k});
  return indices;
}

std::map<Triple, int> nekc::latticePositions(Shape shape, Triple steps) {
  std::map<Triple, int> positions;
  for (Triple index : lattice(shape, steps))
    positions.emplace(index, static_cast<int>(positions.size()));
  return positions;
}

std::vector<Point> nekc::vertices(Shape shape) {
  std::vector<Point> result;
  for (Triple index : lattice(shape, {1, 1, 1})) {
    Point &vertex = result.emplace_back();
    for (int d = 0; d < dimension(shape); ++d)
      vertex[d] = (2 * index[d]) - 1;
  }
  return result;
}

int nekc::neighbourOfOrigin(Shape shape, int direction) {
  Triple step = {};
  step[direction] = 1;
  return latticePositions(shape, {1, 1, 1}).at(step);
}
