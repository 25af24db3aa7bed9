// Product bases; docs/conventions.md has the formulas.

#include "element/Basis.h"

#include "element/Factorization.h"
#include "element/Nodes.h"

#include <algorithm>
#include <map>
#include <utility>

using namespace nekc;
using namespace nekc::precise;

int Factor::degree() const {
  if (!nodes.empty())
    return static_cast<int>(nodes.size()) - 1;
  return lowPower + highPower + jacobi.n;
}

/// Leibniz's rule, from the derivatives of two factors by their order.
template <typename First, typename Second>
static Real derivativeOfProduct(int order, First first, Second second) {
  Real sum = 0;
  Real largest = 0;
  for (int k = 0; k <= order; ++k) {
    Real term = (order == 2 && k == 1 ? 2 : 1) * first(k) * second(order - k);
    sum += term;
    largest = std::max(largest, std::abs(term));
  }
  return withoutNoise(sum, largest);
}

/// The derivatives of the n-th power of a linear function, by their order.
static auto powerDerivatives(Real value, Real slope, int n) {
  return [=](int order) {
    Real result = power(value, n - order);
    for (int k = 0; k < order; ++k)
      result *= (n - k) * slope;
    return result;
  };
}

Real Factor::operator()(Real x, int order) const {
  if (!nodes.empty())
    return lagrange(nodes, node, x, order);
  auto envelope = [&](int k) {
    return derivativeOfProduct(k, powerDerivatives(low(x), -0.5L, lowPower),
                               powerDerivatives(high(x), 0.5L, highPower));
  };
  return scale * derivativeOfProduct(order, envelope, [&](int k) {
           return jacobi.derivative(x, k);
         });
}

/// Nektar++'s Modified_B; its row m = 0 is Modified_A.
static Factor modifiedFactor(int m, int n) {
  if (n == 0)
    return {.lowPower = std::max(m, 1)};
  if (m > 0)
    return {.lowPower = m, .highPower = 1, .jacobi = {n - 1, (2 * m) - 1, 1}};
  if (n == 1)
    return {.highPower = 1};
  return {.lowPower = 1, .highPower = 1, .jacobi = {n - 2, 1, 1}};
}

/// Nektar++'s ModifiedPyr_C.
static Factor modifiedPyramidFactor(Triple mode) {
  auto [p, q, r] = mode;
  if (p < 2 || q < 2)
    return modifiedFactor(std::max(p, q), r);
  Factor factor = modifiedFactor(p + q - 2, r);
  factor.jacobi.alpha = (2 * (p + q)) - 3;
  return factor;
}

/// The n-th of the functions l^m * polynomial that are orthonormal against
/// l^alpha.
static Factor orthonormalFactor(int m, int n, int alpha) {
  return {.scale = std::sqrt(m + n + (Real(alpha + 1) / 2)),
          .lowPower = m,
          .jacobi = {n, (2 * m) + alpha, 0}};
}

Factor precise::tableFactor(const Element &element, Triple mode,
                            int direction) {
  Shape shape = element.shape;
  int n = mode[direction];
  int m = sumOverCollapsed(shape, direction, mode);
  bool towardsApex = shape == Shape::Pyr && direction == 2;

  if (element.family == Family::Modified)
    return towardsApex ? modifiedPyramidFactor(mode) : modifiedFactor(m, n);
  if (element.family == Family::Lagrange) {
    if (isTensor(shape) || (shape == Shape::Prism && direction == 1))
      return {.nodes = lineNodes(element.nodes, element.degrees[direction]),
              .node = n};
    if (towardsApex)
      m = std::max(mode[0], mode[1]);
  }
  return orthonormalFactor(m, n, jacobianPower(shape, direction));
}

std::vector<Factor> precise::tableFactors(const Element &element, int direction,
                                          const Vector &etas) {
  std::vector<Factor> factors;
  for (Triple mode : columnModes(productModes(element), direction))
    factors.push_back(element.family == Family::Points
                          ? Factor{.nodes = etas, .node = mode[direction]}
                          : tableFactor(element, mode, direction));
  return factors;
}

/// A modified mode that does not vanish where a direction collapses is constant
/// in that direction.
static bool isConstant(const Element &element, Triple mode, int direction) {
  if (element.family == Family::Modified)
    for (int outer = 0; outer < 3; ++outer)
      if (collapses(element.shape, direction, outer) &&
          tableFactor(element, mode, outer).lowPower == 0)
        return true;
  return false;
}

bool precise::isJoined(const Element &element, Triple mode) {
  // Wherever a cell collapses, it does so in the first direction.
  return isConstant(element, mode, 0);
}

Matrix precise::sample(std::span<const Factor> factors,
                       std::span<const Real> etas, int order) {
  Matrix matrix(static_cast<int>(etas.size()),
                static_cast<int>(factors.size()));
  for (int row = 0; row < matrix.rows; ++row)
    for (int column = 0; column < matrix.columns; ++column)
      matrix(row, column) = factors[column](etas[row], order);
  return matrix;
}

