// G and its transpose: between a caller's array and one element per lane.

#ifndef NEKC_CPU_TRANSFER_H
#define NEKC_CPU_TRANSFER_H

#include "cpu/Prefetcher.h"
#include "schedule/Arguments.h"

namespace nekc::cpu {

/// The elements that the lanes hold.
struct Batch {
  Batch(schedule::LaneBuilder &builder, mlir::Value first, mlir::Value begin,
        mlir::Value end);

  /// A multiple of the width.
  mlir::Value first;
  /// The whole range.
  mlir::Value begin, end;
  /// Whether all lanes lie in the range.
  mlir::Value isFull;
};

/// Moves a batch's records, which are `[entry][lane]` on the kernel's side.
class Transfer {
public:
  /// A `component` that is known only at run time stands in for the record's
  /// own, and is always staged.
  Transfer(schedule::LaneBuilder &builder, const Batch &batch,
           const schedule::Record &record, schedule::Arguments &arguments,
           mlir::Value staging, mlir::Value component = {});

  /// Where the kernel finds the records: in the array itself if it is laid out
  /// as the lanes are, and otherwise in `staging`.
  schedule::View records() const { return {base, scalar, builder.width()}; }

  /// Whether both are components of one array that may have a map.
  bool sharesMapWith(const Transfer &other) const;

  /// Before the kernel reads them. Several share a map, and read it once.
  static void load(llvm::MutableArrayRef<Transfer> components,
                   Prefetcher &pacer);
  /// After the kernel has written them.
  void store(Prefetcher &pacer);

  /// Roughly the instructions that take as long as a load or a store.
  int64_t instructions() const;

  /// The records that are so many batches ahead.
  Prefetcher::Stream stream(int64_t distance);

private:
  using Value = mlir::Value;
  using Lanes = llvm::SmallVector<Value>;
  using Address = llvm::function_ref<Value(int)>;

  /// Reads the array's members afresh, and takes a share of the prefetches.
  void start(Prefetcher &pacer);
  /// Runs `body` on `count` items, in a loop unless they are few, and
  /// prefetches meanwhile.
  void forEach(int64_t count, Prefetcher::Share fetched,
               schedule::LaneBuilder::Body body);
  Value at(Value pointer, Value index) {
    return builder.advance(pointer, scalar, index);
  }
  /// The address of an element's first entry.
  Value recordOf(Value element);
  /// Those of a full batch.
  Lanes recordsOfLanes();
  /// Where an entry of the array is staged.
  Value stagedAt(Value entry);
  Value loadStaged(Value entry) {
    return builder.load(builder.lanesOf(scalar), stagedAt(entry));
  }
  Value joinLanes(mlir::ValueRange scalars);
  /// Transposes each square of `chunk` by `chunk` scalars.
  Lanes transpose(Lanes vectors);
  void byMap(llvm::function_ref<void()> mapped,
             llvm::function_ref<void()> unmapped);

  // These serve full batches.

  /// The batch's part of a map, or of its signs.
  Value batchOf(Value items, mlir::Type type);
  /// The bits in which any of those differs from `usual`.
  Value scan(Value items, mlir::Type type, int64_t usual);
  /// Whether any is not 1. Constraints leave most batches alone.
  Value needsSigns();
  void applySigns();

  void loadLanes(Value entry, Address addressOf);
  void loadChunk(const Lanes &starts, Value entry);
  void loadUnmapped();
  void gather(llvm::MutableArrayRef<Transfer> components);

  void write(Value value, Value address, bool adds);

  void storeChunk(const Lanes &starts, Value entry, bool adds);
  void storeUnmapped(bool adds);
  void scatter();

  // These serve any batch.

  /// Calls `use` on a value times the sign at a position of the map.
  void withItsSign(Value value, Value position,
                   schedule::LaneBuilder::Body use);
  /// Stored data is padded to whole batches, so it can be read by vectors.
  void loadStoredLanes();
  void loadSlowly();
  void scatterSlowly(Value value, Value position);
  void storeSlowly();

  schedule::LaneBuilder &builder;
  const Batch &batch;
  const schedule::Record &record;
  schedule::Arguments &arguments;
  Value componentIndex;
  Prefetcher *prefetcher = nullptr;
  Prefetcher::Share share;
  schedule::Array array;
  mlir::Type scalar;
  mlir::DenseI32ArrayAttr order;
  int64_t size, interleave;
  /// The consecutive entries of an element that move together.
  int64_t chunk;
  Value staging, base;
  /// Whether `base` is in the array for full batches that need no map and no
  /// sum.
  bool mayBeDirect = false;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_TRANSFER_H
