// An operator's traces, and the maps through which neighbours read them.

#include "launch/Exchanges.h"

#include "base/Error.h"

#include <cmath>

namespace nek {

namespace {

/// Far below the distance between two points of a rule, in a face's size.
constexpr double kSamePoint = 1e-10;

/// [orientation][point]: the same point, as the target of a link numbers it.
std::vector<int32_t> matchPoints(const nek_exchange &exchange) {
  const int size = static_cast<int>(exchange.n_vertices);
  const int64_t count = exchange.n_points;
  auto isSame = [&](int orientation, int64_t source, int64_t target) {
    const double *from = exchange.points + source * size;
    const double *to = exchange.points + target * size;
    for (int i = 0; i < size; ++i)
      if (std::abs(from[nek_oriented_vertex(size, orientation, i)] - to[i]) >
          kSamePoint)
        return false;
    return true;
  };

  std::vector<int32_t> matches(NEK_ORIENTATIONS * count);
  for (int orientation = 0; orientation < NEK_ORIENTATIONS; ++orientation) {
    if (!nek_has_orientation(size, orientation))
      continue;
    for (int64_t point = 0; point < count; ++point) {
      int32_t &match = matches[orientation * count + point];
      while (!isSame(orientation, point, match))
        if (++match == count)
          fail(NEK_ERROR_UNSUPPORTED,
               "the module has a rule on faces that is not symmetric");
    }
  }
  return matches;
}

/// The faces of a block's cell that an exchange has records for.
std::vector<int> facesOf(const nek_block &block, const nek_exchange &exchange) {
  std::vector<int> faces;
  for (int face = 0; face < block.n_faces; ++face)
    if (block.faces[face].n_vertices == exchange.n_vertices)
      faces.push_back(face);
  return faces;
}

/// The first of the module's exchanges with the same points.
int64_t firstAlike(const nek_module &module, const nek_exchange &exchange) {
  auto pointsOf = [](const nek_exchange &any) {
    return view(any.points, any.n_points * any.n_vertices);
  };
  const std::span all = view(module.exchanges, module.n_exchanges);
  auto isAlike = [&](const nek_exchange &other) {
    return other.n_vertices == exchange.n_vertices &&
           std::ranges::equal(pointsOf(other), pointsOf(exchange));
  };
  return std::ranges::find_if(all, isAlike) - all.begin();
}

} // namespace

void Exchanges::arrange() {
  const nek_module &module = state.module;
  Device &device = state.device;
  for (auto &[index, exchange] : all)
    exchange.stride = 0;
  for (const nek_part &part : partsOf(op)) {
    const nek_kernel &kernel = device.kernelsOf(part).apply;
    for (const nek_slot &slot : slotsOf(kernel)) {
      if (slot.kind != NEK_SLOT_TRACES)
        continue;
      const nek_exchange &declared = module.exchanges[slot.index];
      Exchange &exchange = all[slot.index];
      const Writer &writer = exchange.writers[part.block] = {
          ElementSet(state, caches, part), exchange.stride,
          device.isGpu ? 1 : kernel.width,
          declared.n_points *
              std::ssize(facesOf(module.blocks[part.block], declared))};
      exchange.stride += roundUp(
          roundUp(writer.elementSet.count(), writer.width) * writer.size,
          NEK_ALIGNMENT / module.value_bytes);
    }
  }

  for (auto &[index, exchange] : all) {
    if (exchange.stride > kMaxIndices)
      fail(NEK_ERROR_UNSUPPORTED, "operator `", op.name, "` has ",
           exchange.stride, " points on faces, and at most ", kMaxIndices,
           " can be exchanged; split the mesh");
    exchange.values.resize(device, exchange.stride,
                           module.exchanges[index].n_components *
                               module.value_bytes);
  }
}

std::vector<int32_t> Exchanges::mapNeighbours(int64_t index,
                                              const ElementSet &reader) const {
  const nek_module &module = state.module;
  const nek_exchange &declared = module.exchanges[index];
  const Cells &cells = state.mesh.connectivity().cells;
  const Links &links = state.mesh.connectivity().faces;
  const int64_t points = declared.n_points;
  const std::vector<int32_t> matches = matchPoints(declared);

  struct Records {
    /// By element, the place of its record; empty if the block writes none.
    std::vector<int32_t> starts;
    /// By face, from there to its first point.
    std::vector<int32_t> offsets;
    int32_t step = 0;
  };
  std::vector<Records> blocks(module.n_blocks);
  for (const auto &[block, writer] : all.at(index).writers) {
    Records &records = blocks[block];
    records.step = static_cast<int32_t>(writer.width);
    records.starts.resize(state.mesh.elementCount(block));
    for (int64_t e = 0; e < writer.elementSet.count(); ++e)
      records.starts[writer.elementSet.element(e)] = static_cast<int32_t>(
          writer.start + placeInBlock(e, 0, writer.size, writer.width));
    records.offsets.resize(module.blocks[block].n_faces);
    for (int64_t next = 0; int face : facesOf(module.blocks[block], declared))
      records.offsets[face] =
          static_cast<int32_t>(next++ * points * writer.width);
  }

  // The neighbour across a face of a selection is selected too, or its block
  // writes for all elements. So it has a record if its block has any.
  const nek_block &own = module.blocks[reader.block()];
  auto linkOf = [&](int64_t element, int face) -> Link {
    const Entity source(
        static_cast<Cell>(cells.begin(reader.block()) + element), face);
    const Link link = links[source];
    const FaceSet *selection = reader.selection();
    if ((selection && selection->sides[element * own.n_faces + face] == 0) ||
        blocks[cells.blockOf(link.target.cell())].starts.empty() ||
        (declared.is_position != 0 &&
         state.mesh.connectivity().isTurned(source)))
      return {source};
    return link;
  };

  const std::vector<int> faces = facesOf(own, declared);
  const int64_t size = points * std::ssize(faces);
  std::vector<int32_t> map(reader.count() * size);
  state.device.team.divide(reader.count(), size, [&](int64_t from, int64_t to) {
    int32_t *next = map.data() + from * size;
    for (int64_t e = from; e < to; ++e)
      for (int face : faces) {
        const auto [target, orientation] = linkOf(reader.element(e), face);
        const Records &records = blocks[cells.blockOf(target.cell())];
        const int32_t first = records.starts[cells.elementOf(target.cell())] +
                              records.offsets[target.index()];
        for (int32_t match : view(&matches[orientation * points], points))
          *next++ = first + match * records.step;
      }
  });
  return map;
}

struct Exchanges::NeighboursKey {
  struct Records {
    ElementSet::Key elements;
    int64_t start;
    int64_t width;

