// Integrals that can be taken over orthonormal modes in place of points.

#ifndef NEKC_TRANSFORMS_MODALFORM_H
#define NEKC_TRANSFORMS_MODALFORM_H

#include "dialect/Nir.h"
#include "element/Modes.h"

namespace nekc::nir {

/// A pointwise function between evaluations and integrations that is the
/// weight times a linear map, the same at every point of an element.
struct ModalForm {
  Rule rule;
  /// The operands that are evaluations, then all results.
  llvm::SmallVector<mlir::Value> values;
  /// What those hold or are tested against, each once, and how many do.
  std::vector<Evaluation> evaluations;
  std::vector<int> uses;
  llvm::DenseMap<mlir::Value, size_t> evaluationOf;
  llvm::SmallVector<mlir::Value> weights;
};

/// The operands that are the rule's weights, if each result is their product
/// times something else.
std::optional<llvm::SmallVector<mlir::Value>> matchWeights(PointwiseOp op,
                                                           const Rule &rule);

/// If there is none, `obstacle` says why.
std::optional<ModalForm> matchModalForm(PointwiseOp op,
                                        llvm::StringRef &obstacle);

/// Whether an evaluation is a chain of its own, and no `nir.bwd`.
inline bool isTabulated(int direction, const Rule &rule) {
  return !isProduct(rule) || isSecondDerivative(direction);
}

/// Whether derivatives are taken from the values at the points. If not, each
/// has a transform of its own, with a differentiated table.
bool differentiatesAtPoints(const Evaluation &evaluation, const Rule &rule);

} // namespace nekc::nir

#endif // NEKC_TRANSFORMS_MODALFORM_H
