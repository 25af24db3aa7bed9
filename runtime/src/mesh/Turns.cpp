// Turns elements so that neighbours collapse their triangles at one vertex.
//
// That vertex is the triangle's apex. If the mesh's vertices are ranked, every
// tetrahedron can give each face the highest for its apex. So can prisms and
// pyramids, under a ranking that suits them. Where there is no such ranking, a
// search mends the faces that are left.

#include "mesh/Turns.h"

#include "base/Error.h"
#include "base/Groups.h"

#include <bit>
#include <tuple>
#include <utility>

namespace nek {

namespace {

/// A set of a cell's turns, one bit each.
using TurnSet = uint16_t;

/// A triangular face of a reference cell. Apexes count within the face.
struct Triangle {
  int face = 0;
  /// By turn.
  std::vector<int> apexes;
  /// By apex.
  std::array<TurnSet, 3> turns = {};
};

std::vector<Triangle> trianglesOf(const nek_block &block) {
  std::vector<Triangle> triangles;
  std::span faces = view(block.faces, block.n_faces);
  for (int index = 0; index < std::ssize(faces); ++index) {
    if (faces[index].n_vertices != 3)
      continue;
    Triangle &triangle = triangles.emplace_back();
    triangle.face = index;
    std::span own = view(faces[index].vertices, 3);
    for (int turn = 0; turn < block.cell.n_turns; ++turn)
      for (const nek_face &face : faces) {
        auto place = [&](int i) {
          int vertex = turnedVertex(block, turn, face.vertices[i]);
          return std::ranges::find(own, vertex) - own.begin();
        };
        if (face.n_vertices == 3 &&
            std::max({place(0), place(1), place(2)}) < 3) {
          triangle.apexes.push_back(static_cast<int>(place(2)));
          triangle.turns[place(2)] |= 1 << turn;
        }
      }
  }
  return triangles;
}

/// A cell's triangle, and the neighbour's that it meets.
struct Contact {
  /// The apex of this side that is the given one of the other.
  int ownApex(int otherApex) const {
    return nek_oriented_vertex(3, orientation, otherApex);
  }

  const Triangle &own;
  const Triangle &other;
  Cell neighbour;
  int orientation;
};

class Search {
public:
  Search(const Connectivity &mesh, const Positions &positions);

  std::vector<uint8_t> run();

private:
  /// A choice of one triangle's apex, which may be taken back.
  struct Decision {
    Cell cell;
    const Triangle *triangle;
    size_t trailSize;
    int tried = 0;
    int firstApex = 0;
  };

  const std::vector<Triangle> &trianglesAt(Cell cell) const {
    return triangles[cells.blockOf(cell)];
  }
  int turnCount(Cell cell) const {
    return static_cast<int>(
        cells.module.blocks[cells.blockOf(cell)].cell.n_turns);
  }
  const int64_t *cornersOf(Cell cell, const Triangle &triangle) const {
    return mesh.faces.entities.local({cell, triangle.face}).vertices;
  }
  Vertex vertexOf(Cell cell, const Triangle &triangle, int i) const {
    return cells.verticesOf(cell)[cornersOf(cell, triangle)[i]];
  }
  template <typename Visit>
  void forEachContact(Cell cell, Visit visit) const;
  bool agrees(const Contact &contact, int turn) const {
    return contact.own.apexes[turn] ==
           contact.ownApex(contact.other.apexes[chosen[contact.neighbour]]);
  }
  /// One of the cell's triangles whose neighbour disagrees, or null.
  const Triangle *findConflict(Cell cell) const;
  /// Lists the cells that have one, and tells whether there are any.
  bool findSuspects();

  std::vector<uint32_t> findLevels(DisjointSets &columns) const;
  void chooseByRank();
  /// Takes the best of the turns in a set.
  template <typename Score>
  void choose(Cell cell, TurnSet set, Score score);

  /// These return false if they leave a cell without a turn.
  bool restrict(Cell cell, TurnSet set);
  bool propagate();
  bool tryNext(Decision &decision);
  void mend();
  [[noreturn]] void refuse(const char *verdict) const;

