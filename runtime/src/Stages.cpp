// All the parts of an operator, with the traces that pass between them.

#include "Stages.h"

#include "Error.h"

namespace nek {

Stages::Stages(const State &state, Caches &caches, const nek_operator &op)
    : state(state), caches(caches), op(op), exchanges(state, caches, op) {
  parts.reserve(op.n_parts);
  for (const nek_part &part : partsOf(op))
    parts.emplace_back(state, caches, exchanges, op, part);
}

void Stages::arrange() {
  std::vector<std::shared_ptr<const FaceSet>> sets;
  for (const Part &part : parts)
    for (const nek_kernel *kernel : {&part.kernels.setup, &part.kernels.apply})
      for (const nek_slot &slot : slotsOf(*kernel))
        if (slot.kind == NEK_SLOT_SIDES)
          if (auto set =
                  FaceSet::of(state, caches, slot.index, part.declared.block);
              std::ranges::count(sets, set) == 0)
            sets.push_back(std::move(set));
  faceSets = std::move(sets);

  exchanges.arrange();
  for (Part &part : parts)
    part.arrange();
}

void Stages::setUp() {
  for (Part &part : parts)
    part.setUp();
}

void Stages::checkPeriodicFaces() {
  Revision changedAt = state.mesh.revision();
  for (int64_t block = 0; block < state.module.n_blocks; ++block)
    changedAt = std::max(changedAt, state.coordinatesRevision(block));
  if (changedAt <= checkedAt ||
      std::ranges::all_of(faceSets,
                          [](const auto &set) { return set->seams.empty(); }))
    return;

  const Connectivity &mesh = state.mesh.connectivity();
  const Positions positions(state, mesh.cells);
  for (const std::shared_ptr<const FaceSet> &set : faceSets)
    for (Entity face : set->seams)
      if (!mesh.isTranslate(face, positions))
        fail(NEK_ERROR_GEOMETRY, "operator `", op.name, "` integrates over ",
             mesh.faces.entities.describe(face),
             ", which is no translate of the same face of ",
             mesh.cells.describe(mesh.faces[face].target.cell()),
             "; `dS` joins periodic faces only by a translation");
  checkedAt = changedAt;
}

std::span<const Part> Stages::applied() const {
  auto isFixed = [](const Part &part) {
    return part.declared.stage == NEK_STAGE_FIXED_TRACES;
  };
  return {std::ranges::partition_point(parts, isFixed), parts.end()};
}

} // namespace nek
