#include "transforms/Assembly.h"

#include "dialect/Tables.h"
#include "transforms/LinePlan.h"
#include "transforms/ModalForm.h"
#include "transforms/Utilities.h"

#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;

/// Integrating reference tensors may take about half a second.
static constexpr int64_t kMaxReferenceWork = int64_t{1} << 29;

MatrixBlock MatrixBlock::transposed() const {
  MatrixBlock result = *this;
  for (Product &product : result.products)
    product = product.transposed();
  return result;
}

bool MatrixBlock::operator==(const MatrixBlock &other) const {
  return std::ranges::is_permutation(products, other.products);
}

int64_t MatrixBlock::naiveFlops() const {
  int64_t flops = 0;
  for (const Product &product : products)
    flops += int64_t{3} * pointCount(product.rule) * rows() *
             (isDiagonal ? 1 : columns());
  return flops;
}

static int64_t largestTable(const MatrixBlock &block) {
  int64_t points = 0;
  for (const Product &product : block.products)
    points = std::max<int64_t>(points, pointCount(product.rule));
  return points * std::max(block.rows(), block.columns());
}

//===----------------------------------------------------------------------===//
// Reference tensors
//===----------------------------------------------------------------------===//

/// Whether a function's results are its rule's weight times constants.
static bool hasConstantCoefficients(PointwiseOp op, const Rule &rule) {
  std::optional<SmallVector<Value>> weights = matchWeights(op, rule);
  return weights && llvm::all_of(op.getInputs(), [&](Value input) {
           return !variesByPoint(input) || llvm::is_contained(*weights, input);
         });
}

/// Such a result without the weight, once per element.
static Value buildConstant(ImplicitLocOpBuilder &builder,
                           const Product &product, Unweighted &unweighted) {
  auto op = product.coefficient.getDefiningOp<PointwiseOp>();
  PointwiseOp &copy = unweighted[op];
  if (!copy) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(op);
    SmallVector<Value> weights = matchWeights(op, product.rule).value();
    PointwiseGraph graph;
    auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) {
      return llvm::is_contained(weights, input) ? graph.constant(1)
                                                : graph.operand(input);
    });
    copy = graph.build(builder, op.getLoc(),
                       perElementType(blockType(product.coefficient)),
                       graph.read(op, inputs));
  }
  return copy.getResult(cast<OpResult>(product.coefficient).getResultNumber());
}

/// sums[i * columns + j] += sum_q w_q test_i(q) trial_j(q); sums[i] on a
/// diagonal.
static void integrate(const Product &product, bool isDiagonal,
                      std::vector<double> &sums) {
  Table test = tabulate(product.test, product.rule),
        trial = tabulate(product.trial, product.rule);
  for (auto [index, weight] : llvm::enumerate(pointWeights(product.rule))) {
    int point = static_cast<int>(index);
    for (int i : llvm::seq(test.columns)) {
      double factor = weight * test(point, i);
      if (isDiagonal)
        sums[i] += factor * trial(point, i);
      else if (factor != 0)
        for (int j : llvm::seq(trial.columns))
          sums[static_cast<size_t>(i) * trial.columns + j] +=
              factor * trial(point, j);
    }
  }
}

/// Sets to zero what is only rounding error.
static void clean(std::vector<double> &values) {
  double largest = std::abs(
      std::ranges::max(values, {}, [](double x) { return std::abs(x); }));
  for (double &value : values)
    if (std::abs(value) < 8 * std::numeric_limits<double>::epsilon() * largest)
      value = 0;
}

