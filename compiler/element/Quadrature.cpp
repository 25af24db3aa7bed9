// Sets of points on a cell, and the weights that integrate over it.

#include "element/Quadrature.h"

#include "element/Collapse.h"
#include "element/FacePoints.h"
#include "element/Nodes.h"
#include "element/SimplexRules.h"

#include <algorithm>
#include <numeric>
#include <utility>

using namespace nekc;
using namespace nekc::precise;

std::optional<std::string> nekc::whyInvalid(const Rule &rule) {
  if (rule.face)
    return whyInvalidOnFace(rule);
  if (rule.family == PointFamily::Nodes)
    return whyInvalid(elementOfNodes(rule));
  if (rule.nodes != NodeSet::Default || !rule.listedNodes.empty())
    return "only a rule of nodes has a choice of nodes";
  if (rule.family == PointFamily::Symmetric) {
    if (findSimplexRule(rule.shape, rule.counts[0]))
      return std::nullopt;
    return "on a `" + std::string(name(rule.shape)) +
           "`, there is no symmetric rule with " +
           std::to_string(rule.counts[0]) + " points";
  }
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
  std::vector<int> extents = pointShape(rule);
  return std::reduce(extents.begin(), extents.end(), 1, std::multiplies());
}

std::vector<int> nekc::pointShape(const Rule &rule) {
  if (rule.face)
    return facePointShape(rule);
  if (rule.family == PointFamily::Nodes)
    return dofShape(elementOfNodes(rule));
  if (rule.family == PointFamily::Symmetric)
    return {rule.counts[0]};
  return arrayShape(rule.shape, rule.counts);
}

std::vector<double> nekc::points(const Rule &rule, int direction) {
  const Vector &exact = lineRule(rule, direction).points;
  return {exact.begin(), exact.end()};
}

std::vector<double> nekc::weights(const Rule &rule, int direction) {
  const Vector &exact = lineRule(rule, direction).weights;
  return {exact.begin(), exact.end()};
}

Vector precise::exactWeights(const Rule &rule) {
  if (rule.family == PointFamily::Symmetric)
    return findSimplexRule(rule.shape, rule.counts[0])->weights;
  Vector products = {1};
  for (int d = 0; d < dimension(rule.shape); ++d) {
    Vector faster = std::exchange(products, {});
    for (Real weight : lineRule(rule, d).weights)
      for (Real product : faster)
        products.push_back(product * weight);
  }
  return products;
}

std::vector<double> nekc::pointWeights(const Rule &rule) {
  if (rule.face)
    return faceWeights(rule);
  Vector exact = exactWeights(rule);
  return {exact.begin(), exact.end()};
}

std::vector<Point> nekc::referencePoints(const Rule &rule) {
  return rounded(cellPoints(rule));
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

std::optional<Rule> nekc::symmetricRule(Shape shape, int degree) {
  for (const SimplexRule &rule : simplexRules())
    if (rule.shape == shape && rule.degree >= degree)
      return Rule{shape,
                  PointFamily::Symmetric,
                  {static_cast<int>(rule.points.size()), 0, 0}};
  return std::nullopt;
}

Rule nekc::nektarRule(Shape shape, Triple degrees) {
  Rule rule = {shape, PointFamily::Lobatto, {}};
  for (int d = 0; d < dimension(shape); ++d) {
    bool extraPoint = jacobianPower(shape, d) == 0 || shape == Shape::Pyr;
    rule.counts[d] = degrees[d] + (extraPoint ? 2 : 1);
  }
  return rule;
}
