// Where the vertices of cells are.

#include "Positions.h"

#include "State.h"

namespace nek {

/// In an entity's size. Mesh generators copy periodic faces to far fewer digits
/// than a double has.
static constexpr double kSamePlace = 1e-6;

Outline Outline::oriented(int orientation) const {
  Outline result = *this;
  for (int i = 0; i < size; ++i)
    result.points[i] = points[nek_oriented_vertex(size, orientation, i)];
  return result;
}

double Outline::tolerance() const {
  double extent = 0;
  for (int i = 1; i < size; ++i)
    extent = std::max(extent, norm(points[i] - points[0]));
  return kSamePlace * extent + kRounding * norm(points[0]);
}

bool Outline::hasPoint(const Vector &point) const {
  double slack = tolerance();
  return std::ranges::any_of(view(points.data(), size), [&](const Vector &own) {
    return norm(own - point) <= slack;
  });
}

bool Outline::isTranslate(const Outline &other, double slack) const {
  for (int i = 1; i < size; ++i)
    if (norm((points[i] - points[0]) - (other.points[i] - other.points[0])) >
        slack)
      return false;
  return true;
}

Positions::Positions(const State &state, const Cells &cells) : cells(cells) {
  for (int64_t block = 0; block < state.module.n_blocks; ++block)
    coordinates.emplace_back(state.device, state.coordinates(block));
}

Outline Positions::of(const Entities &entities, Entity entity) const {
  const nek_face &local = entities.local(entity);
  Outline outline = {.size = static_cast<int>(local.n_vertices)};
  for (int i = 0; i < outline.size; ++i)
    outline.points[i] = at(entity.cell(), local.vertices[i]);
  return outline;
}

} // namespace nek