static Entries buildReferenceTensors(ImplicitLocOpBuilder &builder,
                                     BlockType like, const MatrixBlock &block,
                                     Unweighted &unweighted) {
  int rows = block.rows(), columns = block.isDiagonal ? 1 : block.columns();
  struct Tensor {
    Value constant;
    std::vector<double> entries;
  };
  llvm::MapVector<Value, Tensor> tensors;
  for (const Product &product : block.products) {
    Tensor &tensor = tensors[product.coefficient];
    if (!tensor.constant)
      tensor = {buildConstant(builder, product, unweighted),
                std::vector<double>(static_cast<size_t>(rows) * columns)};
    integrate(product, block.isDiagonal, tensor.entries);
  }
  for (auto &[coefficient, tensor] : tensors)
    clean(tensor.entries);

  // A matrix keeps neither zeros nor mirror images.
  Entries result;
  SmallVector<int> kept;
  bool isSymmetric = !block.isDiagonal && block == block.transposed();
  for (int entry : llvm::seq(rows * columns)) {
    int i = entry / columns, j = entry % columns;
    if (isSymmetric && j < i) {
      result.places.push_back(result.places[j * columns + i]);
    } else if (!block.isDiagonal && entry != 0 &&
               llvm::all_of(tensors, [&](const auto &item) {
                 return item.second.entries[entry] == 0;
               })) {
      result.places.push_back(Entries::kZero);
    } else {
      result.places.push_back(static_cast<int>(kept.size()));
      kept.push_back(entry);
    }
  }

  BlockType type =
      block.isDiagonal ? like : arrayType(like, static_cast<int>(kept.size()));
  PointwiseGraph graph;
  Expr sum = graph.constant(0);
  for (const Tensor &tensor : llvm::make_second_range(tensors)) {
    auto values = llvm::map_to_vector(
        kept, [&](int entry) { return tensor.entries[entry]; });
    Expr constant = graph.operand(tensor.constant);
    sum = graph.add(
        sum, graph.mul(constant, graph.operand(buildPointTable(
                                     builder, values, type.getEntryShape()))));
  }
  result.values =
      graph.build(builder, builder.getLoc(), type, sum).getResult(0);
  return result;
}

std::optional<Method> nir::byReferenceTensors(const MatrixBlock &block,
                                              Unweighted &unweighted) {
  DenseSet<Value> coefficients;
  DenseSet<Operation *> checked;
  for (const Product &product : block.products) {
    auto op = product.coefficient.getDefiningOp<PointwiseOp>();
    if (!op || (checked.insert(op).second &&
                !hasConstantCoefficients(op, product.rule)))
      return std::nullopt;
    coefficients.insert(product.coefficient);
  }
  if (block.naiveFlops() > 3 * kMaxReferenceWork ||
      largestTable(block) > kMaxTensorEntries)
    return std::nullopt;

  int64_t entries =
      int64_t{block.rows()} * (block.isDiagonal ? 1 : block.columns());
  if (!block.isDiagonal && block == block.transposed())
    entries = (entries + block.rows()) / 2;
  return Method{"reference tensors", entries * (coefficients.size() + 1),
                [&](ImplicitLocOpBuilder &builder, BlockType like) {
                  return buildReferenceTensors(builder, like, block,
                                               unweighted);
                }};
}

//===----------------------------------------------------------------------===//
// Sum factorisation
//===----------------------------------------------------------------------===//

/// The layout of `pairChain`'s array: its shape, and the place of each entry.
static std::pair<SmallVector<int>, std::vector<int>>
layOutPairs(const MatrixBlock &block) {
  const Element &test = block.products[0].test.element,
                &trial = block.products[0].trial.element;
  int dim = dimension(test.shape);
  SmallVector<int> shape;
  for (int direction : llvm::reverse(llvm::seq(dim)))
    shape.push_back((test.degrees[direction] + 1) *
                    (trial.degrees[direction] + 1));

  std::vector<int> places;
  for (int row : llvm::seq(block.rows()))
    for (int column : llvm::seq(block.columns())) {
      int place = 0, stride = 1, i = row, j = column;
      for (int direction : llvm::seq(dim)) {
        int height = test.degrees[direction] + 1,
            width = trial.degrees[direction] + 1;
        place += stride * (i % height * width + j % width);
        stride *= height * width;
        i /= height;
        j /= width;
      }
      places.push_back(place);
    }
  return {shape, places};
}