static Matrix sampleExactly(std::span<const Factor> factors,
                            const ChainRuleTerm &term, int direction,
                            std::span<const Real> etas) {
  Matrix matrix(static_cast<int>(etas.size()),
                static_cast<int>(factors.size()));
  // The points of a grid share few coordinates.
  std::map<Real, int> firstRows;
  for (int row = 0; row < matrix.rows; ++row) {
    if (auto [first, isNew] = firstRows.try_emplace(etas[row], row); !isNew) {
      for (int column = 0; column < matrix.columns; ++column)
        matrix(row, column) = matrix(first->second, column);
      continue;
    }
    int order = 0;
    for (Real weight : derivativeWeights(term, direction, etas[row])) {
      for (int column = 0; weight != 0 && column < matrix.columns; ++column)
        matrix(row, column) = difference(
            matrix(row, column), -weight * factors[column](etas[row], order));
      ++order;
    }
  }
  return matrix;
}

static Matrix sampleByCollocation(std::span<const Factor> factors,
                                  const ChainRuleTerm &term, int direction,
                                  std::span<const Real> etas) {
  Matrix matrix = sample(factors, etas, 0);
  for (const ChainRuleStep &step : term) {
    if (direction == step.etaDirection)
      matrix = multiply(differentiationMatrix(etas), matrix);
    for (int row = 0; row < matrix.rows; ++row)
      for (int column = 0; column < matrix.columns; ++column)
        matrix(row, column) *= step.multiplier(direction, etas[row]);
  }
  return matrix;
}

Matrix precise::sample(std::span<const Factor> factors,
                       const ChainRuleTerm &term, int direction,
                       std::span<const Real> etas, bool collocated) {
  Matrix matrix = sampleExactly(factors, term, direction, etas);
  if (!collocated)
    return matrix;
  // Factors of low degree are their own interpolants and keep their exact
  // zeros, unless a step has divided them by l before the next differentiates.
  bool staysPolynomial =
      term.size() < 2 || term[1].etaDirection != direction ||
      !collapses(term[0].shape, term[0].etaDirection, direction);
  Matrix interpolated = sampleByCollocation(factors, term, direction, etas);
  for (int column = 0; column < matrix.columns; ++column)
    if (!staysPolynomial || factors[column].degree() >= matrix.rows)
      for (int row = 0; row < matrix.rows; ++row)
        matrix(row, column) = interpolated(row, column);
  return matrix;
}

/// The residue is f_1' f_2' f_3 / l, and at the apex f_3 / l is -2 f_3'.
static Matrix sampleResidue(std::span<const Factor> factors, int direction,
                            std::span<const Real> etas) {
  Matrix matrix = sample(factors, etas, 1);
  for (int row = 0; direction == 2 && row < matrix.rows; ++row)
    for (int column = 0; column < matrix.columns; ++column)
      matrix(row, column) *= etas[row] == 1 ? -2 : 0;
  return matrix;
}

ProductBasis::ProductBasis(const Element &element) : shape(element.shape) {
  std::array<std::map<Factor, int>, 3> positions;
  for (Triple index : modeIndices(productModes(element))) {
    Triple &mode = modes.emplace_back();
    for (int d = 0; d < dimension(shape); ++d) {
      Factor factor = isConstant(element, index, d)
                          ? Factor{}
                          : tableFactor(element, index, d);
      auto [entry, isNew] = positions[d].emplace(
          std::move(factor), static_cast<int>(factors[d].size()));
      if (isNew)
        factors[d].push_back(entry->first);
      mode[d] = entry->second;
    }
  }
}

void ProductBasis::keep(std::span<const int> positions) {
  std::vector<Triple> all = std::exchange(modes, {});
  for (int position : positions)
    modes.push_back(all[position]);
}

Matrix ProductBasis::tabulate(std::span<const Coordinates> points,
                              int direction) const {
  // Any closer to a pole, cancellation loses more digits than moving onto it.
  Real reach = isSecondDerivative(direction) ? 1e-10L : 0;
  int dim = dimension(shape);
  std::array<Vector, 3> etas;
  for (const Coordinates &xi : points) {
    Coordinates eta = toCollapsed(shape, xi, reach);
    for (int d = 0; d < dim; ++d)
      etas[d].push_back(eta[d]);
  }
  Matrix result(static_cast<int>(points.size()),
                static_cast<int>(modes.size()));
  bool isResidue = direction == kApexResidue;
  for (const ChainRuleTerm &term :
       chainRule(shape, isResidue ? kValue : direction)) {
    std::array<Matrix, 3> samples;
    for (int d = 0; d < dim; ++d)
      samples[d] = isResidue ? sampleResidue(factors[d], d, etas[d])
                             : sample(factors[d], term, d, etas[d]);
    for (int row = 0; row < result.rows; ++row) {
      for (int mode = 0; mode < result.columns; ++mode) {
        Real product = 1;
        for (int d = 0; d < dim; ++d)
          product *= samples[d](row, modes[mode][d]);
        result(row, mode) = difference(result(row, mode), -product);
      }
    }
  }
  return result;
}
