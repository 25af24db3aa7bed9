// Building sweeps, and counting their work.

#include "element/Sweep.h"

#include <algorithm>
#include <utility>

using namespace nekc;

Sweep nekc::sweepAlong(Table table, int axis, std::vector<int> inputShape) {
  inputShape[axis] = table.rows;
  return {std::move(table), {std::move(inputShape), axis, {}}};
}

std::vector<int> nekc::progression(int start, int count, int step) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i)
    values[i] = start + (i * step);
  return values;
}

Sweep nekc::sweepFrom(Table table, std::vector<int> in,
                      std::vector<int> resultShape) {
  LineGroup group = {progression(0, table.columns), std::move(in),
                     progression(0, table.rows)};
  return {std::move(table), {std::move(resultShape), 0, {std::move(group)}}};
}

Sweep nekc::denseSweep(Table table, std::span<const int> inputShape,
                       std::vector<int> resultShape) {
  if (inputShape.size() == 1 && resultShape.size() == 1)
    return sweepAlong(std::move(table), 0, std::move(resultShape));
  std::vector<int> all = progression(0, table.columns);
  return sweepFrom(std::move(table), std::move(all), std::move(resultShape));
}

Sweep nekc::gatherSweep(std::span<const int> sources,
                        std::vector<int> resultShape) {
  Sweep sweep = {Table(1, 1), {std::move(resultShape), 0, {}}};
  sweep.table(0, 0) = 1;
  // One group per run of sources that ascend in equal steps.
  std::vector<LineGroup> &groups = sweep.lines.groups;
  for (int i = 0; i < std::ssize(sources); ++i) {
    int step = i == 0 ? 0 : sources[i] - sources[i - 1];
    if (step > 0 &&
        (groups.back().count == 1 || groups.back().inStep == step)) {
      groups.back().inStep = step;
      ++groups.back().count;
    } else {
      groups.push_back({{0}, {sources[i]}, {i}, 1, 0, 1});
    }
  }
  return sweep;
}

Chain nekc::tensorProduct(std::vector<Table> tables) {
  std::vector<int> shape;
  for (const Table &table : tables)
    shape.insert(shape.begin(), table.columns);
  Chain chain;
  int axis = static_cast<int>(shape.size());
  for (Table &table : tables) {
    chain.push_back(sweepAlong(std::move(table), --axis, shape));
    shape = chain.back().lines.resultShape;
  }
  return chain;
}

static int64_t multiplyAddsOf(const Sweep &sweep) {
  const auto &[table, lines] = sweep;
  int64_t count = 0;
  if (lines.groups.empty()) {
    count = std::ssize(table.values) - std::ranges::count(table.values, 0.0);
    for (int axis = 0; axis < std::ssize(lines.resultShape); ++axis)
      if (axis != lines.axis)
        count *= lines.resultShape[axis];
  }
  for (const LineGroup &group : lines.groups)
    for (int row = 0; row < table.rows; ++row)
      for (int column : group.columns)
        count += table(row, column) != 0 ? group.count : 0;
  return count;
}

int64_t nekc::multiplyAdds(std::span<const Chain> chains) {
  int64_t count = 0;
  for (size_t i = 0; i < chains.size(); ++i) {
    auto firstOwn = chains[i].begin();
    for (const Chain &earlier : chains.first(i))
      firstOwn =
          std::max(firstOwn, std::ranges::mismatch(chains[i], earlier).in1);
    for (const Sweep &sweep : std::span(firstOwn, chains[i].end()))
      count += multiplyAddsOf(sweep);
  }
  return count;
}
