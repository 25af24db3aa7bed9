// The two kinds of code that a schedule's steps become.

#ifndef NEKC_CPU_STEPS_H
#define NEKC_CPU_STEPS_H

#include "cpu/Prefetcher.h"
#include "cpu/Scratch.h"

namespace nekc::cpu {

/// What the steps of one batch share.
struct StepContext {
  SimdBuilder &builder;
  Prefetcher &prefetcher;
  SweepPlans &plans;
  const Scratch &scratch;
  /// A number from outside the loop, in every lane.
  llvm::function_ref<mlir::Value(mlir::Value)> uniform;
  bool plain = false;
};

/// `indices` has the induction variable of each axis that a loop runs over, and
/// null for the others.
void emitStraightLine(const StepContext &context,
                      llvm::ArrayRef<mlir::Operation *> ops,
                      llvm::ArrayRef<mlir::Value> indices);

/// A whole sweep, from scratch to scratch. It accounts for its own prefetches.
void emitLoopedSweep(const StepContext &context, nir::SweepOp op,
                     int64_t instructions);

} // namespace nekc::cpu

#endif // NEKC_CPU_STEPS_H
