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

static bool liesInCell(Shape shape, const Point &xi) {
  // Leaves room for coordinates that were written with few digits.
  constexpr double kTolerance = 1e-6;
  for (int d = 0; d < 3; ++d) {
    double lowest = d < dimension(shape) ? -1 : 0;
    double highest = -lowest;
    for (int outer = d + 1; outer < 3; ++outer)
      if (collapses(shape, d, outer))
        highest -= 1 + xi[outer];
    if (xi[d] < lowest - kTolerance || xi[d] > highest + kTolerance)
      return false;
  }
  return true;
}

static std::optional<std::string> whyInvalidList(const Element &element) {
  // The product basis is of size 1, so this bounds the growth of rounding.
  constexpr Real kMaxCoefficient = 1e6;
  std::string cell = "`" + std::string(name(element.shape)) + "`";
  int count = dofCount(element);
  if (count > kMaxListedNodes)
    return "at most " + std::to_string(kMaxListedNodes) +
           " nodes can be listed, but a " + cell + " of this degree has " +
           std::to_string(count);
  if (std::ssize(element.listedNodes) != count)
    return "a " + cell + " of this degree has " + std::to_string(count) +
           " nodes, but the list has " +
           std::to_string(element.listedNodes.size());
  int number = 0;
  for (const Point &xi : element.listedNodes) {
    std::string node = "node " + std::to_string(++number) + " of the list";
    if (!std::ranges::all_of(xi, [](double x) { return std::isfinite(x); }))
      return node + " is not finite";
    if (!liesInCell(element.shape, xi))
      return node + " lies outside the reference " + cell;
  }
  if (!std::ranges::all_of(inverseVandermonde(element).values, [](Real value) {
        return std::abs(value) <= kMaxCoefficient;
      }))
    return "values at these nodes do not determine a function of this degree, "
           "or only with a great loss of digits; do two nodes coincide?";
  return std::nullopt;
}

std::optional<std::string> nekc::whyInvalid(const Element &element) {
  for (int d = 0; d < dimension(element.shape); ++d)
    if (auto reason = whyInvalidDegree(element.family, element.degrees[d]))
      return reason;
  if (element.family != Family::Lagrange && element.nodes != NodeSet::Default)
    return "only `lagrange` has a choice of nodes";
  if (element.family != Family::Points && !isTensor(element.shape))
    if (auto reason = whyInvalidCollapse(element))
      return reason;
  if (element.nodes == NodeSet::Listed)
    return whyInvalidList(element);
  if (!element.listedNodes.empty())
    return "only listed nodes have coordinates of their own";
  for (int d = 1; d < dimension(element.shape); ++d)
    if (element.nodes == NodeSet::Gmsh &&
        element.degrees[d] != element.degrees[0])
      return "`gmsh` nodes need the same degree in every direction";
  return std::nullopt;
}

int nekc::dofCount(const Element &element) {
  return modeCount(productModes(element));
}

bool nekc::hasFlatDofs(const Element &element) {
  return hasOwnOrder(element) ||
         (element.family != Family::Points && !isTensor(element.shape));
}

std::vector<int> nekc::dofShape(const Element &element) {
  if (hasFlatDofs(element))
    return {dofCount(element)};
  return arrayShape(element.shape, productModes(element).extents);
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
    std::vector<Coordinates> batch =
        extended(points.first(std::min(kBatch, points.size())));
    Table rows = rounded(tabulateDofs(element, batch, direction));
    next = std::ranges::copy(rows.values, next).out;
    points = points.subspan(batch.size());
  }
  return table;
}
