// An operator evaluated as its program says, with full tables and no tricks.

#include "oracle/Dense.h"

#include "element/Face.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <Eigen/Cholesky>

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

Numbering layOut(const Program &program, llvm::ArrayRef<Mesh> meshes,
                 size_t space) {
  Numbering numbering;
  for (auto [block, mesh] : llvm::zip_equal(program.blocks, meshes)) {
    const std::optional<Element> &element = block.elements[space];
    const int64_t dofs = element ? dofCount(*element) : 0;
    const int64_t group = block.interleave;
    std::vector<int32_t> &places = numbering.byBlock.emplace_back();
    for (int64_t e = 0; e < mesh.elements; ++e)
      for (int64_t dof = 0; dof < dofs; ++dof)
        places.push_back(static_cast<int32_t>(
            numbering.size + (e / group * dofs + dof) * group + e % group));
    numbering.size += (mesh.elements + group - 1) / group * group * dofs;
  }
  return numbering;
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

/// What the parts of one application share.
struct DenseEvaluator::Run {
  const Operator &op;
  const Sample &sample;
  const Adjacency adjacency;
  /// By block, element and space.
  std::map<std::tuple<int, int64_t, int>, Table> inverseMasses = {};
  /// By the writer, the exchange and the component.
  std::map<std::tuple<FaceSide, int, int>, std::vector<double>> traces = {};
};

/// One integral of a part on one element.
class DenseEvaluator::OnElement {
public:
  OnElement(DenseEvaluator &evaluator, Run &run, const Operator::Part &part,
            int element, const Integral &integral)
      : evaluator(evaluator), program(evaluator.program), run(run),
        sample(run.sample), part(part), block(program.blocks[part.block]),
        blockIndex(part.block), element(element), integral(integral),
        rule(integral.rule), leaves(program.leaves.size()),
        integrands(evaluateTerms()) {}

  void writeTraces();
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
  FaceSide side() const {
    return {blockIndex, static_cast<int>(element), rule.face.value()};
  }
  /// NaN where nothing was written, so that leaks show.
  std::vector<double> readTrace(const Leaf &leaf) const;
  /// Null unless the operator solves for the function, on that side.
  const Table *inverseMassOf(int function, Operator::InverseMass where);
  std::vector<double> atPoints(const Leaf &leaf);
  std::vector<std::vector<double>> evaluateTerms();

  /// Adds what a term gives to the element's entries (i, j), for each pair to
  /// which `placeOf(i, j)` gives a place in the result.
  template <typename PlaceOf>
  void addPairs(DenseResult &result, size_t index, PlaceOf placeOf);

  DenseEvaluator &evaluator;
  const Program &program;
  Run &run;
  const Sample &sample;
  const Operator::Part &part;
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

/// What names a point from both sides of a face: its vertices' weights.
static std::map<int64_t, int64_t>
nameOfPoint(const Table &weights, int point, llvm::ArrayRef<int64_t> vertices) {
  std::map<int64_t, int64_t> name;
  for (int column : llvm::seq(weights.columns))
    name[vertices[column]] = std::llround(weights(point, column) * 1e7);
  return name;
}

std::vector<double>
DenseEvaluator::OnElement::readTrace(const Leaf &leaf) const {
  const std::optional<FaceSide> writer =
      leaf.kind == Leaf::Kind::OwnTrace ? side()
                                        : run.adjacency.neighbourOf(side());
  std::vector<double> values(pointCount(rule), NAN);
  if (!writer)
    return values;
  const auto found = run.traces.find({*writer, leaf.index, leaf.component});
  if (found == run.traces.end())
    return values;
  const std::vector<double> &written = found->second;
  if (written.size() == 1)
    return std::vector(values.size(), written.front());

  const Table weights = vertexWeights(program.exchanges[leaf.index].rule);
  std::map<std::map<int64_t, int64_t>, double> byName;
  for (int q : llvm::seq(weights.rows))
    byName[nameOfPoint(weights, q, run.adjacency.verticesOf(*writer))] =
        written[q];
  for (int q : llvm::seq(weights.rows))
    values[q] =
        byName.at(nameOfPoint(weights, q, run.adjacency.verticesOf(side())));
  return values;
}

void DenseEvaluator::OnElement::writeTraces() {
  for (auto [index, term] : llvm::enumerate(integral.terms))
    for (const std::vector<double> &values : integrands)
      run.traces[{side(), term.function, term.component}].push_back(
          values[index]);
}

const Table *
DenseEvaluator::OnElement::inverseMassOf(int function,
                                         Operator::InverseMass where) {
  const int space = program.functions[function].space;
  const auto mass = std::ranges::find(part.masses, space, &Mass::space);
  if (where != run.op.inverseMass || mass == part.masses.end() ||
      program.functions[function].role == Function::Role::Field)
    return nullptr;
  Table &inverse = run.inverseMasses[{blockIndex, element, space}];
  if (!inverse.values.empty())
    return &inverse;

  const Integral volume = {mass->rule, false, {{.value = mass->volume}}};
  OnElement cell(evaluator, run, part, static_cast<int>(element), volume);
  const Table &basis = cell.basisOf(function, kValue);
  const std::vector<double> weights = pointWeights(mass->rule);
  // A hierarchical basis is badly conditioned, so this has digits to spare.
  using Matrix = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;
  const int size = basis.columns;
  Matrix matrix = Matrix::Zero(size, size);
  for (int q : llvm::seq(basis.rows))
    for (int j : llvm::seq(size))
      for (int i : llvm::seq(j, size))
        matrix(i, j) += static_cast<long double>(weights[q]) *
                        cell.integrands[q][0] * basis(q, i) * basis(q, j);
  matrix = matrix.llt().solve(Matrix::Identity(size, size)).eval();
  inverse = Table(size, size);
  std::copy_n(matrix.data(), size * size, inverse.values.begin());
  return &inverse;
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
    if (const Table *inverse =
            inverseMassOf(leaf.index, Operator::InverseMass::Inputs))
      dofs = multiply(*inverse, dofs);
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
  case Leaf::Kind::Side:
    return everywhere(run.adjacency.signIn(program.faceSets[leaf.index],
                                           sample.tags, side()));
  case Leaf::Kind::OwnTrace:
  case Leaf::Kind::NeighbourTrace:
    return readTrace(leaf);
  case Leaf::Kind::Measure: {
    const OnElement whole(evaluator, run, part, static_cast<int>(element),
                          block.measures[leaf.index]);
    double sum = 0;
    for (const std::vector<double> &terms : whole.integrands)
      sum += terms.front();
    return everywhere(sum);
  }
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
    DenseResult local(test.columns);
    for (int point = 0; point < test.rows; ++point)
      for (int dof = 0; dof < test.columns; ++dof)
        local.add(dof, integrands[point][index] * test(point, dof));

    const Table *inverse =
        inverseMassOf(term.function, Operator::InverseMass::Outputs);
    for (int i = 0; i < test.columns; ++i) {
      for (int j = inverse ? 0 : i; j < (inverse ? test.columns : i + 1); ++j) {
        const double factor = inverse ? (*inverse)(i, j) : 1;
        result.y[start + places[i]] += factor * local.y[j];
        result.magnitudes[start + places[i]] +=
            std::abs(factor) * local.magnitudes[j];
      }
    }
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
  Run run = {op, sample, Adjacency(program, sample.meshes)};
  for (const Operator::Part &part : op.parts) {
    for (int element : run.adjacency.elementsOf(part, sample.tags)) {
      for (const Integral &integral : part.integrals) {
        OnElement local(*this, run, part, element, integral);
        if (part.stage != Operator::Part::Stage::Output)
          local.writeTraces();
        else if (op.kind == Operator::Kind::Form)
          local.addForm(result, starts);
        else if (op.kind == Operator::Kind::Diagonal)
          local.addDiagonal(result, starts);
        else
          local.addMatrix(result, op, matrixStarts[part.block]);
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
