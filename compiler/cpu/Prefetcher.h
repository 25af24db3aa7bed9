// Fetches a later batch's data while the present one is computed.

#ifndef NEKC_CPU_PREFETCHER_H
#define NEKC_CPU_PREFETCHER_H

#include "schedule/LaneBuilder.h"
#include "schedule/Pacer.h"

namespace nekc::cpu {

/// A burst of prefetches stalls the core just as loads would, so each piece of
/// code issues a share in proportion to its work.
class Prefetcher : public schedule::Pacer {
public:
  /// Consecutive entries of an array, or of its map if it has one.
  struct Stream {
    mlir::Value data;
    mlir::Type scalar;
    /// Null if the array can have no map.
    mlir::Value map;
    mlir::Value first;
    int64_t count = 0;
    /// The map may be read below this entry.
    mlir::Value limit;
    /// One in so many entries of the map reaches most cache lines.
    int64_t sampling = 1;
  };

  /// The entries from `from` to `to` of some streams, one after another.
  struct Share {
    int64_t from = 0, to = 0;
  };

  /// Transfers and steps together take so many instructions.
  Prefetcher(schedule::LaneBuilder &builder, llvm::ArrayRef<Stream> streams,
             int64_t transferInstructions, int64_t stepInstructions);

  /// A transfer has several paths, each of which issues the same share.
  Share reserve(int64_t instructions) { return plain.take(instructions); }
  void issue(Share share, mlir::Value trip, int64_t trips);

  void begin(mlir::Value trip, int64_t trips, int64_t instructions) override;
  void advance(int64_t instructions) override;

  void finish() override;

private:
  /// Streams that are fetched one after another, at an even pace.
  struct Queue {
    Share take(int64_t instructions);

    llvm::SmallVector<Stream> streams;
    int64_t entries = 0;
    int64_t instructions = 0, begunInstructions = 0;
  };

  void addParts(const Queue &queue, Share share, mlir::Value trip,
                int64_t trips);
  void addPart(const Stream &stream, int64_t from, int64_t to, mlir::Value trip,
               int64_t trips);
  void prefetch(mlir::Value pointer, int64_t bytes = 0);
  void flushTo(size_t count);

  schedule::LaneBuilder &builder;
  /// Memory delivers more to several streams than to one, and must not idle
  /// during the transfers. Those have no room for the branches of a map.
  Queue plain, mappable;

  /// The present code's prefetches, as a pointer and an offset in bytes.
  llvm::SmallVector<std::pair<mlir::Value, int64_t>> pending;
  size_t flushed = 0;
  int64_t tripInstructions = 1, emittedInstructions = 0;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_PREFETCHER_H
