// Scalar finite elements, and their dense tabulation.

#ifndef NEKC_ELEMENT_ELEMENT_H
#define NEKC_ELEMENT_ELEMENT_H

#include "element/Quadrature.h"

#include <span>
#include <string>

namespace nekc {

inline constexpr int kMaxDegree = 20;
inline constexpr int kMaxListedNodes = 1000;

/// `Points` holds values at the points of the rule that it is used with; its
/// degrees are that rule's counts less one.
enum class Family : uint8_t { Modified, Orthogonal, Lagrange, Points };

struct Element {
  Shape shape = Shape::Seg;
  Family family = Family::Lagrange;
  Triple degrees = {};
  NodeSet nodes = NodeSet::Default;
  /// In the order of the DoFs. Empty unless `nodes` is `Listed`.
  std::vector<Point> listedNodes = {};

  auto operator<=>(const Element &) const = default;
};

/// The values, or a first or second derivative in xi, of a function in an
/// element.
struct Evaluation {
  Element element;
  int direction = kValue;
  /// Differentiate the interpolant through a product rule's points, not the
  /// function.
  bool collocated = false;

  auto operator<=>(const Evaluation &) const = default;
};

/// Why the element does not exist, in a user's words. All other functions
/// require one that does.
std::optional<std::string> whyInvalid(const Element &element);

int dofCount(const Element &element);

/// Whether the DoFs are a list, not an array with one axis per direction: on
/// collapsed cells, except in `Points`, and with `Gmsh` or `Listed` nodes.
bool hasFlatDofs(const Element &element);

/// The row-major extents of the DoFs.
std::vector<int> dofShape(const Element &element);

/// The highest degree of any basis function in each collapsed coordinate.
Triple collapsedDegrees(const Element &element);

/// The nodes of a Lagrange element, in the order of its DoFs.
std::vector<Point> nodes(const Element &element);

/// The node of a Lagrange element that lies at a vertex, if one does.
std::optional<int> nodeAtVertex(const Element &element, int vertex);

/// The nodes of a Lagrange element as a rule, and back.
Rule nodesRule(const Element &element);
Element elementOfNodes(const Rule &rule);

/// Points by DoFs: the basis functions, or their exact first or second
/// derivatives. Not for `Points`. At a pyramid's apex a derivative is its limit
/// along the line from the middle of the base, less any part that diverges.
Table tabulate(const Element &element, std::span<const Point> points,
               int direction = kValue);

} // namespace nekc

#endif // NEKC_ELEMENT_ELEMENT_H
