// Finds faces that look like boundary only because their neighbours do not fit.
//
// Such faces cover each other in part, and this shows at a vertex of both.

#include "Connectivity.h"

#include "Error.h"
#include "Groups.h"

namespace nek {

namespace {

/// The largest angle, in radians, between two directions that are the same.
constexpr double kSameDirection = 1e-8;

/// The faces at a vertex are compared in pairs, unless there are more.
constexpr size_t kMaxFacesAtVertex = 64;

struct FaceCorner {
  Entity face;
  int vertex = 0;
};

/// A face as seen from one of its vertices.
struct Wedge {
  Wedge(const Entities &faces, FaceCorner corner, const Positions &positions)
      : face(corner.face), vertices(faces.verticesOf(face)),
        outline(positions.of(faces, face).oriented(2 * corner.vertex)),
        sideCount(std::min(outline.size - 1, 2)) {
    for (int side = 0; side < sideCount; ++side)
      sides[side] = unit(outline.points[side + 1] - outline.points[0]);
  }

  /// Whether a direction leads along the face.
  bool covers(const Vector &direction) const {
    if (sideCount == 1)
      return norm(direction - sides[0]) <= kSameDirection;
    Vector normal = cross(sides[0], sides[1]);
    double sine = norm(normal), slack = kSameDirection * sine;
    // Sides in one line, which a curved face may have, span no plane.
    return sine * sine > kSameDirection &&
           std::abs(dot(direction, normal)) <= slack &&
           dot(cross(sides[0], direction), normal) >= -slack &&
           dot(cross(direction, sides[1]), normal) >= -slack;
  }

  /// Whether the other is a triangle on three of this quadrilateral's vertices.
  bool isSplitBy(const Wedge &other) const {
    if (outline.size != 4 || other.outline.size != 3)
      return false;
    for (int i = 0; i < 3; ++i)
      if (std::ranges::count(vertices, other.vertices[i]) == 0 ||
          !outline.hasPoint(other.outline.points[i]))
        return false;
    return true;
  }

  /// The two sides of a crack have their vertices in the same places, and pass.
  bool hasEdgeOf(const Wedge &other) const {
    for (int side = 0; side < other.sideCount; ++side)
      if (covers(other.sides[side]) &&
          !outline.hasPoint(other.outline.points[side + 1]))
        return true;
    return false;
  }

  Entity face;
  Vertices vertices;
  Outline outline;
  int sideCount;
  std::array<Vector, 2> sides = {};
};

void compare(const Entities &faces, const Wedge &a, const Wedge &b) {
  if (a.face.cell() == b.face.cell())
    return;
  const char *fault = a.isSplitBy(b) ? "; a quadrilateral cannot meet triangles"
                      : a.hasEdgeOf(b)
                          ? "; a node hangs there, or the edges cross"
                          : nullptr;
  // The copies of a periodic vertex are far apart.
  if (fault &&
      norm(a.outline.points[0] - b.outline.points[0]) <= a.outline.tolerance())
    fail(NEK_ERROR_GEOMETRY,
         "the mesh does not conform: ", faces.describe(a.face), " overlaps ",
         faces.describe(b.face), fault);
}

} // namespace

void checkConformity(const Links &faces, const Positions &positions) {
  const Entities &all = faces.entities;
  std::vector<Entity> open;
  all.forEach([&](Entity face, const Vertices &) {
    if (!faces.isLinked(face))
      open.push_back(face);
  });
  Buckets<FaceCorner> buckets(all.cells.vertexCount(), [&](auto add) {
    for (Entity face : open)
      for (int i = 0, size = all.sizeOf(face); i < size; ++i)
        add(all.verticesOf(face)[i], {face, i});
  });

  std::vector<Wedge> wedges;
  for (Vertex vertex = 0; vertex < all.cells.vertexCount(); ++vertex) {
    if (buckets[vertex].size() > kMaxFacesAtVertex)
      continue;
    wedges.clear();
    for (FaceCorner corner : buckets[vertex])
      wedges.emplace_back(all, corner, positions);
    for (const Wedge &a : wedges)
      for (const Wedge &b : wedges)
        compare(all, a, b);
  }
}

} // namespace nek
