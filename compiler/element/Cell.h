// The seven reference cells, and the collapse of a cube onto them.

#ifndef NEKC_ELEMENT_CELL_H
#define NEKC_ELEMENT_CELL_H

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

namespace nekc {

enum class Shape : uint8_t { Seg, Quad, Tri, Hex, Tet, Prism, Pyr };

/// One integer per direction. Entries past the cell's dimension are 0.
using Triple = std::array<int, 3>;

/// Reference coordinates xi. Entries past the cell's dimension are 0.
using Point = std::array<double, 3>;

/// In place of a direction of differentiation: the function's value.
inline constexpr int kValue = -1;

/// The direction that stands for d^2 / d xi_i d xi_j. Those of a cell follow
/// each other, from `secondDerivative(0, 0)`.
constexpr int secondDerivative(int i, int j) {
  return i > j ? secondDerivative(j, i) : 3 + (j * (j + 1) / 2) + i;
}

inline constexpr int kLastDirection = secondDerivative(2, 2);

/// Of a Lagrange pyramid: the limit of l(xi_3) d^2 / d xi_1 d xi_2 at the apex,
/// where that derivative has a pole. It is 0 at all other points.
inline constexpr int kApexResidue = kLastDirection + 1;

constexpr bool isSecondDerivative(int direction) {
  return direction >= secondDerivative(0, 0);
}

/// The two directions of a second derivative, ascending.
constexpr std::array<int, 2> directionsOf(int second) {
  int j = 2;
  while (secondDerivative(0, j) > second)
    --j;
  return {second - secondDerivative(0, j), j};
}

/// How often a direction, or `kValue`, differentiates in xi_along.
constexpr int derivativeOrder(int direction, int along) {
  if (!isSecondDerivative(direction))
    return direction == along ? 1 : 0;
  auto [i, j] = directionsOf(direction);
  return derivativeOrder(i, along) + derivativeOrder(j, along);
}

int dimension(Shape shape);

/// Whether the cell is a product of segments, so that nothing is collapsed.
bool isTensor(Shape shape);

std::string_view name(Shape shape);
std::optional<Shape> parseShape(std::string_view name);

/// The row-major shape of an array with these extents, first direction fastest.
std::vector<int> arrayShape(Shape shape, Triple extents);

/// The indices of the cell's lattice with so many steps per direction, first
/// direction fastest.
std::vector<Triple> lattice(Shape shape, Triple steps);

/// Where each of those indices is in the list.
std::map<Triple, int> latticePositions(Shape shape, Triple steps);

/// The vertices in lattice order, first direction fastest.
std::vector<Point> vertices(Shape shape);

/// The vertex that vertex 0 is joined to along `direction`.
int neighbourOfOrigin(Shape shape, int direction);

/// Whether the cell narrows in direction `inner` along direction `outer`:
/// 1 + xi_i = (1 + eta_i) * prod (1 - eta_o) / 2 over all such o.
bool collapses(Shape shape, int inner, int outer);

} // namespace nekc

#endif // NEKC_ELEMENT_CELL_H
