// How kernels reach a function: ordering and constraints as maps and signs.

#include "Access.h"

namespace nek {

Access::Access(const State &state, const Layout &layout, Signs treatment,
               const Constraints *constraints)
    : layout(layout), state(state), treatment(treatment),
      constraints(constraints && constraints->touches(layout) ? constraints
                                                              : nullptr) {}

bool Access::isMapped() const {
  return state.isMapped(layout.space) || layout.isInterlaced || constraints;
}

bool Access::hasSigns(const Region &region) const {
  return constraints || (treatment != Signs::Ignored &&
                         state.signs(layout.space, region.block()).bytes() > 0);
}

Key Access::key(const Region &region) const {
  Key result = region.key(layout.space);
  append(result, {static_cast<int64_t>(treatment),
                  constraints ? constraints->revision : 0,
                  constraints ? layout.offset : 0});
  return result;
}

Buffer Access::deriveMap(const Region &region) const {
  requireMappable(state, layout.space, layout.dofs * layout.step());
  std::vector<int32_t> entries = region.readDofs(layout.space);
  for (int32_t &entry : entries)
    entry = static_cast<int32_t>(entry * layout.step());
  return Buffer::copyOf(state.device, entries);
}

std::vector<int8_t> Access::readSigns(const Region &region) const {
  std::vector<int8_t> signs = region.readSigns(layout.space);
  if (treatment == Signs::Squared)
    for (int8_t &sign : signs)
      sign = sign != 0 ? 1 : 0;
  if (!constraints)
    return signs;

  const std::vector<int32_t> dofs = region.readDofs(layout.space);
  std::vector<int8_t> masked(signs.size() * layout.components);
  for (int64_t component = 0; component < layout.components; ++component)
    for (size_t i = 0; i < dofs.size(); ++i)
      if (!constraints->contains(layout.at(dofs[i], component)))
        masked[component * dofs.size() + i] = signs[i];
  return masked;
}

int64_t Access::describe(nek_array &argument, const Region &region,
                         Caches &caches, Holdings &holdings) const {
  const int64_t space = layout.space, valueBytes = state.module.value_bytes;
  argument.stride = layout.stride();
  const bool isSelected = region.needsOwnMap(space);
  if (!isMapped() && !isSelected)
    return (layout.offset + state.blockOffset(space, region.block())) *
           valueBytes;

  auto hold = [&](Cache<Buffer> &cache, const Key &key, const auto &make) {
    return holdings.emplace_back(cache.get(key, make)).get();
  };
  argument.map = state.map(space, region.block()).data<int32_t>();
  if (!argument.map || layout.isInterlaced || isSelected) {
    Key mapKey = region.key(space);
    mapKey.push_back(layout.step());
    const Buffer *map =
        hold(caches.maps, mapKey, [&] { return deriveMap(region); });
    argument.map = map->data<int32_t>();
  }

  if (hasSigns(region) &&
      (constraints || treatment == Signs::Squared || isSelected)) {
    const Buffer *signs = hold(caches.signs, key(region), [&] {
      return Buffer::copyOf(state.device, readSigns(region));
    });
    argument.signs = signs->data<int8_t>();
    if (constraints)
      argument.signs_stride = region.count() * region.localDofs(space);
  } else if (hasSigns(region)) {
    argument.signs = state.signs(space, region.block()).data<int8_t>();
  }
  return layout.offset * valueBytes;
}

} // namespace nek
