// A sweep with a loop for each group of lines. A line is unrolled, or if it is
// large is a register-blocked loop over a table.

#include "schedule/LineEmitter.h"
#include "schedule/Steps.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;
using namespace nekc::nir;

/// With their inputs and a factor, they fill sixteen registers.
static constexpr int kMaxSums = 12;

namespace {

/// out = init + matrix * in
struct Line {
  View in, init, out;
};

/// Rows in blocks, each with the columns in which any of its rows is not zero.
struct RowBlocks {
  RowBlocks(const Table &matrix, ArrayRef<int> rows, int height)
      : rows(rows),
        count(rows.empty() ? 0 : static_cast<int>(rows.size()) / height),
        height(height) {
    for (int block : llvm::seq(count)) {
      ArrayRef<int> own = rows.slice(size_t{1} * block * height, height);
      for (int column : llvm::seq(matrix.columns)) {
        if (llvm::all_of(own,
                         [&](int row) { return matrix(row, column) == 0; }))
          continue;
        columns.push_back(column);
        for (int row : own)
          values.push_back(matrix(row, column));
      }
      starts.push_back(static_cast<int>(columns.size()));
    }
  }

  /// Each column takes a multiply-add a row, and two loads besides.
  int64_t cost() const { return std::ssize(columns) * (height + 2); }

  std::vector<int> rows;
  int count, height;
  std::vector<int> starts = {0};
  std::vector<int> columns;
  std::vector<double> values;
};

/// The nonzeros of a matrix, row by row. Term k of all rows lie together, as
/// neighbouring threads read them.
struct TermList {
  explicit TermList(int64_t rows)
      : counts(rows), sources(rows), factors(rows) {}

  void add(int64_t row, int64_t source, double factor) {
    if (factor == 0)
      return;
    size_t first = counts[row]++ * counts.size();
    sources.resize(std::max(sources.size(), first + counts.size()));
    factors.resize(sources.size());
    sources[first + row] = static_cast<int>(source);
    factors[first + row] = factor;
  }

  std::vector<int> counts, sources;
  std::vector<double> factors;
};

class LoopedSweep {
public:
  LoopedSweep(const StepContext &context, ArrayRef<Operation *> ops)
      : context(context), builder(context.builder),
        plan(context.plans[cast<SweepOp>(ops[0])]),
        written(entryCount(ops[0]->getResult(0).getType())) {
    for (auto op : llvm::map_range(ops, llvm::CastTo<SweepOp>))
      wholes.push_back({flat(op.getInput()), flat(op.getInit()), flat(op)});
  }

  void emit(int64_t instructions) {
    int64_t total = std::max<int64_t>(plan.instructions(), 1);
    for (const Group &group : plan.groups) {
      // Where groups overlap, the later one adds to the result.
      SmallVector<int> targets;
      group.forEachLine([&](int64_t, int64_t shift) {
        for (int out : group.out)
          targets.push_back(out + static_cast<int>(shift));
      });
      SmallVector<Line> lines = wholes;
      if (llvm::any_of(targets, [&](int index) { return written[index]; })) {
        initialize(targets);
        for (Line &line : lines)
          line.init = line.out;
      }
      for (int index : targets)
        written.set(index);
      share =
          instructions * group.lineCount() * group.plan.instructions() / total;
      emitLines(group, group.repeats, lines, builder.integer(0));
    }
    initialize(
        llvm::to_vector(llvm::seq<int>(static_cast<int>(written.size()))));
  }

private:
  View flat(Value tensor) {
    return tensor ? context.scratch.flatViewOf(builder, tensor) : View();
  }

  Value read(const View &view, Value index) {
    return builder.read(builder.shift(view, index));
  }

  void write(Value entry, const View &view, Value index) {
    builder.write(entry, builder.shift(view, index));
  }

  /// Gives those entries that nothing has written their initial value.
  void initialize(ArrayRef<int> indices) {
    auto fresh =
        llvm::filter_to_vector(indices, [&](int i) { return !written[i]; });
    builder.repeat(std::ssize(fresh), [&](Value position) {
      Value index = builder.lookUp(fresh, position);
      for (const Line &whole : wholes)
        write(read(whole.init, index), whole.out, index);
    });
  }

