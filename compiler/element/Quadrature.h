// Quadrature rules: tensor products in the collapsed coordinates eta.

#ifndef NEKC_ELEMENT_QUADRATURE_H
#define NEKC_ELEMENT_QUADRATURE_H

#include "element/Cell.h"
#include "element/Sweep.h"

#include <compare>
#include <string>

namespace nekc {

inline constexpr int kMaxPointsPerDirection = 64;

/// In collapsed directions, Gauss-Jacobi and Gauss-Radau respectively.
enum class PointFamily : uint8_t { Gauss, Lobatto };

/// Point (i, j, k) has index i + counts[0] * (j + counts[1] * k).
struct Rule {
  Shape shape = Shape::Seg;
  PointFamily family = PointFamily::Gauss;
  Triple counts = {};

  auto operator<=>(const Rule &) const = default;
};

/// Why the rule does not exist, in a user's words. All other functions that
/// take a rule require one that does.
std::optional<std::string> whyInvalid(const Rule &rule);

int pointCount(const Rule &rule);

/// The coordinates eta in one direction, ascending.
std::vector<double> points(const Rule &rule, int direction);

/// The weights in one direction. Their product over the directions integrates
/// over the reference cell: it includes the Jacobian of the collapse.
std::vector<double> weights(const Rule &rule, int direction);

/// All the points, in reference coordinates xi.
std::vector<Point> referencePoints(const Rule &rule);

/// d/d eta of the interpolant through the points of one direction.
Table collocationDerivative(const Rule &rule, int direction);

/// The Gauss rule with the fewest points that is exact for polynomials of these
/// degrees in eta.
Rule gaussRule(Shape shape, Triple degrees);

/// Nektar++'s default rule for an expansion of these degrees.
Rule nektarRule(Shape shape, Triple degrees);

} // namespace nekc

#endif // NEKC_ELEMENT_QUADRATURE_H
