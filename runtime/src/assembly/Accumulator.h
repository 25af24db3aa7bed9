// A stretch of y that kernels add to through maps.

#ifndef NEK_RUNTIME_ASSEMBLY_ACCUMULATOR_H
#define NEK_RUNTIME_ASSEMBLY_ACCUMULATOR_H

#include "assembly/Scatter.h"
#include "state/Caches.h"

namespace nek {

/// Clears it, and keeps the additions in a fixed order. It is a function, or
/// the values of a sparse matrix.
class Accumulator {
public:
  Accumulator(const State &state, Caches &caches)
      : state(state), caches(caches) {}

  /// There is a contribution for each of the operator's parts. Buffers are kept
  /// where their sizes are.
  void arrange(const Layout &layout, std::span<const Contribution> parts,
               bool clears);

  /// Completes the argument through which a part adds.
  void redirect(nek_array &output, size_t part) const;

  void beforeAll(std::byte *y) const {
    const int64_t valueBytes = state.module.value_bytes;
    if (clears && layout.size() > 0)
      state.device.zero(y + layout.offset * valueBytes,
                        layout.size() * valueBytes);
  }

  void afterPart(std::byte *y, size_t part) const {
    for (const Group &group : groups)
      if (group.end == part + 1)
        group.scatter->finish(layout, y, group.overflow.data());
  }

private:
  /// Parts [begin, end), which have one second pass.
  struct Group {
    size_t begin = 0;
    size_t end = 0;
    std::shared_ptr<const Scatter> scatter;
    Buffer overflow;
  };

  const State &state;
  Caches &caches;
  Layout layout;
  bool clears = false;
  std::vector<Group> groups;
};

} // namespace nek

#endif // NEK_RUNTIME_ASSEMBLY_ACCUMULATOR_H
