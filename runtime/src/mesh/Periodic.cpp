// Faces that have the same vertex numbers, but are no translates of each other.
//
// They are one face where the period is a rotation. They are different faces
// where the mesh has one or two elements across a period, so that the copies of
// a vertex are close together.

#include "mesh/Periodic.h"

#include "base/Error.h"
#include "base/Groups.h"
#include "mesh/Motion.h"

namespace nek {

namespace {

/// Bounds the work where every pair has a period of its own.
constexpr size_t kMaxPeriods = 16;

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

  /// The faces that have one set of numbers.
  using Group = std::span<const Member>;

  struct Pair {
    Entity source;
    Link link;
  };

  Entity cornerOf(Entity face, int vertex) const {
    return {face.cell(), faces.local(face).vertices[vertex]};
  }
  std::array<Outline, 2> outlinesOf(const Pair &pair) const {
    return {positions.of(faces, pair.source).oriented(pair.link.orientation),
            positions.of(faces, pair.link.target)};
  }

  void join(const Pair &pair);
  void addTranslation(const Pair &pair);
  void addTurned(const Pair &pair);
  bool isKnownRotation(const Pair &pair) const;
  bool areCopies(Entity a, Entity b, double slack);
  bool differByPeriods(Entity a, Entity b);
  bool touch(Entity a, Entity b) const;
  std::optional<Pair> findPairApart(Entity face, Group group);
  void pairOnAxis(Entity face, Group group);
  void checkDistinct(Entity face, Group group);
  void checkRepeatsInCells();
  [[noreturn]] void refuse(Entity a, Entity b) const;

  Connectivity &mesh;
  const Entities &faces;
  const Positions &positions;
  Entities corners;
  /// The corners that paired faces make the same.
  DisjointSets copies;
  /// The least distance between the copies of a vertex.
  double shortestPeriod = std::numeric_limits<double>::infinity();
  std::vector<Vector> shifts;
  std::vector<Motion> rotations;
};

} // namespace

void Seams::refuse(Entity a, Entity b) const {
  fail(NEK_ERROR_GEOMETRY, faces.describe(a), " and a face of ",
       mesh.cells.describe(b.cell()),
       " have the same vertex numbers but not the same shape; check that the "
       "numbers are in the order of the coordinates, and that a period that is "
       "neither a translation nor a rotation has at least three elements "
       "across");
}

void Seams::join(const Pair &pair) {
  auto [target, orientation] = pair.link;
  auto [own, other] = outlinesOf(pair);
  const double slack = own.tolerance();
  for (int i = 0; i < own.size; ++i) {
    copies.join(
        corners.slot(cornerOf(target, i)),
        corners.slot(cornerOf(pair.source,
                              nek_oriented_vertex(own.size, orientation, i))));
    if (double distance = norm(own.points[i] - other.points[i]);
        distance > slack)
      shortestPeriod = std::min(shortestPeriod, distance);
  }
}

void Seams::addTranslation(const Pair &pair) {
  join(pair);
  auto [own, other] = outlinesOf(pair);
  const Vector shift = own.points[0] - other.points[0];
  const double slack = own.tolerance();
  if (norm(shift) <= slack)
    return;
  mesh.seams.push_back(pair.source);
  if (shifts.size() < kMaxPeriods &&
      std::ranges::none_of(shifts, [&](const Vector &known) {
        return std::min(norm(shift - known), norm(shift + known)) <= slack;
      }))
    shifts.push_back(shift);
}

void Seams::addTurned(const Pair &pair) {
  mesh.faces.pair(pair.source, pair.link);
  mesh.seams.push_back(pair.source);
  mesh.turned.insert(mesh.turned.end(), {pair.source, pair.link.target});
  join(pair);
  if (rotations.size() < kMaxPeriods && !isKnownRotation(pair) &&
      mesh.isRotation(pair.source, pair.link, positions))
    rotations.emplace_back(outlinesOf(pair)[0], outlinesOf(pair)[1]);
}

bool Seams::isKnownRotation(const Pair &pair) const {
  auto [a, b] = outlinesOf(pair);
  return std::ranges::any_of(rotations, [&](const Motion &motion) {
    return motion.moves(a, b) || motion.moves(b, a);
  });
}

/// Whether the periods so far explain that two corners have one number. A rank
/// may lack the faces that would join them.
bool Seams::areCopies(Entity a, Entity b, double slack) {
  const Vector x = positions.at(a.cell(), a.index());
  const Vector y = positions.at(b.cell(), b.index());
  auto shiftsOneToOther = [&](const Vector &shift) {
    return std::min(norm(x - y - shift), norm(y - x - shift)) <= slack;
  };
  auto turnsOneToOther = [&](const Motion &motion) {
    return motion.moves(x, y, slack) || motion.moves(y, x, slack);
  };
  return copies.find(corners.slot(a)) == copies.find(corners.slot(b)) ||
         norm(x - y) <= slack ||
         std::ranges::any_of(shifts, shiftsOneToOther) ||
         std::ranges::any_of(rotations, turnsOneToOther);
}

