// An element's sweeps multiplied out: dense matrices around pointwise
// functions.

#ifndef NEKC_GPU_DENSEFORM_H
#define NEKC_GPU_DENSEFORM_H

#include "schedule/ElementLoop.h"

#include "llvm/ADT/SetVector.h"

namespace nekc::cuda {

/// Loads and the results of pointwise functions are *sources*; every other
/// tensor is linear in some of them.
class DenseForm {
public:
  /// Nothing, with the reason, unless all paths are load, sweeps, one pointwise
  /// function, sweeps, store.
  static std::optional<DenseForm> match(schedule::ElementLoop &loop,
                                        std::string &obstacle);

  /// result = sum of matrix * source, over the links with that result.
  struct Link {
    mlir::Value source, result;
  };

  struct Stage {
    nir::PointwiseOp function;
    /// From loads to its operands, and from its results to stored tensors.
    llvm::SmallVector<Link> forward, backward;
  };

  /// Entries of the result by entries of the source.
  Table matrixOf(const Link &link) const;

  llvm::SmallVector<Stage> stages;
  /// The stored tensors that are no results of pointwise functions.
  llvm::SetVector<mlir::Value> sums;

private:
  explicit DenseForm(schedule::SweepPlans &plans) : plans(&plans) {}

  schedule::SweepPlans *plans;
  llvm::DenseMap<mlir::Value, llvm::SetVector<mlir::Value>> sources;
};

} // namespace nekc::cuda

#endif // NEKC_GPU_DENSEFORM_H
