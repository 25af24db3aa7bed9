#include "cpu/Prefetcher.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace nekc::cpu;
using namespace nekc::schedule;

Prefetcher::Prefetcher(LaneBuilder &builder, ArrayRef<Stream> streams,
                       int64_t transferInstructions, int64_t stepInstructions)
    : builder(builder) {
  for (const Stream &stream : streams) {
    Queue &queue = stream.map ? mappable : plain;
    queue.streams.push_back(stream);
    queue.entries += stream.count;
  }
  mappable.instructions = std::max<int64_t>(stepInstructions, 1);
  plain.instructions = mappable.instructions + transferInstructions;
}

Prefetcher::Share Prefetcher::Queue::take(int64_t count) {
  auto progress = [&] {
    return entries * std::min(begunInstructions, instructions) / instructions;
  };
  int64_t from = progress();
  begunInstructions += count;
  return {from, progress()};
}

void Prefetcher::issue(Share share, Value trip, int64_t trips) {
  addParts(plain, share, trip, trips);
  finish();
}

void Prefetcher::begin(Value trip, int64_t trips, int64_t instructions) {
  for (Queue *queue : {&plain, &mappable})
    addParts(*queue, queue->take(instructions), trip, trips);
  tripInstructions = std::max<int64_t>(instructions / trips, 1);
}

void Prefetcher::addParts(const Queue &queue, Share share, Value trip,
                          int64_t trips) {
  auto [from, to] = share;
  for (const Stream &stream : queue.streams) {
    if (from < stream.count && to > std::max<int64_t>(from, 0))
      addPart(stream, std::max<int64_t>(from, 0), std::min(to, stream.count),
              trip, trips);
    from -= stream.count;
    to -= stream.count;
  }
}

void Prefetcher::addPart(const Stream &stream, int64_t from, int64_t to,
                         Value trip, int64_t trips) {
  int64_t step = llvm::divideCeilSigned(to - from, trips);
  Value first =
      builder.plus(builder.plus(stream.first, from), builder.times(trip, step));
  Value start = builder.advance(stream.data, stream.scalar, first);
  int64_t bytes = step * bytesOf(stream.scalar);
  if (!stream.map) {
    for (int64_t offset = 0; offset < bytes; offset += kCacheLineBytes)
      pending.emplace_back(start, offset);
    return;
  }

  auto throughMap = [&] {
    Type index = builder.getI32Type();
    Value map = builder.advance(stream.map, index, first);
    for (int64_t offset = 0; offset < step; offset += stream.sampling)
      prefetch(
          builder.advance(stream.data, stream.scalar,
                          builder.loadIndex(map, builder.integer(offset))));
    // The map itself is read one batch before that.
    for (int64_t offset = 0; offset < step * bytesOf(index);
         offset += kCacheLineBytes)
      prefetch(map, stream.count * bytesOf(index) + offset);
  };
  auto direct = [&] {
    for (int64_t offset = 0; offset < bytes; offset += kCacheLineBytes)
      prefetch(start, offset);
  };
  builder.branch(builder.isLess(builder.plus(first, step), stream.limit),
                 throughMap, direct);
}

void Prefetcher::prefetch(Value pointer, int64_t bytes) {
  // Locality 2 is the second-level cache.
  LLVM::Prefetch::create(builder,
                         builder.advance(pointer, builder.getI8Type(), bytes),
                         /*rw=*/0, /*hint=*/2, /*cache=*/1);
}

void Prefetcher::advance(int64_t instructions) {
  emittedInstructions =
      std::min(emittedInstructions + instructions, tripInstructions);
  flushTo(pending.size() * emittedInstructions / tripInstructions);
}

void Prefetcher::flushTo(size_t count) {
  for (; flushed < count; ++flushed)
    prefetch(pending[flushed].first, pending[flushed].second);
}

void Prefetcher::finish() {
  flushTo(pending.size());
  pending.clear();
  flushed = 0;
  emittedInstructions = 0;
}
