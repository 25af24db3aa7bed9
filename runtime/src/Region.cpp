// The elements that a kernel runs on, with their DoFs and signs.

#include "Region.h"

#include "Error.h"
#include "Module.h"

namespace nek {

void requireMappable(const State &state, int64_t space, int64_t values) {
  if (values > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "a function in space `",
         state.module.spaces[space], "` has ", values,
         " values, and interlacing and constraints serve at most ",
         kMaxIndices);
}

int64_t Region::localDofs(int64_t space) const {
  return nek::localDofs(state->module, blockIndex, space);
}

std::byte *Region::coordinates() const {
  return state->coordinates(blockIndex).data();
}

const int32_t *Region::map(int64_t space) const {
  return state->map(space, blockIndex).data<int32_t>();
}

const int8_t *Region::signs(int64_t space) const {
  return state->signs(space, blockIndex).data<int8_t>();
}

std::vector<int32_t> Region::readDofs(int64_t space) const {
  if (state->isMapped(space))
    return state->map(space, blockIndex).read<int32_t>();
  requireMappable(*state, space, state->spaceSize(space));
  const int64_t local = localDofs(space);
  const int64_t width = state->module.blocks[blockIndex].interleave;
  const int64_t start = state->blockOffset(space, blockIndex);
  std::vector<int32_t> dofs;
  dofs.reserve(elements * local);
  for (int64_t element = 0; element < elements; ++element)
    for (int64_t i = 0; i < local; ++i)
      dofs.push_back(
          static_cast<int32_t>(start + placeInBlock(element, i, local, width)));
  return dofs;
}

std::vector<int8_t> Region::readSigns(int64_t space) const {
  std::vector<int8_t> all = state->signs(space, blockIndex).read<int8_t>();
  all.resize(elements * localDofs(space), 1);
  return all;
}

Key Region::key(int64_t space) const {
  return {space, blockIndex, elements, state->mapRevision(space, blockIndex),
          state->blockOffset(space, blockIndex)};
}

} // namespace nek
