// Whether an element is mirrored, or has vertices in one place.

#include "geometry/CellForm.h"

#include "base/Descriptor.h"
#include "geometry/Vector.h"

#include <algorithm>

namespace nek {

double roundingOf(const nek_block &block, int64_t dim, const double *nodes) {
  double largest = 0;
  for (int64_t node : view(block.cell.vertex_nodes, block.cell.n_vertices))
    largest = std::max(largest, norm(toVector(nodes + node * dim, dim)));
  return 2 * kRounding * largest;
}

int placeCount(const nek_block &block, int64_t dim, const double *nodes,
               const nek_face &entity) {
  auto at = [&](int i) {
    return toVector(nodes + block.cell.vertex_nodes[entity.vertices[i]] * dim,
                    dim);
  };
  const double slack = roundingOf(block, dim, nodes);
  int count = 0;
  for (int i = 0; i < entity.n_vertices; ++i) {
    int first = 0;
    while (norm(at(first) - at(i)) > slack)
      ++first;
    count += first == i ? 1 : 0;
  }
  return count;
}

} // namespace nek
