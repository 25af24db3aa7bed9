// From DoFs to the points of a rule: values, derivatives and their products.

#include "element/Factorization.h"

#include "element/Basis.h"
#include "element/FacePoints.h"
#include "element/Gmsh.h"
#include "element/Lagrange.h"
#include "element/Nodes.h"

#include <algorithm>
#include <numeric>
#include <utility>

using namespace nekc;
using namespace nekc::precise;

/// One table per direction.
using Tables = std::vector<Matrix>;

static bool isCollocated(const Evaluation &evaluation, const Rule &rule) {
  return isProduct(rule) &&
         (evaluation.collocated || evaluation.element.family == Family::Points);
}

//===----------------------------------------------------------------------===//
// Dense tables
//===----------------------------------------------------------------------===//

/// The collocation derivative in xi_direction of each column of `values`.
static Matrix collocateOnce(const Rule &rule, const Matrix &values,
                            int direction) {
  Matrix result(values.rows, values.columns);
  Triple strides = {1, rule.counts[0], rule.counts[0] * rule.counts[1]};
  for (const ChainRuleStep &step : chainRuleSteps(rule.shape, direction)) {
    int along = step.etaDirection;
    Matrix slopes = differentiationMatrix(lineRule(rule, along).points);
    for (int point = 0; point < values.rows; ++point) {
      auto index = [&](int d) { return point / strides[d] % rule.counts[d]; };
      Real multiplier = 1;
      for (int d = 0; d < dimension(rule.shape); ++d)
        multiplier *= step.multiplier(d, lineRule(rule, d).points[index(d)]);
      for (int k = 0; k < slopes.columns; ++k) {
        Real slope = multiplier * slopes(index(along), k);
        int other = point + ((k - index(along)) * strides[along]);
        for (int column = 0; column < values.columns; ++column)
          result(point, column) += slope * values(other, column);
      }
    }
  }
  return withoutNoise(std::move(result));
}

/// The same for any direction: a second derivative takes the lower one first.
static Matrix collocate(const Rule &rule, Matrix values, int direction) {
  for (int d : firstDerivatives(direction))
    values = collocateOnce(rule, values, d);
  return values;
}

static std::optional<Matrix> factoredTable(const Evaluation &evaluation,
                                           const Rule &rule);

Matrix precise::denseTable(const Evaluation &evaluation, const Rule &rule) {
  const Element &element = evaluation.element;
  if (std::optional<Matrix> table = factoredTable(evaluation, rule))
    return std::move(*table);
  if (!isCollocated(evaluation, rule))
    return tabulateDofs(element, cellPoints(rule), evaluation.direction);
  return collocate(rule,
                   element.family == Family::Points
                       ? identity(pointCount(rule))
                       : tabulateDofs(element, cellPoints(rule)),
                   evaluation.direction);
}

Table nekc::tabulate(const Evaluation &evaluation, const Rule &rule) {
  return rounded(denseTable(evaluation, rule));
}

static Matrix entrywiseProduct(Matrix a, const Matrix &b) {
  std::ranges::transform(a.values, b.values, a.values.begin(),
                         std::multiplies());
  return a;
}

static Chain denseChain(const Matrix &matrix, const Element &element,
                        const Rule &rule) {
  return {denseSweep(rounded(matrix), dofShape(element), pointShape(rule))};
}

//===----------------------------------------------------------------------===//
// Sum factorisation
//===----------------------------------------------------------------------===//

/// Whether the points are a product of one set per eta, in some order.
static bool isGrid(const Rule &rule) {
  return isProduct(rule) ||
         (isTensor(rule.shape) && rule.nodes != NodeSet::Listed);
}

static Vector gridLine(const Rule &rule, int direction) {
  if (rule.face)
    return faceGridLine(rule, direction);
  return isProduct(rule) ? lineRule(rule, direction).points
                         : lineNodes(rule.nodes, rule.counts[direction] - 1);
}

/// The tables of each term of the chain rule, on a grid.
static std::vector<Tables> termTables(const Evaluation &evaluation,
                                      const Rule &rule) {
  std::vector<Tables> terms;
  for (const ChainRuleTerm &term :
       chainRule(rule.shape, evaluation.direction)) {
    Tables &tables = terms.emplace_back();
    for (int d = 0; d < dimension(rule.shape); ++d) {
      Vector etas = gridLine(rule, d);
      tables.push_back(sample(tableFactors(evaluation.element, d, etas), term,
                              d, etas, isCollocated(evaluation, rule)));
    }
  }
  return terms;
}

