// The two stages of an operator that is one number.

#ifndef NEK_RUNTIME_STAGES_NUMBERSTAGES_H
#define NEK_RUNTIME_STAGES_NUMBERSTAGES_H

#include "device/Reduction.h"
#include "stages/KernelStage.h"

namespace nek {

/// Writes each element's term to a vector of its own, part by part.
class TermStage final : public KernelStage {
public:
  TermStage(const StageOwner &owner, const Operand &x)
      : KernelStage(owner, x, terms),
        sum(state.device, state.module.value_bytes) {}

  void arrange() override;

  /// It holds the terms.
  Reduction sum;

private:
  void bindOutputs(Binding &binding) override;

  Operand terms;
};

/// Adds up the terms.
class SumStage final : public Stage {
public:
  SumStage(const StageOwner &owner, const Reduction &terms, const Operand &y)
      : Stage(owner), terms(terms), y(y) {}

  void run(bool adds) override { terms.run(y.data, adds); }

private:
  const Reduction &terms;
  const Operand &y;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_NUMBERSTAGES_H
