// The change between reference coordinates xi and collapsed coordinates eta.

#ifndef NEKC_ELEMENT_COLLAPSE_H
#define NEKC_ELEMENT_COLLAPSE_H

#include "element/Polynomials.h"

namespace nekc::precise {

/// The sum of `index` over the directions that narrow along `outer`.
int sumOverCollapsed(Shape shape, int outer, Triple index);

/// The Jacobian of the collapse has l(eta_direction) to this power.
int jacobianPower(Shape shape, int direction);

/// One direction of a rule.
const LineRule &lineRule(const Rule &rule, int direction);

Coordinates toReference(Shape shape, Coordinates eta);

/// Where the cell has no width, that eta is 0.
Coordinates toCollapsed(Shape shape, Coordinates xi);

/// The term (d eta_e / d xi_x) d / d eta_e of the chain rule, or the identity.
/// It acts on a product of functions of one eta factor by factor.
struct ChainRuleTerm {
  Shape shape = Shape::Seg;
  int xiDirection = kValue;
  int etaDirection = kValue;

  /// What multiplies the factor of `direction`, once that is differentiated.
  Real multiplier(int direction, Real eta) const;
};

/// The terms of d / d xi_direction; for `kValue`, the identity alone.
std::vector<ChainRuleTerm> chainRule(Shape shape, int direction);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_COLLAPSE_H
