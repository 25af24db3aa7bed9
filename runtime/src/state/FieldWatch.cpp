// Notices that the caller has changed a bound field in place.

#include "state/FieldWatch.h"

#include <algorithm>
#include <array>

namespace nek {

bool FieldWatch::add(const nek_kernel &kernel) {
  bool readsAny = false;
  for (const nek_slot &slot : slotsOf(kernel)) {
    const std::span values = state.boundValues(slot);
    if (values.empty())
      continue;
    readsAny = true;
    if (std::ranges::none_of(arrays, [&](std::span<const std::byte> other) {
          return other.data() == values.data() && other.size() == values.size();
        }))
      arrays.push_back(values);
  }
  if (readsAny && !record.data())
    record.assign(state.device, std::array<nek_watch, 1>());
  return readsAny;
}

bool FieldWatch::check() {
  if (empty())
    return false;
  state.device.digest(arrays, record.data<nek_watch>());
  return state.device.isGpu || *changed() != 0;
}

bool FieldWatch::hasChanged() const {
  int64_t value = 0;
  state.device.copy(&value, changed(), sizeof value);
  return value != 0;
}

} // namespace nek
