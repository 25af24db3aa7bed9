// Stages, joined by the vectors that they read and write.

#ifndef NEK_RUNTIME_STAGES_STAGEGRAPH_H
#define NEK_RUNTIME_STAGES_STAGEGRAPH_H

#include "stages/Stage.h"

#include <array>

namespace nek {

/// It has Stage's calls, and passes each to the stages that need it.
class StageGraph {
public:
  explicit StageGraph(const StageOwner &owner) : owner(owner) {}
  StageGraph(const StageGraph &) = delete;
  StageGraph &operator=(const StageGraph &) = delete;

  /// The stage runs after all that were added before it.
  template <typename Kind, typename... Arguments>
  Kind &add(Arguments &&...arguments) {
    auto stage =
        std::make_unique<Kind>(owner, std::forward<Arguments>(arguments)...);
    return static_cast<Kind &>(*stages.emplace_back(std::move(stage)));
  }

  /// Points x and y at the caller's vectors.
  void aim(const std::byte *input, std::byte *output) {
    x.data = const_cast<std::byte *>(input);
    y.data = output;
  }

  void arrange();
  void update();
  void refresh(bool isCapturing) {
    for (Stage *stage : refreshed)
      stage->refresh(isCapturing);
  }
  void bind(bool adds);

  void run(bool adds) {
    for (Stage *stage : working[adds])
      stage->run(adds);
  }
  /// Only the first stage starts early, since the others may read its output.
  void runEarly(bool adds);
  void runLate(bool adds);

  Operand x, y;

private:
  StageOwner owner;
  std::vector<std::unique_ptr<Stage>> stages;
  std::vector<Stage *> refreshed;
  /// By `adds`, those that have work.
  std::array<std::vector<Stage *>, 2> working;
};

} // namespace nek

#endif // NEK_RUNTIME_STAGES_STAGEGRAPH_H
