#include "transforms/LinePlan.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <cmath>
#include <limits>
#include <numeric>

using namespace nekc;

static int64_t countButterflies(const std::vector<int> &partners) {
  return llvm::count_if(llvm::enumerate(partners), [](auto entry) {
    return entry.value() != static_cast<int>(entry.index());
  });
}

int64_t LinePlan::instructions() const {
  int64_t count =
      countButterflies(inputPartners) + countButterflies(outputPartners);
  for (const std::vector<Term> &row : rows)
    count += std::ssize(row) - llvm::any_of(row, [](const Term &term) {
               return term.factor == 1;
             });
  return count;
}

int64_t LinePlan::flops() const {
  int64_t count =
      countButterflies(inputPartners) + countButterflies(outputPartners);
  for (const std::vector<Term> &row : rows) {
    count += std::max<int64_t>(std::ssize(row) - 1, 0);
    count += llvm::count_if(
        row, [](const Term &term) { return std::abs(term.factor) != 1; });
  }
  return count;
}

/// No pairs; mirror images, as in points and nodes; or the first two, as in the
/// vertex modes of a hierarchical basis.
static std::vector<std::vector<int>> pairings(int size) {
  std::vector<int> none(size);
  std::iota(none.begin(), none.end(), 0);
  if (size < 2)
    return {none};
  std::vector<int> firstTwo = none;
  std::swap(firstTwo[0], firstTwo[1]);
  return {none, {none.rbegin(), none.rend()}, firstTwo};
}

/// Replaces (a, b) by half their butterfly, whose inverse is the butterfly.
static void halveButterfly(double &a, double &b) {
  double noise = 4 * std::numeric_limits<double>::epsilon() *
                 std::max(std::abs(a), std::abs(b));
  auto half = [&](double sum) { return std::abs(sum) <= noise ? 0 : sum / 2; };
  std::tie(a, b) = std::pair(half(a + b), half(a - b));
}

/// Calls `visit(row, factors)` on each row of the matrix that stands between
/// the butterflies.
static void
forEachRow(const Table &matrix, const std::vector<int> &inputs,
           const std::vector<int> &outputs,
           llvm::function_ref<void(int, llvm::ArrayRef<double>)> visit) {
  std::vector<double> own, other;
  auto read = [&](int row, std::vector<double> &factors) {
    auto start = matrix.values.begin() + int64_t{row} * matrix.columns;
    factors.assign(start, start + matrix.columns);
  };
  auto finish = [&](int row, std::vector<double> &factors) {
    for (int column : llvm::seq(matrix.columns))
      if (column < inputs[column])
        halveButterfly(factors[column], factors[inputs[column]]);
    visit(row, factors);
  };
  for (int row : llvm::seq(matrix.rows)) {
    if (outputs[row] < row)
      continue;
    read(row, own);
    if (row < outputs[row]) {
      read(outputs[row], other);
      for (int column : llvm::seq(matrix.columns))
        halveButterfly(own[column], other[column]);
      finish(outputs[row], other);
    }
    finish(row, own);
  }
}

static LinePlan planWith(const Table &matrix, const std::vector<int> &inputs,
                         const std::vector<int> &outputs) {
  LinePlan plan = {inputs, outputs, {}};
  plan.rows.resize(matrix.rows);
  forEachRow(matrix, inputs, outputs,
             [&](int row, llvm::ArrayRef<double> factors) {
               for (auto [column, factor] : llvm::enumerate(factors))
                 if (factor != 0)
                   plan.rows[row].push_back({static_cast<int>(column), factor});
             });
  return plan;
}

namespace {

/// A plan's partners and its instructions, without the cost of its terms.
struct Pairing {
  std::vector<int> inputs, outputs;
  int64_t instructions = std::numeric_limits<int64_t>::max();
};

} // namespace

