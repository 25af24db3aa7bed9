// Which of an application's work can be done before the ghosts' x is known.

#include "launch/GhostOverlap.h"

namespace nek {

namespace {

/// [block][element]: whether it must wait.
using Waiting = std::vector<std::vector<bool>>;

/// Marks the elements that have one of the ghosts' DoFs in a space with a map.
void markSharers(const State &state, int64_t space, Waiting &waiting) {
  std::vector<bool> isGhosts(state.spaceSize(space));
  std::vector<HostView<int32_t>> maps;
  for (int64_t block = 0; block < state.module.n_blocks; ++block) {
    const std::span<const int32_t> map =
        maps.emplace_back(state.device, state.map(space, block));
    for (int32_t dof : map.last(state.mesh.ghostCount(block) *
                                localDofs(state.module, block, space)))
      isGhosts[dof] = true;
  }
  for (int64_t block = 0; block < state.module.n_blocks; ++block)
    for (size_t i = 0; i < maps[block].size(); ++i)
      if (isGhosts[maps[block][i]])
        waiting[block][i / localDofs(state.module, block, space)] = true;
}

/// The elements that read an entry of x that a ghost has.
Waiting findReaders(const State &state, const nek_operator &op) {
  Waiting waiting(state.module.n_blocks);
  bool hasGhosts = false;
  for (int64_t block = 0; block < state.module.n_blocks; ++block) {
    const int64_t count =
        state.mesh.hasBlock(block) ? state.mesh.elementCount(block) : 0;
    waiting[block].resize(count - state.mesh.ghostCount(block), false);
    waiting[block].resize(count, true);
    hasGhosts = hasGhosts || state.mesh.ghostCount(block) > 0;
  }
  for (int64_t function : inputsOf(op))
    if (const int64_t space = state.module.functions[function].space;
        hasGhosts && state.isMapped(space))
      markSharers(state, space, waiting);
  return waiting;
}

Waiting withNeighbours(const State &state, const Waiting &waiting) {
  const Connectivity &mesh = state.mesh.connectivity();
  Waiting result = waiting;
  for (int64_t block = 0; block < state.module.n_blocks; ++block)
    for (Cell cell = mesh.cells.begin(block); cell < mesh.cells.end(block);
         ++cell)
      if (waiting[block][cell - mesh.cells.begin(block)])
        mesh.forEachNeighbour(cell, [&](Cell other) {
          result[mesh.cells.blockOf(other)][mesh.cells.elementOf(other)] = true;
        });
  return result;
}

/// Groups of `width` elements stay together, and all of a late one then wait.
/// With `isOrdered`, so does whatever follows it.
Halves divide(const ElementSet &elementSet, int64_t width, bool isOrdered,
              std::vector<bool> &waiting) {
  Halves halves;
  for (int64_t begin = 0; begin < elementSet.count(); begin += width) {
    const int64_t end = std::min(begin + width, elementSet.count());
    bool isLate = isOrdered && !halves.late.empty();
    for (int64_t i = begin; i < end; ++i)
      isLate = isLate || waiting[elementSet.element(i)];
    for (int64_t i = begin; i < end; ++i)
      waiting[elementSet.element(i)] = isLate;
    std::vector<Stretch> &list = isLate ? halves.late : halves.early;
    if (list.empty() || list.back().end != begin)
      list.push_back({begin, end});
    list.back().end = end;
  }
  return halves;
}

} // namespace

std::vector<Halves> divideAtGhosts(const State &state, const nek_operator &op,
                                   std::span<const PartLauncher> parts,
                                   bool sharesOutputs) {
  // On a GPU each stretch would take a launch.
  const bool isGpu = state.device.isGpu;
  Waiting waiting = findReaders(state, op);
  std::vector<Halves> result;
  auto part = parts.begin();
  for (; part != parts.end() && part->declared.stage == NEK_STAGE_TRACES;
       ++part)
    result.push_back(
        divide(part->elementSet(), 1, isGpu, waiting[part->declared.block]));
  if (!result.empty())
    waiting = withNeighbours(state, waiting);

  for (bool isFirst = true; part != parts.end(); ++part) {
    const ElementSet &elementSet = part->elementSet();
    std::vector<bool> &flags = waiting[elementSet.block()];
    // A part adds to shared entries only after the one before it is complete.
    if (sharesOutputs && !isFirst)
      flags.assign(flags.size(), true);
    result.push_back(divide(elementSet, part->kernels.apply.width,
                            isGpu || sharesOutputs, flags));
    isFirst = isFirst && elementSet.count() == 0;
  }
  return result;
}

} // namespace nek
