// A stretch of y that kernels add to through maps.

#include "assembly/Accumulator.h"

namespace nek {

namespace {

struct ScatterKey {
  int64_t dofs;
  int64_t step;
  bool ontoZeros;
  std::vector<std::pair<Contribution::MapKey, Split>> parts;

  auto operator<=>(const ScatterKey &) const = default;
};

} // namespace

void Accumulator::arrange(const Layout &target,
                          std::span<const Contribution> parts,
                          bool clearsFirst) {
  layout = target;
  clears = clearsFirst;
  const int64_t valueBytes = state.module.value_bytes;
  const bool isGpu = state.device.isGpu;

  size_t count = 0;
  auto order = [&](size_t begin, size_t end) {
    if (count == groups.size())
      groups.emplace_back();
    Group &group = groups[count++];
    group.begin = begin;
    group.end = end;
    std::span members = parts.subspan(begin, end - begin);
    const bool ontoZeros = isGpu && clears;
    ScatterKey key = {layout.dofs, layout.step(), ontoZeros, {}};
    for (const Contribution &member : members)
      key.parts.emplace_back(member.key, member.split);
    group.scatter = caches.derived.get(
        key, [&] { return Scatter(state, layout, members, ontoZeros); });
    group.overflow.resize(state.device, group.scatter->overflowSize(),
                          layout.components * valueBytes);
  };
  if (isGpu && state.isDeterministic())
    order(0, parts.size());
  for (size_t part = 0; part < parts.size(); ++part)
    if (parts[part].split.ranges > 1)
      order(part, part + 1);
  groups.resize(count);
}

void Accumulator::redirect(nek_array &output, size_t part) const {
  output.add = 1;
  for (const Group &group : groups)
    if (group.begin <= part && part < group.end)
      group.scatter->redirect(output, part - group.begin,
                              group.overflow.data());
}

} // namespace nek
