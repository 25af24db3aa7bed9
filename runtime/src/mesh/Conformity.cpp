// Finds elements that do not fit together.
//
// Faces that look like boundary only because their neighbours do not fit cover
// each other in part, and this shows at a vertex of both.

#include "mesh/Conformity.h"

#include "base/Error.h"
#include "base/Groups.h"
#include "mesh/Patches.h"

namespace nek {

namespace {

/// The largest angle, in radians, between two directions that are the same.
constexpr double kSameDirection = 1e-8;

/// How far, in the size of a face, a curved crack may have opened.
constexpr double kWidestCrack = 1e-2;

struct FaceCorner {
  Entity face;
  int vertex = 0;
};

/// A face as seen from one of its vertices.
struct Wedge {
  Wedge(const Entities &faces, FaceCorner corner, const Positions &positions)
      : face(corner.face), vertex(corner.vertex),
        vertices(faces.verticesOf(face)),
        outline(positions.of(faces, face).oriented(2 * vertex)),
        sideCount(std::min(outline.size - 1, 2)) {
    for (int side = 0; side < sideCount; ++side) {
      // The next edge stands in for a collapsed one.
      if (outline.size == 4 && outline.points[ends[side]] == outline.points[0])
        ends[side] = 3;
      sides[side] = unit(outline.points[ends[side]] - outline.points[0]);
    }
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

  /// Whether the other is a face on only this quadrilateral's vertices.
  bool isSplitBy(const Wedge &other) const {
    if (outline.size != 4)
      return false;
    for (int i = 0; i < other.outline.size; ++i)
      if (std::ranges::count(vertices, other.vertices[i]) == 0)
        return false;
    return std::ranges::all_of(
        view(other.outline.points.data(), other.outline.size),
        [&](const Vector &point) { return outline.hasPoint(point); });
  }

  Entity face;
  int vertex;
  Vertices vertices;
  Outline outline;
  int sideCount;
  /// The points of the outline that its sides lead to, and their directions.
  std::array<int, 2> ends = {1, 2};
  std::array<Vector, 2> sides = {};
  /// A unit normal, in a mesh with curved cells.
  Vector outward = {};
};

/// Compares the faces without a neighbour that meet at a vertex.
class Fan {
public:
  Fan(const Connectivity &mesh, const Positions &positions)
      : mesh(mesh), faces(mesh.faces.entities), positions(positions) {
    if (hasCurvedCells(mesh.cells))
      patches.emplace(faces, positions);
  }

  void check(std::span<const FaceCorner> corners);

private:
  /// A side of a wedge. Sorted by their heights, those that a wedge may cover
  /// are a range.
  struct Spoke {
    double height;
    const Wedge *wedge;
    int side;
  };

  bool isCurved(const Wedge &wedge) const {
    const Cells &cells = mesh.cells;
    return nek::isCurved(cells.module.blocks[cells.blockOf(wedge.face.cell())]);
  }
  /// Their normals are then opposite, but that chords turn them.
  bool mayCurveAlong(const Wedge &a, const Wedge &b) const {
    return dot(a.outward, b.outward) < -0.5 && isCurved(a);
  }
  bool curvesAlong(const Wedge &a, const Wedge &b, int side) const;
  const char *faultOf(const Wedge &a, const Wedge &b, int side) const;
  void compare(const Wedge &a, const Wedge &b, int side) const;

