// The C API: names become indices, and exceptions become statuses.

#include "api/Api.h"

#include "dofs/Colouring.h"
#include "dofs/NodeCoordinates.h"
#include "geometry/ElementChecks.h"

#include <array>
#include <cstdio>
#include <limits>

using namespace nek;

/// Of fixed size, so that running out of memory can be reported.
static thread_local std::array<char, 1024> lastError;

int nek::report(const char *call, nek_status status, const char *message) {
  std::snprintf(lastError.data(), lastError.size(), "%s: %s", call, message);
  return status;
}

namespace {

void requireBytes(int64_t bytes) {
  if (bytes < 0)
    fail(NEK_ERROR_ARGUMENT, "`bytes` is ", bytes, " but must be at least 0");
}

int apply(const char *call, nek_context *context, const char *name,
          const void *x, void *y, bool add) {
  return guard(call, context, [&] {
    context->operatorNamed(name).apply(static_cast<const std::byte *>(x),
                                       static_cast<std::byte *>(y), add);
  });
}

} // namespace

int nek_create(const nek_module *module, const char *device,
               nek_context **out) {
  return guard(__func__, [&] {
    requirePointer(static_cast<const void *>(out), "out");
    *out = nullptr;
    *out = new nek_context(chooseVariant(module), device);
  });
}

void nek_destroy(nek_context *context) { delete context; }

int nek_set_block(nek_context *context, const char *block, int64_t elements,
                  const double *coordinates, int64_t count) {
  return guardSetter(__func__, context, [&] {
    const nek_module &module = context->module;
    int64_t index = findBlock(module, block);
    const nek_block &declared = module.blocks[index];
    int64_t each = declared.n_nodes * module.dim;
    int64_t most = std::numeric_limits<int64_t>::max() / each;
    if (elements < 0 || elements > most)
      fail(NEK_ERROR_ARGUMENT, "`n_elements` is ", elements,
           " but must be from 0 to ", most);
    requireArray(coordinates, "coordinates", count, elements * each, "block `",
                 block, "` is given ", elements, " elements of ",
                 declared.n_nodes, " nodes in ", module.dim, " dimensions");
    std::vector<CellForm> forms = checkElements(
        module, context->device->team, declared, coordinates, elements);
    std::span given = view(coordinates, count);
    std::vector<double> turned = context->state.mesh.turned(index, given);
    context->state.setBlock(index, elements, turned.empty() ? given : turned);
    context->state.mesh.setForms(index, std::move(forms));
  });
}

int nek_set_map(nek_context *context, const char *block, const char *space,
                const int32_t *map, int64_t count, int64_t dofs) {
  return guardSetter(__func__, context, [&] {
    int64_t index = findBlock(context->module, block);
    context->state.setMap(findSpace(context->module, space), index, map, count,
                          dofs);
  });
}

int nek_set_signs(nek_context *context, const char *block, const char *space,
                  const int8_t *signs, int64_t count) {
  return guardSetter(__func__, context, [&] {
    int64_t index = findBlock(context->module, block);
    context->state.setSigns(findSpace(context->module, space), index, signs,
                            count);
  });
}

int nek_set_ordering(nek_context *context, const char *space, int ordering) {
  return guardSetter(__func__, context, [&] {
    int64_t index = findSpace(context->module, space);
    if (ordering != NEK_BY_COMPONENT && ordering != NEK_INTERLACED)
      fail(NEK_ERROR_ARGUMENT, "`ordering` is ", ordering,
           " but must be NEK_BY_COMPONENT or NEK_INTERLACED");
    context->state.setInterlaced(index, ordering == NEK_INTERLACED);
  });
}

int nek_constrain(nek_context *context, const char *name,
                  const int32_t *entries, int64_t count) {
  return guardSetter(__func__, context, [&] {
    int64_t index = findOperator(context->module, name);
    if (count < 0)
      fail(NEK_ERROR_ARGUMENT, "`count` is ", count, " but must be at least 0");
    if (count > 0)
      requirePointer(entries, "entries");
    auto constraints = std::make_shared<const Constraints>(
        context->state, context->module.operators[index], view(entries, count));
    context->state.setConstraints(index, count > 0 ? constraints : nullptr);
  });
}

