#include "cpu/Scratch.h"
#include "cpu/Tune.h"

#include "cpu/SimdBuilder.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::nir;

/// Strides that are a multiple of this crowd into a few sets of the cache.
static const int64_t kCrowdingBytes = TUNE("T_CROWD", 1024);

Scratch::Scratch(const Schedule &schedule, int64_t vectorBytes)
    : schedule(schedule), vectorBytes(vectorBytes) {
  for (auto [index, step] : llvm::enumerate(schedule.steps))
    for (Operation *op : step.ops)
      positions.try_emplace(op, index, positions.size());
}

Scratch::Lifetime Scratch::lifetimeOf(Value tensor) const {
  // Loads come before the first step, and stores after the last.
  size_t finalStep = std::max<size_t>(schedule.steps.size(), 1) - 1;
  Operation *definition = tensor.getDefiningOp();
  Lifetime life = {0, positions.lookup(definition).first, 0, definition};
  ArrayRef<size_t> shared;
  if (positions.contains(definition))
    shared = schedule.steps[life.firstStep].loops;
  life.lastStep = life.firstStep;

  for (Operation *user : tensor.getUsers()) {
    if (!positions.contains(user))
      return {0, 0, finalStep, user};
    auto [step, order] = positions.at(user);
    if (order >= positions.lookup(life.lastUser).second) {
      life.lastStep = step;
      life.lastUser = user;
    }
    shared = {shared.begin(),
              std::ranges::mismatch(shared, schedule.steps[step].loops).in1};
  }

  // It is in use throughout the loops that fill it and empty it.
  life.depth = shared.size();
  if (auto &loops = schedule.steps[life.firstStep].loops;
      life.depth < loops.size())
    life.firstStep = schedule.loops[loops[life.depth]].firstStep;
  if (auto &loops = schedule.steps[life.lastStep].loops;
      life.depth < loops.size())
    life.lastStep = schedule.loops[loops[life.depth]].lastStep;
  return life;
}

size_t Scratch::addRecord(ArrayRef<Operation *> transfers, bool isRarelyUsed) {
  size_t index = buffers.size();
  size_t finalStep = schedule.steps.size() - 1;
  Buffer buffer;
  buffer.firstStep = isa<LoadOp>(transfers[0]) ? 0 : finalStep;
  buffer.lastStep = buffer.firstStep;
  for (Operation *op : transfers) {
    auto access = op->getAttrOfType<AccessAttr>("access");
    Value tensor = isa<LoadOp>(op) ? op->getResult(0) : op->getOperand(0);
    Placement placement = {index, access.getOffset(),
                           computeStrides(entryShape(tensor.getType())),
                           access.getStride()};
    for (int64_t &stride : placement.strides)
      stride *= placement.unit;
    placements[tensor] = placement;

    buffer.size = access.getRecord();
    if (isa<LoadOp>(op)) {
      buffer.lastStep = std::max(buffer.lastStep, lifetimeOf(tensor).lastStep);
      continue;
    }
    size_t step = positions.at(tensor.getDefiningOp()).first;
    ArrayRef<size_t> loops = schedule.steps[step].loops;
    buffer.firstStep =
        std::min(buffer.firstStep,
                 loops.empty() ? step : schedule.loops[loops[0]].firstStep);
  }
  buffers.push_back(buffer);
  if (isRarelyUsed)
    rareBuffers.push_back(index);
  return index;
}

bool Scratch::isAddressedFlat(Value tensor) const {
  auto hasOwnLoops = [&](Operation *op) {
    return schedule.steps[positions.at(op).first].hasOwnLoops;
  };
  return hasOwnLoops(tensor.getDefiningOp()) ||
         llvm::any_of(tensor.getUsers(), hasOwnLoops);
}