static Chain throughStages(const Element &element, const ModeSet &modes,
                           const Tables &tables, const Rule &rule) {
  Chain chain = toProductModes(element);
  if (rule.face) {
    // The direction across the face goes first: it leaves the least to do.
    int dim = dimension(rule.shape);
    std::vector<int> directions = progression(0, dim);
    auto across = std::ranges::find_if(directions, [&](int d) {
      return faceNormal(rule.shape, *rule.face)[d] != 0;
    });
    std::rotate(directions.begin(), across, across + 1);
    std::vector<int> shape = arrayShape(rule.shape, modes.extents);
    for (int d : directions) {
      chain.push_back(sweepAlong(rounded(tables[d]), dim - 1 - d, shape));
      shape = chain.back().lines.resultShape;
    }
    return chain;
  }
  for (const auto &[direction, lines] : stages(modes, rule.counts))
    chain.push_back({rounded(tables[direction]), lines});
  if (rule.nodes == NodeSet::Gmsh)
    chain.push_back(gatherSweep(gmshOrder(rule.shape, rule.counts[0] - 1),
                                pointShape(rule)));
  return chain;
}

/// Where a cell collapses, the terms of a second derivative have poles that
/// cancel in their sum. Only a dense table keeps its digits there.
static bool hasPoles(const Evaluation &evaluation) {
  return isSecondDerivative(evaluation.direction) &&
         !isTensor(evaluation.element.shape);
}

/// A sweep of listed groups, applied to each column.
static Table sweepColumns(const Sweep &sweep, const Table &input) {
  Table result(std::reduce(sweep.lines.resultShape.begin(),
                           sweep.lines.resultShape.end(), 1, std::multiplies()),
               input.columns);
  auto addRow = [&](int to, double factor, int from) {
    for (int column = 0; column < input.columns; ++column)
      result(to, column) += factor * input(from, column);
  };
  for (const LineGroup &group : sweep.lines.groups)
    for (int line = 0; line < group.count; ++line)
      for (int row = 0; row < sweep.table.rows; ++row)
        for (size_t c = 0; c < group.in.size(); ++c)
          addRow(group.out[row] + (line * group.outStep),
                 sweep.table(row, group.columns[c]),
                 group.in[c] + (line * group.inStep));
  return result;
}

/// The same for any sweep.
static Table applyToColumns(Sweep sweep, const Table &input) {
  if (sweep.lines.groups.empty()) {
    const auto &[table, lines] = sweep;
    auto axis = lines.resultShape.begin() + lines.axis;
    int outer =
        std::reduce(lines.resultShape.begin(), axis, 1, std::multiplies());
    int inner =
        std::reduce(axis + 1, lines.resultShape.end(), 1, std::multiplies());
    for (int slice = 0; slice < outer; ++slice)
      sweep.lines.groups.push_back(
          {progression(0, table.columns),
           progression(slice * table.columns * inner, table.columns, inner),
           progression(slice * table.rows * inner, table.rows, inner), inner, 1,
           1});
  }
  return sweepColumns(sweep, input);
}

/// The table of a large Lagrange tetrahedron or pyramid, from its inverse
/// Vandermonde matrix by sum factorisation: O(p^7) in place of O(p^9).
static std::optional<Matrix> factoredTable(const Evaluation &evaluation,
                                           const Rule &rule) {
  constexpr int kLargeElement = 600;
  const Element &element = evaluation.element;
  if (!needsVandermonde(element) || dofCount(element) < kLargeElement ||
      (element.shape != Shape::Tet && element.shape != Shape::Pyr) ||
      !isProduct(rule) || hasPoles(evaluation))
    return std::nullopt;
  Matrix sum(pointCount(rule), dofCount(element));
  for (const Tables &tables : termTables(evaluation, rule)) {
    Chain chain = throughStages(element, productModes(element), tables, rule);
    Table term = std::move(chain.front().table);
    for (const Sweep &sweep : std::span(chain).subspan(1))
      term = applyToColumns(sweep, term);
    std::ranges::transform(sum.values, term.values, sum.values.begin(),
                           std::plus());
  }
  return withoutNoise(std::move(sum));
}

/// Whether it is a first derivative within the face of a hexahedron.
static bool isAlongFace(int direction, const Rule &rule) {
  return rule.face && rule.shape == Shape::Hex && direction != kValue &&
         !isSecondDerivative(direction) &&
         faceNormal(rule.shape, *rule.face)[direction] == 0;
}

Chain nekc::toPoints(const Evaluation &evaluation, const Rule &rule) {
  const Element &element = evaluation.element;
  if (int d = evaluation.direction;
      isAlongFace(d, rule) && element.degrees[d] < rule.counts[0]) {
    // From the values, which other derivatives need too.
    Chain chain = toPoints({element}, rule);
    chain.push_back(
        sweepAlong(rounded(differentiationMatrix(faceGridLine(rule, d))),
                   dimension(rule.shape) - 1 - d, pointShape(rule)));
    return chain;
  }
  if (isGrid(rule) && !hasPoles(evaluation))
    if (std::vector<Tables> terms = termTables(evaluation, rule);
        terms.size() == 1)
      return throughStages(element, productModes(element), terms[0], rule);
  return denseChain(denseTable(evaluation, rule), element, rule);
}