int nek_set_threads(nek_context *context, int count) {
  return guardSetter(__func__, context,
                     [&] { context->state.setThreads(count); });
}

int nek_set_param(nek_context *context, const char *name, const double *values,
                  int64_t count) {
  return guardSetter(__func__, context, [&] {
    context->state.setParam(findParam(context->module, name), values, count);
  });
}

int nek_set_tensor(nek_context *context, const char *name, const double *values,
                   int64_t count, const int64_t *extents, int64_t rank) {
  return guardSetter(__func__, context, [&] {
    const int64_t index = findParam(context->module, name);
    const nek_param &param = context->module.params[index];
    if (rank != param.rank)
      fail(NEK_ERROR_ARGUMENT, "param `", name, "` has ", param.rank,
           " axes, not ", rank);
    for (int64_t axis = 0; axis < rank; ++axis) {
      requirePointer(extents, "extents");
      if (extents[axis] != param.extents[axis])
        fail(NEK_ERROR_ARGUMENT, "param `", name, "` has an axis of ",
             param.extents[axis], " entries where the values have ",
             extents[axis]);
    }
    context->state.setParam(index, values, count);
  });
}

int nek_set_field(nek_context *context, const char *name, const double *values,
                  int64_t count) {
  return guardSetter(__func__, context, [&] {
    context->state.setField(findField(context->module, name), values, count);
  });
}

int nek_bind_field(nek_context *context, const char *name, const void *values,
                   int64_t count) {
  return guardSetter(__func__, context, [&] {
    context->state.bindField(findField(context->module, name), values, count);
  });
}

int nek_set_deterministic(nek_context *context, int deterministic) {
  return guardSetter(__func__, context, [&] {
    context->state.setDeterministic(deterministic != 0);
  });
}

int nek_set_stream(nek_context *context, void *stream) {
  return guard(__func__, context, [&] { context->device->setStream(stream); });
}

int nek_space_size(nek_context *context, const char *space, int64_t *dofs) {
  return guard(__func__, context, [&] {
    requirePointer(dofs, "n_dofs");
    *dofs = context->state.spaceSize(findSpace(context->module, space));
  });
}

int nek_node_coordinates(nek_context *context, const char *space, double *out,
                         int64_t count) {
  return guardUncaptured(__func__, context, [&] {
    nodeCoordinates(context->state, findSpace(context->module, space), out,
                    count);
  });
}

int nek_operator_size(nek_context *context, const char *name, int64_t *xSize,
                      int64_t *ySize) {
  return guard(__func__, context, [&] {
    requirePointer(xSize, "n_in");
    requirePointer(ySize, "n_out");
    const PreparedOperator &op = context->operatorNamed(name);
    int64_t inputSize = op.inputSize();
    *ySize = op.outputSize();
    *xSize = inputSize;
  });
}

int nek_prepare(nek_context *context, const char *name) {
  return guardUncaptured(__func__, context, [&] {
    context->operatorNamed(name).prepare();
    context->device->wait();
  });
}

int nek_apply(nek_context *context, const char *name, const void *x, void *y) {
  return apply(__func__, context, name, x, y, /*add=*/false);
}

int nek_apply_add(nek_context *context, const char *name, const void *x,
                  void *y) {
  return apply(__func__, context, name, x, y, /*add=*/true);
}

int nek_apply_begin(nek_context *context, const char *name, const void *x,
                    void *y, int add) {
  return guard(__func__, context, [&] {
    context->operatorNamed(name).beginApply(static_cast<const std::byte *>(x),
                                            static_cast<std::byte *>(y),
                                            add != 0);
  });
}

int nek_apply_end(nek_context *context, const char *name) {
  return guard(__func__, context,
               [&] { context->operatorNamed(name).endApply(); });
}

