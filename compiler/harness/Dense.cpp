// An operator evaluated as its program says, with full tables and no tricks.

#include "harness/Dense.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <numeric>

namespace nekc::harness {

static int strideOf(const Rule &rule, int direction) {
  return std::accumulate(rule.counts.begin(), rule.counts.begin() + direction,
                         1, std::multiplies());
}

static int indexAlong(const Rule &rule, int direction, int point) {
  return point / strideOf(rule, direction) % rule.counts[direction];
}

/// d xi_i / d eta_d at each point, from 1 + xi_i = (1 + eta_i) prod l(eta_o).
static std::vector<double> collapseDerivative(const Rule &rule, int i, int d) {
  const bool depends = i == d || collapses(rule.shape, i, d);
  std::vector<double> values(pointCount(rule), depends ? 1 : 0);
  for (int k = i; k < dimension(rule.shape); ++k) {
    const std::vector<double> eta = points(rule, k);
    for (auto [point, value] : llvm::enumerate(values)) {
      double z = eta[indexAlong(rule, k, static_cast<int>(point))];
      if (k == i)
        value *= k == d ? 1 : 1 + z;
      else if (collapses(rule.shape, i, k))
        value *= k == d ? -0.5 : (1 - z) / 2;
    }
  }
  return values;
}

static void addRow(Table &to, int row, double factor, const Table &from,
                   int fromRow) {
  for (int column = 0; column < to.columns; ++column)
    to(row, column) += factor * from(fromRow, column);
}

/// Solves df/d eta_d = sum_{i <= d} (d xi_i / d eta_d) df/d xi_i for its last
/// term, with the left side from the interpolant through the points.
static Table collocate(const Table &values, const Rule &rule, int direction) {
  if (isSecondDerivative(direction)) {
    auto [first, second] = directionsOf(direction);
    return collocate(collocate(values, rule, first), rule, second);
  }
  const Table derivative = collocationDerivative(rule, direction);
  const std::vector<double> last =
      collapseDerivative(rule, direction, direction);

  Table result(values.rows, values.columns);
  for (int point = 0; point < result.rows; ++point) {
    int here = indexAlong(rule, direction, point);
    for (int other = 0; other < derivative.columns; ++other)
      addRow(result, point, derivative(here, other) / last[point], values,
             point + (other - here) * strideOf(rule, direction));
  }
  for (int i = 0; i < direction; ++i) {
    const Table earlier = collocate(values, rule, i);
    const std::vector<double> factor = collapseDerivative(rule, i, direction);
    for (int point = 0; point < result.rows; ++point)
      addRow(result, point, -factor[point] / last[point], earlier, point);
  }
  return result;
}

static Table identity(int size) {
  Table table(size, size);
  for (int i = 0; i < size; ++i)
    table(i, i) = 1;
  return table;
}

const Table &DenseEvaluator::basis(const Element &element, const Rule &rule,
                                   int direction, bool collocated) {
  const bool isPoints = element.family == Family::Points;
  collocated = direction != kValue && (collocated || isPoints);
  Table &table = tables[{element, rule, direction, collocated}];
  if (!table.values.empty())
    return table;

  if (collocated)
    table = collocate(basis(element, rule, kValue, false), rule, direction);
  else if (isPoints)
    table = identity(pointCount(rule));
  else
    table = tabulate(element, referencePoints(rule), direction);
  return table;
}

/// Where each function starts among them, and where they end.
template <typename SizeOfSpace>
static std::pair<std::map<int, int64_t>, int64_t>
lineUp(const Program &program, llvm::ArrayRef<int> functions,
       SizeOfSpace sizeOfSpace) {
  std::map<int, int64_t> starts;
  int64_t size = 0;
  for (int index : functions) {
    const Function &function = program.functions[index];
    starts[index] = size;
    size += function.components * sizeOfSpace(function.space);
  }
  return {starts, size};
}

static auto lineUpOnElement(const Program &program, const Block &block,
                            llvm::ArrayRef<int> functions) {
  return lineUp(program, functions, [&](int space) {
    const std::optional<Element> &element = block.elements[space];
    return element ? dofCount(*element) : 0;
  });
}

/// One integral on one element.
class DenseEvaluator::OnElement {
public:
  OnElement(DenseEvaluator &evaluator, const Sample &sample, int blockIndex,
            int64_t element, const Integral &integral)
      : evaluator(evaluator), program(evaluator.program), sample(sample),
        block(program.blocks[blockIndex]), blockIndex(blockIndex),
        element(element), integral(integral), rule(integral.rule),
        leaves(program.leaves.size()), integrands(evaluateTerms()) {}