static Pairing bestPairing(const Table &matrix) {
  Pairing best;
  for (const std::vector<int> &outputs : pairings(matrix.rows))
    for (const std::vector<int> &inputs : pairings(matrix.columns)) {
      int64_t count = countButterflies(inputs) + countButterflies(outputs);
      forEachRow(matrix, inputs, outputs,
                 [&](int, llvm::ArrayRef<double> factors) {
                   count += matrix.columns - llvm::count(factors, 0.0) -
                            llvm::is_contained(factors, 1.0);
                 });
      if (count < best.instructions)
        best = {inputs, outputs, count};
    }
  return best;
}

LinePlan nekc::planWithoutButterflies(const Table &matrix) {
  return planWith(matrix, pairings(matrix.columns).front(),
                  pairings(matrix.rows).front());
}

LinePlan nekc::planLine(const Table &matrix) {
  Pairing best = bestPairing(matrix);
  return planWith(matrix, best.inputs, best.outputs);
}

Table nekc::submatrix(const Table &table, llvm::ArrayRef<int> columns,
                      bool transposed) {
  int count = static_cast<int>(columns.size());
  Table result =
      transposed ? Table(count, table.rows) : Table(table.rows, count);
  for (int row : llvm::seq(table.rows))
    for (int column : llvm::seq(count))
      (transposed ? result(column, row) : result(row, column)) =
          table(row, columns[column]);
  return result;
}

int64_t nekc::estimateCost(const Sweep &sweep) {
  int64_t results = llvm::product_of(sweep.lines.resultShape);
  int64_t cost = results;
  if (sweep.lines.groups.empty())
    cost += results / sweep.table.rows * bestPairing(sweep.table).instructions;
  for (const LineGroup &group : sweep.lines.groups)
    cost +=
        group.count *
        bestPairing(submatrix(sweep.table, group.columns, false)).instructions;
  return cost;
}

int64_t nekc::estimateCost(llvm::ArrayRef<llvm::ArrayRef<Sweep>> chains) {
  std::vector<llvm::ArrayRef<Sweep>> counted;
  int64_t cost = 0;
  for (llvm::ArrayRef<Sweep> chain : chains)
    for (size_t length : llvm::seq_inclusive<size_t>(1, chain.size())) {
      llvm::ArrayRef<Sweep> prefix = chain.take_front(length);
      if (llvm::is_contained(counted, prefix))
        continue;
      counted.push_back(prefix);
      cost += estimateCost(prefix.back());
    }
  return cost;
}

namespace {

struct RowPattern {
  int row = 0;
  llvm::BitVector nonzeros;
  int64_t count = 0;
};

} // namespace

/// The fullest of the rows that add the fewest columns to those `taken`.
static size_t bestFit(llvm::ArrayRef<RowPattern> rows,
                      const llvm::BitVector &taken) {
  size_t best = 0;
  int64_t lowest = std::numeric_limits<int64_t>::max();
  llvm::BitVector added;
  for (auto [index, pattern] : llvm::enumerate(rows)) {
    if (-pattern.count >= lowest)
      continue;
    added = pattern.nonzeros;
    added.reset(taken);
    if (int64_t score = 4 * int64_t{added.count()} - pattern.count;
        score < lowest)
      std::tie(best, lowest) = std::pair(index, score);
  }
  return best;
}

std::vector<int> nekc::clusterRows(const Table &matrix, int height) {
  std::vector<RowPattern> left;
  for (int row : llvm::seq(matrix.rows)) {
    llvm::BitVector nonzeros(matrix.columns);
    for (int column : llvm::seq(matrix.columns))
      nonzeros[column] = matrix(row, column) != 0;
    left.push_back({row, nonzeros, nonzeros.count()});
  }
  std::vector<int> order;
  llvm::BitVector taken;
  while (!left.empty()) {
    // The fullest row starts a block, and the fullest that fit best join it.
    bool starts = order.size() % height == 0;
    auto next =
        starts ? std::ranges::max_element(left, {}, &RowPattern::count)
               : left.begin() + static_cast<ptrdiff_t>(bestFit(left, taken));
    if (starts)
      taken.clear();
    taken |= next->nonzeros;
    order.push_back(next->row);
    left.erase(next);
  }
  return order;
}
