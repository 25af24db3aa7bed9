#include "gpu/Phases.h"

#include "dialect/Pointwise.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::nir;

/// A thread holds no longer line in its registers.
static constexpr int64_t kMaxLineLength = 24;
/// A line of a costlier pointwise function makes too much code.
static constexpr int64_t kMaxPointwiseLine = 2500;

static Deal dealOf(Operation *op, schedule::SweepPlans &plans) {
  Deal entries = {std::nullopt, entryShape(op->getResult(0).getType())};
  uint32_t axis = 0;
  if (auto sweep = dyn_cast<SweepOp>(op)) {
    entries.alone = op;
    if (!sweep.getAxis() || plans[sweep].isLarge() ||
        llvm::any_of(sweep.getTable().getType().getShape(),
                     [](int64_t extent) { return extent > kMaxLineLength; }))
      return entries;
    axis = *sweep.getAxis();
  } else if (auto pointwise = dyn_cast<PointwiseOp>(op);
             entries.lines[0] > kMaxLineLength ||
             (pointwise &&
              entries.lines[0] * costPerPoint(pointwise) > kMaxPointwiseLine)) {
    return entries;
  }
  entries.lines[axis] = 1;
  return {axis, entries.lines};
}

/// Moves each operation to the last phase that it can join, so that little is
/// held between phases: a derivative, say, goes where it is used.
static void delay(std::vector<Phase> &phases) {
  DenseMap<Operation *, size_t> phaseOf;
  for (size_t index : llvm::reverse(llvm::seq(phases.size()))) {
    Phase &phase = phases[index];
    for (Operation *op : llvm::to_vector(llvm::reverse(phase.ops))) {
      size_t last = phases.size() - 1;
      for (Operation *user : op->getUsers())
        last = std::min(last, phaseOf.lookup_or(user, index));
      while (phases[last].deal != phase.deal)
        --last;
      phaseOf[op] = last;
      if (last == index)
        continue;
      llvm::erase(phase.ops, op);
      phases[last].ops.insert(phases[last].ops.begin(), op);
    }
  }
  std::erase_if(phases, [](const Phase &phase) { return phase.ops.empty(); });
}

std::vector<Phase> cuda::orderInPhases(ArrayRef<Operation *> ops,
                                       schedule::SweepPlans &plans) {
  DenseMap<Operation *, Deal> waiting;
  for (Operation *op : ops)
    waiting[op] = dealOf(op, plans);
  auto isReady = [&](Operation *op) {
    return waiting.contains(op) &&
           llvm::none_of(op->getOperands(), [&](Value operand) {
             return waiting.contains(operand.getDefiningOp());
           });
  };

  std::vector<Phase> phases;
  while (!waiting.empty()) {
    // The slowest axis goes last, to gather as much as it can.
    const auto *next = llvm::find_if(ops, [&](Operation *op) {
      return isReady(op) && waiting.at(op).axis != 0U;
    });
    if (next == ops.end())
      next = llvm::find_if(ops, isReady);
    Phase phase = {waiting.at(*next), {}};
    for (Operation *op : ops)
      if (isReady(op) && waiting.at(op) == phase.deal) {
        phase.ops.push_back(op);
        waiting.erase(op);
      }
    phases.push_back(std::move(phase));
  }
  delay(phases);
  return phases;
}
