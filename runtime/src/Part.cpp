// One of an operator's kernels, with its elements and its stored data.

#include "Part.h"

#include "Error.h"

namespace nek {

int64_t Part::workPerElement() const {
  const nek_module &module = state.module;
  int64_t work = kernels.stored_values;
  if (op.result == NEK_RESULT_MATRIX)
    return work + matrixEntries(module, op, declared.block);
  for (const nek_slot &slot : slotsOf(kernels.apply)) {
    if (slot.kind == NEK_SLOT_COORDINATES)
      work += module.blocks[declared.block].n_nodes * module.dim;
    if (slot.kind == NEK_SLOT_INPUT || slot.kind == NEK_SLOT_OUTPUT ||
        slot.kind == NEK_SLOT_FIELD)
      work += localValues(module, declared.block, view(&slot.index, 1));
  }
  return work;
}

Split Part::divide() const {
  const int64_t count = elements.count(), width = kernels.apply.width;
  if (count == 0 || state.device.isGpu)
    return {.count = count};
  const int64_t threads = state.device.team.sizeFor(count, workPerElement());
  return {count, width, std::min(threads, divideUp(count, width))};
}

void Part::arrange() {
  elements = Region(state, declared);
  const Split fresh = divide();
  // New memory, for the threads that will use it to touch first.
  if (fresh.count != division.count || fresh.ranges != division.ranges) {
    stored = Buffer();
    storedAt = 0;
  }
  division = fresh;
  stored.resize(state.device, roundUp(fresh.count, kernels.apply.width),
                kernels.stored_values * state.module.value_bytes);
  setup = bind(kernels.setup);
}

void Part::setUp() {
  auto hasChanged = [&](const nek_slot &slot) {
    return state.revision(slot, declared.block) > storedAt;
  };
  if (elements.count() == 0 || !kernels.setup.name ||
      (storedAt != 0 &&
       std::ranges::none_of(slotsOf(kernels.setup), hasChanged)))
    return;
  launch(kernels.setup, setup);
  storedAt = state.revision();
}

Call Part::bind(const nek_kernel &kernel) const {
  Call call;
  if (elements.count() == 0)
    return call;
  call.arguments.resize(kernel.n_slots);
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const nek_slot &slot = kernel.slots[i];
    nek_array &argument = call.arguments[i];
    switch (slot.kind) {
    case NEK_SLOT_INPUT:
      call.inputs.push_back({i, 0});
      break;
    case NEK_SLOT_OUTPUT:
      call.outputs.push_back({i, 0});
      break;
    case NEK_SLOT_FIELD: {
      // A share is a weight, and no coefficient of a basis function.
      bool isShare = state.module.functions[slot.index].role == NEK_SHARE;
      Access access(state, layoutOf(state, slot.index),
                    isShare ? Access::Signs::Ignored : Access::Signs::Kept);
      std::byte *values = isShare ? caches.shares.of(state, access.layout.space)
                                  : state.field(slot.index);
      argument.data =
          values + access.describe(argument, elements, caches, call.holdings);
      break;
    }
    case NEK_SLOT_PARAM:
      argument.data = state.param(slot.index);
      break;
    case NEK_SLOT_COORDINATES:
      argument.data = elements.coordinates();
      break;
    case NEK_SLOT_STORED:
      argument.data = stored.data();
      break;
    default:
      fail(NEK_ERROR_UNSUPPORTED, "operator `", op.name,
           "` has an argument of unknown kind ", slot.kind);
    }
  }
  return call;
}

size_t Part::positionOf(const Call::Port &port,
                        std::span<const int64_t> functions) const {
  int64_t function = kernels.apply.slots[port.argument].index;
  return std::ranges::find(functions, function) - functions.begin();
}

} // namespace nek
