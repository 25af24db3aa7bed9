#include "schedule/Schedule.h"

#include "dialect/Pointwise.h"

#include <set>

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;
using namespace nekc::nir;

/// A loop whose body would take fewer instructions than this is unrolled; a
/// longer one too inside loops of few trips, where loops cost the most.
static constexpr int64_t kMaxUnrolledLoop = 130;
static constexpr int64_t kMaxUnrolledShortLoop = 220;
static constexpr int64_t kFewTrips = 4;
/// A costlier pointwise function gains nothing from sharing a sweep's line.
static constexpr int64_t kMaxInlinedPointwise = 48;

/// Four rows of each, their inputs and a factor fill sixteen registers.
static constexpr size_t kMaxSiblings = 3;
/// Among so many siblings or more, the next step is a full one.
static constexpr size_t kEvenlyShared = kMaxSiblings * kMaxSiblings;

using Ops = ArrayRef<Operation *>;

static SmallVector<int64_t> shapeOf(Operation *op) {
  return entryShape(op->getResult(0).getType());
}

static std::optional<uint32_t> sweptAxis(Operation *op) {
  auto sweep = dyn_cast<SweepOp>(op);
  return sweep ? sweep.getAxis() : std::nullopt;
}

/// The table, lines, input, initial value and result of a sweep.
using Kin = std::tuple<Value, Attribute, Type, Type, Type>;

static Kin kinOf(SweepOp op) {
  return {op.getTable(), op->getAttrDictionary(), op.getInput().getType(),
          op.getInit() ? op.getInit().getType() : Type(), op.getType()};
}

/// Whether two sweeps loop over one table in the same way, as those of a
/// function's components do.
static bool areSiblings(Operation *a, Operation *b, SweepPlans &plans) {
  auto first = cast<SweepOp>(a), second = cast<SweepOp>(b);
  return kinOf(first) == kinOf(second) && plans[first].isLarge() &&
         plans[second].isLarge();
}

namespace {

/// The operations whose operands are all there, by their positions.
class ReadyOps {
public:
  ReadyOps(Ops ops, SweepPlans &plans) : ops(ops), plans(plans) {}

  void add(size_t position) {
    for (Queue *queue : queuesOf(ops[position]))
      queue->insert(position);
  }

  /// A sibling of the last sweep; or a sweep along its axis, so that they share
  /// a line; or else the first. A large sweep waits, so that its siblings get
  /// ready.
  size_t take(SweepOp last) {
    Queue none;
    const std::array preferred = {
        last && plans[last].isLarge() ? &siblings[kinOf(last)] : &none,
        &alongAxis[last ? last.getAxis() : std::nullopt], &small, &large};
    const size_t position =
        *(*std::ranges::find_if_not(preferred, &Queue::empty))->begin();
    for (Queue *queue : queuesOf(ops[position]))
      queue->erase(position);
    return position;
  }

private:
  using Queue = std::set<size_t>;

  SmallVector<Queue *, 2> queuesOf(Operation *op) {
    auto sweep = dyn_cast<SweepOp>(op);
    if (!sweep)
      return {&small};
    if (plans[sweep].isLarge())
      return {&large, &siblings[kinOf(sweep)]};
    return {&small, &alongAxis[sweep.getAxis()]};
  }

  Ops ops;
  SweepPlans &plans;
  Queue small, large;
  std::map<std::optional<uint32_t>, Queue> alongAxis;
  DenseMap<Kin, Queue> siblings;
};

} // namespace

