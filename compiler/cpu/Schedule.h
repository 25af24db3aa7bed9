// The order of an element's operations, and the loops that they share.

#ifndef NEKC_CPU_SCHEDULE_H
#define NEKC_CPU_SCHEDULE_H

#include "cpu/SweepPlan.h"

namespace nekc::cpu {

struct Schedule {
  /// A loop over one axis of all the tensors computed in it.
  struct Loop {
    int axis = 0;
    int64_t extent = 1;
    /// The steps inside it.
    size_t firstStep = 0, lastStep = 0;
  };

  /// Straight-line code, unrolled along the axes that no loop runs over; or a
  /// single sweep that has loops of its own.
  struct Step {
    /// Indices of the enclosing loops, outermost first.
    llvm::SmallVector<size_t> loops;
    llvm::SmallVector<mlir::Operation *> ops;
    bool hasOwnLoops = false;
    /// Roughly, over all trips of the loops.
    int64_t instructions = 0;
  };

  std::vector<Loop> loops;
  std::vector<Step> steps;
};

/// `ops` are sweeps, sums and pointwise functions, in a valid order.
Schedule buildSchedule(llvm::ArrayRef<mlir::Operation *> ops, SweepPlans &plans,
                       bool plain);

} // namespace nekc::cpu

#endif // NEKC_CPU_SCHEDULE_H
