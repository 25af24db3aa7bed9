// Which vertices, edges or faces of different cells are the same.

#include "mesh/Links.h"

#include "base/Error.h"
#include "mesh/Patches.h"

namespace nek {

/// How far apart, in its size, the two sides of a curved entity may be. Blocks
/// may interpolate it to different degrees.
static constexpr double kSameCurve = 1e-2;

void Links::pair(Entity source, Link link) {
  int size = entities.sizeOf(source), first = 0;
  while (nek_oriented_vertex(size, link.orientation, first) != 0)
    ++first;
  set(source, link);
  set(link.target, {source, 2 * first + link.orientation % 2});
}

/// Whether the bulges of an entity's two sides may differ by so much.
static bool isSameCurve(const Links &links, Entity entity, double gap,
                        const Positions &positions) {
  const Entities &all = links.entities;
  const Outline own = positions.of(all, entity);
  // An edge along the axis of a rotation has its bulge turned.
  return gap <= kSameCurve * own.extent() + kRounding * norm(own.points[0]) ||
         (all.kind == EntityKind::Edge &&
          !positions.of(all, links[entity].target).hasPoint(own.points[0]));
}

void checkCurves(const Links &links, const Positions &positions) {
  const Entities &all = links.entities;
  if (!hasCurvedCells(all.cells))
    return;
  const Patches patches(all, positions);
  all.forEach([&](Entity entity, const Vertices &) {
    const Entity target = links[entity].target;
    if (target >= entity)
      return;
    const Vector own = patches.bulge(entity), gap = own - patches.bulge(target);
    // No entity is much shorter than its bulge.
    if (dot(gap, gap) > kSameCurve * kSameCurve * dot(own, own) &&
        !isSameCurve(links, entity, norm(gap), positions))
      fail(NEK_ERROR_GEOMETRY,
           "the mesh does not conform: ", all.describe(entity),
           " is curved otherwise in ", all.cells.describe(target.cell()),
           ", by ", norm(gap),
           "; check the order of the nodes, and that a ring has at least three "
           "elements");
  });
}

} // namespace nek
