// Kernels whose outputs are functions.

#ifndef NEK_RUNTIME_STAGES_FUNCTIONSTAGE_H
#define NEK_RUNTIME_STAGES_FUNCTIONSTAGE_H

#include "stages/KernelStage.h"

namespace nek {

/// It leaves 0 at constrained entries, or adds nothing to them.
class FunctionStage final : public KernelStage {
public:
  using Signs = FunctionIndexing::Signs;

  FunctionStage(const StageOwner &owner, const Operand &x, const Operand &y,
                Signs outputSigns)
      : KernelStage(owner, x, y), outputSigns(outputSigns) {}

private:
  void bindOutputs(Binding &binding) override;
  void bindFunction(Binding &binding, const FunctionIndexing &indexing,
                    size_t position) const;
  /// Notes the entries of a function without a map that no kernel overwrites.
  void findUnwritten(Binding &binding, const Layout &layout) const;

  Signs outputSigns;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_FUNCTIONSTAGE_H
