// One line of a sweep, unrolled.

#ifndef NEKC_SCHEDULE_LINEEMITTER_H
#define NEKC_SCHEDULE_LINEEMITTER_H

#include "schedule/LaneBuilder.h"
#include "schedule/Pacer.h"
#include "schedule/SweepPlan.h"

namespace nekc::schedule {

/// Emits each output when it is first asked for, and asks for inputs likewise.
class LineEmitter {
public:
  using Source = std::function<mlir::Value(int)>;

  /// `init` gives what each output is added to.
  LineEmitter(LaneBuilder &builder, Pacer &pacer, const SweepPlan &sweep,
              const Group &group, Source input, Source init);

  mlir::Value output(int row);
  /// The output that comes out of the same butterfly; `row` itself if none.
  int partner(int row) const { return group.plan.outputPartners[row]; }

private:
  mlir::Value mixedInput(int column);
  mlir::Value addTerm(mlir::Value sum, int row, const LinePlan::Term &term);
  void sumCluster(llvm::ArrayRef<int> rows);
  /// The row of the plan, and unless it has a partner its `init`.
  mlir::Value sumRow(int row);
  mlir::Value startOf(int row) {
    return partner(row) == row ? init(row) : builder.number(0);
  }

  LaneBuilder &builder;
  Pacer &pacer;
  const SweepPlan &sweep;
  const Group &group;
  Source input, init;
  llvm::SmallVector<mlir::Value> inputs, sums, outputs;
};

/// Entry (row, column) of a group's matrix, from a table known at run time.
mlir::Value loadMatrixEntry(LaneBuilder &builder, const SweepPlan &sweep,
                            const Group &group, mlir::Value row,
                            mlir::Value column);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_LINEEMITTER_H
