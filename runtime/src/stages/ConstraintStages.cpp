// The stages that make an operator the identity at its constrained entries.

#include "stages/ConstraintStages.h"

namespace nek {

bool PassOnStage::bind(bool adds) {
  constraints = Constraints::of(state, op);
  return constraints != nullptr;
}

bool UnitDiagonalStage::bind(bool adds) {
  const Constraints *constraints = Constraints::of(state, op);
  if (boundAt != state.structureRevision()) {
    std::vector<int32_t> entries;
    if (constraints)
      for (int32_t entry : constraints->entries())
        entries.push_back(sparsity ? sparsity->last().diagonalOf(entry)
                                   : entry);
    ones.assign(state.device, state.module.value_bytes, entries);
    boundAt = state.structureRevision();
  }
  return constraints != nullptr;
}

} // namespace nek
