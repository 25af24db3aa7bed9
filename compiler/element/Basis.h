// Product bases: every mode is a product of one polynomial per eta.

#ifndef NEKC_ELEMENT_BASIS_H
#define NEKC_ELEMENT_BASIS_H

#include "element/Collapse.h"
#include "element/Element.h"

namespace nekc::precise {

/// scale * l^lowPower * h^highPower * jacobi; or, if it has nodes, the Lagrange
/// polynomial of one of them. The default is 1.
struct Factor {
  Real scale = 1;
  int lowPower = 0;
  int highPower = 0;
  Jacobi jacobi = {};
  Vector nodes = {};
  int node = 0;

  int degree() const;
  Real operator()(Real x, bool differentiated) const;

  auto operator<=>(const Factor &) const = default;
};

/// What a table holds for a mode of the element's product basis: the factor in
/// one direction, before collapsed modes are joined.
Factor tableFactor(const Element &element, Triple mode, int direction);

/// Points by factors.
Matrix sample(std::span<const Factor> factors, std::span<const Real> points,
              bool differentiated);

/// The modes of an element's product basis, collapsed ones joined.
struct ProductBasis {
  explicit ProductBasis(const Element &element);

  /// Points by distinct factors: a term of the chain rule, applied to the
  /// factors of one direction. If `collocated`, what it differentiates is their
  /// interpolant through the points.
  Matrix sample(const ChainRuleTerm &term, int direction,
                std::span<const Real> etas, bool collocated = false) const;

  /// Points by modes: the values, or the derivatives in xi_direction.
  Matrix tabulate(std::span<const Coordinates> points, int direction) const;

  Shape shape;
  /// The distinct factors of each direction.
  std::array<std::vector<Factor>, 3> factors;
  /// For each mode, which of those it has.
  std::vector<Triple> modes;
};

} // namespace nekc::precise

#endif // NEKC_ELEMENT_BASIS_H
