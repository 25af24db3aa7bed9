// Faces that have the same vertex numbers, but are no translates of each other.
//
// They are different faces where a mesh has two elements across a period, and
// one face where its period is a rotation.

#include "Connectivity.h"

#include "Error.h"
#include "Groups.h"

namespace nek {

namespace {

/// The proper rigid motion that takes one outline to another.
class Motion {
public:
  Motion(const Outline &from, const Outline &to) : from(from), to(to) {}

  bool moves(const Outline &a, const Outline &b) const {
    for (int i = 0; i < a.size; ++i) {
      Vector x = from.locate(a.points[i]), y = to.locate(b.points[i]);
      if (norm(x - y) > a.tolerance() + kSlack * norm(x))
        return false;
    }
    return true;
  }

private:
  /// In the distance from the outline, which magnifies its errors.
  static constexpr double kSlack = 1e-6;

  struct Frame {
    explicit Frame(const Outline &outline)
        : origin(outline.points[0]), along(unit(outline.points[1] - origin)),
          normal(outline.size > 2
                     ? unit(cross(along, outline.points[2] - origin))
                     : Vector{0, 0, 1}) {}

    Vector locate(const Vector &point) const {
      Vector offset = point - origin;
      return {dot(offset, along), dot(offset, cross(normal, along)),
              dot(offset, normal)};
    }

    Vector origin, along, normal;
  };

  Frame from, to;
};

class Seams {
public:
  Seams(Connectivity &mesh, const Positions &positions)
      : mesh(mesh), faces(mesh.faces.entities), positions(positions),
        corners(mesh.cells, EntityKind::Vertex), copies(corners.slotCount()) {}

  void run();

private:
  struct Member {
    Vertices key;
    Entity face;

    auto operator<=>(const Member &) const = default;
  };

  struct Pair {
    Entity source;
    Link link;
  };

  uint32_t cornerOf(Entity face, int vertex) const {
    return corners.slot({face.cell(), faces.local(face).vertices[vertex]});
  }
  std::array<Outline, 2> outlinesOf(const Pair &pair) const {
    return {positions.of(faces, pair.source).oriented(pair.link.orientation),
            positions.of(faces, pair.link.target)};
  }

  void joinCorners(const Pair &pair);
  void addTranslation(const Pair &pair);
  bool differByPeriods(Entity a, Entity b);
  void judge(std::span<const Member> group);
  void checkTouching() const;
  void checkRepeatsInCells();
  [[noreturn]] void refuse(Entity a, Entity b) const;

