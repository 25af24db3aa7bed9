// What a diagonal's kernels miss where two coupled local DoFs are one DoF.

#ifndef NEK_RUNTIME_STAGES_DIAGONALCORRECTION_H
#define NEK_RUNTIME_STAGES_DIAGONALCORRECTION_H

#include "assembly/UnmappedOperator.h"
#include "device/UnitEntries.h"
#include "stages/Stage.h"

namespace nek {

/// If local DoFs i and j are one DoF, the entry (i, j) lies on the assembled
/// diagonal. They may be in one element, as on a periodic mesh that is one
/// element wide, or under `dS` in two neighbours. The entry is found by
/// applying the operator, without its maps, to the unit vector j.
class DiagonalCorrection final : public Stage {
public:
  /// It adds to the diagonal in y.
  DiagonalCorrection(const StageOwner &owner, const Operand &y)
      : Stage(owner), diagonal(y), watch(state) {}

  /// Searches the maps.
  void arrange() override;
  /// Computes the missing entries, if any.
  bool update() override;
  /// A graph cannot ask whether a bound field has changed, and always computes.
  void refresh(bool isCapturing) override;
  bool bind(bool adds) override { return hasEntries(); }
  void run(bool adds) override;

private:
  /// Two local DoFs that are the same DoF. They are equal in an element that is
  /// its own neighbour, where the kernels have only a part of the entry.
  struct Pair {
    /// As if the space had no map.
    int64_t row;
    int64_t column;
    /// Among the output's repeated DoFs.
    int32_t target;
    /// The product of their signs.
    int sign;
  };

  /// Pairs that one application serves: only one column reaches each row.
  using Round = std::vector<Pair>;

  struct Output {
    /// By the colour of the column's element, and its turn within that.
    std::map<std::pair<int, int>, Round> rounds;
    std::vector<int32_t> dofs;
    Layout layout;
    /// [component][target]
    Buffer missing;
    /// By component: from there to the entries of y that are not constrained.
    std::vector<SignedSum> placements;
  };

  /// A round on the device.
  struct Step {
    UnitEntries units;
    SignedSum entries;
  };

  /// All that it takes to compute the entries by launching kernels.
  struct Instruments {
    explicit Instruments(const DiagonalCorrection &correction);

    PartSequence sequence;
    UnmappedOperator action;
    UnmappedOperator diagonal;
    /// The vectors of those two.
    Buffer x, y;
    /// These two are by output. The second takes off what the kernels have.
    std::vector<std::vector<Step>> steps;
    std::vector<SignedSum> known;
  };

  class Search;

  const nek_operator &action() const {
    return state.module.operators[op.action];
  }
  bool hasEntries() const;
  void place(Output &output) const;
  void measure();
  /// Calls body(output's index, start in the instruments' y, missing entries)
  /// for each component that has any, with the start in bytes.
  template <typename Body>
  void forEachComponent(const Body &body);

  const Operand &diagonal;
  std::vector<Output> outputs;
  /// Kept only while the action reads a bound field, which this watches.
  std::unique_ptr<Instruments> instruments;
  FieldWatch watch;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_DIAGONALCORRECTION_H
