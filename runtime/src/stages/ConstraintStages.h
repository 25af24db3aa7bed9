// The stages that make an operator the identity at its constrained entries.

#ifndef NEK_RUNTIME_STAGES_CONSTRAINTSTAGES_H
#define NEK_RUNTIME_STAGES_CONSTRAINTSTAGES_H

#include "assembly/PatternTracker.h"
#include "device/UnitEntries.h"
#include "stages/Stage.h"

namespace nek {

/// y[i] += x[i] at each.
class PassOnStage final : public Stage {
public:
  PassOnStage(const StageOwner &owner, const Operand &x, const Operand &y)
      : Stage(owner), x(x), y(y) {}

  bool bind(bool adds) override;
  void run(bool adds) override {
    constraints->passOn(state.device, x.data, y.data);
  }

private:
  const Operand &x, &y;
  const Constraints *constraints = nullptr;
};

/// Adds 1 to each on the diagonal.
class UnitDiagonalStage final : public Stage {
public:
  /// y is the diagonal itself, or with `sparsity` the values of that matrix.
  UnitDiagonalStage(const StageOwner &owner, const Operand &y,
                    const PatternTracker *sparsity = nullptr)
      : Stage(owner), y(y), sparsity(sparsity) {}

  bool bind(bool adds) override;
  void run(bool adds) override { ones.addTo(state.device, y.data); }

private:
  const Operand &y;
  const PatternTracker *sparsity;
  UnitEntries ones;
  /// The state's structure that `ones` is for.
  Revision boundAt = 0;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_CONSTRAINTSTAGES_H
