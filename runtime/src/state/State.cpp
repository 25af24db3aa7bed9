// What the caller has set, and the numbering of DoFs that follows from it.

#include "state/State.h"

#include "base/Descriptor.h"
#include "base/Error.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace nek {

void State::touch(Array &array, int64_t size, bool hasMoved) {
  array.revision =
      array.size && hasMoved ? clock.restructure() : clock.advance();
  array.size = size;
}

template <typename T>
void State::store(Array &array, std::span<const T> values, int64_t size) {
  const std::byte *before = array.buffer.data();
  array.buffer.assign(device, values);
  array.borrowed = nullptr;
  touch(array, size, array.data() != before);
}

void State::storeRounded(Array &array, std::span<const double> values,
                         const char *name) {
  if (module.value_bytes == sizeof(double)) {
    store(array, values, std::ssize(values));
    return;
  }
  std::vector<float> rounded(values.begin(), values.end());
  for (size_t i = 0; i < values.size(); ++i)
    if (std::isinf(rounded[i]) && !std::isinf(values[i]))
      fail(NEK_ERROR_ARGUMENT, "value ", i, " of `", name, "` is ", values[i],
           ", which is too large for the module's single precision");
  store<float>(array, rounded, std::ssize(values));
}

State::State(const nek_module &module, Device &device)
    : module(module), device(device), maps(module.n_spaces),
      mapSigns(module.n_spaces), params(module.n_params),
      paramValues(module.n_params), fields(module.n_functions),
      interlaced(module.n_spaces), built(module.n_spaces),
      constrained(module.n_operators) {
  for (int64_t space = 0; space < module.n_spaces; ++space) {
    maps[space].resize(module.n_blocks);
    mapSigns[space].resize(module.n_blocks);
  }
  for (int64_t i = 0; i < module.n_params; ++i) {
    const nek_param &param = module.params[i];
    paramValues[i].resize(param.size);
    if (param.defaults)
      setParam(i, param.defaults, param.size);
  }
}

void State::setBlock(int64_t block, int64_t elements,
                     std::span<const double> coordinates) {
  const bool isResized =
      mesh.hasBlock(block) && mesh.elementCount(block) != elements;
  mesh.setCoordinates(block, elements, coordinates);
  if (!isResized)
    return;
  std::ranges::fill(built, BuiltMap());
  for (int64_t space = 0; space < module.n_spaces; ++space)
    if (localDofs(module, block, space) > 0) {
      maps[space][block] = Array();
      mapSigns[space][block] = Buffer();
      unsetFields(space, std::nullopt);
    }
}

void State::requireNothingOn(int64_t block) const {
  auto refuse = [&](const char *kind, const char *name) {
    fail(NEK_ERROR_ARGUMENT, "elements of block `", module.blocks[block].name,
         "` must turn, but ", kind, " `", name,
         "` is set for them as they are; call nek_orient before that");
  };
  // An element's one value does not depend on how it is turned.
  auto hasLocalOrder = [&](int64_t space) {
    return localDofs(module, block, space) > 1;
  };
  for (int64_t space = 0; space < module.n_spaces; ++space)
    if (hasLocalOrder(space) && map(space, block).bytes() > 0)
      refuse("the map of space", module.spaces[space]);
  for (int64_t i = 0; i < module.n_functions; ++i)
    if (hasLocalOrder(module.functions[i].space) && hasField(i))
      refuse("field", module.functions[i].name);
  for (int64_t i = 0; i < module.n_operators; ++i)
    for (int64_t function : outputsOf(module.operators[i]))
      if (hasLocalOrder(module.functions[function].space) && constraints(i))
        refuse("a constraint of operator", module.operators[i].name);
}

void State::orient() {
  std::vector<Mesh::Turning> turnings = mesh.findTurnings();
  for (const Mesh::Turning &turning : turnings)
    requireNothingOn(turning.block);
  for (Mesh::Turning &turning : turnings)
    mesh.turn(std::move(turning));
}

void State::setMap(int64_t space, int64_t block, const int32_t *map,
                   int64_t count, int64_t dofs) {
  const char *blockName = module.blocks[block].name;
  const char *spaceName = module.spaces[space];
  int64_t local = localDofs(module, block, space);
  if (space == NEK_SPACE_POINTS)
    fail(NEK_ERROR_ARGUMENT, "space `", spaceName, "` takes no map");
  if (local == 0)
    fail(NEK_ERROR_ARGUMENT, "space `", spaceName,
         "` does not exist on block `", blockName, "`");
  int64_t elements = mesh.elementCount(block);
  requireArray(map, "map", count, elements * local, "block `", blockName,
               "` has ", elements, " elements with ", local, " DoFs of space `",
               spaceName, "` each");
  if (dofs < 0 || dofs > kMaxIndices)
    fail(NEK_ERROR_ARGUMENT, "`n_dofs` is ", dofs, " but must be from 0 to ",
         kMaxIndices);
  for (int64_t i = 0; i < count; ++i)
    if (map[i] < 0 || map[i] >= dofs)
      fail(NEK_ERROR_ARGUMENT, "the map of space `", spaceName, "` has index ",
           map[i], " at DoF ", i % local, " of element ", i / local,
           " of block `", blockName, "`, outside [0, ", dofs, ")",
           map[i] < 0 ? "; a negative index is neither a sign nor a constraint"
                      : "");

  store(maps[space][block], view(map, count), dofs);
  mapSigns[space][block] = Buffer();
  clock.restructure();
  unsetFields(space, dofs);
}

