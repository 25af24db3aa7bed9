// Scalar finite elements, and their dense tabulation.

#include "element/Element.h"

#include "element/Factorization.h"
#include "element/Lagrange.h"
#include "element/Nodes.h"

#include <algorithm>

using namespace nekc;
using namespace nekc::precise;

static std::optional<std::string> whyInvalidDegree(Family family, int degree) {
  int most = family == Family::Points ? kMaxPointsPerDirection - 1 : kMaxDegree;
  if (family == Family::Modified && degree == 0)
    return "`modified` starts at degree 1; for the constants, use "
           "`orthogonal(0)` or `lagrange(0)`";
  if (degree < 0)
    return "a degree cannot be negative, and this one is " +
           std::to_string(degree);
  if (degree > most)
    return "the highest degree is " + std::to_string(most) + ", not " +
           std::to_string(degree);
  return std::nullopt;
}

static std::optional<std::string> whyInvalidCollapse(const Element &element) {
  static constexpr std::array kOrdinals = {"first", "second", "third"};
  std::string cell = "on a `" + std::string(name(element.shape)) + "`, ";
  const Triple &degrees = element.degrees;
  if (element.nodes == NodeSet::Gauss)
    return cell + "there are no `gauss` nodes: they need a `seg`, `quad` or "
                  "`hex`";
  for (int outer = 1; outer < dimension(element.shape); ++outer) {
    for (int inner = 0; inner < outer; ++inner) {
      std::string found = ", but they are " + std::to_string(degrees[inner]) +
                          " and " + std::to_string(degrees[outer]);
      if (element.family == Family::Lagrange &&
          degrees[inner] != degrees[outer])
        return cell + "the degrees of `lagrange` must be equal" + found;
      if (collapses(element.shape, inner, outer) &&
          degrees[inner] > degrees[outer])
        return cell + "the " + kOrdinals[inner] +
               " degree must not exceed the " + kOrdinals[outer] + found;
    }
  }
  return std::nullopt;
}

std::optional<std::string> nekc::whyInvalid(const Element &element) {
  for (int d = 0; d < dimension(element.shape); ++d)
    if (auto reason = whyInvalidDegree(element.family, element.degrees[d]))
      return reason;
  if (element.family != Family::Lagrange && element.nodes != NodeSet::Default)
    return "only `lagrange` has a choice of nodes";
  if (element.family == Family::Points || isTensor(element.shape))
    return std::nullopt;
  return whyInvalidCollapse(element);
}

int nekc::dofCount(const Element &element) {
  return modeCount(productModes(element));
}

bool nekc::hasFlatDofs(const Element &element) {
  return element.nodes == NodeSet::Gmsh || element.nodes == NodeSet::Listed ||
         (element.family != Family::Points && !isTensor(element.shape));
}

std::vector<int> nekc::dofShape(const Element &element) {
  if (hasFlatDofs(element))
    return {dofCount(element)};
  Triple extents = productModes(element).extents;
  return {extents.rend() - dimension(element.shape), extents.rend()};
}

Triple nekc::collapsedDegrees(const Element &element) {
  Triple degrees = {};
  std::copy_n(element.degrees.begin(), dimension(element.shape),
              degrees.begin());
  // Nektar++'s pyramid modes have higher powers of l than their degree.
  if (element.shape == Shape::Pyr) {
    int smaller = std::min(degrees[0], degrees[1]);
    if (element.family == Family::Orthogonal)
      degrees[2] += smaller;
    if (element.family == Family::Modified)
      degrees[2] += std::max(smaller - 2, 0);
  }
  return degrees;
}

std::vector<Point> nekc::nodes(const Element &element) {
  return rounded(cellNodes(element));
}

std::optional<int> nekc::nodeAtVertex(const Element &element, int vertex) {
  // Listed nodes may have lost their last digits on the way through a file.
  constexpr double kTolerance = 1e-12;
  Point corner = vertices(element.shape)[vertex];
  std::vector<Point> all = nodes(element);
  auto found = std::ranges::find_if(all, [&](const Point &node) {
    return std::hypot(node[0] - corner[0], node[1] - corner[1],
                      node[2] - corner[2]) <= kTolerance;
  });
  if (found == all.end())
    return std::nullopt;
  return static_cast<int>(found - all.begin());
}

Rule nekc::nodesRule(const Element &element) {
  return {element.shape, PointFamily::Nodes, productModes(element).extents,
          element.nodes, element.listedNodes};
}

Element nekc::elementOfNodes(const Rule &rule) {
  Element element = {rule.shape, Family::Lagrange, rule.counts, rule.nodes,
                     rule.listedNodes};
  for (int d = 0; d < dimension(rule.shape); ++d)
    --element.degrees[d];
  return element;
}

Table nekc::tabulate(const Element &element, std::span<const Point> points,
                     int direction) {
  // Bounds the memory that is held in extended precision.
  constexpr size_t kBatch = 512;
  Table table(static_cast<int>(points.size()), dofCount(element));
  auto next = table.values.begin();
  while (!points.empty()) {
    std::vector<Coordinates> batch;
    for (const Point &xi : points.first(std::min(kBatch, points.size())))
      batch.push_back({xi[0], xi[1], xi[2]});
    Table rows = rounded(tabulateDofs(element, batch, direction));
    next = std::ranges::copy(rows.values, next).out;
    points = points.subspan(batch.size());
  }
  return table;
}
