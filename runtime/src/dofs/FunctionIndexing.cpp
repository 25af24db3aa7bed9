// How kernels reach a function: ordering and constraints as maps and signs.

#include "dofs/FunctionIndexing.h"

namespace nek {

namespace {

struct MapKey {
  ElementSet::DofsKey dofs;
  int64_t step;

  auto operator<=>(const MapKey &) const = default;
};

} // namespace

FunctionIndexing::FunctionIndexing(const State &state, const Layout &layout,
                                   Signs treatment,
                                   const Constraints *constraints)
    : layout(layout), state(state), treatment(treatment),
      constraints(constraints && constraints->touches(layout) ? constraints
                                                              : nullptr) {}

bool FunctionIndexing::isMapped() const {
  return state.isMapped(layout.space) || layout.isInterlaced || constraints;
}

bool FunctionIndexing::hasSigns(const ElementSet &elementSet) const {
  return constraints ||
         (treatment != Signs::Ignored &&
          state.signs(layout.space, elementSet.block()).bytes() > 0);
}

FunctionIndexing::SignsKey
FunctionIndexing::signsKey(const ElementSet &elementSet) const {
  return {elementSet.dofsKey(layout.space), treatment,
          constraints ? constraints->revision : 0,
          constraints ? layout.offset : 0};
}

Buffer FunctionIndexing::deriveMap(const ElementSet &elementSet) const {
  requireMappable(state, layout.space, layout.dofs * layout.step());
  std::vector<int32_t> entries = elementSet.readDofs(layout.space);
  for (int32_t &entry : entries)
    entry = static_cast<int32_t>(entry * layout.step());
  return Buffer::copyOf(state.device, entries);
}

std::vector<int8_t>
FunctionIndexing::readSigns(const ElementSet &elementSet) const {
  std::vector<int8_t> signs = elementSet.readSigns(layout.space);
  if (treatment == Signs::Squared)
    for (int8_t &sign : signs)
      sign = sign != 0 ? 1 : 0;
  if (!constraints)
    return signs;

  const std::vector<int32_t> dofs = elementSet.readDofs(layout.space);
  std::vector<int8_t> masked(signs.size() * layout.components);
  for (int64_t component = 0; component < layout.components; ++component)
    for (size_t i = 0; i < dofs.size(); ++i)
      if (!constraints->contains(layout.at(dofs[i], component)))
        masked[component * dofs.size() + i] = signs[i];
  return masked;
}

int64_t FunctionIndexing::describe(nek_array &argument,
                                   const ElementSet &elementSet, Caches &caches,
                                   Holdings &holdings) const {
  const int64_t space = layout.space, valueBytes = state.module.value_bytes;
  argument.stride = layout.stride();
  const bool isSelected = elementSet.needsOwnMap(space);
  if (!isMapped() && !isSelected)
    return (layout.offset + state.blockOffset(space, elementSet.block())) *
           valueBytes;

  auto hold = [&](const auto &key, const auto &make) {
    return holdings.emplace_back(caches.derived.get(key, make)).get();
  };
  argument.map = state.map(space, elementSet.block()).data<int32_t>();
  if (!argument.map || layout.isInterlaced || isSelected) {
    const Buffer *map = hold(MapKey{elementSet.dofsKey(space), layout.step()},
                             [&] { return deriveMap(elementSet); });
    argument.map = map->data<int32_t>();
  }

  if (hasSigns(elementSet) &&
      (constraints || treatment == Signs::Squared || isSelected)) {
    const Buffer *signs = hold(signsKey(elementSet), [&] {
      return Buffer::copyOf(state.device, readSigns(elementSet));
    });
    argument.signs = signs->data<int8_t>();
    if (constraints)
      argument.signs_stride = elementSet.count() * elementSet.localDofs(space);
  } else if (hasSigns(elementSet)) {
    argument.signs = state.signs(space, elementSet.block()).data<int8_t>();
  }
  return layout.offset * valueBytes;
}

std::vector<FunctionIndexing> indexingsOf(const State &state,
                                          std::span<const int64_t> functions,
                                          FunctionIndexing::Signs treatment,
                                          const Constraints *constraints) {
  std::vector<FunctionIndexing> indexings;
  for (const Layout &layout : layoutsOf(state, functions))
    indexings.emplace_back(state, layout, treatment, constraints);
  return indexings;
}

} // namespace nek