  void emitLines(const Group &group, ArrayRef<Group::Repeat> repeats,
                 ArrayRef<Line> lines, Value trip) {
    if (repeats.empty())
      return context.plain || plan.isLarge()
                 ? emitBlocked(group, lines, trip)
                 : emitUnrolled(group, lines.front(), trip);
    const Group::Repeat &repeat = repeats.front();
    builder.repeat(repeat.count, [&](Value index) {
      Value inShift = builder.times(index, repeat.inStep),
            outShift = builder.times(index, repeat.outStep);
      auto shifted = llvm::map_to_vector(lines, [&](const Line &line) {
        return Line{builder.shift(line.in, inShift),
                    builder.shift(line.init, outShift),
                    builder.shift(line.out, outShift)};
      });
      emitLines(group, repeats.drop_front(), shifted,
                builder.plus(builder.times(trip, repeat.count), index));
    });
  }

  void emitUnrolled(const Group &group, const Line &line, Value trip) {
    context.pacer.begin(trip, group.lineCount(), share);
    auto reader = [&](const View &tensor, const std::vector<int> &indices) {
      return [&](int position) {
        return read(tensor, builder.integer(indices[position]));
      };
    };
    LineEmitter emitter(builder, context.pacer, plan, group,
                        reader(line.in, group.in),
                        reader(line.init, group.out));
    auto store = [&](int row) {
      write(emitter.output(row), line.out, builder.integer(group.out[row]));
    };
    for (int row : llvm::seq(group.matrix.rows)) {
      if (emitter.partner(row) >= row)
        store(row);
      if (emitter.partner(row) > row)
        store(emitter.partner(row));
    }
    context.pacer.finish();
  }

  void emitBlocked(const Group &group, ArrayRef<Line> lines, Value trip) {
    int rows = group.matrix.rows;
    auto split = [&](int height) {
      std::vector<int> order = context.plain || !plan.isConstant
                                   ? progression(0, rows)
                                   : clusterRows(group.matrix, height);
      return std::pair(
          RowBlocks(group.matrix, ArrayRef(order).drop_back(rows % height),
                    height),
          RowBlocks(group.matrix, ArrayRef(order).take_back(rows % height),
                    rows % height));
    };
    auto best = split(
        context.plain ? 1
                      : std::min(8, kMaxSums / static_cast<int>(lines.size())));
    if (auto low = split(4); !context.plain && best.first.height > 4 &&
                             low.first.cost() + low.second.cost() <
                                 best.first.cost() + best.second.cost())
      best = std::move(low);

    for (const RowBlocks *blocks : {&best.first, &best.second})
      builder.repeat(blocks->count, [&](Value block) {
        context.pacer.begin(
            builder.plus(builder.times(trip, blocks->count), block),
            group.lineCount() * blocks->count,
            share * blocks->count * blocks->height / rows);
        context.pacer.finish();
        emitBlock(group, lines, *blocks, block);
      });
  }