void State::setMaps(int64_t space, std::span<const BlockMap> byBlock,
                    int64_t dofs) {
  std::vector<Array> fresh(module.n_blocks);
  std::vector<Buffer> freshSigns(module.n_blocks);
  for (int64_t block = 0; block < module.n_blocks; ++block) {
    if (localDofs(module, block, space) == 0)
      continue;
    store<int32_t>(fresh[block], byBlock[block].map, dofs);
    freshSigns[block].assign(device, byBlock[block].signs);
  }
  maps[space] = std::move(fresh);
  mapSigns[space] = std::move(freshSigns);
  clock.restructure();
  unsetFields(space, dofs);
}

void State::markBuilt(int64_t space) noexcept {
  built[space] = {clock.now(), mesh.periods()};
}

bool State::isBuilt(int64_t space) const {
  for (int64_t block = 0; block < module.n_blocks; ++block)
    if (mapRevision(space, block) > built[space].revision)
      return false;
  return built[space].revision > 0;
}

void State::setSigns(int64_t space, int64_t block, const int8_t *signs,
                     int64_t count) {
  const char *blockName = module.blocks[block].name;
  const char *spaceName = module.spaces[space];
  Array &map = maps[space][block];
  if (!map.size)
    fail(NEK_ERROR_NOT_SET, "space `", spaceName, "` has no map on block `",
         blockName, "`; signs belong to a map, so set that first");
  int64_t local = localDofs(module, block, space);
  requireArray(signs, "signs", count, mesh.elementCount(block) * local,
               "the length of the map of space `", spaceName, "` on block `",
               blockName, "`");
  for (int64_t i = 0; i < count; ++i)
    if (signs[i] < -1 || signs[i] > 1)
      fail(NEK_ERROR_ARGUMENT, "space `", spaceName, "` has sign ",
           int{signs[i]}, " at DoF ", i % local, " of element ", i / local,
           " of block `", blockName, "`, but a sign is -1, 0 or 1");

  bool arePlain = std::count(signs, signs + count, 1) == count;
  mapSigns[space][block].assign(device, view(signs, arePlain ? 0 : count));
  map.revision = clock.restructure();
}

void State::setParam(int64_t param, const double *values, int64_t count) {
  const nek_param &declared = module.params[param];
  requireArray(values, "values", count, declared.size, "the size of param `",
               declared.name, "`");
  // Time loops set their params on every step; that should not cost a set-up.
  if (params[param].size && std::memcmp(paramValues[param].data(), values,
                                        count * sizeof(double)) == 0)
    return;
  storeRounded(params[param], view(values, count), declared.name);
  std::copy_n(values, count, paramValues[param].begin());
}

void State::requireField(int64_t function, const void *values,
                         int64_t count) const {
  const nek_function &declared = module.functions[function];
  requireArray(values, "values", count, functionSize(function), "field `",
               declared.name, "` is ", declared.n_components,
               " times the size of space `", module.spaces[declared.space],
               isMapped(declared.space) ? "`" : "`, which has no map");
}

void State::setField(int64_t function, const double *values, int64_t count) {
  requireField(function, values, count);
  storeRounded(fields[function], view(values, count),
               module.functions[function].name);
}

void State::bindField(int64_t function, const void *values, int64_t count) {
  requireField(function, values, count);
  if (count > 0)
    device.requireReachable(values, count, "values");
  Array &field = fields[function];
  const bool hasMoved = field.borrowed != values;
  field.buffer = Buffer();
  field.borrowed = static_cast<std::byte *>(const_cast<void *>(values));
  touch(field, count, hasMoved);
}

void State::unbind(std::span<const std::byte> memory) {
  for (Array &field : fields)
    if (field.borrowed && overlap(view(field.borrowed, 1), memory)) {
      field = Array();
      clock.restructure();
    }
}

void State::setDeterministic(bool value) {
  if (value != deterministic)
    clock.restructure();
  deterministic = value;
}

void State::setThreads(int count) {
  if (count < 1 || count > Team::kMaxSize)
    fail(NEK_ERROR_ARGUMENT, "`count` is ", count, " but must be from 1 to ",
         Team::kMaxSize);
  if (count == device.team.size())
    return;
  device.setTeam(Team(count));
  if (!device.isGpu)
    clock.restructure();
}

