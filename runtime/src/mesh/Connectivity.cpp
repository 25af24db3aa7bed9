// Which cells share which faces, edges and vertices.

#include "mesh/Connectivity.h"

#include "base/Error.h"
#include "base/Groups.h"
#include "mesh/Motion.h"

#include <bit>

namespace nek {

void Connectivity::linkFaces(const Positions &positions) {
  const Entities &all = faces.entities;
  findOutwardSigns();
  findRepeated(positions);
  hasPinches = positions.hasPinches();
  if (hasPinches)
    all.forEach([&](Entity face, const Vertices &) {
      if (positions.isCollapsed(all, face))
        collapsed.push_back(face);
    });
  linkToFirst(faces, positions);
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
  checkCurves(faces, positions);
}

void Connectivity::findOutwardSigns() {
  const int64_t dim = cells.module.dim;
  for (const nek_block &block :
       view(cells.module.blocks, cells.module.n_blocks)) {
    auto at = [&](int64_t vertex) {
      return toVector(block.cell.nodes + block.cell.vertex_nodes[vertex] * dim,
                      dim);
    };
    std::array<int, 6> &signs = outwardSigns.emplace_back();
    for (int64_t index = 0; index < block.n_faces; ++index) {
      const nek_face &face = block.faces[index];
      Outline outline = {.size = static_cast<int>(face.n_vertices)};
      for (int i = 0; i < outline.size; ++i)
        outline.points[i] = at(face.vertices[i]);
      double height = 0;
      for (int64_t vertex = 0; vertex < block.cell.n_vertices; ++vertex)
        height += dot(at(vertex) - outline.points[0], outline.normal());
      signs[index] = height < 0 ? 1 : -1;
    }
  }
}

int Connectivity::outwardSign(Entity face, const Positions &positions) const {
  const int sign = outwardSigns[cells.blockOf(face.cell())][face.index()];
  return positions.formOf(face.cell()).isMirrored ? -sign : sign;
}

bool Connectivity::areOpposite(Entity face, Link link,
                               const Positions &positions) const {
  // Each bit of an orientation is a reflection, but that a triangle's upper
  // bits rotate it.
  const auto bits = static_cast<unsigned>(link.orientation);
  const bool flips =
      (faces.entities.sizeOf(face) == 3 ? bits : std::popcount(bits)) % 2 == 1;
  return flips ==
         (outwardSign(face, positions) == outwardSign(link.target, positions));
}

bool Connectivity::isRotation(Entity face, Link link,
                              const Positions &positions) const {
  const Outline own =
      positions.of(faces.entities, face).oriented(link.orientation);
  const Outline other = positions.of(faces.entities, link.target);
  return areOpposite(face, link, positions) &&
         Motion(own, other).moves(own, other);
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

  struct Bucket {
    Vertices key = {kNoVertex};
    Vertices vertices = {};
    Entity entity;
  };
  std::vector<Bucket> table;
  auto findFirst = [&](Entity entity, size_t mask) -> Link {
    Vertices vertices = all.verticesOf(entity), key = sorted(vertices);
    uint64_t hash = key[1] * uint64_t{0x9e3779b97f4a7c15} +
                    (key[2] + (uint64_t{key[3]} << 20)) * 0xc2b2ae3d27d4eb4f;
    size_t place = hash >> 32 & mask;
    for (; table[place].key[0] == key[0]; place = (place + 1) & mask) {
      const Bucket &entry = table[place];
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
      links.set(entity, hasPinches && positions.isCollapsed(all, entity)
                            ? Link{entity}
                            : findFirst(entity, size - 1));
  }
}

Links Connectivity::linkEdges(const Positions &positions) const {
  Links links(cells, EntityKind::Edge);
  linkToFirst(links, positions);
  checkCurves(links, positions);
  if (!repeated.empty() || hasPinches)
    glueEdges(links, positions);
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

void Connectivity::glueEdges(Links &edges, const Positions &positions) const {
  auto needsGlue = [&](Entity entity, const Vertices &vertices) {
    return hasRepeated(vertices) ||
           (hasPinches && positions.formOf(entity.cell()).pinch != Pinch::None);
  };
  faces.entities.forEach([&](Entity face, const Vertices &vertices) {
    auto [target, orientation] = faces[face];
    if (target >= face || !needsGlue(face, vertices))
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
    if (needsGlue(edge, vertices))
      edges.set(edge, rootOf(edges, {edge}));
  });
}

} // namespace nek