    auto operator<=>(const Records &) const = default;
  };

  ElementSet::Key reader;
  Revision mesh;
  /// The first of the exchanges that have the same points.
  int64_t exchange;
  /// Whether turned faces read their own side.
  bool isOwn;
  std::vector<Records> writers;

  auto operator<=>(const NeighboursKey &) const = default;
};

Exchanges::NeighboursKey Exchanges::keyOf(int64_t index,
                                          const ElementSet &reader) const {
  const nek_exchange &declared = state.module.exchanges[index];
  const bool isOwn =
      declared.is_position != 0 && !state.mesh.connectivity().turned.empty();
  NeighboursKey key = {reader.key(),
                       state.mesh.revision(),
                       firstAlike(state.module, declared),
                       isOwn,
                       {}};
  for (const auto &[block, writer] : all.at(index).writers)
    key.writers.push_back(
        {writer.elementSet.key(), writer.start, writer.width});
  return key;
}

nek_array Exchanges::describe(const nek_slot &slot,
                              const ElementSet &elementSet,
                              Holdings &holdings) const {
  const Exchange &exchange = all.at(slot.index);
  nek_array argument = {};
  std::byte *data = exchange.values.data();
  if (slot.kind == NEK_SLOT_TRACES || slot.kind == NEK_SLOT_OWN_TRACES) {
    data += exchange.writers.at(elementSet.block()).start *
            state.module.value_bytes;
  } else {
    holdings.push_back(caches.derived.get(keyOf(slot.index, elementSet), [&] {
      return Buffer::copyOf(state.device,
                            mapNeighbours(slot.index, elementSet));
    }));
    argument.map = holdings.back()->data<int32_t>();
  }
  argument.data = data;
  argument.stride = exchange.stride;
  return argument;
}

} // namespace nek