  Connectivity &mesh;
  const Entities &faces;
  const Positions &positions;
  Entities corners;
  /// The corners that paired faces make the same.
  DisjointSets copies;
  double shortestPeriod = std::numeric_limits<double>::infinity();
  /// Pairs that are no translates, by whether they have a point in common.
  std::vector<Pair> apart, touching;
};

} // namespace

void Seams::refuse(Entity a, Entity b) const {
  fail(NEK_ERROR_GEOMETRY, faces.describe(a), " and a face of ",
       mesh.cells.describe(b.cell()),
       " have the same vertex numbers but not the same shape; check that the "
       "numbers are in the order of the coordinates, and that a period that is "
       "no translation has at least three elements across");
}

void Seams::joinCorners(const Pair &pair) {
  auto [target, orientation] = pair.link;
  for (int i = 0, size = faces.sizeOf(target); i < size; ++i)
    copies.join(
        cornerOf(target, i),
        cornerOf(pair.source, nek_oriented_vertex(size, orientation, i)));
}

void Seams::addTranslation(const Pair &pair) {
  joinCorners(pair);
  auto [own, other] = outlinesOf(pair);
  if (double shift = norm(own.points[0] - other.points[0]);
      shift > own.tolerance())
    shortestPeriod = std::min(shortestPeriod, shift);
}

/// Whether translations take each vertex of one face to that of the other, and
/// differ by more than an error in the coordinates would.
bool Seams::differByPeriods(Entity a, Entity b) {
  if (std::isinf(shortestPeriod))
    return false;
  Vertices own = faces.verticesOf(a), other = faces.verticesOf(b);
  for (int i = 0, size = faces.sizeOf(a); i < size; ++i)
    for (int j = 0; j < size; ++j)
      if (own[i] == other[j] &&
          copies.find(cornerOf(a, i)) != copies.find(cornerOf(b, j)))
        return false;
  return !findOrientation(own, other, [&](int orientation) {
    auto [first, second] = outlinesOf({a, {b, orientation}});
    return first.isTranslate(second, shortestPeriod / 4);
  });
}

/// Decides on the faces that have one set of numbers.
void Seams::judge(std::span<const Member> group) {
  for (const auto &[key, face] : group) {
    if (mesh.faces.isLinked(face))
      continue;
    auto twin = std::ranges::find_if(group, [&](const Member &other) {
      return other.face != face && !differByPeriods(face, other.face);
    });
    if (twin == group.end())
      continue;
    Vertices own = faces.verticesOf(face);
    std::span numbers = view(key.data(), faces.sizeOf(face));
    std::optional<int> orientation = findOrientation(
        own, faces.verticesOf(twin->face), [](int) { return true; });
    if (group.size() > 2 || !orientation ||
        std::ranges::adjacent_find(numbers) != numbers.end())
      refuse(face, twin->face);

    Pair pair = {face, {twin->face, *orientation}};
    auto [first, second] = outlinesOf(pair);
    bool touches = std::ranges::any_of(
        view(first.points.data(), first.size),
        [&](const Vector &point) { return second.hasPoint(point); });
    (touches ? touching : apart).push_back(pair);
    return;
  }
}

/// Two faces that touch are one only on the axis of a rotation that also pairs
/// others. Else they may be the two elements across that rotation.
void Seams::checkTouching() const {
  // Bounds the work where every pair has a motion of its own.
  constexpr size_t kMaxMotions = 16;
  std::vector<Motion> motions;
  auto isKnown = [&](const Pair &pair) {
    auto [a, b] = outlinesOf(pair);
    return std::ranges::any_of(motions, [&](const Motion &motion) {
      return motion.moves(a, b) || motion.moves(b, a);
    });
  };
  for (const Pair &pair : apart)
    if (motions.size() < kMaxMotions && !isKnown(pair))
      motions.emplace_back(outlinesOf(pair)[0], outlinesOf(pair)[1]);
  for (const Pair &pair : touching)
    if (!isKnown(pair))
      refuse(pair.source, pair.link.target);
}

void Seams::checkRepeatsInCells() {
  corners.forEach([&](Entity corner, const Vertices &vertices) {
    Cell cell = corner.cell();
    for (int i = 0; i < corner.index(); ++i)
      if (mesh.cells.verticesOf(cell)[i] == vertices[0] &&
          copies.find(corners.slot({cell, i})) !=
              copies.find(corners.slot(corner)))
        fail(NEK_ERROR_GEOMETRY, mesh.cells.describe(cell), " has vertex ",
             mesh.cells.numberOf(vertices[0]),
             " twice, and no periodic faces join the two");
  });
}

void Seams::run() {
  std::vector<Member> members;
  faces.forEach([&](Entity face, const Vertices &vertices) {
    if (!mesh.hasRepeated(vertices))
      return;
    members.push_back({sorted(vertices), face});
    if (mesh.faces[face].target < face)
      addTranslation({face, mesh.faces[face]});
  });
  std::ranges::sort(members);
  for (auto begin = members.begin(); begin != members.end();) {
    auto end = std::find_if(begin, members.end(), [&](const Member &member) {
      return member.key != begin->key;
    });
    judge({begin, end});
    begin = end;
  }
  checkTouching();
  for (const std::vector<Pair> *pairs : {&apart, &touching})
    for (const Pair &pair : *pairs) {
      mesh.faces.pair(pair.source, pair.link);
      joinCorners(pair);
    }
  checkRepeatsInCells();
}

void pairPeriodicFaces(Connectivity &mesh, const Positions &positions) {
  Seams(mesh, positions).run();
}

} // namespace nek
