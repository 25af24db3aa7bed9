// The sparsity of a matrix operator, and where its elements' entries go.

#include "assembly/SparsityPattern.h"

#include "base/Descriptor.h"
#include "base/Error.h"
#include "device/Digest.h"

#include <limits>
#include <numeric>
#include <utility>

namespace nek {

namespace {

/// Of rows, columns and nonzeros: row starts and columns have 32 bits.
constexpr int64_t kMaxCount = std::numeric_limits<int32_t>::max();

/// A part's element matrices. The first two are [element][local index].
struct Matrices {
  std::vector<int32_t> rows;
  std::vector<int32_t> columns;
  int64_t height = 0;
  int64_t width = 0;
  /// Not initialised, so that the threads touch it first.
  std::unique_ptr<int32_t[]> places; // NOLINT(modernize-avoid-c-arrays)
};

/// A row of an element's matrix.
struct LocalRow {
  const int32_t *columns;
  int32_t *places;
  int64_t width;
};

/// Each element's entries in a vector, [element][function][component][dof].
std::vector<int32_t> entriesOf(const State &state, const ElementSet &elementSet,
                               std::span<const int64_t> functions) {
  const int64_t each = localValues(state.module, elementSet.block(), functions);
  std::vector<int32_t> entries(elementSet.count() * each);
  int64_t start = 0;
  for (const Layout &layout : layoutsOf(state, functions)) {
    const std::vector<int32_t> dofs = elementSet.readDofs(layout.space);
    const int64_t local = elementSet.localDofs(layout.space);
    for (int64_t c = 0; c < layout.components; ++c, start += local)
      for (int64_t e = 0; e < elementSet.count(); ++e)
        for (int64_t i = 0; i < local; ++i)
          entries[e * each + start + i] =
              static_cast<int32_t>(layout.at(dofs[e * local + i], c));
  }
  return entries;
}

/// The local rows that add to each row of the matrix.
class Incidence {
public:
  Incidence(std::span<Matrices> parts, int64_t rows) : starts(rows + 2) {
    // Counted one place late, so that filling leaves the starts in place.
    for (const Matrices &part : parts)
      for (int32_t row : part.rows)
        ++starts[row + int64_t{2}];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    locals.resize(starts.back());
    for (Matrices &part : parts)
      for (int64_t i = 0; i < std::ssize(part.rows); ++i)
        locals[starts[part.rows[i] + 1]++] = {
            part.columns.data() + i / part.height * part.width,
            part.places.get() + i * part.width, part.width};
  }

  std::span<const LocalRow> of(int64_t row) const {
    return view(locals.data() + starts[row], starts[row + 1] - starts[row]);
  }

