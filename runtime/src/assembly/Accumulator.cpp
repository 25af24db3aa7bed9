// A stretch of y that kernels add to through maps.

#include "assembly/Accumulator.h"

namespace nek {

Key Accumulator::keyOf(std::span<const Contribution> parts) const {
  Key key = {layout.dofs};
  for (const Contribution &part : parts) {
    key.push_back(std::ssize(part.key));
    append(key, part.key);
    append(key, part.split.key());
  }
  return key;
}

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
    Key key = keyOf(members);
    append(key, {layout.step(), ontoZeros});
    group.scatter = caches.scatters.get(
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
