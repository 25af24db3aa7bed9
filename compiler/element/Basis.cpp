// Product bases; docs/conventions.md has the formulas.

#include "element/Basis.h"

#include "element/Factorization.h"
#include "element/Nodes.h"

#include <algorithm>
#include <map>

using namespace nekc;
using namespace nekc::precise;

int Factor::degree() const {
  if (!nodes.empty())
    return static_cast<int>(nodes.size()) - 1;
  return lowPower + highPower + jacobi.n;
}

Real Factor::operator()(Real x, bool differentiated) const {
  if (!nodes.empty())
    return lagrange(nodes, node, x, differentiated);
  Real lowPart = power(low(x), lowPower);
  Real highPart = power(high(x), highPower);
  Real value = jacobi.value(x);
  if (!differentiated)
    return scale * (lowPart * highPart) * value;
  Real envelopeSlope =
      difference(highPower * power(high(x), highPower - 1) * lowPart,
                 lowPower * power(low(x), lowPower - 1) * highPart) /
      2;
  return scale * difference(envelopeSlope * value,
                            -(lowPart * highPart) * jacobi.derivative(x));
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

Matrix precise::sample(std::span<const Factor> factors,
                       std::span<const Real> points, bool differentiated) {
  Matrix matrix(static_cast<int>(points.size()),
                static_cast<int>(factors.size()));
  for (int row = 0; row < matrix.rows; ++row)
    for (int column = 0; column < matrix.columns; ++column)
      matrix(row, column) = factors[column](points[row], differentiated);
  return matrix;
}

/// A modified mode that does not vanish where a direction collapses is constant
/// in that direction.
static Factor joinedFactor(const Element &element, Triple mode, int direction) {
  if (element.family == Family::Modified)
    for (int outer = 0; outer < 3; ++outer)
      if (collapses(element.shape, direction, outer) &&
          tableFactor(element, mode, outer).lowPower == 0)
        return {};
  return tableFactor(element, mode, direction);
}

ProductBasis::ProductBasis(const Element &element) : shape(element.shape) {
  std::array<std::map<Factor, int>, 3> positions;
  for (Triple index : modeIndices(productModes(element))) {
    Triple &mode = modes.emplace_back();
    for (int d = 0; d < dimension(shape); ++d) {
      auto [entry, isNew] = positions[d].emplace(
          joinedFactor(element, index, d), static_cast<int>(factors[d].size()));
      if (isNew)
        factors[d].push_back(entry->first);
      mode[d] = entry->second;
    }
  }
}

Matrix ProductBasis::sample(const ChainRuleTerm &term, int direction,
                            std::span<const Real> etas, bool collocated) const {
  std::span<const Factor> own = factors[direction];
  bool differentiated = direction == term.etaDirection;
  Matrix matrix = precise::sample(own, etas, differentiated);
  if (differentiated && collocated) {
    Matrix interpolated = multiply(differentiationMatrix(etas),
                                   precise::sample(own, etas, false));
    // The others are their own interpolants, and keep their exact zeros.
    for (int column = 0; column < matrix.columns; ++column)
      if (own[column].degree() >= matrix.rows)
        for (int row = 0; row < matrix.rows; ++row)
          matrix(row, column) = interpolated(row, column);
  }
  for (int row = 0; row < matrix.rows; ++row) {
    Real multiplier = term.multiplier(direction, etas[row]);
    for (int column = 0; column < matrix.columns; ++column)
      matrix(row, column) *= multiplier;
  }
  return matrix;
}

Matrix ProductBasis::tabulate(std::span<const Coordinates> points,
                              int direction) const {
  int dim = dimension(shape);
  std::array<Vector, 3> etas;
  for (const Coordinates &xi : points) {
    Coordinates eta = toCollapsed(shape, xi);
    for (int d = 0; d < dim; ++d)
      etas[d].push_back(eta[d]);
  }
  Matrix result(static_cast<int>(points.size()),
                static_cast<int>(modes.size()));
  for (const ChainRuleTerm &term : chainRule(shape, direction)) {
    std::array<Matrix, 3> samples;
    for (int d = 0; d < dim; ++d)
      samples[d] = sample(term, d, etas[d]);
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
