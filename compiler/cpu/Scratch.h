// Where each tensor of an element batch lives.

#ifndef NEKC_CPU_SCRATCH_H
#define NEKC_CPU_SCRATCH_H

#include "cpu/Schedule.h"

namespace nekc::cpu {

/// Sizes, offsets and strides count SIMD vectors.
class Scratch {
public:
  struct Buffer {
    int64_t size = 0;
    /// The steps during which it is in use.
    size_t firstStep = 0, lastStep = 0;
    int64_t offset = 0;
    /// Its address, which the emitter sets.
    mlir::Value base;
  };

  struct Placement {
    size_t buffer = 0;
    int64_t offset = 0;
    /// 0 along the axes of loops that the tensor does not outlive.
    llvm::SmallVector<int64_t> strides;
    /// Between entries that are consecutive in row-major order, for tensors
    /// that sweeps with their own loops touch.
    int64_t unit = 1;
  };

  Scratch(const Schedule &schedule, int64_t vectorBytes);

  /// Adds a buffer for the record that these loads read, or stores write. One
  /// that `isRarelyUsed` is kept out of the way of the others.
  size_t addRecord(llvm::ArrayRef<mlir::Operation *> transfers,
                   bool isRarelyUsed);

  /// Places all other tensors that outlive their step. Returns the total size.
  int64_t allocate();

  /// Null for a tensor that stays in registers.
  const Placement *find(mlir::Value tensor) const {
    auto found = placements.find(tensor);
    return found == placements.end() ? nullptr : &found->second;
  }

  std::vector<Buffer> buffers;

private:
  struct Lifetime {
    /// How many loops enclose the definition and all uses.
    size_t depth = 0;
    size_t firstStep = 0, lastStep = 0;
    mlir::Operation *lastUser = nullptr;
  };

  Lifetime lifetimeOf(mlir::Value tensor) const;
  void place(mlir::Value tensor);
  llvm::SmallVector<int64_t> stridesFor(mlir::Value tensor, size_t depth) const;
  bool canOverwrite(mlir::Value old, mlir::Value tensor,
                    const Placement &wanted) const;
  bool isAddressedFlat(mlir::Value tensor) const;

  const Schedule &schedule;
  int64_t vectorBytes;
  /// Each operation's step, and its place in the whole order.
  llvm::DenseMap<mlir::Operation *, std::pair<size_t, size_t>> positions;
  llvm::DenseMap<mlir::Value, Placement> placements;
  /// The last tensor to enter each buffer that may be reused in place.
  llvm::SmallVector<mlir::Value> tenants;
  llvm::SmallVector<size_t> rareBuffers;
};

} // namespace nekc::cpu

#endif // NEKC_CPU_SCRATCH_H