  const Connectivity &mesh;
  const Cells &cells;
  const Positions &positions;
  /// By block.
  std::vector<std::vector<Triangle>> triangles;
  /// By cell: a turn, which is among those that are still allowed.
  std::vector<uint8_t> chosen;
  std::vector<TurnSet> allowed;
  /// What was allowed before each restriction.
  std::vector<std::pair<Cell, TurnSet>> trail;
  /// Cells whose neighbours do not know of their last restriction.
  std::vector<Cell> restricted;
  /// Each conflict has a side in here.
  std::vector<Cell> suspects;
  /// The last cell to be left without a turn.
  Cell culprit = 0;
  int64_t steps = 0;
};

} // namespace

Search::Search(const Connectivity &mesh, const Positions &positions)
    : mesh(mesh), cells(mesh.cells), positions(positions),
      chosen(cells.size()) {
  for (const nek_block &block :
       view(cells.module.blocks, cells.module.n_blocks))
    triangles.push_back(trianglesOf(block));
}

template <typename Visit>
void Search::forEachContact(Cell cell, Visit visit) const {
  for (const Triangle &own : trianglesAt(cell)) {
    auto [target, orientation] = mesh.faces[{cell, own.face}];
    if (target != Entity(cell, own.face))
      visit(Contact{own,
                    *std::ranges::find(trianglesAt(target.cell()),
                                       target.index(), &Triangle::face),
                    target.cell(), orientation});
  }
}

const Triangle *Search::findConflict(Cell cell) const {
  const Triangle *found = nullptr;
  forEachContact(cell, [&](const Contact &contact) {
    if (!agrees(contact, chosen[cell]))
      found = &contact.own;
  });
  return found;
}

bool Search::findSuspects() {
  suspects.clear();
  for (Cell cell = 0; cell < cells.size(); ++cell)
    if (findConflict(cell))
      suspects.push_back(cell);
  return !suspects.empty();
}

template <typename Score>
void Search::choose(Cell cell, TurnSet set, Score score) {
  int best = -1;
  for (; set != 0; set &= set - 1) {
    int turn = std::countr_zero(set);
    if (int value = score(turn); value > best) {
      best = value;
      chosen[cell] = static_cast<uint8_t>(turn);
    }
  }
}

/// By column: the longest chain of fixed apexes below it. Those in a cycle get
/// what level they had reached.
std::vector<uint32_t> Search::findLevels(DisjointSets &columns) const {
  Vertex count = cells.vertexCount();
  Buckets<Vertex> above(count, [&](auto add) {
    for (Cell cell = 0; cell < cells.size(); ++cell)
      forEachContact(cell, [&](const Contact &contact) {
        const Triangle &own = contact.own;
        if (own.turns[0] == 0 && own.turns[1] == 0)
          for (int i : {0, 1})
            add(columns.find(vertexOf(cell, own, i)),
                columns.find(vertexOf(cell, own, 2)));
      });
  });
  std::vector<uint32_t> levels(count), waiting(count);
  for (Vertex vertex = 0; vertex < count; ++vertex)
    for (Vertex higher : above[vertex])
      ++waiting[higher];
  std::vector<Vertex> ready;
  for (Vertex vertex = 0; vertex < count; ++vertex)
    if (waiting[vertex] == 0)
      ready.push_back(vertex);
  while (!ready.empty()) {
    Vertex vertex = ready.back();
    ready.pop_back();
    for (Vertex higher : above[vertex]) {
      levels[higher] = std::max(levels[higher], levels[vertex] + 1);
      if (--waiting[higher] == 0)
        ready.push_back(higher);
    }
  }
  return levels;
}

void Search::chooseByRank() {
  // A prism's triangles turn together, so its vertices rank in three columns.
  DisjointSets columns(cells.vertexCount());
  for (Cell cell = 0; cell < cells.size(); ++cell)
    if (const std::vector<Triangle> &ends = trianglesAt(cell); ends.size() == 2)
      for (int i = 0; i < 3; ++i)
        columns.join(vertexOf(cell, ends[0], i), vertexOf(cell, ends[1], i));
  std::vector<uint32_t> levels = findLevels(columns);

  // The copies of a periodic vertex rank along a line that no mesh follows.
  constexpr Vector kAskew = {1, 0.754877666, 0.569840291};
  auto rank = [&](Cell cell, int64_t corner) {
    Vertex vertex = cells.verticesOf(cell)[corner];
    Vertex column = columns.find(vertex);
    return std::tuple(levels[column], cells.numberOf(column),
                      cells.numberOf(vertex),
                      dot(positions.at(cell, corner), kAskew));
  };
  for (Cell cell = 0; cell < cells.size(); ++cell) {
    std::array<TurnSet, 4> wishes = {};
    auto *wish = wishes.begin();
    for (const Triangle &triangle : trianglesAt(cell)) {
      const int64_t *corners = cornersOf(cell, triangle);
      std::array ranks = {rank(cell, corners[0]), rank(cell, corners[1]),
                          rank(cell, corners[2])};
      *wish++ = triangle.turns[std::ranges::max_element(ranks) - ranks.begin()];
    }
    allowed.push_back(static_cast<TurnSet>((1 << turnCount(cell)) - 1));
    choose(cell, allowed[cell], [&](int turn) {
      return static_cast<int>(std::ranges::count_if(
          wishes, [&](TurnSet set) { return (set >> turn & 1) != 0; }));
    });
  }
}

bool Search::restrict(Cell cell, TurnSet set) {
  set &= allowed[cell];
  if (set == allowed[cell])
    return true;
  if (set == 0) {
    culprit = cell;
    return false;
  }
  ++steps;
  trail.emplace_back(cell, std::exchange(allowed[cell], set));
  restricted.push_back(cell);
  if ((set >> chosen[cell] & 1) == 0) {
    choose(cell, set, [&](int turn) {
      int count = 0;
      forEachContact(cell, [&](const Contact &contact) {
        count += agrees(contact, turn);
      });
      return count;
    });
    suspects.push_back(cell);
  }
  return true;
}

bool Search::propagate() {
  bool isPossible = true;
  while (isPossible && !restricted.empty()) {
    Cell cell = restricted.back();
    restricted.pop_back();
    forEachContact(cell, [&](const Contact &contact) {
      TurnSet set = 0;
      for (int apex = 0; apex < 3; ++apex)
        if (allowed[cell] & contact.own.turns[contact.ownApex(apex)])
          set |= contact.other.turns[apex];
      isPossible = isPossible &&restrict(contact.neighbour, set);
    });
  }
  restricted.clear();
  return isPossible;
}

bool Search::tryNext(Decision &decision) {
  while (decision.tried < 3) {
    for (; trail.size() > decision.trailSize; trail.pop_back())
      allowed[trail.back().first] = trail.back().second;
    int apex = (decision.firstApex + decision.tried++) % 3;
    if (restrict(decision.cell, decision.triangle->turns[apex]) && propagate())
      return true;
  }
  return false;
}

void Search::refuse(const char *verdict) const {
  fail(NEK_ERROR_GEOMETRY, verdict, " in which ", cells.describe(culprit),
       " collapses its triangles at the same vertices as its neighbours; use "
       "`lagrange`, or remesh the pyramids and prisms near it");
}

void Search::mend() {
  constexpr const char *kImpossible = "there is no order of the vertices";
  const int64_t mostSteps = (1 << 20) + 16 * int64_t{cells.size()};
  restricted.resize(cells.size());
  std::iota(restricted.begin(), restricted.end(), 0);
  if (!propagate())
    refuse(kImpossible);

  std::vector<Decision> decisions;
  while (!suspects.empty()) {
    Cell cell = suspects.back();
    const Triangle *triangle = findConflict(cell);
    if (!triangle) {
      suspects.pop_back();
      continue;
    }
    decisions.push_back({.cell = cell,
                         .triangle = triangle,
                         .trailSize = trail.size(),
                         .firstApex = triangle->apexes[chosen[cell]]});
    while (!tryNext(decisions.back())) {
      decisions.pop_back();
      if (decisions.empty())
        refuse(kImpossible);
    }
    if (steps > mostSteps)
      refuse("a long search found no order of the vertices");
  }
}

std::vector<uint8_t> Search::run() {
  if (findSuspects()) {
    chooseByRank();
    if (findSuspects())
      mend();
  }
  return std::move(chosen);
}

std::vector<uint8_t> chooseTurns(const Connectivity &mesh,
                                 const Positions &positions) {
  return Search(mesh, positions).run();
}

} // namespace nek
