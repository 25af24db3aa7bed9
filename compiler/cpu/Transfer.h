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
  /// The end of the whole range.
  mlir::Value end;
  /// The lanes that lie in the range, and whether all do.
  mlir::Value firstLane, endLane, isFull;
  /// Idle lanes repeat a neighbour, so that they neither fault nor trap.
  llvm::SmallVector<mlir::Value> elements;
};

/// Moves a batch's records, which are `[entry][lane]` on the kernel's side.
class Transfer {
public:
  Transfer(schedule::LaneBuilder &builder, const Batch &batch,
           const schedule::Record &record, const schedule::Array &array,
           mlir::Value staging);

  /// Where the kernel finds the records: in the array itself if it is laid out
  /// as the lanes are, and otherwise in `staging`.
  schedule::View records() const { return {base, scalar, builder.width()}; }

  /// Before the kernel reads them, and after it has written them.
  void load();
  void store();

  /// The records that are so many batches ahead.
  Prefetcher::Stream stream(int64_t distance);

private:
  using Value = mlir::Value;
  using Lanes = llvm::SmallVector<Value>;

  /// Runs `body` on `count` items, in a loop unless they are few.
  void forEach(int64_t count, schedule::LaneBuilder::Body body);
  /// The address of an element's first entry, and of its row of the map.
  Value recordOf(Value element);
  Value mapOf(Value element);
  Lanes forLanes(llvm::function_ref<Value(Value)> function);
  Value at(Value pointer, Value index) {
    return builder.advance(pointer, scalar, index);
  }
  /// Where an entry of the array is staged.
  Value stagedAt(Value entry);
  Value loadStaged(Value entry) {
    return builder.load(builder.lanesOf(scalar), stagedAt(entry));
  }
  Value joinLanes(mlir::ValueRange scalars);
  /// Transposes each square of `chunk` by `chunk` scalars.
  Lanes transpose(Lanes vectors);

  /// The bits in which any of a full batch's `items` differs from `usual`; none
  /// unless they are `present`.
  Value scan(Value present, Value items, mlir::Type type, int64_t usual);
  /// Whether the batch may have signs other than 1.
  Value needsSigns();
  void applySigns();

  void loadLanes(Value entry, llvm::function_ref<Value(int)> addressOf);
  void loadUnmapped();
  void loadChunk(const Lanes &records, Value entry);

  void write(Value value, Value address, bool adds);
  void storeLanes(Value entry, llvm::function_ref<Value(int)> addressOf,
                  bool adds);
  void storeUnmapped(bool adds);
  void storeChunk(const Lanes &records, Value entry, bool adds);
  void storeSomeLanes();
  void scatterSlowly(Value value, Value position);

  schedule::LaneBuilder &builder;
  const Batch &batch;
  schedule::Array array;
  mlir::Type scalar;
  mlir::DenseI32ArrayAttr order;
  int64_t size, interleave;
  /// The consecutive entries of an element that move together: 128 bits, within
  /// which shuffles are cheap on any target.
  int64_t chunk;
  Value staging, base;
  /// Whether `base` is not in the array; null if it never is.
  Value isStaged;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_TRANSFER_H
