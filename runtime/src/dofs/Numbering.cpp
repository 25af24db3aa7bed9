// The numbers of DoFs: a continuous map, and those on a set of faces.

#include "dofs/Numbering.h"

#include "base/Error.h"
#include "dofs/MeshRequirements.h"

#include <tuple>
#include <utility>

namespace nek {

namespace {

constexpr std::array kKinds = {EntityKind::Vertex, EntityKind::Edge,
                               EntityKind::Face};

/// The DoFs inside one entity, in one orientation.
struct SharedDofs {
  int sign(size_t i) const { return signs ? signs[i] : 1; }

  int32_t layout;
  std::span<const int32_t> dofs;
  const int8_t *signs;
};

/// Reads the nek_sharing of a space on a block.
class Sharing {
public:
  Sharing(const nek_block &block, int64_t space);

  /// Whether the space is on the block, and can be continuous.
  bool exists() const { return tables.starts; }
  bool hasSigns() const { return tables.signs; }
  bool hasDofs(EntityKind kind) const {
    return std::ranges::any_of(
        byKind[static_cast<size_t>(kind)],
        [](const SharedDofs &each) { return !each.dofs.empty(); });
  }

  const SharedDofs &find(EntityKind kind, int64_t index,
                         int orientation) const {
    return byKind[static_cast<size_t>(kind)]
                 [index * NEK_ORIENTATIONS + orientation];
  }

private:
  const nek_sharing &tables;
  /// [kind][entity][orientation]
  std::array<std::vector<SharedDofs>, kKinds.size()> byKind;
};

Sharing::Sharing(const nek_block &block, int64_t space)
    : tables(block.elements[space].sharing) {
  if (!exists())
    return;
  const int64_t *starts = tables.starts;
  int64_t count = block.cell.n_vertices + block.cell.n_edges + block.n_faces;
  int64_t entity = 0;
  for (EntityKind kind : kKinds)
    for (int64_t end = entity + std::ssize(entitiesOf(block, kind));
         entity < end; ++entity)
      for (int orientation = 0; orientation < NEK_ORIENTATIONS; ++orientation) {
        int64_t start = orientation * starts[count] + starts[entity];
        byKind[static_cast<size_t>(kind)].push_back(
            {tables.layouts[orientation * count + entity],
             view(tables.dofs + start, starts[entity + 1] - starts[entity]),
             tables.signs ? tables.signs + start : nullptr});
      }
}

/// By block. Fails, after `what`, where elements have DoFs that cannot be
/// shared.
std::vector<Sharing> sharingOf(const State &state, int64_t space,
                               const char *what) {
  const nek_module &module = state.module;
  std::vector<Sharing> all;
  bool exists = false;
  for (int64_t index = 0; index < module.n_blocks; ++index) {
    const nek_block &block = module.blocks[index];
    const char *obstacle = block.elements[space].sharing.obstacle;
    if (obstacle && state.mesh.elementCount(index) > 0)
      fail(NEK_ERROR_ARGUMENT, "space `", module.spaces[space], "` ", what,
           " on block `", block.name, "`: ", obstacle,
           "; use `modified`, or `lagrange` with nodes on the faces");
    exists |= all.emplace_back(block, space).exists() ||
              (obstacle && space != NEK_SPACE_POINTS);
  }
  if (!exists)
    fail(NEK_ERROR_ARGUMENT, "space `", module.spaces[space], "` ", what,
         " on any block");
  return all;
}

/// The first element that has an entity numbers its DoFs, with the sign 1. All
/// others copy those numbers.
class MapBuilder {
public:
  MapBuilder(const State &state, int64_t space)
      : module(state.module), space(space),
        sharing(sharingOf(state, space, "cannot be continuous")),
        mesh(state.mesh.connectivity()), cells(mesh.cells),
        vertexDofs(cells.vertexCount(), kFresh), maps(module.n_blocks) {
    checkFaces();
    if (hasDofs(EntityKind::Edge))
      links.push_back(
          &edges.emplace(mesh.linkEdges(state.mesh.positionsOf(cells))));
    if (hasDofs(EntityKind::Face))
      links.push_back(&mesh.faces);
    for (int64_t block = 0; block < module.n_blocks; ++block)
      if (sharing[block].exists())
        numberBlock(block);
  }

  /// The maps by block, and the number of DoFs.
  std::pair<std::vector<BlockMap>, int64_t> take() {
    return {std::move(maps), dofCount};
  }

private:
  static constexpr int32_t kFresh = -1, kCopied = -2;

  /// An entity, with the orientation that all who have it compare in.
  struct Side {
    Entity entity;
    int orientation;
  };

  struct Copy {
    const Entities *entities;
    Side to, from;
  };

