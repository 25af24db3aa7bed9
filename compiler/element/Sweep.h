// Linear maps written as small matrices applied along lines of an array.

#ifndef NEKC_ELEMENT_SWEEP_H
#define NEKC_ELEMENT_SWEEP_H

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace nekc {

/// A row-major matrix.
template <typename Number>
struct BasicTable {
  int rows = 0;
  int columns = 0;
  std::vector<Number> values;

  BasicTable() = default;
  BasicTable(int rows, int columns)
      : rows(rows), columns(columns),
        values(static_cast<size_t>(rows) * columns) {}

  Number &operator()(int row, int column) {
    return values[(static_cast<size_t>(row) * columns) + column];
  }
  Number operator()(int row, int column) const {
    return values[(static_cast<size_t>(row) * columns) + column];
  }
  bool operator==(const BasicTable &) const = default;
};

template <typename Number>
BasicTable<Number> transposed(const BasicTable<Number> &table) {
  BasicTable<Number> result(table.columns, table.rows);
  for (int row = 0; row < table.rows; ++row)
    for (int column = 0; column < table.columns; ++column)
      result(column, row) = table(row, column);
  return result;
}

/// Entries that are zero in exact arithmetic are 0.0.
using Table = BasicTable<double>;

/// Lines that share some columns of a table. For each line l < count,
///   result[out[r] + l * outStep] +=
///       sum_c table(r, columns[c]) * input[in[c] + l * inStep].
/// Groups may overlap; the lines of one group do not.
struct LineGroup {
  std::vector<int> columns;
  std::vector<int> in;
  std::vector<int> out;
  int count = 1;
  int inStep = 0;
  int outStep = 0;

  bool operator==(const LineGroup &) const = default;
};

/// Where a table is applied: along one axis of an array, or on listed groups.
struct Lines {
  /// The row-major extents of the result.
  std::vector<int> resultShape;
  /// Counted from the slowest; used when there are no groups. The input then
  /// has the result's extents on all other axes.
  int axis = 0;
  std::vector<LineGroup> groups;

  bool operator==(const Lines &) const = default;
};

struct Sweep {
  Table table;
  Lines lines;

  bool operator==(const Sweep &) const = default;
};

/// Sweeps applied one after another.
using Chain = std::vector<Sweep>;

/// The sweep along one axis of an array with these extents.
Sweep sweepAlong(Table table, int axis, std::vector<int> inputShape);

/// The sweep that applies a table to the listed entries of its input, and fills
/// a result with these extents.
Sweep sweepFrom(Table table, std::vector<int> in, std::vector<int> resultShape);

/// The sweep that applies a table to all entries of an array.
Sweep denseSweep(Table table, std::span<const int> inputShape,
                 std::vector<int> resultShape);

/// The sweep with result[i] = input[sources[i]].
Sweep gatherSweep(std::span<const int> sources, std::vector<int> resultShape);

/// start, start + step, ...
std::vector<int> progression(int start, int count, int step = 1);

/// The chain that applies one table per direction to an array, first direction
/// first. That direction is the array's fastest.
Chain tensorProduct(std::vector<Table> tables);

/// The nonzero table entries that the chains apply, over all lines. First
/// sweeps that several chains share count once.
int64_t multiplyAdds(std::span<const Chain> chains);

} // namespace nekc

#endif // NEKC_ELEMENT_SWEEP_H