static SmallVector<Operation *> orderByAxis(Ops ops, SweepPlans &plans) {
  DenseMap<Operation *, size_t> positions;
  for (auto [position, op] : llvm::enumerate(ops))
    positions[op] = position;
  ReadyOps ready(ops, plans);
  SmallVector<int64_t> missing;
  for (auto [position, op] : llvm::enumerate(ops)) {
    missing.push_back(llvm::count_if(op->getOperands(), [&](Value operand) {
      return positions.contains(operand.getDefiningOp());
    }));
    if (missing.back() == 0)
      ready.add(position);
  }

  SmallVector<Operation *> ordered;
  SweepOp last;
  while (ordered.size() < ops.size()) {
    Operation *next = ordered.emplace_back(ops[ready.take(last)]);
    if (auto sweep = dyn_cast<SweepOp>(next))
      last = sweep;
    for (Operation *user : next->getUsers())
      if (auto found = positions.find(user);
          found != positions.end() && --missing[found->second] == 0)
        ready.add(found->second);
  }
  return ordered;
}

int64_t schedule::countInstructions(Ops ops, SweepPlans &plans) {
  int64_t count = 0;
  for (Operation *op : ops) {
    int64_t points = entryCount(op->getResult(0).getType());
    if (auto sweep = dyn_cast<SweepOp>(op))
      count += plans[sweep].instructions() + points / 2;
    else if (auto pointwise = dyn_cast<PointwiseOp>(op))
      count += points * (costPerPoint(pointwise) * 2 / 3 + 1);
    else
      count += points * op->getNumOperands();
  }
  return count;
}

void Schedule::addInRuns(Ops ops, function_ref<void(Ops)> add) {
  while (!ops.empty()) {
    Operation *parent = ops.front()->getParentOp();
    Ops run = ops.take_while(
        [&](Operation *op) { return op->getParentOp() == parent; });
    ops = ops.drop_front(run.size());
    auto iteration = dyn_cast<IterateOp>(parent);
    if (!iteration) {
      add(run);
      continue;
    }
    // The copies to the state wait until all else has read it.
    size_t first = steps.size(), copies = iteration.getNumResults();
    if (run.size() > copies)
      add(run.drop_back(copies));
    for (Operation *copy : run.take_back(copies))
      add(copy);
    for (Step &step : llvm::drop_begin(steps, first))
      step.loops.insert(step.loops.begin(), loops.size());
    loops.push_back({0, 1, first, steps.size() - 1, iteration});
  }
}

namespace {

class Scheduler {
public:
  explicit Scheduler(SweepPlans &plans) : plans(plans) {}

  Schedule buildPlain(Ops ops) {
    schedule.addInRuns(ops, [&](Ops run) {
      for (Operation *op : run)
        addAlone(op);
    });
    return std::move(schedule);
  }

  Schedule build(Ops ops, int64_t maxUnrolled) {
    schedule.addInRuns(ops, [&](Ops run) { add(run, maxUnrolled); });
    return std::move(schedule);
  }

private:
  void add(Ops ops, int64_t maxUnrolled) {
    if (instructions(ops) <= maxUnrolled &&
        llvm::none_of(ops, [&](Operation *op) { return isLarge(op); })) {
      addStep(ops);
    } else {
      forEachRun(
          orderByAxis(ops, plans),
          [&](Operation *op) {
            return hasOwnLoops(op) ? 0 : std::ssize(shapeOf(op));
          },
          [&](Ops run, int64_t rank) {
            if (rank > 0)
              return nest(run, 0, 1);
            addWithOwnLoops(run);
          });
    }
  }

  /// Splits a list wherever the key changes.
  static void forEachRun(Ops ops, function_ref<int64_t(Operation *)> keyOf,
                         function_ref<void(Ops, int64_t)> visit) {
    while (!ops.empty()) {
      int64_t key = keyOf(ops.front());
      Ops run = ops.take_while([&](Operation *op) { return keyOf(op) == key; });
      visit(run, key);
      ops = ops.drop_front(run.size());
    }
  }

  bool isLarge(Operation *op) {
    auto sweep = dyn_cast<SweepOp>(op);
    return sweep && plans[sweep].isLarge();
  }

  bool hasOwnLoops(Operation *op) {
    return isa<SweepOp>(op) && (!sweptAxis(op) || isLarge(op));
  }