  bool hasDofs(EntityKind kind) const {
    return std::ranges::any_of(
        sharing, [&](const Sharing &each) { return each.hasDofs(kind); });
  }
  const Sharing &sharingAt(Entity entity) const {
    return sharing[cells.blockOf(entity.cell())];
  }
  const SharedDofs &dofsOf(const Entities &entities, Side side) const {
    return sharingAt(side.entity)
        .find(entities.kind, side.entity.index(), side.orientation);
  }

  void checkFaces() const;
  [[noreturn]] void refuse(const Copy &copy) const;
  Side ownerOf(const Links &kind, Side side, Entity first);
  void copyNumbers(const Copy &copy);
  void numberBlock(int64_t block);

  const nek_module &module;
  const int64_t space;
  std::vector<Sharing> sharing;
  const Connectivity &mesh;
  const Cells &cells;
  std::optional<Links> edges;
  /// By vertex, which has one DoF in every space.
  std::vector<int32_t> vertexDofs;
  /// Of the edges and faces, if they have DoFs.
  std::vector<const Links *> links;
  /// The owners of entities whose first cell does not have the space.
  std::map<std::pair<EntityKind, Entity>, Side> standIns;
  std::vector<BlockMap> maps;
  int64_t dofCount = 0;
};

} // namespace

void MapBuilder::refuse(const Copy &copy) const {
  const Entities &entities = *copy.entities;
  Entity entity = copy.to.entity;
  bool turningHelps = false;
  if (entities.sizeOf(entity) == 3 && sharingAt(entity).hasSigns())
    for (int other = 0; nek_has_orientation(3, other); ++other)
      turningHelps |= dofsOf(entities, {entity, other}).layout ==
                      dofsOf(entities, copy.from).layout;
  fail(NEK_ERROR_GEOMETRY, "space `", module.spaces[space],
       "` does not conform between ", entities.describe(entity), " and ",
       cells.describe(copy.from.entity.cell()),
       turningHelps
           ? ": their collapsed vertices disagree; call nek_orient first"
           : ": their degrees, families or nodes differ there");
}

void MapBuilder::checkFaces() const {
  const Entities &faces = mesh.faces.entities;
  faces.forEach([&](Entity face, const Vertices &) {
    auto [target, orientation] = mesh.faces[face];
    if (target >= face || !sharingAt(face).exists() ||
        !sharingAt(target).exists())
      return;
    Copy copy = {&faces, {face, orientation}, {target, 0}};
    if (dofsOf(faces, copy.to).layout != dofsOf(faces, copy.from).layout)
      refuse(copy);
  });
}

MapBuilder::Side MapBuilder::ownerOf(const Links &kind, Side side,
                                     Entity first) {
  if (sharingAt(first).exists())
    return {first, 0};
  return standIns.try_emplace({kind.entities.kind, first}, side).first->second;
}

void MapBuilder::copyNumbers(const Copy &copy) {
  auto locate = [&](Side side) {
    Cell cell = side.entity.cell();
    int64_t block = cells.blockOf(cell);
    return std::tuple(
        &maps[block],
        (cell - cells.begin(block)) * localDofs(module, block, space),
        sharing[block].find(copy.entities->kind, side.entity.index(),
                            side.orientation));
  };
  auto [target, to, own] = locate(copy.to);
  auto [source, from, other] = locate(copy.from);
  if (own.layout != other.layout)
    refuse(copy);
  for (size_t i = 0; i < own.dofs.size(); ++i)
    target->map[to + own.dofs[i]] = source->map[from + other.dofs[i]];
  if (own.signs)
    for (size_t i = 0; i < own.dofs.size(); ++i)
      target->signs[to + own.dofs[i]] =
          static_cast<int8_t>(own.sign(i) * other.sign(i));
}

void MapBuilder::numberBlock(int64_t block) {
  int64_t local = localDofs(module, block, space);
  Cell begin = cells.begin(block), end = cells.end(block);
  maps[block].map.assign((end - begin) * local, kFresh);
  if (sharing[block].hasSigns())
    maps[block].signs.assign((end - begin) * local, 1);

  // An element that is its own neighbour copies numbers that it has yet to
  // give.
  std::vector<Copy> later;
  std::vector<int32_t> atVertices(module.blocks[block].cell.n_vertices);
  for (int64_t i = 0; i < std::ssize(atVertices); ++i)
    atVertices[i] = sharing[block].find(EntityKind::Vertex, i, 0).dofs[0];
  for (Cell cell = begin; cell < end; ++cell) {
    std::span map = view(&maps[block].map[(cell - begin) * local], local);
    const Vertex *vertices = cells.verticesOf(cell);
    for (size_t i = 0; i < atVertices.size(); ++i)
      map[atVertices[i]] = std::exchange(vertexDofs[vertices[i]], kCopied);
    for (const Links *kind : links)
      for (int64_t i = 0; i < std::ssize(kind->entities.on(block)); ++i) {
        Entity entity(cell, i);
        auto [first, orientation] = (*kind)[entity];
        if (first >= entity)
          continue;
        Side side = {entity, orientation};
        Copy copy = {&kind->entities, side, ownerOf(*kind, side, first)};
        if (copy.from.entity.cell() != cell) {
          copyNumbers(copy);
        } else if (copy.from.entity != entity) {
          later.push_back(copy);
          for (int32_t dof : dofsOf(kind->entities, side).dofs)
            map[dof] = kCopied;
        }
      }
    int64_t next = dofCount;
    for (int32_t &entry : map) {
      bool isFresh = entry == kFresh;
      entry = isFresh ? static_cast<int32_t>(next) : entry;
      next += isFresh;
    }
    dofCount = next;
    if (dofCount > kMaxIndices)
      fail(NEK_ERROR_UNSUPPORTED, "space `", module.spaces[space],
           "` has more than the ", kMaxIndices, " DoFs that a map can name");
    for (size_t i = 0; i < atVertices.size(); ++i) {
      int32_t &own = map[atVertices[i]], &known = vertexDofs[vertices[i]];
      own = known = own == kCopied ? known : own;
    }
    for (; !later.empty(); later.pop_back())
      copyNumbers(later.back());
  }
  if (std::ranges::count(maps[block].signs, -1) == 0)
    maps[block].signs = {};
}

/// The one with the fewest components; null if the space has none.
static const nek_function *simplestIn(const nek_module &module, int64_t space) {
  const nek_function *simplest = nullptr;
  for (const nek_function &function :
       view(module.functions, module.n_functions))
    if (function.space == space && function.role != NEK_SHARE &&
        (!simplest || function.n_components < simplest->n_components))
      simplest = &function;
  return simplest;
}

void buildMap(State &state, int64_t space) {
  auto [maps, dofs] = MapBuilder(state, space).take();
  state.mesh.checkMoves();
  // A map that suits some of the functions fails only the others' operators.
  if (const nek_function *function = simplestIn(state.module, space))
    checkComponents(state, state.mesh.connectivity(), *function);
  state.setMaps(space, maps, dofs);
  state.markBuilt(space);
}

/// By face: the local DoFs inside it, and inside its edges and vertices.
static std::vector<std::vector<int32_t>> dofsOnFaces(const nek_block &block,
                                                     const Sharing &sharing) {
  std::vector<std::vector<int32_t>> result;
  for (const nek_face &face : entitiesOf(block, EntityKind::Face)) {
    std::vector<int32_t> &dofs = result.emplace_back();
    for (EntityKind kind : kKinds) {
      std::span all = entitiesOf(block, kind);
      for (int64_t i = 0; i < std::ssize(all); ++i)
        if (std::ranges::includes(view(face.vertices, face.n_vertices),
                                  view(all[i].vertices, all[i].n_vertices)))
          std::ranges::copy(sharing.find(kind, i, 0).dofs,
                            std::back_inserter(dofs));
    }
  }
  return result;
}

std::vector<int32_t> boundaryDofs(const State &state, int64_t space,
                                  const char *tag) {
  std::vector<Sharing> sharing =
      sharingOf(state, space, "has no DoFs on faces");
  if (state.spaceSize(space) > kMaxIndices)
    fail(NEK_ERROR_UNSUPPORTED, "space `", state.module.spaces[space],
         "` has more than the ", kMaxIndices, " DoFs that a list can name");
  std::vector<Entity> boundary;
  if (!tag)
    state.mesh.connectivity().faces.entities.forEach(
        [&](Entity face, const Vertices &) {
          if (state.mesh.isBoundary(face))
            boundary.push_back(face);
        });
  std::span<const Entity> faces = tag ? state.mesh.taggedFaces(tag) : boundary;
  if (faces.empty())
    return {};

  const Cells &cells = state.mesh.connectivity().cells;
  std::vector<int32_t> result;
  for (int64_t block = 0; block < state.module.n_blocks; ++block) {
    if (!sharing[block].exists())
      continue;
    auto onFaces = dofsOnFaces(state.module.blocks[block], sharing[block]);
    HostView<int32_t> map(state.device, state.map(space, block));
    HostView<int8_t> signs(state.device, state.signs(space, block));
    int64_t local = localDofs(state.module, block, space);
    int64_t start = state.blockOffset(space, block);
    int64_t width = state.module.blocks[block].interleave;
    for (Entity face :
         std::ranges::equal_range(faces, block, {}, [&](Entity e) {
           return cells.blockOf(e.cell());
         })) {
      int64_t element = cells.elementOf(face.cell());
      for (int32_t dof : onFaces[face.index()])
        if (signs.empty() || signs[element * local + dof] != 0)
          result.push_back(map.empty() ? static_cast<int32_t>(
                                             start + placeInBlock(element, dof,
                                                                  local, width))
                                       : map[element * local + dof]);
    }
  }
  std::ranges::sort(result);
  result.erase(std::ranges::unique(result).begin(), result.end());
  return result;
}

} // namespace nek
