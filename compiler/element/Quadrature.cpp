// Quadrature rules: tensor products in the collapsed coordinates eta.

#include "element/Quadrature.h"

#include "element/Collapse.h"

#include <algorithm>
#include <utility>

using namespace nekc;
using namespace nekc::precise;

std::optional<std::string> nekc::whyInvalid(const Rule &rule) {
  for (int d = 0; d < dimension(rule.shape); ++d) {
    int count = rule.counts[d];
    if (count < 1 || count > kMaxPointsPerDirection)
      return "a rule has 1 to " + std::to_string(kMaxPointsPerDirection) +
             " points per direction, not " + std::to_string(count);
    if (count == 1 && rule.family == PointFamily::Lobatto &&
        jacobianPower(rule.shape, d) == 0)
      return "a Gauss-Lobatto rule includes both ends, so it needs at least 2 "
             "points per direction";
  }
  return std::nullopt;
}

int nekc::pointCount(const Rule &rule) {
  int count = 1;
  for (int d = 0; d < dimension(rule.shape); ++d)
    count *= rule.counts[d];
  return count;
}

std::vector<double> nekc::points(const Rule &rule, int direction) {
  const Vector &exact = lineRule(rule, direction).points;
  return {exact.begin(), exact.end()};
}

std::vector<double> nekc::weights(const Rule &rule, int direction) {
  const Vector &exact = lineRule(rule, direction).weights;
  return {exact.begin(), exact.end()};
}

std::vector<double> nekc::pointWeights(const Rule &rule) {
  Vector products = {1};
  for (int d = 0; d < dimension(rule.shape); ++d) {
    Vector faster = std::exchange(products, {});
    for (Real weight : lineRule(rule, d).weights)
      for (Real product : faster)
        products.push_back(product * weight);
  }
  return {products.begin(), products.end()};
}

std::vector<Point> nekc::referencePoints(const Rule &rule) {
  std::array<Vector, 3> etas = {{{0}, {0}, {0}}};
  for (int d = 0; d < dimension(rule.shape); ++d)
    etas[d] = lineRule(rule, d).points;
  std::vector<Coordinates> result;
  for (Real third : etas[2])
    for (Real second : etas[1])
      for (Real first : etas[0])
        result.push_back(toReference(rule.shape, {first, second, third}));
  return rounded(result);
}

Table nekc::collocationDerivative(const Rule &rule, int direction) {
  return rounded(differentiationMatrix(lineRule(rule, direction).points));
}

Rule nekc::gaussRule(Shape shape, Triple degrees) {
  Rule rule = {shape, PointFamily::Gauss, {}};
  for (int d = 0; d < dimension(shape); ++d)
    rule.counts[d] = (std::max(degrees[d], 0) / 2) + 1;
  return rule;
}

Rule nekc::nektarRule(Shape shape, Triple degrees) {
  Rule rule = {shape, PointFamily::Lobatto, {}};
  for (int d = 0; d < dimension(shape); ++d) {
    bool extraPoint = jacobianPower(shape, d) == 0 || shape == Shape::Pyr;
    rule.counts[d] = degrees[d] + (extraPoint ? 2 : 1);
  }
  return rule;
}
