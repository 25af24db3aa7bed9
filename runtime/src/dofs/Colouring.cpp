// Colours for a host that runs bare kernels on threads of its own.

#include "dofs/Colouring.h"

#include "base/Descriptor.h"
#include "dofs/ElementSet.h"

#include <algorithm>
#include <bit>

namespace nek {

namespace {

/// The colours of the groups that touch a DoF. Past the first 64 only a bound
/// is kept, which wastes colours but no time.
struct Taken {
  static constexpr int32_t kBits = 64;

  void merge(const Taken &other) {
    low |= other.low;
    bound = std::max(bound, other.bound);
  }

  int32_t firstFree() const { return ~low != 0 ? std::countr_one(low) : bound; }

  static Taken only(int32_t colour) {
    return colour < kBits ? Taken{.low = uint64_t{1} << colour}
                          : Taken{.bound = colour + 1};
  }

  uint64_t low = 0;
  int32_t bound = kBits;
};

struct Output {
  int64_t local;
  std::vector<int32_t> map;
  /// By DoF.
  std::vector<Taken> taken;
};

} // namespace

std::vector<int32_t> colourGroups(const State &state, const nek_operator &op,
                                  int64_t block, int64_t size) {
  const ElementSet elementSet(state, block);
  std::vector<Output> outputs;
  if (writesFunctions(op))
    for (int64_t function : outputsOf(op))
      if (int64_t space = state.module.functions[function].space;
          state.isMapped(space))
        outputs.push_back({elementSet.localDofs(space),
                           elementSet.readDofs(space),
                           std::vector<Taken>(state.spaceSize(space))});

  std::vector<int32_t> colours;
  for (int64_t begin = 0, count = 0; begin < elementSet.count();
       begin += count) {
    count = std::min(size, elementSet.count() - begin);
    auto forEachDof = [&](const auto &body) {
      for (Output &output : outputs)
        for (int32_t dof : view(output.map.data() + begin * output.local,
                                count * output.local))
          body(output.taken[dof]);
    };
    Taken nearby;
    forEachDof([&](const Taken &taken) { nearby.merge(taken); });
    const Taken own = Taken::only(colours.emplace_back(nearby.firstFree()));
    forEachDof([&](Taken &taken) { taken.merge(own); });
  }
  return colours;
}

} // namespace nek
