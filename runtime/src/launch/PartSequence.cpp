// All the parts of an operator, with the traces that pass between them.

#include "launch/PartSequence.h"

#include "dofs/MeshRequirements.h"

namespace nek {

PartSequence::PartSequence(const State &state, Caches &caches,
                           const nek_operator &op)
    : state(state), caches(caches), op(op), exchanges(state, caches, op),
      watch(state) {
  parts.reserve(op.n_parts);
  for (const nek_part &part : partsOf(op))
    parts.emplace_back(state, caches, exchanges, op, part);
}

void PartSequence::arrange() {
  std::vector<std::shared_ptr<const FaceSet>> sets;
  for (const PartLauncher &part : parts)
    for (const nek_kernel *kernel : {&part.kernels.setup, &part.kernels.apply})
      for (const nek_slot &slot : slotsOf(*kernel))
        if (slot.kind == NEK_SLOT_SIDES)
          if (auto set =
                  FaceSet::of(state, caches, slot.index, part.declared.block);
              std::ranges::count(sets, set) == 0)
            sets.push_back(std::move(set));
  faceSets = std::move(sets);

  exchanges.arrange();
  for (PartLauncher &part : parts)
    part.arrange();
}

void PartSequence::setUp() {
  watch.clear();
  exchanges.unmarkWatched();
  for (PartLauncher &part : parts) {
    part.gatherCoordinates();
    part.moveSides();
    part.follow(watch);
  }
  // Nothing is allocated from here on, so the change that this finds is not
  // lost.
  const bool mayHaveChanged = watch.check();
  for (PartLauncher &part : parts)
    if (part.isStale())
      part.setUp();
    else if (mayHaveChanged)
      part.refresh(watch);
}

void PartSequence::refresh() {
  if (watch.check())
    for (PartLauncher &part : parts)
      part.refresh(watch);
}

bool PartSequence::hasPeriodicFaces() const {
  return std::ranges::any_of(
      faceSets, [](const auto &set) { return !set->seams.empty(); });
}

std::vector<int64_t> PartSequence::functions() const {
  std::vector<int64_t> all;
  for (std::span ports : {columnsOf(op), outputsOf(op)})
    all.insert(all.end(), ports.begin(), ports.end());
  for (const PartLauncher &part : parts)
    for (const nek_kernel *kernel : {&part.kernels.setup, &part.kernels.apply})
      for (const nek_slot &slot : slotsOf(*kernel))
        if (slot.kind == NEK_SLOT_FIELD)
          all.push_back(slot.index);
  return all;
}

void PartSequence::checkMesh() {
  Revision changedAt = state.structureRevision();
  for (int64_t block = 0; block < state.module.n_blocks; ++block)
    changedAt = std::max(changedAt, state.mesh.coordinatesRevision(block));
  if (changedAt <= checkedAt)
    return;

  const Mesh &mesh = state.mesh;
  for (const PartLauncher &part : parts)
    checkDivisions(state, op, part.declared, part.elementSet());
  for (int64_t index : functions()) {
    const nek_function &function = state.module.functions[index];
    if (!state.isBuilt(function.space))
      continue;
    mesh.checkMoves();
    if (const Connectivity *periods = state.periodsOf(function.space))
      checkComponents(state, *periods, function);
  }
  std::optional<Positions> positions;
  for (const std::shared_ptr<const FaceSet> &set : faceSets) {
    mesh.checkMoves();
    if (set->seams.empty())
      continue;
    if (!positions)
      positions.emplace(mesh.positionsOf(mesh.connectivity().cells));
    checkSeams(state, op, set->seams, *positions);
  }
  checkedAt = changedAt;
}

std::span<const PartLauncher> PartSequence::applied() const {
  auto isFixed = [](const PartLauncher &part) {
    return part.declared.stage == NEK_STAGE_FIXED_TRACES;
  };
  return {std::ranges::partition_point(parts, isFixed), parts.end()};
}

} // namespace nek