/// Whether periods take each vertex of one face to that of the other, and
/// differ by more than an error in the coordinates would.
bool Seams::differByPeriods(Entity a, Entity b) {
  if (std::isinf(shortestPeriod))
    return false;
  Vertices own = faces.verticesOf(a), other = faces.verticesOf(b);
  const double slack = positions.of(faces, a).tolerance();
  for (int i = 0, size = faces.sizeOf(a); i < size; ++i)
    for (int j = 0; j < size; ++j)
      if (own[i] == other[j] &&
          !areCopies(cornerOf(a, i), cornerOf(b, j), slack))
        return false;
  return !findOrientation(own, other, [&](int orientation) {
    auto [first, second] = outlinesOf({a, {b, orientation}});
    return first.isTranslate(second, shortestPeriod / 4);
  });
}

bool Seams::touch(Entity a, Entity b) const {
  const Outline own = positions.of(faces, a), other = positions.of(faces, b);
  return std::ranges::any_of(
      view(own.points.data(), own.size),
      [&](const Vector &point) { return other.hasPoint(point); });
}

/// Two faces with no point in common, which no translations explain, are the
/// sides of a period. Where the numbers leave a choice, it must be a rotation.
std::optional<Seams::Pair> Seams::findPairApart(Entity face, Group group) {
  const Vertices own = faces.verticesOf(face);
  const std::span numbers = view(group[0].key.data(), faces.sizeOf(face));
  const bool hasChoice =
      group.size() > 2 || std::ranges::adjacent_find(numbers) != numbers.end();
  std::optional<Entity> twin;
  std::vector<Pair> pairs;
  for (const auto &[key, other] : group) {
    if (other == face || mesh.faces.isLinked(other) || touch(face, other) ||
        differByPeriods(face, other))
      continue;
    twin = other;
    findOrientation(own, faces.verticesOf(other), [&](int orientation) {
      if (!hasChoice || mesh.isRotation(face, {other, orientation}, positions))
        pairs.push_back({face, {other, orientation}});
      return false;
    });
  }
  if (!twin)
    return std::nullopt;
  if (pairs.size() != 1)
    refuse(face, *twin);
  return pairs.front();
}

/// Two faces that touch are one only on the axis of a rotation that also pairs
/// others. Else they may be the two elements across that rotation.
void Seams::pairOnAxis(Entity face, Group group) {
  for (const auto &[key, other] : group) {
    if (other == face || mesh.faces.isLinked(other))
      continue;
    if (std::optional<int> orientation = findOrientation(
            faces.verticesOf(face), faces.verticesOf(other), [&](int choice) {
              return isKnownRotation({face, {other, choice}});
            })) {
      addTurned({face, {other, *orientation}});
      return;
    }
  }
}

void Seams::checkDistinct(Entity face, Group group) {
  for (const auto &[key, other] : group)
    if (other != face && !differByPeriods(face, other))
      refuse(face, other);
}

void Seams::checkRepeatsInCells() {
  corners.forEach([&](Entity corner, const Vertices &vertices) {
    Cell cell = corner.cell();
    for (int i = 0; i < corner.index(); ++i)
      if (mesh.cells.verticesOf(cell)[i] == vertices[0] &&
          !areCopies({cell, i}, corner, positions.rounding(cell)))
        fail(NEK_ERROR_GEOMETRY, mesh.cells.describe(cell), " has vertex ",
             mesh.cells.numberOf(vertices[0]),
             " twice, and no periodic faces join the two");
  });
}

void Seams::run() {
  std::vector<Member> members;
  faces.forEach([&](Entity face, const Vertices &vertices) {
    if (!mesh.hasRepeated(vertices) || mesh.isCollapsed(face))
      return;
    members.push_back({sorted(vertices), face});
    if (mesh.faces[face].target < face)
      addTranslation({face, mesh.faces[face]});
  });
  std::ranges::sort(members);
  auto forEachOpen = [&](auto visit) {
    for (const auto &[key, face] : members)
      if (!mesh.faces.isLinked(face))
        visit(face, std::ranges::equal_range(members, key, {}, &Member::key));
  };

  std::vector<Pair> apart;
  forEachOpen([&](Entity face, Group group) {
    if (std::optional<Pair> pair = findPairApart(face, group);
        pair && face < pair->link.target)
      apart.push_back(*pair);
  });
  for (const Pair &pair : apart)
    addTurned(pair);
  forEachOpen([&](Entity face, Group group) { pairOnAxis(face, group); });
  forEachOpen([&](Entity face, Group group) { checkDistinct(face, group); });
  checkRepeatsInCells();
  std::ranges::sort(mesh.turned);
}

void pairPeriodicFaces(Connectivity &mesh, const Positions &positions) {
  Seams(mesh, positions).run();
}

} // namespace nek