void State::setInterlaced(int64_t space, bool value) {
  if (value == interlaced[space])
    return;
  if (space == NEK_SPACE_POINTS)
    fail(NEK_ERROR_UNSUPPORTED,
         "space `points` takes no map, and so cannot be interlaced");
  interlaced[space] = value;
  clock.restructure();
  for (int64_t i = 0; i < module.n_functions; ++i)
    if (module.functions[i].space == space &&
        module.functions[i].n_components > 1)
      fields[i] = Array();
}

void State::setConstraints(int64_t op,
                           std::shared_ptr<const Constraints> value) {
  constrained[op] = std::move(value);
  clock.restructure();
}

void State::unsetFields(int64_t space, std::optional<int64_t> dofs) {
  for (int64_t i = 0; i < module.n_functions; ++i) {
    const nek_function &function = module.functions[i];
    bool suits = dofs && fields[i].size == *dofs * function.n_components;
    if (function.space == space && !suits)
      fields[i] = Array();
  }
}

std::byte *State::param(int64_t param) const {
  if (!params[param].size)
    fail(NEK_ERROR_NOT_SET, "param `", module.params[param].name,
         "` is not set and has no default; call nek_set_param");
  return params[param].data();
}

std::byte *State::field(int64_t function) const {
  if (!fields[function].size)
    fail(NEK_ERROR_NOT_SET, "field `", module.functions[function].name,
         "` is not set; call nek_set_field, and again whenever the size of its "
         "space changes, or the ordering");
  return fields[function].data();
}

std::span<const std::byte> State::boundValues(const nek_slot &slot) const {
  if (slot.kind != NEK_SLOT_FIELD || !fields[slot.index].borrowed)
    return {};
  const Array &field = fields[slot.index];
  return view(field.borrowed, field.size.value_or(0) * module.value_bytes);
}

const Buffer &State::map(int64_t space, int64_t block) const {
  return maps[space][block].buffer;
}

const Buffer &State::signs(int64_t space, int64_t block) const {
  return mapSigns[space][block];
}

bool State::isMapped(int64_t space) const {
  return std::ranges::any_of(
      maps[space], [](const Array &map) { return map.size.has_value(); });
}

int64_t State::mappedSize(int64_t space) const {
  std::optional<int64_t> size;
  for (int64_t block = 0; block < module.n_blocks; ++block) {
    const char *name = module.blocks[block].name;
    const std::optional<int64_t> &dofs = maps[space][block].size;
    if (dofs && size && dofs != size)
      fail(NEK_ERROR_ARGUMENT, "the maps of space `", module.spaces[space],
           "` disagree: `n_dofs` is ", *dofs, " on block `", name, "` and ",
           *size, " on an earlier one");
    if (dofs)
      size = dofs;
    else if (mesh.hasBlock(block) && mesh.elementCount(block) > 0 &&
             localDofs(module, block, space) > 0)
      fail(NEK_ERROR_NOT_SET, "space `", module.spaces[space],
           "` has no map on block `", name,
           "` but has one on another; call nek_set_map for every block");
  }
  return size.value_or(0);
}

int64_t State::spaceSize(int64_t space) const {
  return isMapped(space) ? mappedSize(space)
                         : blockOffset(space, module.n_blocks);
}

int64_t State::functionSize(int64_t function) const {
  const nek_function &declared = module.functions[function];
  return declared.n_components * spaceSize(declared.space);
}

int64_t State::blockSize(int64_t space, int64_t block) const {
  int64_t local = localDofs(module, block, space);
  if (local == 0)
    return 0;
  return roundUp(mesh.elementCount(block), module.blocks[block].interleave) *
         local;
}

int64_t State::localOffset(int64_t space, int64_t block) const {
  int64_t offset = 0;
  for (int64_t earlier = 0; earlier < block; ++earlier)
    offset += blockSize(space, earlier);
  return offset;
}

int64_t State::blockOffset(int64_t space, int64_t block) const {
  return isMapped(space) ? 0 : localOffset(space, block);
}

Revision State::revision(const nek_slot &slot, int64_t block) const {
  switch (slot.kind) {
  case NEK_SLOT_COORDINATES:
    return mesh.coordinatesRevision(block);
  case NEK_SLOT_PARAM:
    return params[slot.index].revision;
  case NEK_SLOT_FIELD:
    if (module.functions[slot.index].role == NEK_SHARE)
      return clock.structure();
    return std::max(fields[slot.index].revision,
                    mapRevision(module.functions[slot.index].space, block));
  case NEK_SLOT_SIDES:
    return std::max(mesh.revision(),
                    mesh.hasGhosts() ? mesh.coordinatesRevision(block) : 0);
  case NEK_SLOT_TRACES:
  case NEK_SLOT_OWN_TRACES:
  case NEK_SLOT_NEIGHBOUR_TRACES:
  case NEK_SLOT_FIXED_TRACES:
    return mesh.revision();
  default:
    return 0;
  }
}

Revision State::mapRevision(int64_t space, int64_t block) const {
  return maps[space][block].revision;
}

} // namespace nek