SmallVector<int64_t> Scratch::stridesFor(Value tensor, size_t depth) const {
  SmallVector<int64_t> shape = entryShape(tensor.getType());
  const Schedule::Step &step =
      schedule.steps[positions.at(tensor.getDefiningOp()).first];
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t loop : ArrayRef(step.loops).take_front(depth))
    strides[schedule.loops[loop].axis] = 0;

  int64_t next = 1;
  for (auto [stride, extent] : llvm::reverse(llvm::zip_equal(strides, shape))) {
    if (stride == 0)
      continue;
    if (next * vectorBytes % kCrowdingBytes == 0 && !isAddressedFlat(tensor))
      next += llvm::divideCeilSigned(kCacheLineBytes, vectorBytes);
    stride = next;
    next *= extent;
  }
  return strides;
}

/// A tensor can take the place of one that dies as it is written, if every loop
/// around both touches the same entries of each.
bool Scratch::canOverwrite(Value old, Value tensor,
                           const Placement &wanted) const {
  Operation *definition = tensor.getDefiningOp();
  auto [step, order] = positions.at(definition);
  Lifetime before = lifetimeOf(old), after = lifetimeOf(tensor);
  if (schedule.steps[step].hasOwnLoops || before.depth != after.depth ||
      placements.at(old).strides != wanted.strides ||
      before.lastStep < after.firstStep ||
      positions.at(before.lastUser).second > order)
    return false;

  // Within loops that they share, no one may repeat `old` along an axis.
  return llvm::all_of(old.getUsers(), [&](Operation *user) {
    return positions.at(user).first < after.firstStep ||
           !isa<PointwiseOp>(user) ||
           user->getResult(0).getType() == old.getType();
  });
}

void Scratch::place(Value tensor) {
  Lifetime life = lifetimeOf(tensor);
  Placement placement = {buffers.size(), 0, stridesFor(tensor, life.depth)};
  int64_t size = 1;
  for (auto [stride, extent] :
       llvm::zip_equal(placement.strides, entryShape(tensor.getType())))
    size += stride * (extent - 1);

  // The latest tenant's lines are the likeliest to be in the cache.
  auto previous = llvm::find_if(llvm::reverse(tenants), [&](Value old) {
    return canOverwrite(old, tensor, placement);
  });
  if (previous == tenants.rend()) {
    buffers.push_back({size, life.firstStep, life.lastStep, 0, {}});
  } else {
    placement.buffer = placements.at(*previous).buffer;
    Buffer &buffer = buffers[placement.buffer];
    buffer.size = std::max(buffer.size, size);
    buffer.lastStep = std::max(buffer.lastStep, life.lastStep);
    tenants.erase(std::prev(previous.base()));
  }
  tenants.push_back(tensor);
  placements[tensor] = placement;
}

int64_t Scratch::allocate() {
  for (auto [index, step] : llvm::enumerate(schedule.steps))
    for (Operation *op : step.ops)
      for (Value tensor : op->getResults())
        if (!placements.contains(tensor) &&
            llvm::any_of(tensor.getUsers(),
                         [&, index = index](Operation *user) {
                           return positions.at(user).first != index;
                         }))
          place(tensor);

  // First fit, largest first.
  auto order = llvm::to_vector(llvm::seq(buffers.size()));
  std::ranges::sort(order, {}, [&](size_t index) {
    return std::tuple(llvm::is_contained(rareBuffers, index),
                      -buffers[index].size, index);
  });
  int64_t alignment = llvm::divideCeilSigned(kCacheLineBytes, vectorBytes);
  int64_t total = 0;
  SmallVector<const Buffer *> placed;
  for (size_t index : order) {
    Buffer &buffer = buffers[index];
    for (const Buffer *other : placed)
      if (other->firstStep <= buffer.lastStep &&
          buffer.firstStep <= other->lastStep &&
          other->offset < buffer.offset + buffer.size)
        buffer.offset = std::max<int64_t>(
            buffer.offset, static_cast<int64_t>(llvm::alignTo(
                               other->offset + other->size, alignment)));
    placed.insert(
        std::ranges::upper_bound(placed, buffer.offset, {}, &Buffer::offset),
        &buffer);
    total = std::max(total, buffer.offset + buffer.size);
  }
  return total;
}