  int64_t instructions(Ops ops) { return countInstructions(ops, plans); }

  /// Whether an operation is better off in a neighbouring sweep's unrolled
  /// line.
  static bool isLight(Operation *op) {
    auto pointwise = dyn_cast<PointwiseOp>(op);
    return pointwise ? costPerPoint(pointwise) <= kMaxInlinedPointwise
                     : isa<AddOp>(op);
  }

  void addStep(Ops ops, bool hasOwnLoops = false) {
    schedule.steps.push_back(
        {open, llvm::to_vector(ops), hasOwnLoops, instructions(ops)});
  }

  void inLoop(int axis, int64_t extent, function_ref<void()> body) {
    size_t index = schedule.loops.size();
    schedule.loops.push_back({axis, extent, schedule.steps.size()});
    open.push_back(index);
    body();
    open.pop_back();
    schedule.loops[index].lastStep = schedule.steps.size() - 1;
  }

  /// Siblings share a step, and so each load from their table.
  void addWithOwnLoops(Ops ops) {
    while (!ops.empty()) {
      size_t count = 1;
      while (count < std::min(ops.size(), kEvenlyShared) &&
             areSiblings(ops[0], ops[count], plans) &&
             llvm::none_of(
                 ops[count]->getOperands(),
                 [&](Value operand) {
                   return llvm::is_contained(ops.take_front(count),
                                             operand.getDefiningOp());
                 }))
        ++count;
      count = llvm::divideCeil(count, llvm::divideCeil(count, kMaxSiblings));
      addStep(ops.take_front(count), /*hasOwnLoops=*/true);
      ops = ops.drop_front(count);
    }
  }

  /// One operation in loops of its own.
  void addAlone(Operation *op, int axis = 0) {
    SmallVector<int64_t> shape = shapeOf(op);
    if (isa<SweepOp>(op) || axis == std::ssize(shape))
      return addStep(op, isa<SweepOp>(op));
    inLoop(axis, shape[axis], [&] { addAlone(op, axis + 1); });
  }

  /// Gives each run of operations that leave `axis` alone a loop over it, and
  /// goes on to the next axis. The open loops make `trips` trips.
  void nest(Ops ops, int axis, int64_t trips) {
    if (axis == std::ssize(shapeOf(ops.front())) ||
        instructions(ops) <=
            (trips <= kFewTrips ? kMaxUnrolledShortLoop : kMaxUnrolledLoop) *
                trips)
      return addStep(ops);

    // Runs with the extent of their loop, or 0 for those that sweep the axis.
    SmallVector<std::pair<Ops, int64_t>> runs;
    forEachRun(
        ops,
        [&](Operation *op) {
          return sweptAxis(op) == uint32_t(axis) ? 0 : shapeOf(op)[axis];
        },
        [&](Ops run, int64_t extent) {
          bool light = llvm::all_of(run, isLight) && run.size() < ops.size();
          if (light && llvm::any_of(ops, [&](Operation *op) {
                return sweptAxis(op) == uint32_t(axis);
              }))
            extent = 0;
          if (extent == 0 && !runs.empty() && runs.back().second == 0)
            runs.back().first = Ops(runs.back().first.begin(), run.end());
          else
            runs.emplace_back(run, extent);
        });

    for (auto [run, extent] : runs) {
      if (extent == 0)
        nest(run, axis + 1, trips);
      else
        inLoop(axis, extent, [&] { nest(run, axis + 1, trips * extent); });
    }
  }

  SweepPlans &plans;
  Schedule schedule;
  SmallVector<size_t> open;
};

} // namespace

Schedule schedule::buildSchedule(Ops ops, SweepPlans &plans,
                                 int64_t maxUnrolled) {
  return Scheduler(plans).build(ops, maxUnrolled);
}

Schedule schedule::buildPlainSchedule(Ops ops, SweepPlans &plans) {
  return Scheduler(plans).buildPlain(ops);
}
