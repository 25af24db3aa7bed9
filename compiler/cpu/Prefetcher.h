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
  };

  Prefetcher(schedule::LaneBuilder &builder, llvm::SmallVector<Stream> streams,
             int64_t totalInstructions);

  void begin(mlir::Value trip, int64_t trips, int64_t instructions) override;
  void advance(int64_t instructions) override;
  void finish() override;

private:
  void addPart(const Stream &stream, int64_t from, int64_t to, mlir::Value trip,
               int64_t trips);
  void prefetch(mlir::Value pointer, int64_t bytes = 0);
  void flushTo(size_t count);

  schedule::LaneBuilder &builder;
  llvm::SmallVector<Stream> streams;
  int64_t totalEntries = 0;
  int64_t totalInstructions;
  int64_t begunInstructions = 0;

  /// The present code's prefetches, as a pointer and an offset in bytes.
  llvm::SmallVector<std::pair<mlir::Value, int64_t>> pending;
  size_t flushed = 0;
  int64_t tripInstructions = 1, emittedInstructions = 0;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_PREFETCHER_H