//===----------------------------------------------------------------------===//
// Products of two evaluations
//===----------------------------------------------------------------------===//

std::optional<Chain> nekc::pairChain(const Evaluation &test,
                                     const Evaluation &trial,
                                     const Rule &rule) {
  if (!isTensor(rule.shape) || rule.family == PointFamily::Nodes ||
      hasFlatDofs(test.element) || hasFlatDofs(trial.element))
    return std::nullopt;
  Tables slow = termTables(test, rule)[0];
  Tables fast = termTables(trial, rule)[0];
  std::vector<Table> tables;
  for (int d = 0; d < dimension(rule.shape); ++d) {
    int width = fast[d].columns;
    Matrix pairs(slow[d].rows, slow[d].columns * width);
    for (int q = 0; q < pairs.rows; ++q)
      for (int pair = 0; pair < pairs.columns; ++pair)
        pairs(q, pair) = slow[d](q, pair / width) * fast[d](q, pair % width);
    tables.push_back(rounded(pairs));
  }
  return tensorProduct(std::move(tables));
}

/// The terms of the product of two evaluations, DoF by DoF.
static std::vector<Tables> productTerms(const Evaluation &a,
                                        const Evaluation &b, const Rule &rule) {
  std::vector<Tables> first = termTables(a, rule);
  std::vector<Tables> second = termTables(b, rule);
  std::vector<Tables> terms;
  bool isSquare = a == b;
  for (size_t s = 0; s < first.size(); ++s) {
    for (size_t t = isSquare ? s : 0; t < second.size(); ++t) {
      Tables &tables = terms.emplace_back();
      std::ranges::transform(first[s], second[t], std::back_inserter(tables),
                             entrywiseProduct);
      if (isSquare && s != t)
        for (Real &value : tables[0].values)
          value *= 2;
    }
  }
  return terms;
}

/// The part of the product that belongs to joined modes, as a dense sweep.
static Chain joinedChain(const Evaluation &a, const Evaluation &b,
                         const Rule &rule) {
  std::vector<Triple> indices = modeIndices(productModes(a.element));
  std::vector<int> joined;
  for (int mode = 0; mode < std::ssize(indices); ++mode)
    if (isJoined(a.element, indices[mode]))
      joined.push_back(mode);
  ProductBasis basis(a.element);
  basis.keep(joined);
  auto tableOf = [&](const Evaluation &evaluation) {
    if (!isCollocated(evaluation, rule))
      return basis.tabulate(cellPoints(rule), evaluation.direction);
    return collocate(rule, basis.tabulate(cellPoints(rule), kValue),
                     evaluation.direction);
  };
  Table table = rounded(entrywiseProduct(tableOf(a), tableOf(b)));
  return {sweepFrom(std::move(table), joined, pointShape(rule))};
}

/// `stages` writes a joined mode as the sum of two others, which its square is
/// not. So the first stage leaves those modes out.
static std::vector<Chain>
factoredDiagonal(const Evaluation &a, const Evaluation &b, const Rule &rule) {
  const Element &element = a.element;
  ModeSet modes = productModes(element);
  std::vector<Chain> chains;
  if (std::exchange(modes.joinsCollapsedModes, false))
    chains.push_back(joinedChain(a, b, rule));
  std::vector<Triple> columns = columnModes(modes, dimension(rule.shape) - 1);
  for (Tables &tables : productTerms(a, b, rule)) {
    Matrix &last = tables.back();
    for (int column = 0; column < last.columns; ++column)
      if (isJoined(element, columns[column]))
        for (int row = 0; row < last.rows; ++row)
          last(row, column) = 0;
    chains.push_back(throughStages(element, modes, tables, rule));
  }
  return chains;
}

std::vector<Chain> nekc::diagonalChains(const Evaluation &a,
                                        const Evaluation &b, const Rule &rule) {
  const Element &element = a.element;
  if (isGrid(rule) && !needsVandermonde(element) && !hasPoles(a) &&
      !hasPoles(b)) {
    std::vector<Chain> chains = factoredDiagonal(a, b, rule);
    if (isTensor(rule.shape) ||
        multiplyAdds(chains) < int64_t{pointCount(rule)} * dofCount(element))
      return chains;
  }
  const Matrix first = denseTable(a, rule);
  return {
      denseChain(entrywiseProduct(a == b ? first : denseTable(b, rule), first),
                 element, rule)};
}
