// Adding to shared DoFs in parallel, with the same bits on every run.

#include "assembly/Scatter.h"

#include "base/Error.h"

#include <utility>

namespace nek {

namespace {

using Map = std::vector<int32_t>;

/// The entries whose DoF has more than `most` in all the maps.
std::vector<int32_t *> findCrowded(std::span<Map> maps, int64_t dofs,
                                   int most) {
  std::vector<uint8_t> counts(dofs);
  for (const Map &map : maps)
    for (int32_t dof : map)
      counts[dof] += counts[dof] <= most ? 1 : 0;
  std::vector<int32_t *> found;
  for (Map &map : maps)
    for (int32_t &entry : map)
      if (counts[entry] > most)
        found.push_back(&entry);
  return found;
}

/// The entries whose DoF an earlier range touches, in the order in which a
/// kernel adds.
std::vector<int32_t *> findLate(Map &map, int64_t dofs,
                                const Contribution &part) {
  const Split &split = part.split;
  // One more than the first range to touch each DoF.
  std::vector<uint16_t> owners(dofs);
  std::vector<int32_t *> found;
  for (int64_t range = 0; range < split.ranges; ++range) {
    for (int64_t i = split.begin(range) * part.local;
         i < split.begin(range + 1) * part.local; ++i) {
      uint16_t &owner = owners[map[i]];
      owner = owner != 0 ? owner : static_cast<uint16_t>(range + 1);
      if (owner <= range)
        found.push_back(&map[i]);
    }
  }
  return found;
}

/// Unlike a segment sum, this rounds as the kernels do: after every term.
template <typename Real>
void addSingly(const SegmentSum &sum, int64_t begin, int64_t end) {
  for (int64_t c = 0; c < sum.components; ++c) {
    auto *to = static_cast<Real *>(sum.destination) + c * sum.destinationStride;
    auto *from = static_cast<const Real *>(sum.source) + c * sum.sourceStride;
    for (int64_t i = begin; i < end; ++i) {
      Real total = to[sum.index[i]];
      for (int64_t k = sum.start[i]; k < sum.start[i + 1]; ++k)
        total += from[k];
      to[sum.index[i]] = total;
    }
  }
}

} // namespace

Scatter::Scatter(const State &state, const Layout &layout,
                 std::span<const Contribution> parts, bool ontoZeros)
    : state(state), ontoZeros(ontoZeros) {
  std::vector<Map> entries;
  for (const Contribution &part : parts)
    entries.push_back(part.read());
  const std::vector<int32_t *> aside =
      state.device.isGpu ? findCrowded(entries, layout.dofs, ontoZeros ? 2 : 1)
                         : findLate(entries[0], layout.dofs, parts[0]);
  if (aside.empty())
    return;
  if (std::ssize(aside) > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "there are ", aside.size(),
         " contributions to shared entries of y, and at most ", kMaxIndices,
         " can be added in order; ",
         state.device.isGpu ? "call nek_set_deterministic with 0"
                            : "number neighbouring elements alike");
  setAside(layout, aside);
  for (Map &map : entries) {
    if (layout.isInterlaced)
      for (int32_t &entry : map)
        entry = entry < 0 ? entry : static_cast<int32_t>(entry * layout.step());
    maps.push_back(Buffer::copyOf(state.device, map));
  }
}

void Scatter::setAside(const Layout &layout,
                       std::span<int32_t *const> entries) {
  // First each DoF's contributions; then its next place in the overflow buffer.
  std::vector<uint32_t> next(layout.dofs);
  for (const int32_t *entry : entries)
    ++next[*entry];
  std::vector<int32_t> index;
  std::vector<int64_t> bounds = {0};
  for (int64_t dof = 0; dof < layout.dofs; ++dof) {
    if (next[dof] == 0)
      continue;
    overflowCount +=
        std::exchange(next[dof], static_cast<uint32_t>(overflowCount));
    index.push_back(static_cast<int32_t>(dof * layout.step()));
    bounds.push_back(overflowCount);
  }
  for (int32_t *entry : entries)
    *entry = ~static_cast<int32_t>(next[*entry]++);
  crowded.assign(state.device, index);
  starts.assign(state.device, bounds);
}

void Scatter::redirect(nek_array &output, size_t part, void *overflow) const {
  if (overflowCount == 0)
    return;
  output.map = maps[part].data<int32_t>();
  output.overflow = overflow;
  output.overflow_stride = overflowCount;
}

void Scatter::finish(const Layout &layout, std::byte *y,
                     const void *overflow) const {
  if (overflowCount == 0)
    return;
  const int64_t valueBytes = state.module.value_bytes;
  const SegmentSum sum = {.destination = y + layout.offset * valueBytes,
                          .destinationStride = layout.stride(),
                          .index = crowded.data<int32_t>(),
                          .source = overflow,
                          .sourceStride = overflowCount,
                          .start = starts.data<int64_t>(),
                          .count = crowded.bytes() / int64_t{sizeof(int32_t)},
                          .components = layout.components,
                          .add = !ontoZeros};
  if (state.device.isGpu)
    return state.device.sumSegments(sum);
  auto *add =
      valueBytes == sizeof(float) ? addSingly<float> : addSingly<double>;
  state.device.team.divide(
      sum.count, sum.components * (2 + overflowCount / sum.count),
      [&](int64_t begin, int64_t end) { add(sum, begin, end); });
}

} // namespace nek
