// The order of an element's operations when its threads share them by lines.

#ifndef NEKC_GPU_PHASES_H
#define NEKC_GPU_PHASES_H

#include "schedule/Schedule.h"

namespace nekc::cuda {

/// How the entries of an operation's result are dealt out to threads.
struct Deal {
  /// A thread takes a whole line along this axis; without one, single entries.
  std::optional<uint32_t> axis;
  /// The result's extents, with 1 along the axis.
  llvm::SmallVector<int64_t> lines;
  /// A sweep whose entries each read from anywhere, and so shares with no
  /// other.
  mlir::Operation *alone = nullptr;

  int64_t count() const { return llvm::product_of(lines); }
  bool operator==(const Deal &) const = default;
};

/// Operations with one deal, which need no barrier between them.
struct Phase {
  Deal deal;
  llvm::SmallVector<mlir::Operation *> ops;
};

/// Pointwise functions run along the slowest axis, so that neighbouring threads
/// read neighbouring stored values, and take in the sweeps along it.
std::vector<Phase> orderInPhases(llvm::ArrayRef<mlir::Operation *> ops,
                                 schedule::SweepPlans &plans);

} // namespace nekc::cuda

#endif // NEKC_GPU_PHASES_H
