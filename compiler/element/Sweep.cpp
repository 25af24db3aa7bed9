// Building sweeps along axes, and counting their work.

#include "element/Sweep.h"

#include <algorithm>
#include <utility>

using namespace nekc;

Sweep nekc::sweepAlong(Table table, int axis, std::vector<int> inputShape) {
  inputShape[axis] = table.rows;
  return {std::move(table), {std::move(inputShape), axis, {}}};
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
