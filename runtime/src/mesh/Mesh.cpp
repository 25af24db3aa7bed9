// What the caller has said of the elements: coordinates, vertices, tags and
// ghosts.

#include "mesh/Mesh.h"

#include "base/Error.h"
#include "mesh/Conformity.h"
#include "mesh/Periodic.h"
#include "mesh/Turns.h"

#include <utility>

namespace nek {

Mesh::Mesh(const nek_module &module, Device &device, Clock &clock)
    : module(module), device(device), clock(clock), counts(module.n_blocks),
      geometry(module.n_blocks), movedAt(module.n_blocks),
      blocks(module.n_blocks), ghosts(module.n_blocks) {}

void Mesh::touch() noexcept { changedAt = clock.restructure(); }

void Mesh::forgetConnectivity() noexcept {
  known.reset();
  for (auto &[name, tag] : tags)
    tag.faces.reset();
  touch();
}

void Mesh::unset(int64_t block) noexcept {
  blocks[block] = {};
  ghosts[block] = 0;
  tags.clear();
  forgetConnectivity();
}

void Mesh::setCoordinates(int64_t block, int64_t elements,
                          std::span<const double> coordinates) {
  geometry[block].coordinates.assign(device, coordinates);
  const std::optional<int64_t> before = std::exchange(counts[block], elements);
  movedAt[block] = before == elements ? clock.advance() : clock.restructure();
  if (before && before != elements)
    unset(block);
}

int64_t Mesh::elementCount(int64_t block) const {
  const std::optional<int64_t> &elements = counts[block];
  if (!elements)
    fail(NEK_ERROR_NOT_SET, "block `", module.blocks[block].name,
         "` is not set; call nek_set_block, with 0 elements if it has none");
  return *elements;
}

void Mesh::setVertices(int64_t block, const int64_t *vertices, int64_t count) {
  const nek_block &declared = module.blocks[block];
  int64_t elements = elementCount(block), each = declared.cell.n_vertices;
  requireArray(vertices, "vertices", count, elements * each, "block `",
               declared.name, "` has ", elements, " elements with ", each,
               " vertices each");
  for (int64_t i = 0; i < count; ++i)
    if (vertices[i] < 0)
      fail(NEK_ERROR_ARGUMENT, "vertex ", i % each, " of element ", i / each,
           " of block `", declared.name, "` has the negative number ",
           vertices[i]);
  blocks[block].numbers = std::vector(vertices, vertices + count);
  forgetConnectivity();
}

std::shared_ptr<const Connectivity> Mesh::connect() const {
  auto mesh = std::make_shared<Connectivity>(module, blocks);
  const Positions positions = positionsOf(mesh->cells);
  mesh->linkFaces(positions);
  if (mesh->isPeriodic())
    pairPeriodicFaces(*mesh, positions);
  checkConformity(*mesh, positions);
  checkFolds(*mesh, positions);
  return mesh;
}

const Connectivity &Mesh::connectivity() const {
  if (known)
    return *known;
  for (int64_t block = 0; block < std::ssize(blocks); ++block)
    if (elementCount(block) > 0 && blocks[block].numbers.empty())
      fail(
          NEK_ERROR_NOT_SET, "the vertices of block `",
          module.blocks[block].name,
          "` are not set; call nek_set_vertices, and again whenever its number "
          "of elements changes");
  known = connect();
  mayFold = false;
  return *known;
}

void Mesh::setForms(int64_t block, std::vector<CellForm> fresh) noexcept {
  std::vector<CellForm> &forms = geometry[block].forms;
  if (known && fresh != forms) {
    mayFold = true;
    // Faces may have collapsed, or opened.
    if (!std::ranges::equal(fresh, forms, {}, &CellForm::pinch,
                            &CellForm::pinch))
      forgetConnectivity();
  }
  forms = std::move(fresh);
}

void Mesh::checkMoves() const {
  if (!mayFold)
    return;
  checkFolds(connectivity(), positionsOf(connectivity().cells));
  mayFold = false;
}

void Mesh::setGhosts(int64_t block, int64_t count) {
  int64_t elements = elementCount(block);
  if (count < 0 || count > elements)
    fail(NEK_ERROR_ARGUMENT, "`n_ghosts` is ", count, " but must be from 0 to ",
         elements, ", the elements of block `", module.blocks[block].name, "`");
  ghosts[block] = count;
  touch();
}

bool Mesh::hasGhosts() const {
  return std::ranges::any_of(ghosts, [](int64_t count) { return count > 0; });
}

bool Mesh::isGhost(Cell cell) const {
  const Cells &cells = connectivity().cells;
  int64_t block = cells.blockOf(cell);
  return cell >= cells.end(block) - ghosts[block];
}

//===----------------------------------------------------------------------===//
// Tags
//===----------------------------------------------------------------------===//

/// Pads a row of a tag.
static constexpr int64_t kNoNumber = -1;

void Mesh::setTag(const char *name, int64_t faceCount, const int64_t *vertices,
                  int64_t count) {
  requirePointer(name, "tag");
  if (faceCount < 0)
    fail(NEK_ERROR_ARGUMENT, "`n_faces` is ", faceCount,
         " but must be at least 0");
  int64_t width = faceCount > 0 ? count / faceCount : 1;
  if (width < 1 || width > 4 || count != faceCount * width)
    fail(NEK_ERROR_ARGUMENT, "`count` is ", count,
         " but must be 1, 2, 3 or 4 times `n_faces`, which is ", faceCount);
  if (count > 0)
    requirePointer(vertices, "vertices");
  Tag tag = {std::vector(vertices, vertices + count), width, {}};
  tag.faces = findFaces(name, tag);
  tags.insert_or_assign(name, std::move(tag));
  touch();
}

std::vector<Entity> Mesh::findFaces(const char *name, const Tag &tag) const {
  if (tag.numbers.empty())
    return {};
  const Links &faces = connectivity().faces;
  const Cells &cells = connectivity().cells;
  auto reject = [&](int64_t index, const auto &...parts) {
    std::vector<int64_t> row(&tag.numbers[index * tag.width],
                             &tag.numbers[index * tag.width] + tag.width);
    std::erase(row, kNoNumber);
    fail(NEK_ERROR_ARGUMENT, "face ", index, " of tag `", name,
         "`, with vertices ", listNumbers(row), ", ", parts...);
  };

  struct Wanted {
    Vertices key = {kNoVertex, kNoVertex, kNoVertex, kNoVertex};
    int64_t index = 0;
    /// The mesh's faces with this key, an interior one counted once.
    int64_t found = 0;

    auto operator<=>(const Wanted &) const = default;
  };
  std::vector<Wanted> wanted(tag.numbers.size() / tag.width);
  std::vector<bool> isUsed(cells.vertexCount());
  for (int64_t index = 0; index < std::ssize(wanted); ++index) {
    Vertices &key = wanted[index].key;
    for (int64_t i = 0; i < tag.width; ++i)
      if (int64_t number = tag.numbers[index * tag.width + i];
          number != kNoNumber) {
        key[i] = cells.findVertex(number);
        if (key[i] == kNoVertex)
          reject(index, "is not in the mesh, which has no vertex ", number);
        isUsed[key[i]] = true;
      }
    wanted[index] = {sorted(key), index};
  }
  std::ranges::sort(wanted);

  std::vector<Entity> result;
  faces.entities.forEach([&](Entity face, const Vertices &vertices) {
    if (!isUsed[vertices[0]])
      return;
    auto rows =
        std::ranges::equal_range(wanted, sorted(vertices), {}, &Wanted::key);
    if (rows.empty())
      return;
    // Any number of faces may be collapsed to one edge or vertex.
    int64_t &found = rows.front().found;
    found += connectivity().isCollapsed(face) ? found == 0
                                              : faces[face].target >= face;
    result.push_back(face);
  });
  for (auto row = wanted.begin(); row != wanted.end();) {
    auto end = std::ranges::upper_bound(wanted, row->key, {}, &Wanted::key);
    if (row->found == 0)
      reject(row->index, "is not in the mesh");
    if (row->found > end - row)
      reject(row->index, "could be any of ", row->found,
             " faces of this periodic mesh; list it once for each, or have "
             "three elements across");
    row = end;
  }
  return result;
}

std::span<const Entity> Mesh::taggedFaces(const char *name) const {
  auto found = tags.find(std::string_view(name));
  if (found == tags.end())
    fail(NEK_ERROR_NOT_SET, "tag `", name,
         "` is not set; call nek_set_tag, with 0 faces if it has none");
  const Tag &tag = found->second;
  if (!tag.faces)
    tag.faces = findFaces(name, tag);
  return *tag.faces;
}

//===----------------------------------------------------------------------===//
// Turns
//===----------------------------------------------------------------------===//

static std::vector<double> turnNodes(const nek_block &block, int64_t dim,
                                     std::span<const uint8_t> turns,
                                     std::span<const double> coordinates) {
  std::vector<double> result(turns.size() * block.n_nodes * dim);
  double *next = result.data();
  for (int64_t e = 0; e < std::ssize(turns); ++e)
    for (int64_t node = 0; node < block.n_nodes; ++node) {
      int64_t from = e * block.n_nodes + turnedNode(block, turns[e], node);
      next = std::copy_n(&coordinates[from * dim], dim, next);
    }
  return result;
}

std::vector<double> Mesh::turned(int64_t block,
                                 std::span<const double> coordinates) const {
  const nek_block &declared = module.blocks[block];
  const std::vector<uint8_t> &turns = blocks[block].turns;
  int64_t dim = module.dim;
  if (std::ssize(coordinates) != std::ssize(turns) * declared.n_nodes * dim)
    return {};
  return turnNodes(declared, dim, turns, coordinates);
}

void Mesh::nodeOrder(int64_t block, int32_t *order, int64_t count) const {
  const nek_block &declared = module.blocks[block];
  const std::vector<uint8_t> &turns = blocks[block].turns;
  int64_t elements = elementCount(block), each = declared.n_nodes;
  requireArray(order, "order", count, elements * each, "block `", declared.name,
               "` has ", elements, " elements of ", each, " nodes");
  for (int64_t i = 0; i < count; ++i)
    order[i] = static_cast<int32_t>(
        turnedNode(declared, turns.empty() ? 0 : turns[i / each], i % each));
}

/// The one turn that does what `first` and then `second` do.
static uint8_t combine(const nek_block &block, int first, int second) {
  auto isIt = [&](int turn) {
    return std::ranges::all_of(
        view(block.cell.vertex_nodes, block.cell.n_vertices),
        [&](int64_t node) {
          return turnedNode(block, turn, node) ==
                 turnedNode(block, first, turnedNode(block, second, node));
        });
  };
  uint8_t turn = 0;
  while (!isIt(turn))
    ++turn;
  return turn;
}

std::vector<Mesh::Turning> Mesh::findTurnings() const {
  const Cells &cells = connectivity().cells;
  std::vector<uint8_t> chosen = chooseTurns(connectivity(), positionsOf(cells));

  std::vector<Turning> turnings;
  for (int64_t block = 0; block < std::ssize(blocks); ++block) {
    std::vector turns(chosen.begin() + cells.begin(block),
                      chosen.begin() + cells.end(block));
    if (std::ranges::count(turns, 0) == std::ssize(turns))
      continue;
    const nek_block &declared = module.blocks[block];
    std::vector<double> coordinates =
        turnNodes(declared, module.dim, turns,
                  HostView<double>(device, geometry[block].coordinates));
    const std::vector<uint8_t> &earlier = blocks[block].turns;
    for (size_t e = 0; e < earlier.size(); ++e)
      turns[e] = combine(declared, earlier[e], turns[e]);
    turnings.push_back({block, std::move(turns), std::move(coordinates)});
  }
  return turnings;
}

void Mesh::turn(Turning turning) {
  setCoordinates(turning.block, std::ssize(turning.turns), turning.coordinates);
  blocks[turning.block].turns = std::move(turning.turns);
  forgetConnectivity();
}

} // namespace nek
