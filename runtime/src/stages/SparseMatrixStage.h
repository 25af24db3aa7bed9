// Kernels that add each element's matrix to a sparse one.

#ifndef NEK_RUNTIME_STAGES_SPARSEMATRIXSTAGE_H
#define NEK_RUNTIME_STAGES_SPARSEMATRIXSTAGE_H

#include "assembly/PatternTracker.h"
#include "stages/KernelStage.h"

namespace nek {

/// y is the values of the pattern. Constrained rows and columns get zeros.
class SparseMatrixStage final : public KernelStage {
public:
  SparseMatrixStage(const StageOwner &owner, const Operand &x, const Operand &y,
                    const PatternTracker &sparsity)
      : KernelStage(owner, x, y), sparsity(sparsity) {}

private:
  void bindOutputs(Binding &binding) override;
  void bindMatrixSigns(Binding &binding, size_t part, nek_array &output) const;

  const PatternTracker &sparsity;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_SPARSEMATRIXSTAGE_H
