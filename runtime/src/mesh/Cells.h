// The elements of all blocks in one sequence, and their vertices, edges and
// faces.

#ifndef NEK_RUNTIME_MESH_CELLS_H
#define NEK_RUNTIME_MESH_CELLS_H

#include "base/Descriptor.h"

#include <algorithm>
#include <array>
#include <compare>
#include <string>

namespace nek {

/// An element, counted through all blocks.
using Cell = uint32_t;

/// A vertex. These are counted in the order in which the cells reach them.
using Vertex = uint32_t;
inline constexpr Vertex kNoVertex = ~Vertex{0};

/// An entity's vertices, padded with `kNoVertex`.
using Vertices = std::array<Vertex, 4>;

inline Vertex lowest(const Vertices &v) {
  return std::min({v[0], v[1], v[2], v[3]});
}

inline Vertices sorted(Vertices v) {
  auto order = [](Vertex &a, Vertex &b) {
    Vertex low = std::min(a, b);
    b ^= a ^ low;
    a = low;
  };
  order(v[0], v[1]);
  order(v[2], v[3]);
  order(v[0], v[2]);
  order(v[1], v[3]);
  order(v[1], v[2]);
  return v;
}

/// One of a cell's vertices, edges or faces; its `Entities` say which kind.
class Entity {
public:
  Entity() = default;
  Entity(Cell cell, int64_t index)
      : bits(cell << kIndexBits | static_cast<uint32_t>(index)) {}

  Cell cell() const { return bits >> kIndexBits; }
  int index() const { return static_cast<int>(bits % (1U << kIndexBits)); }

  auto operator<=>(const Entity &) const = default;

private:
  static constexpr int kIndexBits = 4;

  uint32_t bits = 0;
};

/// What the caller has said of one block's vertices.
struct BlockVertices {
  /// [element][vertex], in the geometry's order.
  std::vector<int64_t> numbers;
  /// By element, which of the cell's turns it has had; empty for none.
  std::vector<uint8_t> turns;
};

/// The node that a turn moves to `node`. Every cell has turn 0.
inline int64_t turnedNode(const nek_block &block, int turn, int64_t node) {
  return turn ? block.cell.turns[turn * block.n_nodes + node] : node;
}

/// The vertex that a turn moves to `vertex`.
int turnedVertex(const nek_block &block, int turn, int64_t vertex);

class Cells {
public:
  /// As many as leave each vertex of each face a 32-bit number.
  static constexpr int64_t kMaxCount = int64_t{1} << 27;

  Cells(const nek_module &module, std::span<const BlockVertices> blocks);

  Cell size() const { return starts.back(); }
  Cell begin(int64_t block) const { return starts[block]; }
  Cell end(int64_t block) const { return starts[block + 1]; }
  int64_t blockOf(Cell cell) const {
    int64_t block = 0;
    while (cell >= end(block))
      ++block;
    return block;
  }
  int64_t elementOf(Cell cell) const { return cell - begin(blockOf(cell)); }

  /// In lattice order.
  const Vertex *verticesOf(Cell cell) const { return &corners[cell * stride]; }
  Vertex vertexCount() const { return static_cast<Vertex>(numbers.size()); }
  /// The caller's.
  int64_t numberOf(Vertex vertex) const { return numbers[vertex]; }
  /// `kNoVertex` if no cell has this number.
  Vertex findVertex(int64_t number) const { return table[probe(number)]; }

  /// "element 4 of block `tets`".
  std::string describe(Cell cell) const;

  const nek_module &module;

private:
  void addBlock(int64_t block, const BlockVertices &given);
  Vertex addVertex(int64_t number);
  /// Where the table has this number, or else has room for it.
  size_t probe(int64_t number) const;

  std::vector<Cell> starts = {0};
  size_t stride = 0;
  std::vector<Vertex> corners;
  std::vector<int64_t> numbers;
  /// A hash table with open addressing, at most half full.
  std::vector<Vertex> table = std::vector<Vertex>(2, kNoVertex);
};

enum class EntityKind : uint8_t { Vertex, Edge, Face };

/// Those of a reference cell.
std::span<const nek_face> entitiesOf(const nek_block &block, EntityKind kind);

/// The entities of one kind, once for each cell that has them.
class Entities {
public:
  Entities(const Cells &cells, EntityKind kind);

  std::span<const nek_face> on(int64_t block) const { return byBlock[block]; }
  const nek_face &local(Entity entity) const {
    return on(cells.blockOf(entity.cell()))[entity.index()];
  }
  int sizeOf(Entity entity) const {
    return static_cast<int>(local(entity).n_vertices);
  }
  Vertices verticesOf(Entity entity) const {
    return gather(entity.cell(), local(entity));
  }

  /// Its place in an array by entity, which has gaps where shapes are mixed.
  uint32_t slot(Entity entity) const {
    return entity.cell() * stride + entity.index();
  }
  size_t slotCount() const { return size_t{cells.size()} * stride; }

  /// Calls `visit(entity, vertices)`, in ascending order.
  template <typename Visit>
  void forEach(Visit visit) const {
    for (int64_t block = 0; block < std::ssize(byBlock); ++block) {
      std::span<const nek_face> all = on(block);
      for (Cell cell = cells.begin(block), end = cells.end(block); cell < end;
           ++cell)
        for (int64_t index = 0; index < std::ssize(all); ++index)
          visit(Entity(cell, index), gather(cell, all[index]));
    }
  }

  /// "face (3, 7, 9) of element 4 of block `tets`", in the caller's numbers.
  std::string describe(Entity entity) const;

  const Cells &cells;
  const EntityKind kind;

private:
  Vertices gather(Cell cell, const nek_face &entity) const {
    const Vertex *all = cells.verticesOf(cell);
    auto at = [&](int i) {
      return i < entity.n_vertices ? all[entity.vertices[i]] : kNoVertex;
    };
    return {at(0), at(1), at(2), at(3)};
  }

  std::vector<std::span<const nek_face>> byBlock;
  uint32_t stride = 0;
};

/// "(3, 7, 9)".
std::string listNumbers(std::span<const int64_t> numbers);

} // namespace nek

#endif // NEK_RUNTIME_MESH_CELLS_H
