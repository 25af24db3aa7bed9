// A symmetric rule has about a third of the points of a collapsed Gauss rule,
// but needs dense tables where the other has sum factorisation. Costs are
// multiply-adds per element.

#include "sema/RuleChoice.h"

#include <cmath>

namespace nekc::frontend {
namespace {

/// The speed of a dense table, against that of sum factorisation's small ones.
constexpr double kDenseRate = 0.6;

/// Up to this degree, systems always take the fewest points: their Jacobians
/// and element matrices cost far more a point than the integrand shows.
constexpr int kHighestDenseSystemDegree = 4;

/// What the integrand needs of one component of a function.
struct Use {
  const LocalFunction *function = nullptr;
  bool value = false;
  bool derivatives = false;
};

int degreeOf(const Use &use) {
  return std::ranges::max(use.function->element.degrees);
}

double denseCost(const Use &use, const Rule &rule) {
  int tables =
      (use.value ? 1 : 0) + (use.derivatives ? dimension(rule.shape) : 0);
  return 1.0 * tables * pointCount(rule) * dofCount(use.function->element) /
         kDenseRate;
}

double factorisedCost(const Use &use, const Rule &rule) {
  const Element &element = use.function->element;
  int dim = dimension(rule.shape);
  int degree = degreeOf(use);
  double q = std::ranges::max(rule.counts);
  // Each sweep turns a simplex of modes into one of a dimension less.
  double sweeps = 0;
  double modes = 1;
  for (int k = 1; k <= dim; ++k) {
    modes = modes * (degree + k) / k;
    sweeps += modes * std::pow(q, dim + 1 - k);
  }
  double toModes = element.family == Family::Lagrange ? modes * modes : 0;
  if (!use.derivatives)
    return toModes + sweeps;
  // The collocation derivative needs more points than the degree.
  return toModes + sweeps + dim * (q > degree ? std::pow(q, dim + 1) : sweeps);
}

} // namespace

Rule cheapestRule(const Context &context, Shape shape, Triple degrees,
                  Expr integrand) {
  Rule gauss = gaussRule(shape, degrees);
  if (shape != Shape::Tri && shape != Shape::Tet)
    return gauss;
  // A polynomial's total degree is its degree in the last eta.
  std::optional<Rule> symmetric =
      symmetricRule(shape, std::ranges::max(degrees));
  if (!symmetric || pointCount(*symmetric) >= pointCount(gauss))
    return gauss;

  std::map<std::pair<int, int>, Use> uses;
  for (auto [symbol, leaf] : context.symbols.usedBy(integrand)) {
    if (!symbol.isFunction())
      continue;
    Use &use = uses[{symbol.index, symbol.component}];
    use.function = &context.functions.at(symbol.index);
    (symbol.direction == kValue ? use.value : use.derivatives) = true;
  }

  int dim = dimension(shape);
  // About two nodes make a multiply-add.
  double perPoint =
      static_cast<double>(context.symbols.graph.reachable(integrand).size()) /
      2;
  double saving = 0;
  int highest = 0;
  bool isSystem = false;
  for (const Use &use : llvm::make_second_range(uses)) {
    saving += factorisedCost(use, gauss) - denseCost(use, *symmetric);
    perPoint += use.derivatives ? dim * dim : 0;
    highest = std::max(highest, degreeOf(use));
    isSystem |= use.function->components > 1;
  }
  saving += perPoint * (pointCount(gauss) - pointCount(*symmetric));
  return saving > 0 || (isSystem && highest <= kHighestDenseSystemDegree)
             ? *symmetric
             : gauss;
}

} // namespace nekc::frontend
