// Kernels that write each element's matrix.

#ifndef NEK_RUNTIME_STAGES_ELEMENTMATRIXSTAGE_H
#define NEK_RUNTIME_STAGES_ELEMENTMATRIXSTAGE_H

#include "stages/KernelStage.h"

namespace nek {

/// y is [block][element][row][column], with neither signs nor constraints.
class ElementMatrixStage final : public KernelStage {
public:
  using KernelStage::KernelStage;

private:
  void bindOutputs(Binding &binding) override;
  /// The map through which a selected part adds to element matrices.
  const int32_t *matrixPlaces(Binding &binding, size_t part) const;
};

/// Where a block's element matrices start in y.
int64_t matrixOffset(const State &state, const nek_operator &op, int64_t block);

} // namespace nek

#endif // NEK_RUNTIME_STAGES_ELEMENTMATRIXSTAGE_H
