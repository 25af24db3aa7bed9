// The seven reference cells, and the collapse of a cube onto them.

#ifndef NEKC_ELEMENT_CELL_H
#define NEKC_ELEMENT_CELL_H

#include <array>
#include <cstdint>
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

int dimension(Shape shape);

/// Whether the cell is a product of segments, so that nothing is collapsed.
bool isTensor(Shape shape);

std::string_view name(Shape shape);
std::optional<Shape> parseShape(std::string_view name);

/// The indices of the cell's lattice with so many steps per direction, first
/// direction fastest.
std::vector<Triple> lattice(Shape shape, Triple steps);

/// The vertices in lattice order, first direction fastest.
std::vector<Point> vertices(Shape shape);

/// The vertex that vertex 0 is joined to along `direction`.
int neighbourOfOrigin(Shape shape, int direction);

/// Whether the cell narrows in direction `inner` along direction `outer`:
/// 1 + xi_i = (1 + eta_i) * prod (1 - eta_o) / 2 over all such o.
bool collapses(Shape shape, int inner, int outer);

} // namespace nekc

#endif // NEKC_ELEMENT_CELL_H
