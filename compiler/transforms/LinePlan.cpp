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

static LinePlan planWith(Table matrix, const std::vector<int> &inputs,
                         const std::vector<int> &outputs) {
  for (int row : llvm::seq(matrix.rows))
    if (row < outputs[row])
      for (int column : llvm::seq(matrix.columns))
        halveButterfly(matrix(row, column), matrix(outputs[row], column));

  LinePlan plan = {inputs, outputs, {}};
  for (int row : llvm::seq(matrix.rows)) {
    std::vector<LinePlan::Term> &terms = plan.rows.emplace_back();
    for (int column : llvm::seq(matrix.columns)) {
      if (column < inputs[column])
        halveButterfly(matrix(row, column), matrix(row, inputs[column]));
      if (matrix(row, column) != 0)
        terms.push_back({column, matrix(row, column)});
    }
  }
  return plan;
}

LinePlan nekc::planWithoutButterflies(const Table &matrix) {
  return planWith(matrix, pairings(matrix.columns).front(),
                  pairings(matrix.rows).front());
}

LinePlan nekc::planLine(const Table &matrix) {
  LinePlan best;
  int64_t fewest = std::numeric_limits<int64_t>::max();
  for (const std::vector<int> &outputs : pairings(matrix.rows))
    for (const std::vector<int> &inputs : pairings(matrix.columns)) {
      LinePlan plan = planWith(matrix, inputs, outputs);
      if (plan.instructions() < fewest) {
        fewest = plan.instructions();
        best = std::move(plan);
      }
    }
  return best;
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
    cost += results / sweep.table.rows * planLine(sweep.table).instructions();
  for (const LineGroup &group : sweep.lines.groups)
    cost +=
        group.count *
        planLine(submatrix(sweep.table, group.columns, false)).instructions();
  return cost;
}

int64_t nekc::estimateCost(const std::vector<Chain> &chains) {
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

std::vector<int> nekc::clusterRows(const Table &matrix, int height) {
  std::vector<std::pair<int, llvm::BitVector>> left;
  for (int row : llvm::seq(matrix.rows)) {
    llvm::BitVector &pattern = left.emplace_back(row, matrix.columns).second;
    for (int column : llvm::seq(matrix.columns))
      pattern[column] = matrix(row, column) != 0;
  }
  std::vector<int> order;
  llvm::BitVector taken, added;
  while (!left.empty()) {
    // The fullest row starts a block, and the fullest that fit best join it.
    bool starts = order.size() % height == 0;
    auto next = std::ranges::min_element(left, {}, [&](const auto &entry) {
      added = entry.second;
      added.reset(taken);
      return (starts ? 0 : 4 * int64_t{added.count()}) - entry.second.count();
    });
    if (starts)
      taken.clear();
    taken |= next->second;
    order.push_back(next->first);
    left.erase(next);
  }
  return order;
}
