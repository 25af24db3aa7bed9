// Which cells share which faces, edges and vertices.

#include "Connectivity.h"

#include "Error.h"
#include "Groups.h"
#include "State.h"

#include <bit>

namespace nek {

void Links::pair(Entity source, Link link) {
  int size = entities.sizeOf(source), first = 0;
  while (nek_oriented_vertex(size, link.orientation, first) != 0)
    ++first;
  set(source, link);
  set(link.target, {source, 2 * first + link.orientation % 2});
}

Connectivity::Connectivity(const State &state,
                           std::span<const BlockVertices> blocks)
    : cells(state.module, blocks), faces(cells, EntityKind::Face) {
  Positions positions(state, cells);
  findRepeated(positions);
  linkToFirst(faces, positions);
  const Entities &all = faces.entities;
  all.forEach([&](Entity face, const Vertices &) {
    Link link = faces[face];
    if (link.target == face)
      return;
    if (faces.isLinked(link.target))
      fail(NEK_ERROR_GEOMETRY, "the mesh is not manifold: ", all.describe(face),
           " is also a face of ", cells.describe(link.target.cell()),
           " and of ", cells.describe(faces[link.target].target.cell()));
    faces.pair(face, link);
  });
  if (!repeated.empty())
    pairPeriodicFaces(*this, positions);
  checkConformity(faces, positions);
}

void Connectivity::findRepeated(const Positions &positions) {
  std::vector<Vector> places;
  places.reserve(cells.vertexCount());
  Entities(cells, EntityKind::Vertex)
      .forEach([&](Entity corner, const Vertices &vertices) {
        Vector place = positions.at(corner.cell(), corner.index());
        if (vertices[0] == places.size()) {
          places.push_back(place);
        } else if (place != places[vertices[0]]) {
          repeated.resize(cells.vertexCount());
          repeated[vertices[0]] = true;
        }
      });
}

static bool areTranslates(const Entities &entities, Entity source, Link link,
                          const Positions &positions) {
  Outline own = positions.of(entities, source).oriented(link.orientation);
  Outline other = positions.of(entities, link.target);
  return own.isTranslate(other, std::max(own.tolerance(), other.tolerance()));
}

bool Connectivity::isTranslate(Entity face, const Positions &positions) const {
  return areTranslates(faces.entities, face, faces[face], positions);
}

// Equal entities have the same lowest vertex. Those of one vertex meet in a
// hash table that stays in the cache, and where older entries count as free.
void Connectivity::linkToFirst(Links &links, const Positions &positions) const {
  const Entities &all = links.entities;
  Buckets<Entity> buckets(cells.vertexCount(), [&](auto add) {
    all.forEach([&](Entity entity, const Vertices &vertices) {
      add(lowest(vertices), entity);
    });
  });

  struct Entry {
    Vertices key = {kNoVertex};
    Vertices vertices = {};
    Entity entity;
  };
  std::vector<Entry> table;
  auto findFirst = [&](Entity entity, size_t mask) -> Link {
    Vertices vertices = all.verticesOf(entity), key = sorted(vertices);
    uint64_t hash = key[1] * uint64_t{0x9e3779b97f4a7c15} +
                    (key[2] + (uint64_t{key[3]} << 20)) * 0xc2b2ae3d27d4eb4f;
    size_t place = hash >> 32 & mask;
    for (; table[place].key[0] == key[0]; place = (place + 1) & mask) {
      const Entry &entry = table[place];
      if (entry.key != key)
        continue;
      auto accept = [&](int orientation) {
        return !hasRepeated(key) ||
               areTranslates(all, entity, {entry.entity, orientation},
                             positions);
      };
      if (auto orientation = findOrientation(vertices, entry.vertices, accept))
        return {entry.entity, *orientation};
    }
    table[place] = {key, vertices, entity};
    return {entity};
  };

  for (Vertex vertex = 0; vertex < cells.vertexCount(); ++vertex) {
    size_t size = std::bit_ceil(4 * buckets[vertex].size());
    table.resize(std::max(table.size(), size));
    for (Entity entity : buckets[vertex])
      links.set(entity, findFirst(entity, size - 1));
  }
}

Links Connectivity::linkEdges(const Positions &positions) const {
  Links links(cells, EntityKind::Edge);
  linkToFirst(links, positions);
  if (!repeated.empty())
    glueEdges(links);
  return links;
}

/// Follows links to the end. An edge's orientations combine by exclusive or.
static Link rootOf(const Links &edges, Link link) {
  while (edges.isLinked(link.target))
    link = {edges[link.target].target,
            link.orientation ^ edges[link.target].orientation};
  return link;
}

/// The edge, if there is one, from vertex `from` of a face to vertex `to`.
static std::optional<Link> edgeOf(const Entities &edges, Cell cell,
                                  const nek_face &face, int from, int to) {
  std::span all = edges.on(edges.cells.blockOf(cell));
  int64_t a = face.vertices[from], b = face.vertices[to];
  auto found = std::ranges::find_if(all, [&](const nek_face &edge) {
    return edge.vertices[0] == std::min(a, b) &&
           edge.vertices[1] == std::max(a, b);
  });
  if (found == all.end())
    return std::nullopt;
  return Link{{cell, found - all.begin()}, a < b ? 0 : 2};
}

void Connectivity::glueEdges(Links &edges) const {
  faces.entities.forEach([&](Entity face, const Vertices &vertices) {
    auto [target, orientation] = faces[face];
    if (target >= face || !hasRepeated(vertices))
      return;
    int size = faces.entities.sizeOf(face);
    for (int to = 1; to < size; ++to)
      for (int from = 0; from < to; ++from) {
        std::optional<Link> own =
            edgeOf(edges.entities, face.cell(), faces.entities.local(face),
                   nek_oriented_vertex(size, orientation, from),
                   nek_oriented_vertex(size, orientation, to));
        std::optional<Link> other =
            edgeOf(edges.entities, target.cell(), faces.entities.local(target),
                   from, to);
        if (!own || !other)
          continue;
        Link a = rootOf(edges, *own), b = rootOf(edges, *other);
        if (a.target != b.target)
          edges.set(
              std::max(a.target, b.target),
              {std::min(a.target, b.target), a.orientation ^ b.orientation});
      }
  });
  edges.entities.forEach([&](Entity edge, const Vertices &vertices) {
    if (hasRepeated(vertices))
      edges.set(edge, rootOf(edges, {edge}));
  });
}

} // namespace nek
