// The order of an element's operations, and the loops that they share.

#ifndef NEKC_SCHEDULE_SCHEDULE_H
#define NEKC_SCHEDULE_SCHEDULE_H

#include "schedule/SweepPlan.h"

namespace nekc::schedule {

struct Schedule {
  /// A loop over one axis of all the tensors computed in it, or an iteration.
  struct Loop {
    int axis = 0;
    int64_t extent = 1;
    /// The steps inside it.
    size_t firstStep = 0, lastStep = 0;
    nir::IterateOp iteration = {};
  };

  /// Straight-line code, unrolled along the axes that no loop runs over; or
  /// sweeps that have loops of their own, over one table.
  struct Step {
    /// Indices of the enclosing loops, outermost first.
    llvm::SmallVector<size_t> loops;
    llvm::SmallVector<mlir::Operation *> ops;
    bool hasOwnLoops = false;
    /// Roughly, over all trips of the loops.
    int64_t instructions = 0;
    /// Tensors of earlier steps that reach this one in registers.
    llvm::SmallVector<mlir::Value> carriedIn = {};
  };

  /// Calls `add` on each run of `ops` whose order may change, to add its steps,
  /// and puts the iterations' loops around those.
  void
  addInRuns(llvm::ArrayRef<mlir::Operation *> ops,
            llvm::function_ref<void(llvm::ArrayRef<mlir::Operation *>)> add);

  std::vector<Loop> loops;
  std::vector<Step> steps;
};

/// Roughly the instructions of some sweeps, sums and pointwise functions.
int64_t countInstructions(llvm::ArrayRef<mlir::Operation *> ops,
                          SweepPlans &plans);

/// `ops` are in a valid order. If they take at most `maxUnrolled` instructions,
/// they are one step.
Schedule buildSchedule(llvm::ArrayRef<mlir::Operation *> ops, SweepPlans &plans,
                       int64_t maxUnrolled);

/// Each operation in loops of its own.
Schedule buildPlainSchedule(llvm::ArrayRef<mlir::Operation *> ops,
                            SweepPlans &plans);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_SCHEDULE_H