  /// `starts` has each output's position in the result.
  void addForm(DenseResult &result, const std::map<int, int64_t> &starts);
  void addDiagonal(DenseResult &result, const std::map<int, int64_t> &starts);
  /// The element's matrix is at `start` in the result.
  void addMatrix(DenseResult &result, const Operator &op, int64_t start);

private:
  const Table &basisOf(int function, int direction) {
    return evaluator.basis(*block.elements[program.functions[function].space],
                           rule, direction, integral.collocated);
  }

  /// The places of the element's DoFs in a function's [component][dof].
  std::vector<int64_t> placesOf(int function, int component) const;

  std::vector<double> coordinates(int component) const;
  std::vector<double> atPoints(const Leaf &leaf);
  std::vector<std::vector<double>> evaluateTerms();

  /// Adds what a term gives to the element's entries (i, j), for each pair to
  /// which `placeOf(i, j)` gives a place in the result.
  template <typename PlaceOf>
  void addPairs(DenseResult &result, size_t index, PlaceOf placeOf);

  DenseEvaluator &evaluator;
  const Program &program;
  const Sample &sample;
  const Block &block;
  int blockIndex;
  int64_t element;
  const Integral &integral;
  const Rule &rule;
  /// By leaf id, filled on first use.
  std::vector<std::vector<double>> leaves;
  /// By point, then term.
  std::vector<std::vector<double>> integrands;
};

static std::vector<double> multiply(const Table &table,
                                    const std::vector<double> &vector) {
  std::vector<double> product(table.rows);
  for (int row = 0; row < table.rows; ++row)
    for (int column = 0; column < table.columns; ++column)
      product[row] += table(row, column) * vector[column];
  return product;
}

std::vector<int64_t> DenseEvaluator::OnElement::placesOf(int function,
                                                         int component) const {
  const int space = program.functions[function].space;
  const Numbering &numbering = sample.numberings[space];
  const int dofs = dofCount(*block.elements[space]);
  std::vector<int64_t> places(dofs);
  for (int dof = 0; dof < dofs; ++dof)
    places[dof] = component * numbering.size +
                  numbering.byBlock[blockIndex][element * dofs + dof];
  return places;
}

std::vector<double>
DenseEvaluator::OnElement::coordinates(int component) const {
  const std::vector<double> &all = sample.meshes[blockIndex].coordinates;
  const int count = dofCount(block.geometry);
  std::vector<double> values(count);
  for (int node = 0; node < count; ++node)
    values[node] = all[(element * count + node) * program.dim + component];
  return values;
}

std::vector<double> DenseEvaluator::OnElement::atPoints(const Leaf &leaf) {
  auto everywhere = [&](double value) {
    return std::vector<double>(pointCount(rule), value);
  };
  switch (leaf.kind) {
  case Leaf::Kind::Function: {
    std::vector<double> dofs;
    for (int64_t place : placesOf(leaf.index, leaf.component))
      dofs.push_back(sample.functions[leaf.index][place]);
    return multiply(basisOf(leaf.index, leaf.direction), dofs);
  }
  case Leaf::Kind::Coordinate:
    return multiply(
        evaluator.basis(block.geometry, rule, leaf.direction, false),
        coordinates(leaf.component));
  case Leaf::Kind::Vertex:
    return everywhere(multiply(tabulate(block.geometry, vertices(block.shape)),
                               coordinates(leaf.component))[leaf.index]);
  case Leaf::Kind::Param:
    return everywhere(sample.params[leaf.index][leaf.component]);
  case Leaf::Kind::Weight:
    return pointWeights(rule);
  default:
    break;
  }
  llvm_unreachable("unknown kind of leaf");
}

std::vector<std::vector<double>> DenseEvaluator::OnElement::evaluateTerms() {
  llvm::SmallVector<algebra::Expr> roots;
  for (const Term &term : integral.terms)
    roots.push_back(term.value);

  std::vector<std::vector<double>> values(pointCount(rule));
  for (size_t point = 0; point < values.size(); ++point)
    values[point] = algebra::evaluate(program.graph, roots, [&](unsigned id) {
      if (leaves[id].empty())
        leaves[id] = atPoints(program.leaves[id]);
      return leaves[id][point];
    });
  return values;
}

void DenseEvaluator::OnElement::addForm(DenseResult &result,
                                        const std::map<int, int64_t> &starts) {
  for (auto [index, term] : llvm::enumerate(integral.terms)) {
    const Table &test = basisOf(term.function, term.direction);
    const std::vector<int64_t> places = placesOf(term.function, term.component);
    const int64_t start = starts.at(term.function);
    for (int point = 0; point < test.rows; ++point)
      for (int dof = 0; dof < test.columns; ++dof)
        result.add(start + places[dof],
                   integrands[point][index] * test(point, dof));
  }
}

template <typename PlaceOf>
void DenseEvaluator::OnElement::addPairs(DenseResult &result, size_t index,
                                         PlaceOf placeOf) {
  const Term &term = integral.terms[index];
  const Table &test = basisOf(term.function, term.direction);
  const Table &trial = basisOf(term.trialFunction, term.trialDirection);
  for (int i = 0; i < test.columns; ++i)
    for (int j = 0; j < trial.columns; ++j)
      if (std::optional<int64_t> place = placeOf(i, j))
        for (int point = 0; point < test.rows; ++point)
          result.add(*place, integrands[point][index] * test(point, i) *
                                 trial(point, j));
}

void DenseEvaluator::OnElement::addDiagonal(
    DenseResult &result, const std::map<int, int64_t> &starts) {
  for (auto [index, term] : llvm::enumerate(integral.terms)) {
    const std::vector<int64_t> places = placesOf(term.function, term.component);
    const int64_t start = starts.at(term.function);
    addPairs(result, index, [&](int i, int j) {
      return places[i] == places[j] ? std::optional(start + places[i])
                                    : std::nullopt;
    });
  }
}

void DenseEvaluator::OnElement::addMatrix(DenseResult &result,
                                          const Operator &op, int64_t start) {
  const auto [rows, height] = lineUpOnElement(program, block, op.outputs);
  const auto [columns, width] = lineUpOnElement(program, block, op.columns);
  for (auto [index, term] : llvm::enumerate(integral.terms)) {
    auto offsetOf = [&](int function, int64_t component) {
      return component * basisOf(function, kValue).columns;
    };
    const int64_t row =
        rows.at(term.function) + offsetOf(term.function, term.component);
    const int64_t column = columns.at(term.trialFunction) +
                           offsetOf(term.trialFunction, term.trialComponent);
    addPairs(result, index, [&](int i, int j) {
      return start + (element * height + row + i) * width + column + j;
    });
  }
}

DenseResult DenseEvaluator::apply(const Operator &op, const Sample &sample) {
  const auto [starts, size] = lineUp(program, op.outputs, [&](int space) {
    return sample.numberings[space].size;
  });
  std::vector<int64_t> matrixStarts = {0};
  for (auto [block, mesh] : llvm::zip_equal(program.blocks, sample.meshes))
    matrixStarts.push_back(
        matrixStarts.back() +
        mesh.elements * lineUpOnElement(program, block, op.outputs).second *
            lineUpOnElement(program, block, op.columns).second);

  DenseResult result(op.kind == Operator::Kind::Matrix ? matrixStarts.back()
                                                       : size);
  for (const Operator::Part &part : op.parts) {
    int block = part.block;
    for (int64_t element : llvm::seq(sample.meshes[block].elements)) {
      for (const Integral &integral : part.integrals) {
        OnElement local(*this, sample, block, element, integral);
        if (op.kind == Operator::Kind::Form)
          local.addForm(result, starts);
        else if (op.kind == Operator::Kind::Diagonal)
          local.addDiagonal(result, starts);
        else
          local.addMatrix(result, op, matrixStarts[block]);
      }
    }
  }
  if (op.isNumber) {
    result.y = {llvm::sum_of(result.y)};
    result.magnitudes = {llvm::sum_of(result.magnitudes)};
  }
  return result;
}

} // namespace nekc::harness
