// The stages that run an operator's kernels.

#ifndef NEK_RUNTIME_STAGES_KERNELSTAGE_H
#define NEK_RUNTIME_STAGES_KERNELSTAGE_H

#include "assembly/Accumulator.h"
#include "launch/GhostOverlap.h"
#include "stages/Stage.h"

#include <array>

namespace nek {

/// Runs the parts in turn, on the functions in `x`. Each subclass says where in
/// `y` their outputs go.
class KernelStage : public Stage {
public:
  KernelStage(const StageOwner &owner, const Operand &x, const Operand &y)
      : Stage(owner), parts(sequence.applied()), x(x), y(y) {}

  bool bind(bool adds) final;
  void run(bool adds) final;
  void runEarly(bool adds) final;
  void runLate(bool adds) final;

protected:
  /// Bytes of y.
  struct Range {
    int64_t offset;
    int64_t bytes;
  };

  /// All that the kernels need in order to overwrite y, or else to add to it.
  struct Binding {
    bool adds;
    /// These two are by part.
    std::vector<Call> calls = {};
    std::vector<Halves> halves = {};
    std::vector<Range> unwritten = {};
    /// The first `accumulatorCount` are in use.
    std::vector<Accumulator> accumulators = {};
    size_t accumulatorCount = 0;
  };

  /// Completes the calls' output arguments and their ports.
  virtual void bindOutputs(Binding &binding) = 0;

  /// Of `size` values of y from `offset` on, no kernel overwrites any but the
  /// first `written`.
  void markUnwritten(Binding &binding, int64_t offset, int64_t size,
                     int64_t written) const;
  /// The elements of a block on which kernels overwrite y.
  int64_t writtenElements(int64_t block) const;
  /// For a stretch of y that is added to through maps. `outputs` has, for each
  /// part, the argument through which it adds, or null.
  void accumulate(Binding &binding, const Layout &layout,
                  std::span<const Contribution> terms,
                  std::span<nek_array *const> outputs) const;

  const std::span<const PartLauncher> parts;

private:
  void bindInputs(Binding &binding) const;
  /// Zeros what the kernels will not overwrite.
  void clear(const Binding &binding) const;
  void finishPart(const Binding &binding, size_t part) const;

  const Operand &x, &y;
  std::array<Binding, 2> bindings = {{{.adds = false}, {.adds = true}}};
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_KERNELSTAGE_H
