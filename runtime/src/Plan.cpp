// An operator, made ready to apply.

#include "Plan.h"

#include "Error.h"
#include "Module.h"

#include <algorithm>

namespace nek {

namespace {

/// Comes after every function in a vector.
constexpr int64_t kEnd = -1;

bool overlap(std::span<const std::byte> a, std::span<const std::byte> b) {
  auto aBegin = reinterpret_cast<uintptr_t>(a.data());
  auto bBegin = reinterpret_cast<uintptr_t>(b.data());
  return std::max(aBegin, bBegin) <
         std::min(aBegin + a.size(), bBegin + b.size());
}

} // namespace

Plan::Plan(const State &state, MapCaches &caches, const nek_operator &op)
    : state(state), device(state.device), caches(caches), op(op),
      valueBytes(state.module.value_bytes), parts(op.n_parts),
      sum(device, valueBytes), repeats(state, op) {
  for (int64_t i = 0; i < op.n_parts; ++i) {
    parts[i].block = op.parts[i].block;
    parts[i].kernels = &device.kernelsOf(op.parts[i]);
  }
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

int64_t Plan::matrixOffset(int64_t block) const {
  int64_t offset = 0;
  for (int64_t earlier = 0; earlier < block; ++earlier)
    if (int64_t entries = matrixEntries(state.module, op, earlier))
      offset += entries * state.elementCount(earlier);
  return offset;
}

int64_t Plan::inputSize() const {
  return offsetOf(view(op.inputs, op.n_inputs), kEnd);
}

int64_t Plan::outputSize() const {
  if (op.result == NEK_RESULT_NUMBER)
    return 1;
  if (op.result == NEK_RESULT_MATRIX)
    return matrixOffset(state.module.n_blocks);
  return offsetOf(view(op.outputs, op.n_outputs), kEnd);
}

void Plan::bind(Call &call, const nek_kernel &kernel, const Part &part) const {
  int64_t block = part.block;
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
      argument.map = state.map(space, block).data<int32_t>();
      argument.signs = state.signs(space, block).data<int8_t>();
      return state.blockOffset(space, block);
    };
    auto port = [&](const int64_t *functions, int64_t count) {
      int64_t start = offsetOf(view(functions, count), slot.index);
      return Port{i, (start + describe()) * valueBytes};
    };

    switch (slot.kind) {
    case NEK_SLOT_INPUT:
      call.inputs.push_back(port(op.inputs, op.n_inputs));
      break;
    case NEK_SLOT_OUTPUT:
      if (op.result == NEK_RESULT_NUMBER)
        argument.data = sum.terms() + part.firstElement * valueBytes;
      else if (op.result == NEK_RESULT_MATRIX)
        call.outputs.push_back({i, matrixOffset(block) * valueBytes});
      else
        call.outputs.push_back(port(op.outputs, op.n_outputs));
      break;
    case NEK_SLOT_FIELD: {
      int64_t offset = describe();
      const nek_function &function = state.module.functions[slot.index];
      std::byte *values = function.role == NEK_SHARE
                              ? caches.shares.of(state, function.space)
                              : state.field(slot.index);
      argument.data = values + offset * valueBytes;
      break;
    }
    case NEK_SLOT_PARAM:
      argument.data = state.param(slot.index);
      break;
    case NEK_SLOT_COORDINATES:
      argument.data = state.coordinates(block).data();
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
  int64_t elements = state.elementCount(part.block);
  if (elements != part.elements) {
    part.stored = Buffer();
    part.storedAt = 0;
    part.elements = elements;
  }
  if (elements == 0)
    return;
  part.stored.resize(device, roundUp(elements, part.kernels->apply.width),
                     part.kernels->stored_values * valueBytes);

  const nek_kernel &setup = part.kernels->setup;
  bind(part.setup, setup, part);
  auto changed = [&](const nek_slot &slot) {
    return state.revision(slot, part.block) > part.storedAt;
  };
  if (!setup.name ||
      (part.storedAt != 0 &&
       std::ranges::none_of(view(setup.slots, setup.n_slots), changed)))
    return;
  device.launch(setup, part.setup.arguments.data(), part.elements);
  part.storedAt = state.revision();
}

void Plan::findUnwritten() {
  unwritten.clear();
  if (op.result == NEK_RESULT_NUMBER)
    return;
  const nek_module &module = state.module;
  int64_t offset = 0;
  // Passes over `size` values, of which kernels overwrite the first `written`.
  auto advance = [&](int64_t size, int64_t written) {
    if (written < size)
      unwritten.push_back(
          {(offset + written) * valueBytes, (size - written) * valueBytes});
    offset += size;
  };
  if (op.result == NEK_RESULT_MATRIX) {
    for (int64_t block = 0; block < module.n_blocks; ++block) {
      int64_t size = matrixOffset(block + 1) - offset;
      bool isOn = std::ranges::count(parts, block, &Part::block) > 0;
      advance(size, isOn ? size : 0);
    }
    return;
  }
  for (int64_t function : view(op.outputs, op.n_outputs)) {
    const nek_function &output = module.functions[function];
    if (state.isMapped(output.space)) {
      advance(state.functionSize(function), 0);
      continue;
    }
    for (int64_t component = 0; component < output.n_components; ++component)
      for (int64_t block = 0; block < module.n_blocks; ++block) {
        // All of a block that the operator skips; of any other, the last group
        // of elements if that has padding.
        auto part = std::ranges::find(parts, block, &Part::block);
        int64_t width = module.blocks[block].interleave;
        int64_t whole =
            part == parts.end() ? 0 : state.elementCount(block) / width * width;
        advance(state.blockSize(output.space, block),
                whole * localDofs(module, block, output.space));
      }
  }
}

void Plan::findBoundFields() {
  boundFields.clear();
  for (const Part &part : parts)
    for (const nek_kernel *kernel :
         {&part.kernels->setup, &part.kernels->apply})
      for (const nek_slot &slot : view(kernel->slots, kernel->n_slots))
        if (slot.kind == NEK_SLOT_FIELD && state.isBound(slot.index))
          boundFields.emplace_back(
              slot.index, view(state.field(slot.index),
                               state.functionSize(slot.index) * valueBytes));
}

void Plan::applyLocally(int64_t block, std::byte *x, std::byte *y) {
  auto part = std::ranges::find(parts, block, &Part::block);
  if (part == parts.end()) {
    std::span outputs = view(op.outputs, op.n_outputs);
    device.zero(y, state.localSize(outputs, block) * valueBytes);
    return;
  }
  setUp(*part);
  const nek_kernel &kernel = part->kernels->apply;
  Call call;
  bind(call, kernel, *part);
  auto redirect = [&](const std::vector<Port> &ports, std::byte *vector,
                      std::span<const int64_t> functions) {
    for (const Port &port : ports) {
      int64_t function = kernel.slots[port.argument].index;
      std::span earlier(functions.begin(),
                        std::ranges::find(functions, function));
      nek_array &argument = call.arguments[port.argument];
      argument.data = vector + state.localSize(earlier, block) * valueBytes;
      argument.stride =
          state.blockSize(state.module.functions[function].space, block);
      argument.map = nullptr;
    }
  };
  redirect(call.inputs, x, view(op.inputs, op.n_inputs));
  redirect(call.outputs, y, view(op.outputs, op.n_outputs));
  device.launch(kernel, call.arguments.data(), part->elements);
}

void Plan::measureRepeats() {
  Plan action(state, caches, state.module.operators[op.action]);
  repeats.measure(std::bind_front(&Plan::applyLocally, &action));
}

void Plan::update() {
  if (updatedAt == state.revision())
    return;
  int64_t total = 0;
  for (Part &part : parts) {
    part.firstElement = total;
    total += state.elementCount(part.block);
  }
  xSize = inputSize();
  ySize = outputSize();
  findUnwritten();
  findBoundFields();
  if (op.result == NEK_RESULT_NUMBER)
    sum.resize(total);
  for (Part &part : parts)
    setUp(part);
  if (op.result == NEK_RESULT_DIAGONAL && repeats.find())
    measureRepeats();
  updatedAt = state.revision();
}

void Plan::updateIfCaptured() {
  if (capturedAt != state.structureRevision())
    return;
  update();
  // The graph may be launched on any stream.
  device.wait();
}

void Plan::orderOutputs(bool add) {
  std::vector<OrderedOutput> &ordered = modes[add].ordered;
  if (!device.isGpu || !state.isDeterministic() ||
      op.result == NEK_RESULT_NUMBER || op.result == NEK_RESULT_MATRIX) {
    ordered.clear();
    return;
  }
  std::vector<int64_t> blocks;
  for (const Part &part : parts)
    if (part.elements > 0)
      blocks.push_back(part.block);

  std::span outputs = view(op.outputs, op.n_outputs);
  size_t count = 0;
  for (int64_t function : outputs) {
    const nek_function &declared = state.module.functions[function];
    if (!state.isMapped(declared.space))
      continue;
    // Entries are reused, since a graph may hold their addresses.
    if (count == ordered.size())
      ordered.emplace_back();
    OrderedOutput &output = ordered[count++];
    output.function = function;
    output.offset = offsetOf(outputs, function) * valueBytes;
    output.scatter = caches.scatters.get(state, declared.space, blocks, add);
    output.overflow.resize(device, output.scatter->overflowSize(),
                           declared.n_components * valueBytes);
  }
  ordered.resize(count);
}

void Plan::bindApply(Part &part, bool add) const {
  const nek_kernel &kernel = part.kernels->apply;
  Call &call = part.apply[add];
  bind(call, kernel, part);
  for (const Port &port : call.outputs) {
    nek_array &argument = call.arguments[port.argument];
    argument.add = add || argument.map;
    for (const OrderedOutput &output : modes[add].ordered)
      if (output.function == kernel.slots[port.argument].index)
        output.scatter->redirect(argument, part.block, output.overflow.data());
  }
}

void Plan::prepare(bool add) {
  update();
  orderOutputs(add);
  for (Part &part : parts)
    if (part.elements > 0)
      bindApply(part, add);
  modes[add].preparedAt = state.revision();
}

void Plan::checkVectors(const std::byte *x, const std::byte *y) const {
  auto check = [&](const std::byte *vector, const char *name, int64_t size) {
    if (size > 0) {
      requirePointer(vector, name);
      device.requireReachable(vector, name);
    }
    return view(vector, size * valueBytes);
  };
  std::span input = check(x, "x", xSize), output = check(y, "y", ySize);
  if (overlap(input, output))
    fail(NEK_ERROR_ARGUMENT, "x and y overlap: operator `", op.name, "` reads ",
         xSize, " values and writes ", ySize, ", and cannot work in place");
  for (const auto &[function, memory] : boundFields)
    if (overlap(memory, output))
      fail(NEK_ERROR_ARGUMENT, "y overlaps field `",
           state.module.functions[function].name, "`, which operator `",
           op.name, "` reads");
}

void Plan::apply(const std::byte *x, std::byte *y, bool add) {
  bool isCapturing = device.isCapturing();
  if (modes[add].preparedAt != state.revision()) {
    if (isCapturing)
      fail(NEK_ERROR_CAPTURE, "operator `", op.name,
           "` is not prepared, and the stream is being captured; call "
           "nek_prepare after the last setter, before the capture begins");
    prepare(add);
  }
  checkVectors(x, y);
  if (isCapturing)
    capturedAt = state.structureRevision();

  if (!add)
    for (const Range &range : unwritten)
      device.zero(y + range.offset, range.bytes);
  for (Part &part : parts) {
    if (part.elements == 0)
      continue;
    Call &call = part.apply[add];
    for (const Port &port : call.inputs)
      call.arguments[port.argument].data =
          const_cast<std::byte *>(x) + port.offset;
    for (const Port &port : call.outputs)
      call.arguments[port.argument].data = y + port.offset;
    device.launch(part.kernels->apply, call.arguments.data(), part.elements);
  }
  for (const OrderedOutput &output : modes[add].ordered)
    output.scatter->finish(
        y + output.offset, output.overflow.data(),
        state.module.functions[output.function].n_components);
  repeats.addTo(y);
  if (op.result == NEK_RESULT_NUMBER)
    sum.run(y, add);
  device.finish();
}

} // namespace nek