  void emitBlock(const Group &group, ArrayRef<Line> lines,
                 const RowBlocks &blocks, Value block) {
    // The sums are by row, then line.
    SmallVector<Value> places, targets, sums;
    auto outs = llvm::map_to_vector(blocks.rows,
                                    [&](int row) { return group.out[row]; });
    for (int row : llvm::seq(blocks.height)) {
      places.push_back(builder.plus(builder.times(block, blocks.height), row));
      targets.push_back(builder.lookUp(outs, places[row]));
      for (const Line &line : lines)
        sums.push_back(read(line.init, targets[row]));
    }

    auto addColumn = [&](Value position) {
      auto inputs = llvm::map_to_vector(lines, [&](const Line &line) {
        View scalars = line.in;
        auto sources = llvm::map_to_vector(
            blocks.columns,
            [&, pitch = std::exchange(scalars.pitch, 1)](int column) {
              return static_cast<int>(group.in[column] * pitch);
            });
        return read(scalars, builder.lookUp(sources, position));
      });
      // Either the packed factors of this column, or its number.
      Value column =
          plan.isConstant
              ? builder.advance(builder.constantArray(blocks.values),
                                builder.scalarType(),
                                builder.times(position, blocks.height))
              : builder.lookUp(blocks.columns, position);
      for (int row : llvm::seq(blocks.height)) {
        Value factor =
            plan.isConstant
                ? builder.loadUniform(column, builder.integer(row))
                : loadMatrixEntry(builder, plan, group,
                                  builder.lookUp(blocks.rows, places[row]),
                                  column);
        for (auto [sum, input] :
             llvm::zip(llvm::drop_begin(sums, row * lines.size()), inputs))
          sum = builder.add(sum, builder.multiply(input, factor));
      }
    };
    if (!blocks.columns.empty()) {
      Value starts = builder.constantArray(blocks.starts);
      Value begin = builder.loadIndex(starts, block);
      builder.accumulate(begin,
                         builder.loadIndex(starts, builder.plus(block, 1)),
                         sums, addColumn);
    }
    for (auto [index, sum] : llvm::enumerate(sums))
      write(sum, lines[index % lines.size()].out,
            targets[index / lines.size()]);
  }

  const StepContext &context;
  LaneBuilder &builder;
  const SweepPlan &plan;
  /// One for each sweep.
  SmallVector<Line> wholes;
  BitVector written;
  /// The present group's part of the sweep's instructions.
  int64_t share = 0;
};

} // namespace

void schedule::emitLoopedSweeps(const StepContext &context,
                                const Schedule::Step &step) {
  auto op = cast<SweepOp>(step.ops[0]);
  // One short loop compiles much faster than one for each group.
  if (context.plain && context.plans[op].isConstant && !op.getAxis())
    return context.builder.repeat(entryCount(op.getType()), [&](Value entry) {
      emitSweepEntry(context, op, entry);
    });
  LoopedSweep(context, step.ops).emit(step.instructions);
}

void schedule::emitSweepEntry(const StepContext &context, SweepOp op,
                              Value entry) {
  // Along an axis all lines share one list; otherwise the whole map is listed.
  const SweepPlan &plan = context.plans[op];
  LaneBuilder &builder = context.builder;
  int64_t rows =
      op.getAxis() ? plan.groups[0].matrix.rows : entryCount(op.getType());
  TermList list(rows);
  Value row = entry, start = builder.integer(0);
  if (op.getAxis()) {
    const Group &group = plan.groups[0];
    for (int out : llvm::seq(group.matrix.rows))
      for (auto [column, in] : llvm::enumerate(group.in))
        list.add(out, in, group.matrix(out, static_cast<int>(column)));
    const Group::Repeat &outer = group.repeats[0], &inner = group.repeats[1];
    row = builder.remainder(builder.quotient(entry, inner.count), rows);
    start = builder.plus(
        builder.times(builder.quotient(entry, outer.outStep), outer.inStep),
        builder.remainder(entry, inner.count));
  } else {
    plan.forEachTerm([&](int64_t out, int64_t in, double factor) {
      list.add(out, in, factor);
    });
  }

  auto at = [&](Value tensor, Value index) {
    return tensor ? builder.shift(context.scratch.flatViewOf(builder, tensor),
                                  index)
                  : View();
  };
  LaneBuilder::Values sum = {builder.read(at(op.getInit(), entry))};
  builder.accumulate(
      builder.integer(0), builder.lookUp(list.counts, row), sum,
      [&](Value term) {
        Value position = builder.plus(builder.times(term, rows), row);
        Value input = builder.read(
            at(op.getInput(),
               builder.plus(start, builder.lookUp(list.sources, position))));
        Value factor =
            builder.loadUniform(builder.constantArray(list.factors), position);
        sum[0] = builder.add(sum[0], builder.multiply(input, factor));
      });
  builder.write(sum[0], at(op, entry));
}
