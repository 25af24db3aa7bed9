// The weights that turn a sum over the elements at a DoF into their mean.

#include "state/MeanWeights.h"

#include <algorithm>

namespace nek {

std::byte *MeanWeights::of(const State &state, const nek_operator &op,
                           int64_t space) {
  std::vector<int64_t> blocks;
  for (const nek_part &part : partsOf(op))
    if (isMain(part))
      blocks.push_back(part.block);
  Field &field = fields[{space, blocks}];
  if (field.filledAt == state.structureRevision())
    return field.values.data();

  std::vector<double> values(state.spaceSize(space));
  for (int64_t block : blocks) {
    const std::vector map = state.map(space, block).read<int32_t>();
    const std::vector signs = state.signs(space, block).read<int8_t>();
    const int64_t owned =
        std::ssize(map) -
        state.mesh.ghostCount(block) * localDofs(state.module, block, space);
    for (int64_t i = 0; i < owned; ++i)
      if (signs.empty() || signs[i] != 0)
        ++values[map[i]];
  }
  for (double &value : values)
    value = 1 / std::max(value, 1.0);
  field.values.assignReals(state.device, values, state.module.value_bytes);
  field.filledAt = state.structureRevision();
  return field.values.data();
}

} // namespace nek
