// Polynomials and quadrature on [-1, 1].

#ifndef NEKC_ELEMENT_POLYNOMIALS_H
#define NEKC_ELEMENT_POLYNOMIALS_H

#include "element/Precise.h"
#include "element/Quadrature.h"

namespace nekc::precise {

/// The linear functions l and h that are 1 at the low and at the high end.
inline Real low(Real x) { return difference(1, x) / 2; }
inline Real high(Real x) { return low(-x); }

/// x^n, and 1 where n is negative.
Real power(Real x, int n);

/// The Jacobi polynomial J_n^(alpha, beta), in its classical scaling.
struct Jacobi {
  int n = 0;
  int alpha = 0;
  int beta = 0;

  Real value(Real x) const;
  Real derivative(Real x, int order = 1) const;
  /// Ascending, and exactly symmetric if alpha is beta.
  Vector roots() const;

  auto operator<=>(const Jacobi &) const = default;
};

/// The polynomial that is 1 at `nodes[index]` and 0 at the others, or its
/// first or second derivative.
Real lagrange(std::span<const Real> nodes, int index, Real x, int order = 0);

/// From values at the nodes to their interpolant's derivative there.
Matrix differentiationMatrix(std::span<const Real> nodes);

struct LineRule {
  Vector points;
  Vector weights;
};

/// A rule for integrals against l^alpha. `Lobatto` leaves out the high end
/// where that weight vanishes.
const LineRule &lineRule(PointFamily family, int count, int alpha = 0);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_POLYNOMIALS_H
