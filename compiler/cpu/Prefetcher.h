// Fetches a later batch's data while the present one is computed.

#ifndef NEKC_CPU_PREFETCHER_H
#define NEKC_CPU_PREFETCHER_H

#include "cpu/SimdBuilder.h"

namespace nekc::cpu {

/// A burst of prefetches stalls the core just as loads would, so each piece of
/// code issues a share in proportion to its work.
class Prefetcher {
public:
  /// Consecutive entries of an array, or of its map if it has one.
  struct Stream {
    mlir::Value data;
    /// Null if the array can have no map.
    mlir::Value map;
    mlir::Value first;
    int64_t count = 0;
    /// The map may be read below this entry.
    mlir::Value limit;
  };

  Prefetcher(SimdBuilder &builder, llvm::SmallVector<Stream> streams,
             int64_t totalInstructions);

  /// Starts code of so many instructions in all, which runs `trips` times.
  void begin(mlir::Value trip, int64_t trips, int64_t instructions);
  /// Tells that some of one trip's instructions have been emitted.
  void advance(int64_t instructions);
  void finish();

private:
  void addPart(const Stream &stream, int64_t from, int64_t to, mlir::Value trip,
               int64_t trips);
  void flushTo(size_t count);

  SimdBuilder &builder;
  llvm::SmallVector<Stream> streams;
  int64_t totalEntries = 0;
  int64_t totalInstructions;
  int64_t begunInstructions = 0;

  /// The present code's prefetches, as a pointer and an offset in doubles.
  llvm::SmallVector<std::pair<mlir::Value, int64_t>> pending;
  size_t flushed = 0;
  int64_t tripInstructions = 1, emittedInstructions = 0;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_PREFETCHER_H
