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

/// Where the cell has no width, that eta is 0. A point within `reach` of such a
/// place is moved onto it.
Coordinates toCollapsed(Shape shape, Coordinates xi, Real reach = 0);

/// The operator (d eta_e / d xi_x) d / d eta_e. It acts on a product of
/// functions of one eta factor by factor.
struct ChainRuleStep {
  Shape shape = Shape::Seg;
  int xiDirection = 0;
  int etaDirection = 0;

  /// What multiplies the factor of `direction`, once that is differentiated.
  Real multiplier(int direction, Real eta) const;
};

/// The steps whose sum is a first derivative in xi.
std::vector<ChainRuleStep> chainRuleSteps(Shape shape, int direction);

/// Up to two steps, applied in this order.
using ChainRuleTerm = std::vector<ChainRuleStep>;

/// The most that `chainRule` returns.
inline constexpr int kMaxChainRuleTerms = 9;

/// The first derivatives that make up a direction, ascending.
std::vector<int> firstDerivatives(int direction);

/// The terms whose sum is a derivative in xi; for `kValue`, the identity alone.
std::vector<ChainRuleTerm> chainRule(Shape shape, int direction);

/// A term makes w_0 f + w_1 f' + w_2 f'' of the factor f of `direction`; these
/// are the w at a point. At a pole they give the constant term of the Laurent
/// series, which is exact where the poles of a derivative's terms cancel.
std::array<Real, 3> derivativeWeights(const ChainRuleTerm &term, int direction,
                                      Real eta);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_COLLAPSE_H
