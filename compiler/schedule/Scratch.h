// Where each tensor of an element batch lives.

#ifndef NEKC_SCHEDULE_SCRATCH_H
#define NEKC_SCHEDULE_SCRATCH_H

#include "schedule/ElementLoop.h"
#include "schedule/LaneBuilder.h"
#include "schedule/Schedule.h"

namespace nekc::schedule {

/// Sizes, offsets and strides count entries.
class Scratch {
public:
  struct Buffer {
    int64_t size = 0;
    /// The steps during which it is in use.
    size_t firstStep = 0, lastStep = 0;
    int64_t offset = 0;
    /// Its first entry, which the emitter sets.
    View view = {};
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

  /// Gives the stride to use in place of one that suits the memory badly.
  using Padding = std::function<int64_t(int64_t)>;

  /// Where the kernel finds a record.
  enum class Residence : uint8_t {
    /// In the caller's array, always; the buffer takes no room.
    Array,
    /// There, but for odd batches; the buffer is kept out of the others' way.
    MostlyArray,
    Staged,
    /// With padded rows, if it is one tensor.
    StagedAndPadded,
  };

  Scratch(const Schedule &schedule, Padding pad);

  /// The first buffers are those of the records, in the order of these calls.
  void addRecord(const Record &record, Residence residence);

  /// Adds buffers for all other tensors that outlive their step.
  void addTemporaries();

  /// Sets the buffers' offsets. Returns the total size.
  int64_t allocate(int64_t alignment = 1);

  /// From a tensor's first entry on: by its strides, or in row-major order.
  View viewOf(LaneBuilder &builder, mlir::Value tensor) const;
  View flatViewOf(LaneBuilder &builder, mlir::Value tensor) const;

  /// Null for a tensor that stays in registers.
  const Placement *find(mlir::Value tensor) const {
    auto found = placements.find(tensor);
    return found == placements.end() ? nullptr : &found->second;
  }

  std::vector<Buffer> buffers;

private:
  using Users = llvm::SmallVector<mlir::Operation *>;

  struct Lifetime {
    /// How many loops enclose the definition and all uses.
    size_t depth = 0;
    size_t firstStep = 0, lastStep = 0;
    /// The last step that reads it; `lastStep` ends the loops around that one.
    size_t lastUse = 0;
  };

  /// A tensor, with its lifetime.
  struct Tenant {
    mlir::Value tensor;
    Lifetime life;
  };

  /// All but those that get it in registers.
  Users usersInMemory(mlir::Value tensor) const;
  Lifetime lifetimeOf(mlir::Value tensor) const;
  void place(mlir::Value tensor);
  /// One buffer holds a state before, during and after its iteration.
  void placeState(mlir::OpOperand &state);
  llvm::SmallVector<int64_t> stridesFor(mlir::Value tensor, size_t depth) const;
  bool canOverwrite(const Tenant &previous, const Tenant &next,
                    const Placement &wanted) const;
  bool isAddressedFlat(mlir::Value tensor) const;

  const Schedule &schedule;
  Padding pad;
  llvm::DenseMap<mlir::Operation *, size_t> stepOf;
  llvm::DenseMap<mlir::Value, Placement> placements;
  /// The last tensor to enter each buffer that may be reused in place.
  llvm::SmallVector<Tenant> tenants;
  llvm::SmallVector<size_t> rareBuffers;
};

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_SCRATCH_H
