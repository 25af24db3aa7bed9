// Where the DoFs of a space are.

#include "dofs/NodeCoordinates.h"

#include "base/Error.h"
#include "dofs/ElementSet.h"
#include "geometry/GeometryKernel.h"

#include <algorithm>

namespace nek {

static constexpr int64_t kChunk = GeometryKernel::kChunk;

static void writeNodes(const State &state, int64_t space, int64_t index,
                       std::span<double> out) {
  int64_t dim = state.module.dim, elements = state.mesh.elementCount(index);
  const nek_block &block = state.module.blocks[index];
  const nek_element &element = block.elements[space];
  int64_t n = element.n_dofs, width = block.interleave, stride = kChunk * n;
  int64_t start = state.blockOffset(space, index);
  std::vector<int32_t> map = state.map(space, index).read<int32_t>();
  const std::vector<int8_t> signs = ElementSet(state, index).readSigns(space);
  auto dofOf = [&](int64_t e, int64_t i) {
    return map.empty() ? start + placeInBlock(e, i, n, width) : map[e * n + i];
  };

  GeometryKernel nodes(state.module, element.nodes);
  std::vector<double> coordinates =
      state.mesh.coordinates(index).read<double>();
  std::vector<double> positions(stride * dim);
  for (int64_t first = 0; first < elements; first += kChunk) {
    int64_t count = std::min(kChunk, elements - first);
    nodes.run(&coordinates[first * block.n_nodes * dim], positions.data(),
              stride, count);
    for (int64_t e = 0; e < count; ++e)
      for (int64_t i = 0; i < n; ++i)
        if (signs[(first + e) * n + i] != 0)
          for (int64_t k = 0; k < dim; ++k)
            out[dofOf(first + e, i) * dim + k] =
                positions[k * stride + e * n + i];
  }
}

void nodeCoordinates(const State &state, int64_t space, double *out,
                     int64_t count) {
  const nek_module &module = state.module;
  std::vector<int64_t> blocks;
  for (int64_t block = 0; block < module.n_blocks; ++block) {
    const nek_element &element = module.blocks[block].elements[space];
    if (element.n_dofs == 0)
      continue;
    if (!element.nodes.function)
      fail(NEK_ERROR_ARGUMENT, "space `", module.spaces[space],
           "` has no nodes on block `", module.blocks[block].name, "`");
    if (state.mesh.elementCount(block) > 0)
      blocks.push_back(block);
  }
  int64_t size = state.spaceSize(space);
  requireArray(out, "out", count, size * module.dim, "space `",
               module.spaces[space], "` has ", size, " DoFs in ", module.dim,
               " dimensions");

  // Not in place, since a failure must leave `out` as it was.
  std::vector<double> all(count);
  for (int64_t block : blocks)
    writeNodes(state, space, block, all);
  std::ranges::copy(all, out);
}

} // namespace nek
