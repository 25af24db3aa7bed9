// Where the vertices of cells are.

#include "mesh/Positions.h"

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

double Outline::extent() const {
  double square = 0;
  for (int i = 1; i < size; ++i)
    square =
        std::max(square, dot(points[i] - points[0], points[i] - points[0]));
  return std::sqrt(square);
}

Vector Outline::normal() const {
  if (size == 1)
    return {1, 0, 0};
  if (size == 4)
    return cross(points[3] - points[0], points[2] - points[1]);
  return cross(points[1] - points[0],
               size == 3 ? points[2] - points[0] : Vector{0, 0, 1});
}

double Outline::tolerance() const {
  return kSamePlace * extent() + kRounding * norm(points[0]);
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

Positions::Positions(const Device &device,
                     std::span<const BlockGeometry> blocks, const Cells &cells)
    : cells(cells) {
  for (const BlockGeometry &block : blocks) {
    coordinates.emplace_back(device, block.coordinates);
    forms.emplace_back(block.forms);
  }
}

bool Positions::isCollapsed(const Entities &entities, Entity entity) const {
  const Cell cell = entity.cell();
  const int64_t dim = cells.module.dim;
  return formOf(cell).pinch != Pinch::None &&
         placeCount(blockOf(cell), dim, nodesOf(cell), entities.local(entity)) <
             (entities.kind == EntityKind::Edge ? 2 : dim);
}

bool Positions::hasPinches() const {
  return std::ranges::any_of(forms, [](std::span<const CellForm> all) {
    return std::ranges::count(all, Pinch::None, &CellForm::pinch) <
           std::ssize(all);
  });
}

Outline Positions::of(const Entities &entities, Entity entity) const {
  const int64_t block = cells.blockOf(entity.cell()), dim = cells.module.dim;
  const nek_face &local = entities.on(block)[entity.index()];
  const int64_t *vertexNodes = cells.module.blocks[block].cell.vertex_nodes;
  const double *nodes = nodesOf(block, entity.cell());
  Outline outline = {.size = static_cast<int>(local.n_vertices)};
  for (int i = 0; i < outline.size; ++i)
    outline.points[i] =
        toVector(nodes + vertexNodes[local.vertices[i]] * dim, dim);
  return outline;
}

} // namespace nek