  const Connectivity &mesh;
  const Entities &faces;
  const Positions &positions;
  std::optional<Patches> patches;
  std::vector<Wedge> wedges;
  std::vector<Spoke> spokes;
};

} // namespace

/// Whether a side of `b` runs along the curved face of `a`, from its other
/// side.
bool Fan::curvesAlong(const Wedge &a, const Wedge &b, int side) const {
  const int end =
      nek_oriented_vertex(b.outline.size, 2 * b.vertex, b.ends[side]);
  return std::ranges::any_of(std::array{1.0, 0.5}, [&](double fraction) {
    return patches->passesThrough(
        a.face, patches->between(b.face, b.vertex, end, fraction));
  });
}

const char *Fan::faultOf(const Wedge &a, const Wedge &b, int side) const {
  if (a.isSplitBy(b))
    return b.outline.size == 3
               ? "a quadrilateral cannot meet triangles"
               : "both must list their vertices alike, and collapse alike";
  // The two sides of a crack have their vertices in the same places, and pass.
  // So do those of a curved crack that has opened by less than its bulge.
  const Vector end = b.outline.points[b.ends[side]];
  auto endsNearVertex = [&] {
    return std::ranges::any_of(view(a.outline.points.data(), a.outline.size),
                               [&](const Vector &point) {
                                 return norm(point - end) <=
                                        kWidestCrack * a.outline.extent();
                               });
  };
  if ((a.covers(b.sides[side]) && !a.outline.hasPoint(end)) ||
      (mayCurveAlong(a, b) && !endsNearVertex() && curvesAlong(a, b, side)))
    return "a node hangs there, or the edges cross";
  return nullptr;
}

void Fan::compare(const Wedge &a, const Wedge &b, int side) const {
  if (a.face.cell() == b.face.cell())
    return;
  const char *fault = faultOf(a, b, side);
  // The copies of a periodic vertex are far apart.
  if (fault &&
      norm(a.outline.points[0] - b.outline.points[0]) <= a.outline.tolerance())
    fail(NEK_ERROR_GEOMETRY,
         "the mesh does not conform: ", faces.describe(a.face), " overlaps ",
         faces.describe(b.face), "; ", fault);
}

void Fan::check(std::span<const FaceCorner> corners) {
  wedges.clear();
  spokes.clear();
  for (FaceCorner corner : corners) {
    Wedge &wedge = wedges.emplace_back(faces, corner, positions);
    if (patches)
      wedge.outward = mesh.outwardSign(corner.face, positions) *
                      unit(positions.of(faces, corner.face).normal());
  }
  for (const Wedge &wedge : wedges)
    for (int side = 0; side < wedge.sideCount; ++side)
      spokes.push_back({heightOf(wedge.sides[side]), &wedge, side});
  std::ranges::sort(spokes, {}, &Spoke::height);

  for (const Wedge &a : wedges) {
    // The chords of a curved face may be a radian apart.
    const double reach = (a.sideCount > 1 ? norm(a.sides[1] - a.sides[0]) : 0) +
                         (isCurved(a) ? 1 : 4 * kSameDirection);
    const double middle = heightOf(a.sides[0]);
    for (auto spoke = std::ranges::lower_bound(spokes, middle - reach, {},
                                               &Spoke::height);
         spoke != spokes.end() && spoke->height <= middle + reach; ++spoke)
      compare(a, *spoke->wedge, spoke->side);
  }
}

void checkConformity(const Connectivity &mesh, const Positions &positions) {
  const Entities &all = mesh.faces.entities;
  if (all.cells.module.dim == 1)
    return;
  std::vector<Entity> open;
  all.forEach([&](Entity face, const Vertices &) {
    if (!mesh.faces.isLinked(face) && !mesh.isCollapsed(face))
      open.push_back(face);
  });
  Buckets<FaceCorner> buckets(all.cells.vertexCount(), [&](auto add) {
    for (Entity face : open)
      for (int i = 0, size = all.sizeOf(face); i < size; ++i)
        add(all.verticesOf(face)[i], {face, i});
  });

  Fan fan(mesh, positions);
  for (Vertex vertex = 0; vertex < all.cells.vertexCount(); ++vertex)
    if (buckets[vertex].size() > 1)
      fan.check(buckets[vertex]);
}

void checkFolds(const Connectivity &mesh, const Positions &positions) {
  const Entities &all = mesh.faces.entities;
  all.forEach([&](Entity face, const Vertices &) {
    const Link link = mesh.faces[face];
    if (link.target < face && !mesh.areOpposite(face, link, positions) &&
        !mesh.isTurned(face))
      fail(NEK_ERROR_GEOMETRY, "the mesh overlaps itself: ",
           mesh.cells.describe(link.target.cell()),
           " lies on the inner side of ", all.describe(face),
           "; an element is listed twice, or is turned inside out");
  });
}

} // namespace nek