int nek_csr_size(nek_context *context, const char *name, int64_t *rows,
                 int64_t *columns, int64_t *nonzeros) {
  return guardUncaptured(__func__, context, [&] {
    requirePointer(rows, "n_rows");
    requirePointer(columns, "n_columns");
    requirePointer(nonzeros, "n_nonzeros");
    const SparsityPattern &pattern =
        context->operatorNamed(name).sparsity.find();
    *rows = pattern.rowCount();
    *columns = pattern.columnCount;
    *nonzeros = std::ssize(pattern.columns);
  });
}

int nek_csr_pattern(nek_context *context, const char *name, int32_t *rowStarts,
                    int64_t startCount, int32_t *columns, int64_t count) {
  return guardUncaptured(__func__, context, [&] {
    const SparsityPattern &pattern =
        context->operatorNamed(name).sparsity.find();
    if (startCount != std::ssize(pattern.rowStarts))
      fail(NEK_ERROR_ARGUMENT, "`n_starts` is ", startCount, " but must be ",
           pattern.rowStarts.size(), ": one more than the rows of operator `",
           name, "`");
    requirePointer(rowStarts, "row_starts");
    requireArray(columns, "columns", count, std::ssize(pattern.columns),
                 "the nonzeros of operator `", name, "`");
    std::ranges::copy(pattern.rowStarts, rowStarts);
    std::ranges::copy(pattern.columns, columns);
    context->operatorNamed(name).sparsity.markGiven();
  });
}

int nek_csr_values(nek_context *context, const char *name, void *values,
                   int64_t count) {
  return guard(__func__, context, [&] {
    context->operatorNamed(name).assemble(static_cast<std::byte *>(values),
                                          count);
  });
}

int nek_colour(nek_context *context, const char *name, const char *block,
               int64_t groupSize, int32_t *colours, int64_t count,
               int32_t *colourCount) {
  return guardUncaptured(__func__, context, [&] {
    const nek_module &module = context->module;
    const nek_operator &op = module.operators[findOperator(module, name)];
    int64_t index = findBlock(module, block);
    if (groupSize < 1)
      fail(NEK_ERROR_ARGUMENT, "`group_size` is ", groupSize,
           " but must be at least 1");
    requirePointer(colourCount, "n_colours");
    std::vector found = colourGroups(context->state, op, index, groupSize);
    requireArray(colours, "colours", count, std::ssize(found), "the groups of ",
                 groupSize, " elements in block `", block, "`");
    std::ranges::copy(found, colours);
    *colourCount = found.empty() ? 0 : std::ranges::max(found) + 1;
  });
}

int nek_malloc(nek_context *context, int64_t bytes, void **out) {
  return guardUncaptured(__func__, context, [&] {
    requirePointer(static_cast<const void *>(out), "out");
    requireBytes(bytes);
    Buffer buffer;
    buffer.resize(*context->device, bytes, 1);
    void *memory = buffer.data();
    // Pages lie near the thread that touches them first.
    if (Device &device = *context->device;
        memory && !device.isGpu && device.team.size() > 1)
      device.zero(memory, bytes);
    if (memory)
      context->allocations.emplace(memory, std::move(buffer));
    *out = memory;
  });
}

int nek_free(nek_context *context, void *memory) {
  return guardUncaptured(__func__, context, [&] {
    if (!memory)
      return;
    auto found = context->allocations.find(memory);
    if (found == context->allocations.end())
      fail(NEK_ERROR_ARGUMENT, "`memory` is not from nek_malloc on this "
                               "context, or has been freed already");
    context->state.unbind(view(found->second.data(), found->second.bytes()));
    context->allocations.erase(found);
    context->device->wait();
  });
}

int nek_copy(nek_context *context, void *to, const void *from, int64_t bytes) {
  return guardUncaptured(__func__, context, [&] {
    requireBytes(bytes);
    if (bytes == 0)
      return;
    requirePointer(to, "to");
    requirePointer(from, "from");
    context->device->copy(to, from, bytes);
  });
}

const char *nek_last_error(void) { return lastError.data(); }
