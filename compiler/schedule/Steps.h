// The code that a schedule's steps become.

#ifndef NEKC_SCHEDULE_STEPS_H
#define NEKC_SCHEDULE_STEPS_H

#include "schedule/Arguments.h"
#include "schedule/Pacer.h"
#include "schedule/Scratch.h"

namespace nekc::schedule {

/// What the steps of one batch share.
struct StepContext {
  LaneBuilder &builder;
  Arguments &arguments;
  Pacer &pacer;
  SweepPlans &plans;
  const Scratch &scratch;
  bool plain = false;
  /// Private memory for each tensor that some step has carried in.
  llvm::DenseMap<mlir::Value, View> carried =
      llvm::DenseMap<mlir::Value, View>();
};

/// All steps, one after another, in their loops.
void emitSchedule(const StepContext &context, const Schedule &schedule);

/// Whether any lane needs another step.
mlir::Value isLive(const StepContext &context, nir::IterateOp iteration);

/// `indices` has the position along each axis that is not unrolled, and null
/// for the others.
void emitStraightLine(const StepContext &context, const Schedule::Step &step,
                      llvm::ArrayRef<mlir::Value> indices);

/// A step with loops of its own, from scratch to scratch. It does its own
/// pacing.
void emitLoopedSweeps(const StepContext &context, const Schedule::Step &step);

/// One entry of a sweep's result, by a loop over the terms that a table lists
/// for it. The sweep's table must be constant.
void emitSweepEntry(const StepContext &context, nir::SweepOp op,
                    mlir::Value entry);

/// A pointwise function at one point.
llvm::SmallVector<mlir::Value>
emitPointwise(LaneBuilder &builder, nir::PointwiseOp op,
              llvm::ArrayRef<mlir::Value> inputs);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_STEPS_H
