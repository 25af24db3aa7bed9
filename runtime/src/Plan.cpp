// An operator, made ready to apply.

#include "Plan.h"

#include "Error.h"
#include "Module.h"

#include <algorithm>

namespace nek {

namespace {

/// Comes after every function in a vector.
constexpr int64_t kEnd = -1;

} // namespace

Plan::Plan(const Device &device, const State &state, const nek_operator &op)
    : device(device), state(state), op(op), parts(op.n_blocks) {
  for (int64_t i = 0; i < op.n_blocks; ++i)
    parts[i].kernels = &op.blocks[i];
}

int64_t Plan::offsetOf(std::span<const int64_t> functions,
                       int64_t function) const {
  int64_t offset = 0;
  for (int64_t earlier : functions) {
    if (earlier == function)
      break;
    offset += state.functionSize(earlier);
  }
  return offset;
}

int64_t Plan::inputSize() const {
  return offsetOf(view(op.inputs, op.n_inputs), kEnd);
}

int64_t Plan::outputSize() const {
  return op.is_number ? 1 : offsetOf(view(op.outputs, op.n_outputs), kEnd);
}

void Plan::bind(Call &call, const nek_kernel &kernel, const Part &part,
                double *share) const {
  int64_t block = part.kernels->block;
  call.arguments.assign(kernel.n_slots, nek_array{});
  call.inputs.clear();
  call.outputs.clear();
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const nek_slot &slot = kernel.slots[i];
    nek_array &argument = call.arguments[i];
    // Describes the slot's function, and gives the block's offset in it.
    auto describe = [&] {
      int64_t space = state.module.functions[slot.index].space;
      argument.stride = state.spaceSize(space);
      argument.map = state.map(space, block);
      return state.blockOffset(space, block);
    };
    auto port = [&](const int64_t *functions, int64_t count) {
      return Port{i, offsetOf(view(functions, count), slot.index) + describe()};
    };

    switch (slot.kind) {
    case NEK_SLOT_INPUT:
      call.inputs.push_back(port(op.inputs, op.n_inputs));
      break;
    case NEK_SLOT_OUTPUT:
      if (op.is_number)
        argument.data = share;
      else
        call.outputs.push_back(port(op.outputs, op.n_outputs));
      break;
    case NEK_SLOT_FIELD: {
      int64_t offset = describe();
      argument.data = state.field(slot.index) + offset;
      break;
    }
    case NEK_SLOT_PARAM:
      argument.data = state.param(slot.index);
      break;
    case NEK_SLOT_COORDINATES:
      argument.data = state.coordinates(block);
      break;
    case NEK_SLOT_STORED:
      argument.data = part.stored.data();
      break;
    default:
      fail(NEK_ERROR_UNSUPPORTED, "operator `", op.name,
           "` has an argument of unknown kind ", slot.kind);
    }
  }
}

void Plan::setUp(Part &part) const {
  const nek_kernel &setup = part.kernels->cpu.setup;
  auto changed = [&](const nek_slot &slot) {
    return state.revision(slot, part.kernels->block) > part.storedAt;
  };
  if (!setup.function ||
      (part.storedAt != 0 &&
       std::ranges::none_of(view(setup.slots, setup.n_slots), changed)))
    return;
  device.launch(setup, part.setup.arguments.data(), part.elements);
  part.storedAt = state.revision();
}

void Plan::findUnwritten() {
  unwritten.clear();
  if (op.is_number)
    return;
  const nek_module &module = state.module;
  int64_t offset = 0;
  for (int64_t function : view(op.outputs, op.n_outputs)) {
    const nek_function &output = module.functions[function];
    if (state.isMapped(output.space)) {
      unwritten.push_back({offset, state.functionSize(function)});
      offset += unwritten.back().count;
      continue;
    }
    for (int64_t component = 0; component < output.n_components; ++component)
      for (int64_t block = 0; block < module.n_blocks; ++block) {
        // All of a block that the operator skips; of any other, the last group
        // of elements if that has padding.
        auto part = std::ranges::find(
            parts, block, [](const Part &p) { return p.kernels->block; });
        int64_t width = module.blocks[block].interleave;
        int64_t whole =
            part == parts.end() ? 0 : part->elements / width * width;
        int64_t written = whole * localDofs(module, block, output.space);
        int64_t size = state.blockSize(output.space, block);
        if (written < size)
          unwritten.push_back({offset + written, size - written});
        offset += size;
      }
  }
}

void Plan::prepare() {
  shareCount = 0;
  for (Part &part : parts) {
    int64_t elements = state.elementCount(part.kernels->block);
    if (elements != part.elements) {
      part.stored = Buffer();
      part.storedAt = 0;
      part.elements = elements;
    }
    shareCount += op.is_number ? elements : 0;
  }
  xSize = inputSize();
  ySize = outputSize();
  findUnwritten();
  shares.resize(shareCount, sizeof(double));

  double *share = shares.data<double>();
  for (Part &part : parts) {
    if (part.elements == 0)
      continue;
    const nek_kernels &kernels = part.kernels->cpu;
    part.stored.resize(roundUp(part.elements, kernels.apply.width),
                       kernels.stored_values * int64_t{sizeof(double)});
    bind(part.setup, kernels.setup, part, share);
    bind(part.apply, kernels.apply, part, share);
    setUp(part);
    share += op.is_number ? part.elements : 0;
  }
  preparedAt = state.revision();
}

void Plan::checkVectors(const double *x, const double *y) const {
  if (xSize > 0)
    requirePointer(x, "x");
  if (ySize > 0)
    requirePointer(y, "y");
  auto xBegin = reinterpret_cast<uintptr_t>(x);
  auto yBegin = reinterpret_cast<uintptr_t>(y);
  if (std::max(xBegin, yBegin) < std::min(xBegin + xSize * sizeof(double),
                                          yBegin + ySize * sizeof(double)))
    fail(NEK_ERROR_ARGUMENT, "x and y overlap: operator `", op.name, "` reads ",
         xSize, " values and writes ", ySize, ", and cannot work in place");
}

void Plan::apply(const double *x, double *y, bool add) {
  if (preparedAt != state.revision())
    prepare();
  checkVectors(x, y);

  if (!add)
    for (const Range &range : unwritten)
      Device::zero(y + range.offset, range.count);
  for (Part &part : parts) {
    if (part.elements == 0)
      continue;
    std::vector<nek_array> &arguments = part.apply.arguments;
    for (const Port &port : part.apply.inputs)
      arguments[port.argument].data = const_cast<double *>(x) + port.offset;
    for (const Port &port : part.apply.outputs) {
      nek_array &argument = arguments[port.argument];
      argument.data = y + port.offset;
      argument.add = add || argument.map;
    }
    device.launch(part.kernels->cpu.apply, arguments.data(), part.elements);
  }
  if (op.is_number)
    Device::sum(shares.data<double>(), shareCount, y, add);
}

} // namespace nek