std::optional<Method> nir::bySumFactorization(const MatrixBlock &block) {
  std::vector<Chain> chains;
  SmallVector<Value> coefficients;
  for (const Product &product : block.products) {
    if (block.isDiagonal)
      llvm::append_range(
          chains, diagonalChains(product.test, product.trial, product.rule));
    else if (std::optional<Chain> chain =
                 pairChain(product.test, product.trial, product.rule))
      chains.push_back(std::move(*chain));
    else
      return std::nullopt;
    coefficients.resize(chains.size(), product.coefficient);
  }

  auto build = [&block, chains, coefficients](ImplicitLocOpBuilder &builder,
                                              BlockType type) {
    Entries result;
    if (!block.isDiagonal) {
      auto [shape, places] = layOutPairs(block);
      type = arrayType(type, shape);
      result.places = std::move(places);
    }
    SmallVector<Value> terms;
    for (auto [chain, coefficient] : llvm::zip_equal(chains, coefficients))
      terms.push_back(
          buildChain(builder, chain, coefficient, type, /*transposed=*/true));
    PointwiseGraph graph;
    result.values =
        terms.empty()
            ? graph.build(builder, builder.getLoc(), type, graph.constant(0))
                  .getResult(0)
            : buildSum(builder, type, terms);
    return result;
  };
  // The transposes end in the sweeps that the chains share, and are summed
  // first.
  return Method{"sum factorisation",
                estimateCost(llvm::to_vector_of<ArrayRef<Sweep>>(chains)),
                build};
}

//===----------------------------------------------------------------------===//
// Quadrature
//===----------------------------------------------------------------------===//

/// A coefficient's values as one row.
static Value buildRow(ImplicitLocOpBuilder &builder, Value coefficient) {
  int points = static_cast<int>(entryCount(coefficient.getType()));
  Table one(1, 1);
  one(0, 0) = 1;
  Lines copy = {{1, points}, 0, {LineGroup{{0}, {0}, {0}, points, 1, 1}}};
  return buildSweep(builder, buildTable(builder, one), copy, coefficient,
                    arrayType(blockType(coefficient), copy.resultShape));
}

using ByTest =
    std::map<std::pair<Rule, Evaluation>, SmallVector<const Product *>>;

/// A[j][i] = sum over the test's derivatives a, and q, of test_a(i, q)
/// T_a[j][q], with T_a = sum_b D_ab trial_b computed once for all i.
static Entries buildQuadrature(ImplicitLocOpBuilder &builder, BlockType like,
                               const MatrixBlock &block, const ByTest &byTest) {
  int rows = block.rows(), columns = block.columns();
  BlockType type = arrayType(like, {columns, rows});
  SmallVector<Value> terms;
  for (const auto &[key, products] : byTest) {
    const auto &[rule, test] = key;
    BlockType hoisted = arrayType(like, {columns, pointCount(rule)});
    PointwiseGraph graph;
    Expr sum = graph.constant(0);
    for (const Product *product : products) {
      Expr coefficient = graph.operand(buildRow(builder, product->coefficient));
      Value trial = buildPointTable(
          builder, transposed(tabulate(product->trial, rule)).values,
          hoisted.getEntryShape());
      sum = graph.add(sum, graph.mul(coefficient, graph.operand(trial)));
    }
    Value values =
        graph.build(builder, builder.getLoc(), hoisted, sum).getResult(0);
    terms.push_back(buildSweep(
        builder, buildTable(builder, transposed(tabulate(test, rule))),
        {{columns, rows}, 1, {}}, values, type));
  }

  Entries result = {buildSum(builder, type, terms)};
  for (int entry : llvm::seq(rows * columns))
    result.places.push_back(entry % columns * rows + entry / columns);
  return result;
}

std::optional<Method> nir::byQuadrature(const MatrixBlock &block) {
  if (block.isDiagonal || largestTable(block) > kMaxEntries)
    return std::nullopt;
  ByTest byTest;
  int64_t cost = 0;
  for (const Product &product : block.products) {
    auto &products = byTest[{product.rule, product.test}];
    cost += int64_t{pointCount(product.rule)} * block.columns() *
            (1 + (products.empty() ? block.rows() : 0));
    products.push_back(&product);
  }
  return Method{
      "quadrature", cost,
      [&block, byTest](ImplicitLocOpBuilder &builder, BlockType like) {
        return buildQuadrature(builder, like, block, byTest);
      }};
}
