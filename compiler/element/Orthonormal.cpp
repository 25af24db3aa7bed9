// Orthonormal bases under a rule, by QR factorisation.

#include "element/Orthonormal.h"

#include "element/Basis.h"
#include "element/Factorization.h"
#include "element/Lagrange.h"
#include "element/Nodes.h"
#include "element/Product.h"

#include <algorithm>

using namespace nekc;
using namespace nekc::precise;

/// Each row times a power of its point's weight.
static Matrix weighted(Matrix matrix, const Vector &weights, Real exponent) {
  for (int row = 0; row < matrix.rows; ++row) {
    Real factor = std::pow(weights[row], exponent);
    for (int column = 0; column < matrix.columns; ++column)
      matrix(row, column) *= factor;
  }
  return matrix;
}

/// The triangular S for which the columns of `values` S are orthonormal.
static Matrix orthonormalizer(const Matrix &values, const Vector &weights) {
  return withoutNoise(
      inverse(triangularFactor(weighted(values, weights, 0.5L))));
}

namespace {

/// The orthonormal functions of one direction. They are Legendre polynomials
/// where the rule allows, whose parity halves the work of a sweep.
struct Line {
  Line(const Element &element, const Rule &rule, int direction) {
    const LineRule &line = lineRule(rule, direction);
    Matrix own =
        sample(tableFactors(element, direction, line.points), line.points, 0);
    Element legendre = {
        Shape::Seg, Family::Orthogonal, {own.columns - 1, 0, 0}};
    Matrix modes =
        element.family == Family::Points
            ? own
            : sample(tableFactors(legendre, 0, line.points), line.points, 0);
    toPoints =
        withoutNoise(multiply(modes, orthonormalizer(modes, line.weights)));
    toDofs = withoutNoise(inverse(
        multiply(transposed(weighted(toPoints, line.weights, 1)), own)));
  }

  Matrix toDofs, toPoints;
};

/// For DoFs that are a list: from the product basis, which is often orthonormal
/// already.
struct Cell {
  Cell(const Element &element, const Rule &rule)
      : values(ProductBasis(element).tabulate(cellPoints(rule), kValue)),
        toModes(orthonormalizer(values, exactWeights(rule))), toDofs(toModes) {
    if (element.family == Family::Lagrange)
      toDofs = withoutNoise(multiply(
          ProductBasis(element).tabulate(cellNodes(element), kValue), toModes));
  }

  Matrix values, toModes, toDofs;
};

} // namespace

template <typename Tabulate>
static Chain byDirection(const Element &element, const Rule &rule,
                         Tabulate tabulate) {
  std::vector<Table> tables(dimension(rule.shape));
  for (int d = 0; d < std::ssize(tables); ++d)
    tables[d] = rounded(tabulate(Line(element, rule, d)));
  return tensorProduct(std::move(tables));
}

OrthonormalBasis nekc::orthonormalBasis(const Element &element,
                                        const Rule &rule) {
  if (!hasFlatDofs(element))
    return {byDirection(element, rule,
                        [](const Line &line) { return line.toDofs; }),
            byDirection(element, rule,
                        [](const Line &line) { return line.toPoints; })};

  Cell cell(element, rule);
  std::vector<int> flat = dofShape(element);
  OrthonormalBasis basis = {tensorProduct({rounded(cell.toDofs)}), {}};
  if (!isProduct(rule)) {
    basis.toPoints = tensorProduct(
        {rounded(withoutNoise(multiply(cell.values, cell.toModes)))});
    return basis;
  }
  ModeSet modes = productModes(element);
  basis.toPoints = {denseSweep(
      rounded(cell.toModes), flat,
      isTensor(rule.shape) ? arrayShape(rule.shape, modes.extents) : flat)};
  for (const auto &[direction, lines] : stages(modes, rule.counts))
    basis.toPoints.push_back({factorTable(element, rule, direction), lines});
  return basis;
}

Chain nekc::inverseMass(const Element &element, const Rule &rule) {
  auto squared = [](const Matrix &toDofs) {
    return withoutNoise(multiply(toDofs, transposed(toDofs)));
  };
  if (hasFlatDofs(element))
    return tensorProduct({rounded(squared(Cell(element, rule).toDofs))});
  return byDirection(element, rule,
                     [&](const Line &line) { return squared(line.toDofs); });
}

bool nekc::isIllConditioned(const Element &element) {
  int degree = std::ranges::max(element.degrees);
  if (element.family == Family::Modified)
    return degree > 1;
  return element.family == Family::Lagrange && degree > 4 &&
         element.nodes != NodeSet::Default && element.nodes != NodeSet::Gauss;
}

std::optional<Element> nekc::wellConditioned(const Element &element) {
  if (element.family == Family::Lagrange)
    return Element{element.shape, Family::Lagrange, element.degrees};
  if (element.shape == Shape::Pyr)
    return std::nullopt;
  return Element{element.shape, Family::Orthogonal, element.degrees};
}

static Table changeOfBasisTable(const Element &from, const Element &to) {
  if (to.family == Family::Lagrange)
    return rounded(tabulateDofs(from, cellNodes(to)));
  // The projection, through an orthonormal basis.
  Triple degrees = collapsedDegrees(to);
  for (int &degree : degrees)
    degree *= 2;
  Rule rule = gaussRule(to.shape, degrees);
  Cell cell(to, rule);
  Matrix tests =
      weighted(multiply(cell.values, cell.toModes), exactWeights(rule), 1);
  Matrix moments = withoutNoise(
      multiply(transposed(tests), tabulateDofs(from, cellPoints(rule))));
  return rounded(withoutNoise(multiply(cell.toDofs, moments)));
}

Chain nekc::changeOfBasis(const Element &from, const Element &to) {
  if (hasFlatDofs(to))
    return {
        denseSweep(changeOfBasisTable(from, to), dofShape(from), dofShape(to))};
  std::vector<Table> tables;
  for (int d = 0; d < dimension(to.shape); ++d) {
    auto along = [&](const Element &element) {
      return Element{Shape::Seg,
                     element.family,
                     {element.degrees[d], 0, 0},
                     element.nodes};
    };
    tables.push_back(changeOfBasisTable(along(from), along(to)));
  }
  return tensorProduct(std::move(tables));
}

Chain nekc::orthonormalToPoints(const Evaluation &evaluation,
                                const Rule &massRule, const Rule &rule) {
  const Element &element = evaluation.element;
  Matrix table =
      multiply(denseTable(evaluation, rule), Cell(element, massRule).toDofs);
  return {denseSweep(rounded(withoutNoise(std::move(table))), dofShape(element),
                     pointShape(rule))};
}
