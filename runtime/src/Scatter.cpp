// Adding to shared DoFs on a GPU, with the same bits on every run.

#include "Scatter.h"

#include "Error.h"

#include <utility>

namespace nek {

/// As many as the negative entries of a map can name.
static constexpr int64_t kMaxOverflow = int64_t{1} << 31;

Scatter::Scatter(const State &state, int64_t space,
                 std::span<const int64_t> blocks, bool add)
    : device(state.device), dofs(state.spaceSize(space)), add(add),
      maps(state.module.n_blocks) {
  std::vector<std::vector<int32_t>> entries(state.module.n_blocks);
  // First each DoF's contributions; then its next place in the overflow buffer.
  std::vector<int64_t> next(dofs);
  for (int64_t block : blocks) {
    entries[block] = state.map(space, block).read<int32_t>();
    for (int32_t dof : entries[block])
      ++next[dof];
  }

  constexpr int64_t kAtomic = -1;
  const int64_t mostAtomic = add ? 1 : 2;
  std::vector<int32_t> crowdedDofs;
  std::vector<int64_t> bounds = {0};
  for (int64_t dof = 0; dof < dofs; ++dof) {
    int64_t contributions = std::exchange(next[dof], kAtomic);
    if (contributions <= mostAtomic)
      continue;
    next[dof] = overflowCount;
    overflowCount += contributions;
    crowdedDofs.push_back(static_cast<int32_t>(dof));
    bounds.push_back(overflowCount);
  }
  if (overflowCount == 0)
    return;
  if (overflowCount > kMaxOverflow)
    fail(NEK_ERROR_UNSUPPORTED, "space `", state.module.spaces[space], "` has ",
         overflowCount, " contributions to shared DoFs, and at most ",
         kMaxOverflow,
         " can be added in order; call nek_set_deterministic with 0");

  for (int64_t block : blocks) {
    for (int32_t &entry : entries[block])
      if (next[entry] != kAtomic)
        entry = ~static_cast<int32_t>(next[entry]++);
    maps[block].assign(device, entries[block]);
  }
  crowded.assign(device, crowdedDofs);
  starts.assign(device, bounds);
}

void Scatter::redirect(nek_array &output, int64_t block, void *overflow) const {
  if (overflowCount == 0)
    return;
  output.map = maps[block].data<int32_t>();
  output.overflow = overflow;
  output.overflow_stride = overflowCount;
}

void Scatter::finish(void *y, const void *overflow, int64_t components) const {
  if (overflowCount == 0)
    return;
  device.sumSegments({.destination = y,
                      .destinationStride = dofs,
                      .index = crowded.data<int32_t>(),
                      .source = overflow,
                      .sourceStride = overflowCount,
                      .start = starts.data<int64_t>(),
                      .count = crowded.bytes() / int64_t{sizeof(int32_t)},
                      .components = components,
                      .add = add});
}

std::shared_ptr<const Scatter>
ScatterCache::get(const State &state, int64_t space,
                  std::span<const int64_t> blocks, bool add) {
  std::erase_if(plans, [](const auto &plan) { return plan.second.expired(); });
  Key key = {{}, add};
  for (int64_t block : blocks)
    key.first.push_back(state.mapRevision(space, block));

  std::weak_ptr<const Scatter> &known = plans[key];
  std::shared_ptr<const Scatter> plan = known.lock();
  if (!plan)
    known = plan = std::make_shared<const Scatter>(state, space, blocks, add);
  return plan;
}

} // namespace nek
