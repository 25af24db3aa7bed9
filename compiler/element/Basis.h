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
  /// The value, or the first or second derivative.
  Real operator()(Real x, int order) const;

  auto operator<=>(const Factor &) const = default;
};

/// What a table holds for a mode of the element's product basis: the factor in
/// one direction, before collapsed modes are joined.
Factor tableFactor(const Element &element, Triple mode, int direction);

/// The factors of the columns of one direction's table. Those of `Points`
/// interpolate at the `etas`.
std::vector<Factor> tableFactors(const Element &element, int direction,
                                 const Vector &etas);

/// Whether a mode has the factor 1 in place of one of its tables'.
bool isJoined(const Element &element, Triple mode);

/// Points by factors: the values, or the derivatives of an order.
Matrix sample(std::span<const Factor> factors, std::span<const Real> etas,
              int order);

/// Points by factors: a term of the chain rule, applied to the factors of one
/// direction. If `collocated`, what each step differentiates is the interpolant
/// through the points.
Matrix sample(std::span<const Factor> factors, const ChainRuleTerm &term,
              int direction, std::span<const Real> etas,
              bool collocated = false);

/// The modes of an element's product basis, collapsed ones joined.
struct ProductBasis {
  explicit ProductBasis(const Element &element);

  /// Leaves out all modes but these.
  void keep(std::span<const int> positions);

  /// Points by modes: the values, or a derivative in xi.
  Matrix tabulate(std::span<const Coordinates> points, int direction) const;

  Shape shape;
  /// The distinct factors of each direction.
  std::array<std::vector<Factor>, 3> factors;
  /// For each mode, which of those it has.
  std::vector<Triple> modes;
};

} // namespace nekc::precise

#endif // NEKC_ELEMENT_BASIS_H
