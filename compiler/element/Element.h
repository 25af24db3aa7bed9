// Scalar finite elements, and their dense tabulation.

#ifndef NEKC_ELEMENT_ELEMENT_H
#define NEKC_ELEMENT_ELEMENT_H

#include "element/Quadrature.h"

#include <span>
#include <string>

namespace nekc {

inline constexpr int kMaxDegree = 20;

/// `Points` holds values at the points of the rule that it is used with; its
/// degrees are that rule's counts less one.
enum class Family : uint8_t { Modified, Orthogonal, Lagrange, Points };

/// `Default` is Gauss-Lobatto, and warp-and-blend on simplices.
enum class NodeSet : uint8_t { Default, Equispaced, Gauss };

struct Element {
  Shape shape = Shape::Seg;
  Family family = Family::Lagrange;
  Triple degrees = {};
  NodeSet nodes = NodeSet::Default;

  auto operator<=>(const Element &) const = default;
};

/// Why the element does not exist, in a user's words. All other functions
/// require one that does.
std::optional<std::string> whyInvalid(const Element &element);

int dofCount(const Element &element);

/// The highest degree of any basis function in each collapsed coordinate.
Triple collapsedDegrees(const Element &element);

/// The nodes of a Lagrange element, in the order of its DoFs.
std::vector<Point> nodes(const Element &element);

/// Points by DoFs: the basis functions, or their exact derivatives in
/// xi_direction. Not for `Points`. Values exist everywhere, derivatives where
/// the cell is not collapsed.
Table tabulate(const Element &element, std::span<const Point> points,
               int direction = kValue);

} // namespace nekc

#endif // NEKC_ELEMENT_ELEMENT_H
