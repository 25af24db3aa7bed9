// The C API's calls for whole meshes.

#include "api/Api.h"

#include "dofs/Numbering.h"
#include "geometry/HilbertOrder.h"

using namespace nek;

int nek_set_vertices(nek_context *context, const char *block,
                     const int64_t *vertices, int64_t count) {
  return guardSetter(__func__, context, [&] {
    context->state.mesh.setVertices(findBlock(context->module, block), vertices,
                                    count);
  });
}

int nek_set_ghosts(nek_context *context, const char *block, int64_t ghosts) {
  return guardSetter(__func__, context, [&] {
    context->state.mesh.setGhosts(findBlock(context->module, block), ghosts);
  });
}

int nek_set_tag(nek_context *context, const char *tag, int64_t faces,
                const int64_t *vertices, int64_t count) {
  return guardSetter(__func__, context, [&] {
    context->state.mesh.setTag(tag, faces, vertices, count);
  });
}

int nek_orient(nek_context *context) {
  return guardSetter(__func__, context, [&] { context->state.orient(); });
}

int nek_get_node_order(nek_context *context, const char *block, int32_t *order,
                       int64_t count) {
  return guard(__func__, context, [&] {
    context->state.mesh.nodeOrder(findBlock(context->module, block), order,
                                  count);
  });
}

int nek_build_map(nek_context *context, const char *space) {
  return guardSetter(__func__, context, [&] {
    buildMap(context->state, findSpace(context->module, space));
  });
}

int nek_get_map(nek_context *context, const char *block, const char *space,
                int32_t *map, int8_t *signs, int64_t count) {
  return guardUncaptured(__func__, context, [&] {
    const State &state = context->state;
    int64_t blockIndex = findBlock(state.module, block);
    int64_t spaceIndex = findSpace(state.module, space);
    int64_t elements = state.mesh.elementCount(blockIndex);
    int64_t local = localDofs(state.module, blockIndex, spaceIndex);
    HostView<int32_t> indices(state.device, state.map(spaceIndex, blockIndex));
    HostView<int8_t> factors(state.device, state.signs(spaceIndex, blockIndex));
    if (indices.empty() && elements > 0)
      fail(NEK_ERROR_NOT_SET, "space `", space, "` has no map on block `",
           block, "`; call nek_build_map or nek_set_map");
    requireArray(map, "map", count, elements * local, "block `", block,
                 "` has ", elements, " elements with ", local,
                 " DoFs of space `", space, "` each");
    if (!signs && !factors.empty())
      fail(NEK_ERROR_ARGUMENT, "`signs` is null, but the map of space `", space,
           "` has signs on block `", block, "`");
    std::ranges::copy(indices, map);
    if (signs && factors.empty())
      std::fill_n(signs, count, 1);
    std::ranges::copy(factors, signs);
  });
}

int nek_boundary_dofs(nek_context *context, const char *space, const char *tag,
                      int32_t *dofs, int64_t capacity, int64_t *count) {
  return guardUncaptured(__func__, context, [&] {
    requirePointer(count, "n_dofs");
    std::vector<int32_t> found =
        boundaryDofs(context->state, findSpace(context->module, space), tag);
    if (dofs && capacity < std::ssize(found))
      fail(NEK_ERROR_ARGUMENT, "`capacity` is ", capacity, " but space `",
           space, "` has ", found.size(), " DoFs on those faces");
    if (dofs)
      std::ranges::copy(found, dofs);
    *count = std::ssize(found);
  });
}

int nek_order_elements(int64_t dim, int64_t elements, const double *coordinates,
                       int64_t count, int64_t *order) {
  return guard(__func__, [&] {
    if (dim < 1 || dim > 3)
      fail(NEK_ERROR_ARGUMENT, "`dim` is ", dim, " but must be 1, 2 or 3");
    if (elements == 0 && count == 0)
      return;
    if (elements <= 0 || count <= 0 || count % elements != 0 ||
        count / elements % dim != 0)
      fail(NEK_ERROR_ARGUMENT, "`count` is ", count, ", which does not suit ",
           elements, " elements with equally many nodes in ", dim,
           " dimensions");
    requirePointer(coordinates, "coordinates");
    requirePointer(order, "order");
    orderAlongCurve(dim, view(coordinates, count), view(order, elements));
  });
}
