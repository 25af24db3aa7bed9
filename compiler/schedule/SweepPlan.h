// A sweep as the emitters see it: untransposed, with a plan for each matrix.

#ifndef NEKC_SCHEDULE_SWEEPPLAN_H
#define NEKC_SCHEDULE_SWEEPPLAN_H

#include "dialect/Nir.h"
#include "transforms/LinePlan.h"

#include <map>
#include <memory>

namespace nekc::schedule {

/// Lines that share a matrix. Indices are flat.
struct Group {
  struct Repeat {
    int64_t count = 1;
    int64_t inStep = 0;
    int64_t outStep = 0;
  };

  /// Of the first line.
  std::vector<int> in, out;
  /// Nested loops that give the other lines.
  llvm::SmallVector<Repeat, 2> repeats;
  /// The table's columns that the group uses.
  std::vector<int> columns;
  /// Outputs by inputs. For a table known only at run time it is all ones, and
  /// the plan has no butterflies.
  Table matrix;
  LinePlan plan;
  /// Where the inputs outnumber the registers: rows of the plan that are summed
  /// together, so that an input is loaded once for all of them.
  std::vector<std::vector<int>> clusters;

  int64_t lineCount() const;
  /// Calls `visit(inShift, outShift)` for each line.
  void forEachLine(llvm::function_ref<void(int64_t, int64_t)> visit) const;
};

struct SweepPlan {
  explicit SweepPlan(nir::SweepOp op);

  /// The instructions of all lines, and of one line of each group.
  int64_t instructions() const { return allInstructions; }
  int64_t codeSize() const { return lineInstructions; }
  int64_t flops() const;
  /// Whether loops over a table serve better than unrolled lines.
  bool isLarge() const { return prefersLoops || isTooLong; }

  /// Calls `visit(out, in, factor)` on each nonzero of the whole map.
  void
  forEachTerm(llvm::function_ref<void(int64_t, int64_t, double)> visit) const;

  mlir::Value table;
  bool isConstant = false;
  bool transposed = false;
  /// Whether it can share a loop with others, or has to keep its kernel short.
  bool prefersLoops = false;
  llvm::ArrayRef<Group> groups;

private:
  /// Copies of a plan share their groups.
  std::shared_ptr<const std::vector<Group>> storage;
  int64_t allInstructions = 0, lineInstructions = 0;
  bool isTooLong = false;
};

/// The plans of a loop's sweeps, made on demand.
class SweepPlans {
public:
  const SweepPlan &operator[](nir::SweepOp op) { return planOf(op); }

  /// Marks the longer sweeps as large if, unrolled, all together would be too.
  void limitUnrolling(llvm::ArrayRef<mlir::Operation *> ops);

private:
  SweepPlan &planOf(nir::SweepOp op);

  std::map<mlir::Operation *, SweepPlan> plans;
  /// By table, lines and result: the plan to copy for each further component.
  llvm::DenseMap<std::tuple<mlir::Value, mlir::Attribute, mlir::Type>,
                 const SweepPlan *>
      models;
};

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_SWEEPPLAN_H
