// The elements of all blocks in one sequence, and their vertices, edges and
// faces.

#include "mesh/Cells.h"

#include "base/Error.h"

namespace nek {

int turnedVertex(const nek_block &block, int turn, int64_t vertex) {
  std::span nodes = view(block.cell.vertex_nodes, block.cell.n_vertices);
  auto found = std::ranges::find(nodes, turnedNode(block, turn, nodes[vertex]));
  return static_cast<int>(found - nodes.begin());
}

Cells::Cells(const nek_module &module, std::span<const BlockVertices> blocks)
    : module(module) {
  int64_t count = 0;
  for (int64_t block = 0; block < module.n_blocks; ++block) {
    size_t each = module.blocks[block].cell.n_vertices;
    count += static_cast<int64_t>(blocks[block].numbers.size() / each);
    if (count > kMaxCount)
      fail(NEK_ERROR_UNSUPPORTED, "the mesh has more than ", kMaxCount,
           " elements, which is the most that one context can connect");
    if (count > starts.back())
      stride = std::max(stride, each);
    starts.push_back(static_cast<Cell>(count));
  }
  corners.resize(count * stride);
  for (int64_t block = 0; block < module.n_blocks; ++block)
    addBlock(block, blocks[block]);
}

void Cells::addBlock(int64_t block, const BlockVertices &given) {
  const nek_block &declared = module.blocks[block];
  int64_t each = declared.cell.n_vertices;
  std::span nodes = view(declared.cell.vertex_nodes, each);
  // [turn][vertex]: where the caller lists it, which is by ascending node.
  std::vector<int64_t> columns;
  for (int turn = 0; turn == 0 || turn < declared.cell.n_turns; ++turn)
    for (int64_t node : nodes)
      columns.push_back(std::ranges::count_if(nodes, [&](int64_t other) {
        return other < turnedNode(declared, turn, node);
      }));

  for (Cell cell = begin(block); cell < end(block); ++cell) {
    int64_t element = cell - begin(block);
    int turn = given.turns.empty() ? 0 : given.turns[element];
    for (int64_t i = 0; i < each; ++i)
      corners[cell * stride + i] =
          addVertex(given.numbers[element * each + columns[turn * each + i]]);
  }
}

size_t Cells::probe(int64_t number) const {
  // Two rounds with the golden ratio, so that no stride in the numbers shows.
  constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
  uint64_t hash = static_cast<uint64_t>(number) * kGolden;
  hash = (hash ^ hash >> 32) * kGolden;
  size_t mask = table.size() - 1, place = hash >> 32 & mask;
  while (table[place] != kNoVertex && numbers[table[place]] != number)
    place = (place + 1) & mask;
  return place;
}

Vertex Cells::addVertex(int64_t number) {
  size_t place = probe(number);
  if (table[place] != kNoVertex)
    return table[place];
  table[place] = vertexCount();
  numbers.push_back(number);
  if (2 * numbers.size() > table.size()) {
    table.assign(2 * table.size(), kNoVertex);
    for (Vertex vertex = 0; vertex < vertexCount(); ++vertex)
      table[probe(numbers[vertex])] = vertex;
  }
  return vertexCount() - 1;
}

std::string Cells::describe(Cell cell) const {
  return "element " + std::to_string(elementOf(cell)) + " of block `" +
         module.blocks[blockOf(cell)].name + "`";
}

std::span<const nek_face> entitiesOf(const nek_block &block, EntityKind kind) {
  static constexpr std::array<nek_face, 8> kVertices = {{{1, {0}},
                                                         {1, {1}},
                                                         {1, {2}},
                                                         {1, {3}},
                                                         {1, {4}},
                                                         {1, {5}},
                                                         {1, {6}},
                                                         {1, {7}}}};
  if (kind == EntityKind::Vertex)
    return view(kVertices.data(), block.cell.n_vertices);
  return kind == EntityKind::Edge ? view(block.cell.edges, block.cell.n_edges)
                                  : view(block.faces, block.n_faces);
}

Entities::Entities(const Cells &cells, EntityKind kind)
    : cells(cells), kind(kind) {
  for (int64_t block = 0; block < cells.module.n_blocks; ++block) {
    byBlock.push_back(entitiesOf(cells.module.blocks[block], kind));
    if (cells.begin(block) < cells.end(block))
      stride = std::max(stride, static_cast<uint32_t>(on(block).size()));
  }
}

std::string Entities::describe(Entity entity) const {
  static constexpr std::array kNames = {"vertex ", "edge ", "face "};
  std::vector<int64_t> numbers;
  for (Vertex vertex : verticesOf(entity))
    if (vertex != kNoVertex)
      numbers.push_back(cells.numberOf(vertex));
  std::ranges::sort(numbers);
  return kNames[static_cast<size_t>(kind)] + listNumbers(numbers) + " of " +
         cells.describe(entity.cell());
}

std::string listNumbers(std::span<const int64_t> numbers) {
  std::string list;
  for (int64_t number : numbers)
    list.append(list.empty() ? "" : ", ").append(std::to_string(number));
  return "(" + list + ")";
}

} // namespace nek
