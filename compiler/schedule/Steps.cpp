#include "schedule/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;

namespace {

/// The loops that are open.
struct Nest {
  SmallVector<Value> indices;
  Value trip;
  int64_t trips = 1;
  size_t depth = 0;
};

} // namespace

static void emitStep(const StepContext &context, const Schedule::Step &step,
                     const Nest &nest) {
  context.builder.setLoc(step.ops.front()->getLoc());
  if (step.hasOwnLoops)
    return emitLoopedSweeps(context, step);
  context.pacer.begin(nest.trip, nest.trips, step.instructions);
  emitStraightLine(context, step, nest.indices);
  context.pacer.finish();
}

Value schedule::isLive(const StepContext &context, nir::IterateOp iteration) {
  LaneBuilder &builder = context.builder;
  Value flags = arith::CmpFOp::create(
      builder, arith::CmpFPredicate::ONE,
      builder.read(context.scratch.viewOf(builder, iteration.getResult(0))),
      builder.number(0));
  if (builder.width() == 1)
    return flags;
  return vector::ReductionOp::create(builder, vector::CombiningKind::OR, flags);
}

static void emitSteps(const StepContext &context,
                      ArrayRef<Schedule::Loop> loops,
                      ArrayRef<Schedule::Step> steps, const Nest &nest) {
  LaneBuilder &builder = context.builder;
  while (!steps.empty()) {
    const Schedule::Step &step = steps.front();
    if (step.loops.size() == nest.depth) {
      emitStep(context, step, nest);
      steps = steps.drop_front();
      continue;
    }
    const Schedule::Loop &inner = loops[step.loops[nest.depth]];
    size_t count = inner.lastStep - inner.firstStep + 1;
    if (inner.iteration) {
      Nest deeper = nest;
      ++deeper.depth;
      builder.repeatWhile(
          nir::IterateOp(inner.iteration).getLimit(),
          [&] { return isLive(context, inner.iteration); },
          [&] { emitSteps(context, loops, steps.take_front(count), deeper); });
      steps = steps.drop_front(count);
      continue;
    }
    builder.repeat(inner.extent, [&](Value index) {
      Nest deeper = {
          nest.indices,
          builder.plus(builder.times(nest.trip, inner.extent), index),
          nest.trips * inner.extent, nest.depth + 1};
      deeper.indices.resize(inner.axis + 1);
      deeper.indices[inner.axis] = index;
      emitSteps(context, loops, steps.take_front(count), deeper);
    });
    steps = steps.drop_front(count);
  }
}

void schedule::emitSchedule(const StepContext &context,
                            const Schedule &schedule) {
  emitSteps(context, schedule.loops, schedule.steps,
            {{}, context.builder.integer(0)});
}