  /// Calls `body` on each column of a row, with repeats.
  template <typename Body>
  void forEachColumn(int32_t row, bool withDiagonal, const Body &body) const {
    if (withDiagonal)
      body(row);
    for (const LocalRow &local : of(row))
      for (int32_t column : view(local.columns, local.width))
        body(column);
  }

private:
  std::vector<int64_t> starts;
  std::vector<LocalRow> locals;
};

} // namespace

SparsityPattern::Key
SparsityPattern::keyOf(const State &state, const nek_operator &op,
                       std::span<const ElementSet> elementSets) {
  auto keysOf = [&](std::span<const int64_t> functions) {
    std::vector<FunctionKey> keys;
    for (const Layout &layout : layoutsOf(state, functions)) {
      keys.push_back({layout.dofs, layout.components, layout.step(), {}});
      for (const ElementSet &elementSet : elementSets)
        keys.back().byPart.push_back(elementSet.dofsKey(layout.space));
    }
    return keys;
  };
  return {keysOf(outputsOf(op)), keysOf(columnsOf(op))};
}

SparsityPattern::SparsityPattern(const State &state, const nek_operator &op,
                                 std::span<const ElementSet> elementSets,
                                 Key key)
    : key(std::move(key)), columnCount(vectorSize(state, columnsOf(op))) {
  auto requireFewer = [&](int64_t count, const char *what) {
    if (count > kMaxCount)
      fail(NEK_ERROR_UNSUPPORTED, "the sparse matrix of operator `", op.name,
           "` would have more than ", kMaxCount, " ", what,
           "; apply the operator without its matrix, or split the mesh");
  };
  const int64_t rows = vectorSize(state, outputsOf(op));
  requireFewer(rows, "rows");
  requireFewer(columnCount, "columns");

  std::vector<Matrices> parts;
  int64_t entries = 0;
  for (const ElementSet &elementSet : elementSets) {
    Matrices &part = parts.emplace_back();
    part.rows = entriesOf(state, elementSet, outputsOf(op));
    part.columns = entriesOf(state, elementSet, columnsOf(op));
    part.height = localValues(state.module, elementSet.block(), outputsOf(op));
    part.width = localValues(state.module, elementSet.block(), columnsOf(op));
    const int64_t size = std::ssize(part.rows) * part.width;
    part.places.reset(new int32_t[size]);
    entries += size;
  }
  const Incidence incidence(parts, rows);
  const bool withDiagonal = isSquare(state.module, op);

  // A thread marks columns in an array of its own, which must not outgrow its
  // share of the work.
  const Team &team = state.device.team;
  const int64_t tasks = std::clamp<int64_t>(entries / (columnCount + 1), 1,
                                            team.sizeFor(entries, 1));
  auto forEachRow = [&](const auto &body) {
    team.run(tasks, [&](int64_t task) {
      std::vector<int32_t> marks(columnCount, -1);
      for (int64_t row = rows * task / tasks; row < rows * (task + 1) / tasks;
           ++row)
        body(static_cast<int32_t>(row), marks);
    });
  };

  // Here a column's mark is the last row that had it.
  rowStarts.resize(rows + 1);
  forEachRow([&](int32_t row, std::vector<int32_t> &marks) {
    int32_t count = 0;
    incidence.forEachColumn(row, withDiagonal, [&](int32_t column) {
      count += std::exchange(marks[column], row) != row ? 1 : 0;
    });
    rowStarts[row + 1] = count;
  });
  requireFewer(std::reduce(rowStarts.begin(), rowStarts.end(), int64_t{0}),
               "nonzeros");
  std::partial_sum(rowStarts.begin(), rowStarts.end(), rowStarts.begin());

  // And here it is the column's last place among the values.
  columns.resize(rowStarts.back());
  forEachRow([&](int32_t row, std::vector<int32_t> &marks) {
    const int32_t begin = rowStarts[row];
    int32_t end = begin;
    incidence.forEachColumn(row, withDiagonal, [&](int32_t column) {
      if (std::exchange(marks[column], begin) < begin)
        columns[end++] = column;
    });
    std::sort(columns.begin() + begin, columns.begin() + end);
    for (int32_t place = begin; place < end; ++place)
      marks[columns[place]] = place;
    for (const LocalRow &local : incidence.of(row))
      for (int64_t j = 0; j < local.width; ++j)
        local.places[j] = marks[local.columns[j]];
  });

  for (Matrices &part : parts) {
    places.push_back(
        Buffer::copyOf(state.device, view(part.places.get(),
                                          std::ssize(part.rows) * part.width)));
    part.places.reset();
  }
}

uint64_t SparsityPattern::digest() const {
  return digestOf(std::as_bytes(std::span(rowStarts)), 0) +
         digestOf(std::as_bytes(std::span(columns)), std::ssize(rowStarts));
}

int32_t SparsityPattern::diagonalOf(int32_t row) const {
  auto found = std::lower_bound(columns.begin() + rowStarts[row],
                                columns.begin() + rowStarts[row + 1], row);
  return static_cast<int32_t>(found - columns.begin());
}

} // namespace nek
