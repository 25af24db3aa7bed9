// Kernels that write each element's matrix.

#include "stages/ElementMatrixStage.h"

#include "base/Error.h"

namespace nek {

namespace {

struct PlacesKey {
  ElementSet::Key elements;
  int64_t entries;

  auto operator<=>(const PlacesKey &) const = default;
};

} // namespace

int64_t matrixOffset(const State &state, const nek_operator &op,
                     int64_t block) {
  int64_t offset = 0;
  for (int64_t earlier = 0; earlier < block; ++earlier)
    if (int64_t entries = matrixEntries(state.module, op, earlier))
      offset += entries * state.mesh.elementCount(earlier);
  return offset;
}

const int32_t *ElementMatrixStage::matrixPlaces(Binding &binding,
                                                size_t part) const {
  const ElementSet &elementSet = parts[part].elementSet();
  const int64_t entries = matrixEntries(state.module, op, elementSet.block());
  if (state.mesh.elementCount(elementSet.block()) * entries > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "the matrices of operator `", op.name,
         "` on block `", state.module.blocks[elementSet.block()].name,
         "` have more than ", kMaxIndices,
         " entries, which is the most that `ds` can binding.adds to; split the "
         "mesh");
  const PlacesKey key = {elementSet.key(), entries};
  Holdings &holdings = binding.calls[part].holdings;
  holdings.push_back(caches.derived.get(key, [&] {
    return Buffer::copyOf(state.device, elementSet.places(entries, 1));
  }));
  return holdings.back()->data<int32_t>();
}

void ElementMatrixStage::bindOutputs(Binding &binding) {
  for (int64_t block = 0; block < state.module.n_blocks; ++block) {
    const int64_t offset = matrixOffset(state, op, block);
    markUnwritten(binding, offset, matrixOffset(state, op, block + 1) - offset,
                  writtenElements(block) *
                      matrixEntries(state.module, op, block));
  }
  for (size_t i = 0; i < parts.size(); ++i)
    for (Call::Port &port : binding.calls[i].outputs) {
      port.offset = matrixOffset(state, op, parts[i].declared.block) *
                    state.module.value_bytes;
      nek_array &output = binding.calls[i].arguments[port.argument];
      output.add = binding.adds || !isMain(parts[i].declared);
      if (parts[i].elementSet().selection())
        output.map = matrixPlaces(binding, i);
    }
}

} // namespace nek
