// The entries at which an operator is the identity.

#include "state/Constraints.h"

#include "base/Descriptor.h"
#include "base/Error.h"

#include <algorithm>

namespace nek {

Constraints::Constraints(const State &state, const nek_operator &op,
                         std::span<const int32_t> given)
    : revision(state.revision()), op(op) {
  if (!isSquare(state.module, op))
    fail(NEK_ERROR_ARGUMENT, "operator `", op.name,
         "` is not square: constraints need inputs and outputs that pair up, "
         "in space and components");
  if (op.n_inputs > 0 && !op.is_linear)
    fail(NEK_ERROR_ARGUMENT, "operator `", op.name,
         "` is not linear in its input; constrain its derivative instead");
  layouts = layoutsOf(state, outputsOf(op));
  const int64_t size = vectorSize(state, outputsOf(op));
  flags.resize(std::min(size, kMaxIndices));
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i] < 0 || given[i] >= size)
      fail(NEK_ERROR_ARGUMENT, "constraint ", i, " of operator `", op.name,
           "` is entry ", given[i], ", outside [0, ", size, ")");
    if (!flags[given[i]])
      sorted.push_back(given[i]);
    flags[given[i]] = true;
  }
  std::ranges::sort(sorted);
  for (const Layout &layout : layouts)
    if (layout.space == NEK_SPACE_POINTS && touches(layout))
      fail(NEK_ERROR_UNSUPPORTED,
           "space `points` takes no map, and so no constraints");
  onDevice.assign(state.device, sorted);
}

const Constraints *Constraints::of(const State &state, const nek_operator &op) {
  const Constraints *found = nullptr;
  for (int64_t index = &op - state.module.operators; !found && index >= 0;
       index = state.module.operators[index].action)
    found = state.constraints(index);
  if (found && found->layouts != layoutsOf(state, outputsOf(op)))
    fail(NEK_ERROR_NOT_SET, "the constraints of operator `", found->op.name,
         "` are for vectors of another size or ordering; call nek_constrain "
         "again");
  return found;
}

bool Constraints::touches(const Layout &layout) const {
  auto first = std::ranges::lower_bound(sorted, layout.offset);
  return first != sorted.end() && *first < layout.offset + layout.size();
}

void Constraints::passOn(Device &device, const std::byte *x,
                         std::byte *y) const {
  device.sumSegments({.destination = y,
                      .destinationStride = 0,
                      .index = onDevice.data<int32_t>(),
                      .source = x,
                      .sourceStride = 0,
                      .start = nullptr,
                      .count = std::ssize(sorted),
                      .components = 1,
                      .add = 1});
}

} // namespace nek
