// Known numbers that go to a few entries of y.

#include "Additions.h"

#include <numeric>

namespace nek {

void Additions::assign(const State &state, const Layout &target,
                       std::vector<int32_t> dofs,
                       std::span<const double> values) {
  layout = target;
  count = std::ssize(dofs);
  if (count == 0)
    return;
  for (int32_t &dof : dofs)
    dof = static_cast<int32_t>(dof * layout.step());
  std::vector<int64_t> bounds(count + 1);
  std::iota(bounds.begin(), bounds.end(), 0);
  index.assign(state.device, dofs);
  starts.assign(state.device, bounds);
  terms.assignReals(state.device, values, state.module.value_bytes);
}

void Additions::assignOnes(const State &state,
                           std::span<const int32_t> entries) {
  assign(state, Layout(), {entries.begin(), entries.end()},
         std::vector<double>(entries.size(), 1));
}

void Additions::addTo(const State &state, std::byte *y) const {
  if (count == 0)
    return;
  state.device.sumSegments(
      {.destination = y + layout.offset * state.module.value_bytes,
       .destinationStride = layout.stride(),
       .index = index.data<int32_t>(),
       .source = terms.data(),
       .sourceStride = count,
       .start = starts.data<int64_t>(),
       .count = count,
       .components = layout.components,
       .add = 1});
}

} // namespace nek
