// The elements that a kernel runs on, with their DoFs and signs.

#include "dofs/ElementSet.h"

#include "base/Descriptor.h"
#include "base/Error.h"

namespace nek {

void requireMappable(const State &state, int64_t space, int64_t values) {
  if (values > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "a function in space `",
         state.module.spaces[space], "` has ", values,
         " values, and interlacing, constraints and face terms serve at most ",
         kMaxIndices);
}

ElementSet::ElementSet(const State &state, Caches &caches, const nek_part &part)
    : ElementSet(state, part.block) {
  if (part.stage == NEK_STAGE_OUTPUT)
    elements -= state.mesh.ghostCount(part.block);
  if (part.selection < 0)
    return;
  chosenIndex = part.selection;
  chosen = FaceSet::of(state, caches, part.selection, part.block);
  elements = std::ranges::lower_bound(chosen->elements, elements) -
             chosen->elements.begin();
}

int64_t ElementSet::localDofs(int64_t space) const {
  return nek::localDofs(state->module, blockIndex, space);
}

std::vector<int32_t> ElementSet::places(int64_t local, int64_t width,
                                        int64_t start) const {
  std::vector<int32_t> all;
  all.reserve(elements * local);
  for (int64_t e = 0; e < elements; ++e) {
    const int64_t first = start + placeInBlock(element(e), 0, local, width);
    for (int64_t i = 0; i < local; ++i)
      all.push_back(static_cast<int32_t>(first + i * width));
  }
  return all;
}

std::vector<int32_t> ElementSet::readDofs(int64_t space) const {
  // First, since it fails where only some blocks have their map.
  const int64_t size = state->spaceSize(space);
  if (state->isMapped(space))
    return rowsOf(
        HostView<int32_t>(state->device, state->map(space, blockIndex)),
        localDofs(space));
  requireMappable(*state, space, size);
  return places(localDofs(space), state->module.blocks[blockIndex].interleave,
                state->blockOffset(space, blockIndex));
}

std::vector<int8_t> ElementSet::readSigns(int64_t space) const {
  const HostView<int8_t> all(state->device, state->signs(space, blockIndex));
  return all.empty() ? std::vector<int8_t>(elements * localDofs(space), 1)
                     : rowsOf(all, localDofs(space));
}

ElementSet::Key ElementSet::key() const {
  return {blockIndex, elements, chosenIndex,
          chosen ? state->mesh.revision() : 0};
}

ElementSet::DofsKey ElementSet::dofsKey(int64_t space) const {
  return {key(), space, state->mapRevision(space, blockIndex),
          state->blockOffset(space, blockIndex)};
}

} // namespace nek
