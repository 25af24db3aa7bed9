#include "cpu/ComponentLoop.h"

#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::schedule;

/// Up to these many, each component has its own code, in which several share a
/// map and an interleaved array is used in place.
static constexpr size_t kMaxUnrolledComponents = 24;

static auto layoutOf(const Record &record) {
  nir::AccessAttr access = record.access;
  return std::tuple(access.getRecord(), access.getArraySize(),
                    access.getInterleave(), access.getOrder(),
                    access.getMappable(), access.getAddable());
}

std::vector<ComponentLoop> ComponentLoop::findAll(ArrayRef<Record> records) {
  llvm::MapVector<std::pair<Value, int>, ComponentLoop> byArray;
  for (auto [position, record] : llvm::enumerate(records)) {
    if (!isa<nir::ArrayType>(record.memory.getType()))
      continue;
    ComponentLoop &loop = byArray[{record.memory, record.isLoaded()}];
    if (!loop.first)
      loop.first = &record;
    if (layoutOf(record) != layoutOf(*loop.first))
      continue;
    loop.positions.push_back(static_cast<int>(position));
    loop.components.push_back(record.access.getComponent());
  }
  std::vector<ComponentLoop> loops;
  for (ComponentLoop &loop : llvm::make_second_range(byArray))
    if (loop.components.size() > kMaxUnrolledComponents)
      loops.push_back(std::move(loop));
  return loops;
}

/// Fetches the component's records of the next batch.
static void prefetch(LaneBuilder &builder, const Prefetcher::Stream &stream) {
  constexpr int64_t kEntriesPerTrip = 128;
  const int64_t trips = llvm::divideCeilSigned(stream.count, kEntriesPerTrip);
  Prefetcher prefetcher(builder, stream, 0, 1);
  builder.repeat(trips, [&](Value trip) {
    prefetcher.begin(trip, trips, 1);
    prefetcher.finish();
  });
}

void ComponentLoop::emit(LaneBuilder &builder, const Batch &batch,
                         Arguments &arguments,
                         ArrayRef<Scratch::Buffer> buffers,
                         Value memory) const {
  auto offsets = llvm::map_to_vector(positions, [&](int position) {
    return static_cast<int>(buffers[position].offset);
  });
  builder.repeat(std::ssize(components), [&](Value index) {
    View staging =
        builder.shift({memory, builder.scalarType(), builder.width()},
                      builder.lookUp(offsets, index));
    Transfer transfer(builder, batch, *first, arguments, staging.pointer,
                      builder.lookUp(components, index));
    prefetch(builder, transfer.stream(/*distance=*/1));
    Prefetcher idle(builder, {}, 0, 0);
    if (first->isLoaded())
      Transfer::load(transfer, idle);
    else
      transfer.store(idle);
  });
}
