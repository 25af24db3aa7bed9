// One of an operator's kernels, with its elements and its stored data.

#include "launch/PartLauncher.h"

#include "base/Error.h"

#include <set>

namespace nek {

int64_t PartLauncher::workPerElement() const {
  const nek_module &module = state.module;
  int64_t work = kernels.stored_values;
  if (writesMatrices(op))
    return work + matrixEntries(module, op, declared.block);
  for (const nek_slot &slot : slotsOf(kernels.apply)) {
    if (slot.kind == NEK_SLOT_COORDINATES)
      work += module.blocks[declared.block].n_nodes * module.dim;
    if (slot.kind == NEK_SLOT_INPUT || slot.kind == NEK_SLOT_OUTPUT ||
        slot.kind == NEK_SLOT_FIELD)
      work += localValues(module, declared.block, view(&slot.index, 1));
    if (slot.kind == NEK_SLOT_TRACES || slot.kind == NEK_SLOT_OWN_TRACES ||
        slot.kind == NEK_SLOT_NEIGHBOUR_TRACES)
      work += module.blocks[declared.block].n_faces *
              module.exchanges[slot.index].n_points *
              module.exchanges[slot.index].n_components;
  }
  return work;
}

Split PartLauncher::divide() const {
  const int64_t count = elements.count(), width = kernels.apply.width;
  if (count == 0 || state.device.isGpu)
    return {.count = count};
  const int64_t threads = state.device.team.sizeFor(count, workPerElement());
  return {count, width, std::min(threads, divideUp(count, width))};
}

void PartLauncher::arrange() {
  elements = ElementSet(state, caches, declared);
  const Split fresh = divide();
  // New memory, for the threads that will use it to touch first.
  if (fresh.count != division.count || fresh.ranges != division.ranges) {
    stored = Buffer();
    storedAt = 0;
  }
  division = fresh;
  stored.resize(state.device, roundUp(fresh.count, kernels.apply.width),
                kernels.stored_values * state.module.value_bytes);
  gatherCoordinates();
  setup = bind(kernels.setup);
  if (isFixed())
    fixed = bind(kernels.apply);
}

void PartLauncher::gatherCoordinates() {
  const int64_t block = declared.block;
  if (!elements.selection() ||
      gatheredAt >= std::max(state.mesh.coordinatesRevision(block),
                             state.mesh.revision()))
    return;
  coordinates.assign(
      state.device,
      elements.rowsOf(
          HostView<double>(state.device, state.mesh.coordinates(block)),
          state.module.blocks[block].n_nodes * state.module.dim));
  gatheredAt = state.revision();
}

static bool mayReadFixedTraces(const nek_slot &slot) {
  return slot.kind == NEK_SLOT_FIXED_TRACES || slot.kind == NEK_SLOT_OWN_TRACES;
}

bool PartLauncher::isStale(const nek_kernel &kernel) const {
  if (storedAt == 0 ||
      (elements.selection() && state.mesh.revision() > storedAt))
    return true;
  return std::ranges::any_of(slotsOf(kernel), [&](const nek_slot &slot) {
    return state.revision(slot, declared.block) > storedAt ||
           (mayReadFixedTraces(slot) &&
            exchanges.writtenAt(slot.index) > storedAt);
  });
}

bool PartLauncher::isStale() const {
  return isStale(kernels.setup) || (isFixed() && isStale(kernels.apply));
}

void PartLauncher::setUp() {
  if (kernels.setup.name)
    launch(kernels.setup, setup);
  if (isFixed()) {
    launch(kernels.apply, fixed);
    for (const nek_slot &slot : slotsOf(kernels.apply))
      if (slot.kind == NEK_SLOT_TRACES)
        exchanges.markWritten(slot.index);
  }
  storedAt = state.revision();
}

bool PartLauncher::follows(const nek_kernel &kernel, FieldWatch &watch) const {
  return elements.count() > 0 &&
         (watch.add(kernel) ||
          std::ranges::any_of(slotsOf(kernel), [&](const nek_slot &slot) {
            return mayReadFixedTraces(slot) && exchanges.isWatched(slot.index);
          }));
}

void PartLauncher::follow(FieldWatch &watch) {
  setupFollows = follows(kernels.setup, watch);
  fixedFollows = isFixed() && (follows(kernels.apply, watch) || setupFollows);
  for (const nek_slot &slot : slotsOf(kernels.apply))
    if (fixedFollows && slot.kind == NEK_SLOT_TRACES)
      exchanges.markWatched(slot.index);
}

void PartLauncher::refresh(const FieldWatch &watch) {
  if (setupFollows)
    launch(kernels.setup, setup, watch.changed());
  if (fixedFollows)
    launch(kernels.apply, fixed, watch.changed());
}

void PartLauncher::launch(const nek_kernel &kernel, Call &call,
                          std::span<const Stretch> stretches,
                          const int64_t *condition) const {
  if (stretches.empty())
    return;
  state.device.team.run(division.ranges, [&](int64_t range) {
    for (const Stretch &stretch : stretches) {
      const int64_t begin = std::max(stretch.begin, division.begin(range));
      const int64_t end = std::min(stretch.end, division.begin(range + 1));
      if (begin < end)
        state.device.launch(kernel, call.arguments.data(), begin, end, range,
                            condition);
    }
  });
}

Buffer PartLauncher::findSides(int64_t faceSet) const {
  const int64_t block = declared.block;
  const std::vector<int8_t> sides = elements.rowsOf<int8_t>(
      FaceSet::of(state, caches, faceSet, block)->presentSides(state, block),
      state.module.blocks[block].n_faces);
  Buffer buffer;
  buffer.assignReals(state.device,
                     std::vector<double>(sides.begin(), sides.end()),
                     state.module.value_bytes);
  return buffer;
}

std::shared_ptr<const Buffer> PartLauncher::sidesOf(int64_t faceSet) const {
  struct Key {
    ElementSet::Key elements;
    int64_t faceSet;
    Revision mesh;

    auto operator<=>(const Key &) const = default;
  };

  const Key key = {elements.key(), faceSet, state.mesh.revision()};
  return caches.derived.get(key, [&] { return findSides(faceSet); });
}

void PartLauncher::moveSides() {
  if (!state.mesh.hasGhosts() || elements.count() == 0 ||
      sidesAt >= state.mesh.coordinatesRevision(declared.block))
    return;
  std::set<int64_t> interior;
  for (const nek_kernel *kernel : {&kernels.setup, &kernels.apply})
    for (const nek_slot &slot : slotsOf(*kernel))
      if (slot.kind == NEK_SLOT_SIDES &&
          state.module.face_sets[slot.index].kind == NEK_FACES_INTERIOR)
        interior.insert(slot.index);
  // In place, since a graph may hold the address.
  for (int64_t faceSet : interior) {
    const Buffer fresh = findSides(faceSet);
    state.device.copy(sidesOf(faceSet)->data(), fresh.data(), fresh.bytes());
  }
  sidesAt = state.revision();
}

Call PartLauncher::bind(const nek_kernel &kernel) const {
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
      // NEK_SHARE is a weight, and no coefficient of a basis function.
      bool isWeight = state.module.functions[slot.index].role == NEK_SHARE;
      FunctionIndexing indexing(state, layoutOf(state, slot.index),
                                isWeight ? FunctionIndexing::Signs::Ignored
                                         : FunctionIndexing::Signs::Kept);
      std::byte *values =
          isWeight ? caches.meanWeights.of(state, op, indexing.layout.space)
                   : state.field(slot.index);
      argument.data =
          values + indexing.describe(argument, elements, caches, call.holdings);
      break;
    }
    case NEK_SLOT_PARAM:
      argument.data = state.param(slot.index);
      break;
    case NEK_SLOT_COORDINATES:
      argument.data = elements.selection()
                          ? coordinates.data()
                          : state.mesh.coordinates(declared.block).data();
      break;
    case NEK_SLOT_SIDES:
      argument.data = call.holdings.emplace_back(sidesOf(slot.index))->data();
      break;
    case NEK_SLOT_TRACES:
    case NEK_SLOT_OWN_TRACES:
    case NEK_SLOT_NEIGHBOUR_TRACES:
    case NEK_SLOT_FIXED_TRACES:
      argument = exchanges.describe(slot, elements, call.holdings);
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

size_t PartLauncher::positionOf(const Call::Port &port,
                                std::span<const int64_t> functions) const {
  int64_t function = kernels.apply.slots[port.argument].index;
  return std::ranges::find(functions, function) - functions.begin();
}

} // namespace nek
