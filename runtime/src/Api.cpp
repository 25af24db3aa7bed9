// The C API: names become indices, and exceptions become statuses.

#include "nek.h"

#include "Device.h"
#include "Error.h"
#include "Geometry.h"
#include "Module.h"
#include "Plan.h"
#include "State.h"

#include <array>
#include <cstdio>
#include <limits>
#include <new>

using namespace nek;

struct nek_context {
  nek_context(const nek_module &module, const char *deviceName)
      : module(module), device(module, deviceName), state(module) {
    plans.reserve(module.n_operators);
    for (const nek_operator &op : view(module.operators, module.n_operators))
      plans.emplace_back(device, state, op);
  }

  Plan &plan(const char *name) { return plans[findOperator(module, name)]; }

  const nek_module &module;
  Device device;
  State state;
  std::vector<Plan> plans;
};

namespace {

/// Of fixed size, so that running out of memory can be reported.
thread_local std::array<char, 1024> lastError;

int report(const char *call, nek_status status, const char *message) {
  std::snprintf(lastError.data(), lastError.size(), "%s: %s", call, message);
  return status;
}

template <typename Body>
int guard(const char *call, Body body) {
  try {
    body();
    return NEK_SUCCESS;
  } catch (const Error &error) {
    return report(call, error.status, error.what());
  } catch (const std::bad_alloc &) {
    return report(call, NEK_ERROR_MEMORY, "out of memory");
  } catch (const std::exception &error) {
    return report(call, NEK_ERROR_INTERNAL, error.what());
  }
}

template <typename Body>
int guard(const char *call, const nek_context *context, Body body) {
  return guard(call, [&] {
    requirePointer(context, "context");
    body();
  });
}

int apply(const char *call, nek_context *context, const char *name,
          const void *x, void *y, bool add) {
  return guard(call, context, [&] {
    context->plan(name).apply(static_cast<const double *>(x),
                              static_cast<double *>(y), add);
  });
}

} // namespace

int nek_create(const nek_module *module, const char *device,
               nek_context **out) {
  return guard(__func__, [&] {
    requirePointer(static_cast<const void *>(out), "out");
    *out = nullptr;
    requirePointer(module, "module");
    if (module->abi_version != NEK_ABI_VERSION)
      fail(NEK_ERROR_UNSUPPORTED, "the module has ABI version ",
           module->abi_version, " and this libnek has ", NEK_ABI_VERSION,
           "; compile it again with the matching nekc");
    *out = new nek_context(*module, device);
  });
}

void nek_destroy(nek_context *context) { delete context; }

int nek_set_block(nek_context *context, const char *block, int64_t elements,
                  const double *coordinates, int64_t count) {
  return guard(__func__, context, [&] {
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
    checkElements(context->device, declared, module.dim, coordinates, elements);
    context->state.setBlock(index, elements, view(coordinates, count));
  });
}

int nek_set_map(nek_context *context, const char *block, const char *space,
                const int32_t *map, int64_t count, int64_t dofs) {
  return guard(__func__, context, [&] {
    int64_t index = findBlock(context->module, block);
    context->state.setMap(findSpace(context->module, space), index, map, count,
                          dofs);
  });
}

int nek_set_param(nek_context *context, const char *name, const double *values,
                  int64_t count) {
  return guard(__func__, context, [&] {
    context->state.setParam(findParam(context->module, name), values, count);
  });
}

int nek_set_field(nek_context *context, const char *name, const double *values,
                  int64_t count) {
  return guard(__func__, context, [&] {
    context->state.setField(findField(context->module, name), values, count);
  });
}

int nek_space_size(nek_context *context, const char *space, int64_t *dofs) {
  return guard(__func__, context, [&] {
    requirePointer(dofs, "n_dofs");
    *dofs = context->state.spaceSize(findSpace(context->module, space));
  });
}

int nek_node_coordinates(nek_context *context, const char *space, double *out,
                         int64_t count) {
  return guard(__func__, context, [&] {
    nodeCoordinates(context->device, context->state,
                    findSpace(context->module, space), out, count);
  });
}

int nek_operator_size(nek_context *context, const char *name, int64_t *xSize,
                      int64_t *ySize) {
  return guard(__func__, context, [&] {
    requirePointer(xSize, "n_in");
    requirePointer(ySize, "n_out");
    const Plan &plan = context->plan(name);
    int64_t inputSize = plan.inputSize();
    *ySize = plan.outputSize();
    *xSize = inputSize;
  });
}

int nek_apply(nek_context *context, const char *name, const void *x, void *y) {
  return apply(__func__, context, name, x, y, /*add=*/false);
}

int nek_apply_add(nek_context *context, const char *name, const void *x,
                  void *y) {
  return apply(__func__, context, name, x, y, /*add=*/true);
}

const char *nek_last_error(void) { return lastError.data(); }
