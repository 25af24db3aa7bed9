// Sets of points on a cell, and the weights that integrate over it.

#ifndef NEKC_ELEMENT_QUADRATURE_H
#define NEKC_ELEMENT_QUADRATURE_H

#include "element/Cell.h"
#include "element/Sweep.h"

#include <compare>
#include <string>

namespace nekc {

inline constexpr int kMaxPointsPerDirection = 64;

/// `Gauss` and `Lobatto` are products in the collapsed coordinates eta, with
/// Gauss-Jacobi and Gauss-Radau points in collapsed directions. `Symmetric`
/// rules have few points, on triangles and tetrahedra; on the latter most give
/// up some symmetry for fewer still. `Nodes` are those of a Lagrange
/// element, and have no weights.
enum class PointFamily : uint8_t { Gauss, Lobatto, Symmetric, Nodes };

/// `Default` is Gauss-Lobatto, and warp-and-blend on simplices. `Gmsh` is
/// `Equispaced` in Gmsh's order. `Listed` nodes are given by their coordinates.
enum class NodeSet : uint8_t { Default, Equispaced, Gauss, Gmsh, Listed };

struct Rule {
  Shape shape = Shape::Seg;
  PointFamily family = PointFamily::Gauss;
  /// In a product, point (i, j, k) has index i + counts[0] * (j + counts[1] *
  /// k). A `Symmetric` rule has only its number of points here, and `Nodes`
  /// their element's degrees plus one.
  Triple counts = {};
  /// Those of the element, for `Nodes`.
  NodeSet nodes = NodeSet::Default;
  std::vector<Point> listedNodes = {};
  /// Set for a rule on one face of the cell, which `Face.h` describes.
  std::optional<int> face = {};

  auto operator<=>(const Rule &) const = default;
};

/// Why the rule does not exist, in a user's words. All other functions that
/// take a rule require one that does.
std::optional<std::string> whyInvalid(const Rule &rule);

/// Whether the rule is a product of one rule per direction of the cell.
inline bool isProduct(const Rule &rule) {
  return !rule.face && (rule.family == PointFamily::Gauss ||
                        rule.family == PointFamily::Lobatto);
}

int pointCount(const Rule &rule);

/// The row-major extents of an array of values at the points. For `Nodes` it is
/// the shape of their element's DoFs.
std::vector<int> pointShape(const Rule &rule);

/// All the points, in reference coordinates xi.
std::vector<Point> referencePoints(const Rule &rule);

/// The weights of all the points. Not for `Nodes`.
std::vector<double> pointWeights(const Rule &rule);

/// A product's coordinates eta in one direction, ascending.
std::vector<double> points(const Rule &rule, int direction);

/// A product's weights in one direction. They include the Jacobian of the
/// collapse.
std::vector<double> weights(const Rule &rule, int direction);

/// d/d eta of the interpolant through a product's points in one direction.
Table collocationDerivative(const Rule &rule, int direction);

/// The Gauss rule with the fewest points that is exact for polynomials of these
/// degrees in eta.
Rule gaussRule(Shape shape, Triple degrees);

/// The `Symmetric` rule with the fewest points that is exact to a total degree,
/// if there is one. Its weights are positive and its points interior.
std::optional<Rule> symmetricRule(Shape shape, int degree);

/// Nektar++'s default rule for an expansion of these degrees.
Rule nektarRule(Shape shape, Triple degrees);

} // namespace nekc

#endif // NEKC_ELEMENT_QUADRATURE_H
