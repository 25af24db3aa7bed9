// Adding to shared DoFs on a GPU, with the same bits on every run.

#ifndef NEK_RUNTIME_SCATTER_H
#define NEK_RUNTIME_SCATTER_H

#include "State.h"

#include <map>

namespace nek {

/// Atomic additions come in any order. That is harmless for two onto a zero,
/// since a + b = b + a, and for one onto anything. A DoF with more
/// contributions has a segment of an overflow buffer, which a second pass sums
/// in order.
class Scatter {
public:
  /// For these blocks' contributions to a mapped space: onto what y holds if
  /// `add`, or else onto zeros. Takes linear time.
  Scatter(const State &state, int64_t space, std::span<const int64_t> blocks,
          bool add);

  /// The values that each component needs in the overflow buffer.
  int64_t overflowSize() const { return overflowCount; }

  /// Makes an output of a kernel on this block follow the plan.
  void redirect(nek_array &output, int64_t block, void *overflow) const;

  /// The second pass, after the kernels of all the blocks.
  void finish(void *y, const void *overflow, int64_t components) const;

private:
  Device &device;
  int64_t dofs;
  bool add;
  int64_t overflowCount = 0;
  /// By block, with ~k in place of a DoF for entry k of the overflow buffer.
  std::vector<Buffer> maps;
  /// The DoFs that overflow, and the bounds of their segments.
  Buffer crowded;
  Buffer starts;
};

/// Lets the operators on one space share a plan for as long as one needs it.
class ScatterCache {
public:
  std::shared_ptr<const Scatter> get(const State &state, int64_t space,
                                     std::span<const int64_t> blocks, bool add);

private:
  /// A map's revision tells it from every other map, past or present.
  using Key = std::pair<std::vector<Revision>, bool>;
  std::map<Key, std::weak_ptr<const Scatter>> plans;
};

} // namespace nek

#endif // NEK_RUNTIME_SCATTER_H
