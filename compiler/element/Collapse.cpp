// The change between reference coordinates xi and collapsed coordinates eta.

#include "element/Collapse.h"

#include <utility>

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

Coordinates precise::toCollapsed(Shape shape, Coordinates xi, Real reach) {
  Coordinates eta = xi;
  for (int d = 2; d >= 0; --d) {
    Real share = width(shape, d, eta);
    if (share != 1)
      eta[d] = share == 0 ? 0 : difference((1 + xi[d]) / share, 1);
    if (jacobianPower(shape, d) > 0 && share != 0 &&
        std::abs(share * low(eta[d])) < reach)
      eta[d] = 1;
  }
  return eta;
}

static bool multipliesByHigh(const ChainRuleStep &step, int direction) {
  return direction == step.etaDirection && direction != step.xiDirection;
}

static bool dividesByLow(const ChainRuleStep &step, int direction) {
  return collapses(step.shape, step.etaDirection, direction);
}

Real ChainRuleStep::multiplier(int direction, Real eta) const {
  if (multipliesByHigh(*this, direction))
    return high(eta);
  return dividesByLow(*this, direction) ? 1 / low(eta) : 1;
}

std::vector<ChainRuleStep> precise::chainRuleSteps(Shape shape, int direction) {
  std::vector<ChainRuleStep> steps = {{shape, direction, direction}};
  for (int inner = 0; inner < direction; ++inner)
    if (collapses(shape, inner, direction))
      steps.push_back({shape, direction, inner});
  return steps;
}

std::vector<int> precise::firstDerivatives(int direction) {
  std::vector<int> directions;
  for (int d = 0; d < 3; ++d)
    directions.insert(directions.end(), derivativeOrder(direction, d), d);
  return directions;
}

std::vector<ChainRuleTerm> precise::chainRule(Shape shape, int direction) {
  std::vector<ChainRuleTerm> terms(1);
  for (int first : firstDerivatives(direction))
    for (const ChainRuleTerm &shorter : std::exchange(terms, {}))
      for (const ChainRuleStep &step : chainRuleSteps(shape, first))
        terms.emplace_back(shorter).push_back(step);
  return terms;
}

namespace {

/// The coefficients of t^-2 to t^2 in a function of eta + t. Each step spoils
/// the highest that is still right, so two leave the constant one.
class LaurentSeries {
public:
  Real &operator[](int exponent) { return coefficients[exponent + kReach]; }

  void apply(const ChainRuleStep &step, int direction, Real eta) {
    LaurentSeries &self = *this;
    if (direction == step.etaDirection)
      for (int k = -kReach; k < kReach; ++k)
        self[k] = (k + 1) * self[k + 1];
    if (multipliesByHigh(step, direction))
      for (int k = kReach; k >= 0; --k)
        self[k] = (high(eta) * self[k]) + (self[k - 1] / 2);
    if (dividesByLow(step, direction))
      divideByLow(low(eta));
  }

private:
  static constexpr int kReach = 2;

  /// By l(eta + t) = value - t / 2.
  void divideByLow(Real value) {
    LaurentSeries &self = *this;
    if (value == 0)
      for (int k = -kReach; k < kReach; ++k)
        self[k] = -2 * self[k + 1];
    else
      for (int k = 0; k <= kReach; ++k)
        self[k] = (self[k] + (self[k - 1] / 2)) / value;
  }

  std::array<Real, (2 * kReach) + 1> coefficients = {};
};

} // namespace

std::array<Real, 3> precise::derivativeWeights(const ChainRuleTerm &term,
                                               int direction, Real eta) {
  std::array<Real, 3> weights = {};
  for (int order = 0; order <= std::ssize(term); ++order) {
    LaurentSeries series;
    series[order] = order == 2 ? 0.5L : 1;
    for (const ChainRuleStep &step : term)
      series.apply(step, direction, eta);
    weights[order] = series[0];
  }
  return weights;
}
