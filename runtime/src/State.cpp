// What the caller has set, and the numbering of DoFs that follows from it.

#include "State.h"

#include "Error.h"
#include "Module.h"

#include <algorithm>
#include <cstring>

namespace nek {

namespace {

/// As many as 32-bit indices can name.
constexpr int64_t kMaxMappedDofs = int64_t{1} << 31;

} // namespace

template <typename T>
void State::store(Array &array, std::span<const T> values, int64_t size) {
  array.buffer.assign(values);
  array.size = size;
  array.revision = ++latest;
}

State::State(const nek_module &module)
    : module(module), blocks(module.n_blocks), maps(module.n_spaces),
      params(module.n_params), fields(module.n_functions) {
  for (std::vector<Array> &byBlock : maps)
    byBlock.resize(module.n_blocks);
  for (int64_t i = 0; i < module.n_params; ++i)
    if (const nek_param &param = module.params[i]; param.defaults)
      setParam(i, param.defaults, param.size);
}

void State::setBlock(int64_t block, int64_t elements,
                     std::span<const double> coordinates) {
  bool resized = blocks[block].size.value_or(elements) != elements;
  store(blocks[block], coordinates, elements);
  if (!resized)
    return;
  for (int64_t space = 0; space < module.n_spaces; ++space)
    if (localDofs(module, block, space) > 0) {
      maps[space][block] = Array();
      unsetFields(space, std::nullopt);
    }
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
  int64_t elements = elementCount(block);
  requireArray(map, "map", count, elements * local, "block `", blockName,
               "` has ", elements, " elements with ", local, " DoFs of space `",
               spaceName, "` each");
  if (dofs < 0 || dofs > kMaxMappedDofs)
    fail(NEK_ERROR_ARGUMENT, "`n_dofs` is ", dofs, " but must be from 0 to ",
         kMaxMappedDofs);
  for (int64_t i = 0; i < count; ++i)
    if (map[i] < 0 || map[i] >= dofs)
      fail(NEK_ERROR_ARGUMENT, "the map of space `", spaceName, "` has index ",
           map[i], " at DoF ", i % local, " of element ", i / local,
           " of block `", blockName, "`, outside [0, ", dofs, ")",
           map[i] < 0 ? "; a negative index is neither a sign nor a constraint"
                      : "");

  store(maps[space][block], view(map, count), dofs);
  unsetFields(space, dofs);
}

void State::setParam(int64_t param, const double *values, int64_t count) {
  const nek_param &declared = module.params[param];
  requireArray(values, "values", count, declared.size, "the size of param `",
               declared.name, "`");
  // Time loops set their params on every step; that should not cost a set-up.
  if (params[param].size && std::memcmp(params[param].buffer.data(), values,
                                        count * sizeof(double)) == 0)
    return;
  store(params[param], view(values, count), count);
}

void State::setField(int64_t function, const double *values, int64_t count) {
  const nek_function &declared = module.functions[function];
  requireArray(values, "values", count, functionSize(function), "field `",
               declared.name, "` is ", declared.n_components,
               " times the size of space `", module.spaces[declared.space],
               isMapped(declared.space) ? "`" : "`, which has no map");
  store(fields[function], view(values, count), count);
}

void State::unsetFields(int64_t space, std::optional<int64_t> dofs) {
  for (int64_t i = 0; i < module.n_functions; ++i) {
    const nek_function &function = module.functions[i];
    bool suits = dofs && fields[i].size == *dofs * function.n_components;
    if (function.space == space && !suits)
      fields[i] = Array();
  }
}

int64_t State::elementCount(int64_t block) const {
  const std::optional<int64_t> &elements = blocks[block].size;
  if (!elements)
    fail(NEK_ERROR_NOT_SET, "block `", module.blocks[block].name,
         "` is not set; call nek_set_block, with 0 elements if it has none");
  return *elements;
}

double *State::coordinates(int64_t block) const {
  return blocks[block].buffer.data<double>();
}

double *State::param(int64_t param) const {
  if (!params[param].size)
    fail(NEK_ERROR_NOT_SET, "param `", module.params[param].name,
         "` is not set and has no default; call nek_set_param");
  return params[param].buffer.data<double>();
}

double *State::field(int64_t function) const {
  if (!fields[function].size)
    fail(NEK_ERROR_NOT_SET, "field `", module.functions[function].name,
         "` is not set; call nek_set_field, and again whenever the size of its "
         "space changes");
  return fields[function].buffer.data<double>();
}

const int32_t *State::map(int64_t space, int64_t block) const {
  return maps[space][block].buffer.data<int32_t>();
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
    else if (blocks[block].size > 0 && localDofs(module, block, space) > 0)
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
  return roundUp(elementCount(block), module.blocks[block].interleave) * local;
}

int64_t State::blockOffset(int64_t space, int64_t block) const {
  if (isMapped(space))
    return 0;
  int64_t offset = 0;
  for (int64_t earlier = 0; earlier < block; ++earlier)
    offset += blockSize(space, earlier);
  return offset;
}

Revision State::revision(const nek_slot &slot, int64_t block) const {
  switch (slot.kind) {
  case NEK_SLOT_COORDINATES:
    return blocks[block].revision;
  case NEK_SLOT_PARAM:
    return params[slot.index].revision;
  case NEK_SLOT_FIELD:
    return std::max(fields[slot.index].revision,
                    maps[module.functions[slot.index].space][block].revision);
  default:
    return 0;
  }
}

} // namespace nek
