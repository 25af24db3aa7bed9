// The change between reference coordinates xi and collapsed coordinates eta.

#include "element/Collapse.h"

using namespace nekc;
using namespace nekc::precise;

int precise::sumOverCollapsed(Shape shape, int outer, Triple index) {
  int sum = 0;
  for (int inner = 0; inner < outer; ++inner)
    if (collapses(shape, inner, outer))
      sum += index[inner];
  return sum;
}

int precise::jacobianPower(Shape shape, int direction) {
  return sumOverCollapsed(shape, direction, {1, 1, 1});
}

const LineRule &precise::lineRule(const Rule &rule, int direction) {
  return lineRule(rule.family, rule.counts[direction],
                  jacobianPower(rule.shape, direction));
}

/// The share of its full width that the cell has in direction `inner`.
static Real width(Shape shape, int inner, const Coordinates &eta) {
  Real result = 1;
  for (int outer = inner + 1; outer < 3; ++outer)
    if (collapses(shape, inner, outer))
      result *= low(eta[outer]);
  return result;
}

Coordinates precise::toReference(Shape shape, Coordinates eta) {
  Coordinates xi = eta;
  for (int d = 0; d < 3; ++d)
    if (Real share = width(shape, d, eta); share != 1)
      xi[d] = difference((1 + eta[d]) * share, 1);
  return xi;
}

Coordinates precise::toCollapsed(Shape shape, Coordinates xi) {
  Coordinates eta = xi;
  for (int d = 2; d >= 0; --d)
    if (Real share = width(shape, d, eta); share != 1)
      eta[d] = share == 0 ? 0 : difference((1 + xi[d]) / share, 1);
  return eta;
}

Real ChainRuleTerm::multiplier(int direction, Real eta) const {
  if (direction == etaDirection && direction != xiDirection)
    return high(eta);
  return collapses(shape, etaDirection, direction) ? 1 / low(eta) : 1;
}

std::vector<ChainRuleTerm> precise::chainRule(Shape shape, int direction) {
  std::vector<ChainRuleTerm> terms = {{shape, direction, direction}};
  for (int inner = 0; inner < direction; ++inner)
    if (collapses(shape, inner, direction))
      terms.push_back({shape, direction, inner});
  return terms;
}
