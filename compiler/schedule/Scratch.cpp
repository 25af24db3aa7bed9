#include "schedule/Scratch.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using namespace nekc::schedule;

Scratch::Scratch(const Schedule &schedule, Padding pad)
    : schedule(schedule), pad(std::move(pad)) {
  for (auto [index, step] : llvm::enumerate(schedule.steps))
    for (Operation *op : step.ops)
      stepOf[op] = index;
}

Scratch::Users Scratch::usersInMemory(Value tensor) const {
  return llvm::filter_to_vector(tensor.getUsers(), [&](Operation *user) {
    return !stepOf.contains(user) ||
           !llvm::is_contained(schedule.steps[stepOf.at(user)].carriedIn,
                               tensor);
  });
}

Scratch::Lifetime Scratch::lifetimeOf(Value tensor) const {
  // Loads come before the first step, and stores after the last.
  Operation *definition = tensor.getDefiningOp();
  Lifetime life;
  life.firstStep = life.lastUse = stepOf.lookup(definition);
  ArrayRef<size_t> shared;
  if (stepOf.contains(definition))
    shared = schedule.steps[life.firstStep].loops;
  for (Operation *user : usersInMemory(tensor)) {
    size_t step = stepOf.lookup_or(user, schedule.steps.size() - 1);
    life.lastUse = std::max(life.lastUse, step);
    ArrayRef<size_t> loops;
    if (stepOf.contains(user))
      loops = schedule.steps[step].loops;
    shared = {shared.begin(), std::ranges::mismatch(shared, loops).in1};
  }

  // It is in use throughout the loops that fill it and empty it.
  life.depth = shared.size();
  life.lastStep = life.lastUse;
  if (ArrayRef<size_t> loops = schedule.steps[life.firstStep].loops;
      life.depth < loops.size())
    life.firstStep = schedule.loops[loops[life.depth]].firstStep;
  if (ArrayRef<size_t> loops = schedule.steps[life.lastStep].loops;
      life.depth < loops.size())
    life.lastStep = schedule.loops[loops[life.depth]].lastStep;
  return life;
}

static int64_t extentOf(Value tensor, ArrayRef<int64_t> strides) {
  int64_t size = 1;
  for (auto [stride, extent] :
       llvm::zip_equal(strides, entryShape(tensor.getType())))
    size += stride * (extent - 1);
  return size;
}

void Scratch::addRecord(const Record &record, Residence residence) {
  Buffer buffer = {record.access.getRecord(), schedule.steps.size(), 0};
  for (Operation *op : record.ops) {
    auto access = op->getAttrOfType<AccessAttr>("access");
    Value tensor = Record::tensorOf(op);
    Placement placement = {buffers.size(), access.getOffset(),
                           computeStrides(entryShape(tensor.getType())),
                           access.getStride()};
    for (int64_t &stride : placement.strides)
      stride *= placement.unit;
    if (residence == Residence::StagedAndPadded && record.ops.size() == 1 &&
        entryCount(tensor.getType()) == buffer.size) {
      placement.strides = stridesFor(tensor, 0);
      buffer.size = extentOf(tensor, placement.strides);
    }
    placements[tensor] = placement;

    Lifetime life = lifetimeOf(tensor);
    buffer.firstStep = std::min(buffer.firstStep, life.firstStep);
    buffer.lastStep = std::max(buffer.lastStep, life.lastStep);
  }
  if (residence == Residence::Array)
    buffer.size = 0;
  if (residence == Residence::MostlyArray)
    rareBuffers.push_back(buffers.size());
  buffers.push_back(buffer);
}

bool Scratch::isAddressedFlat(Value tensor) const {
  auto hasOwnLoops = [&](Operation *op) {
    return stepOf.contains(op) && schedule.steps[stepOf.at(op)].hasOwnLoops;
  };
  return hasOwnLoops(tensor.getDefiningOp()) ||
         llvm::any_of(tensor.getUsers(), hasOwnLoops);
}

SmallVector<int64_t> Scratch::stridesFor(Value tensor, size_t depth) const {
  SmallVector<int64_t> shape = entryShape(tensor.getType());
  const Schedule::Step &step =
      schedule.steps[stepOf.lookup(tensor.getDefiningOp())];
  SmallVector<int64_t> strides(shape.size(), 1);
  for (size_t loop : ArrayRef(step.loops).take_front(depth))
    if (!schedule.loops[loop].iteration)
      strides[schedule.loops[loop].axis] = 0;

  int64_t next = 1;
  for (auto [stride, extent] : llvm::reverse(llvm::zip_equal(strides, shape))) {
    if (stride == 0)
      continue;
    stride = next == 1 || isAddressedFlat(tensor) ? next : pad(next);
    next = stride * extent;
  }
  return strides;
}

/// A tensor can take the place of one that dies as it is written, if every loop
/// around both touches the same entries of each.
bool Scratch::canOverwrite(const Tenant &previous, const Tenant &next,
                           const Placement &wanted) const {
  const Lifetime &before = previous.life, &after = next.life;
  if (before.depth != after.depth || before.lastStep < after.firstStep)
    return false;
  Value old = previous.tensor, tensor = next.tensor;
  size_t step = stepOf.at(tensor.getDefiningOp());
  if (before.lastUse > step || schedule.steps[step].hasOwnLoops ||
      placements.at(old).strides != wanted.strides ||
      old.getParentBlock() != tensor.getParentBlock() ||
      llvm::any_of(old.getUsers(), [&](Operation *user) {
        return user->getBlock() != old.getParentBlock();
      }))
    return false;

  // Within loops that they share, no one may repeat `old` along an axis.
  return llvm::all_of(usersInMemory(old), [&](Operation *user) {
    return stepOf.at(user) < after.firstStep || !isa<PointwiseOp>(user) ||
           user->getResult(0).getType() == old.getType();
  });
}

void Scratch::place(Value tensor) {
  Lifetime life = lifetimeOf(tensor);
  Placement placement = {buffers.size(), 0, stridesFor(tensor, life.depth)};
  int64_t size = extentOf(tensor, placement.strides);

  // The latest tenant's lines are the likeliest to be in the cache.
  auto previous = llvm::find_if(llvm::reverse(tenants), [&](const Tenant &old) {
    return canOverwrite(old, {tensor, life}, placement);
  });
  if (previous == tenants.rend()) {
    buffers.push_back({size, life.firstStep, life.lastStep});
  } else {
    placement.buffer = placements.at(previous->tensor).buffer;
    Buffer &buffer = buffers[placement.buffer];
    buffer.size = std::max(buffer.size, size);
    buffer.lastStep = std::max(buffer.lastStep, life.lastStep);
    tenants.erase(std::prev(previous.base()));
  }
  tenants.push_back({tensor, life});
  placements[tensor] = placement;
}

void Scratch::placeState(OpOperand &state) {
  auto iteration = cast<IterateOp>(state.getOwner());
  unsigned index = state.getOperandNumber();
  Value init = iteration.getInits()[index], result = iteration.getResult(index);
  size_t last =
      std::ranges::find(schedule.loops, iteration, &Schedule::Loop::iteration)
          ->lastStep;
  Placement placement = {buffers.size(), 0,
                         computeStrides(entryShape(init.getType()))};
  buffers.push_back({entryCount(init.getType()), lifetimeOf(init).firstStep,
                     std::max(last, lifetimeOf(result).lastStep)});
  Block *body = iteration.getBody();
  for (Value tensor : {init, result, body->back().getOperand(index),
                       Value(body->getArgument(index))})
    placements[tensor] = placement;
}

void Scratch::addTemporaries() {
  for (auto [index, step] : llvm::enumerate(schedule.steps))
    for (Operation *op : step.ops)
      for (Value tensor : op->getResults()) {
        if (placements.contains(tensor))
          continue;
        if (llvm::any_of(tensor.getUsers(), llvm::IsaPred<IterateOp>))
          placeState(*tensor.use_begin());
        else if (lifetimeOf(tensor).lastUse != index)
          place(tensor);
      }
}

int64_t Scratch::allocate(int64_t alignment) {
  // First fit, largest first.
  auto order = llvm::to_vector(llvm::seq(buffers.size()));
  std::ranges::sort(order, {}, [&](size_t index) {
    return std::tuple(llvm::is_contained(rareBuffers, index),
                      -buffers[index].size, index);
  });
  int64_t total = 0;
  SmallVector<const Buffer *> placed;
  for (size_t index : order) {
    Buffer &buffer = buffers[index];
    for (const Buffer *other : placed)
      if (other->firstStep <= buffer.lastStep &&
          buffer.firstStep <= other->lastStep &&
          other->offset < buffer.offset + buffer.size)
        buffer.offset = std::max(
            buffer.offset,
            llvm::divideCeilSigned(other->offset + other->size, alignment) *
                alignment);
    placed.insert(
        std::ranges::upper_bound(placed, buffer.offset, {}, &Buffer::offset),
        &buffer);
    total = std::max(total, buffer.offset + buffer.size);
  }
  return total;
}

View Scratch::viewOf(LaneBuilder &builder, Value tensor) const {
  const Placement &placement = placements.at(tensor);
  return builder.shift(buffers[placement.buffer].view, placement.offset);
}

View Scratch::flatViewOf(LaneBuilder &builder, Value tensor) const {
  View view = viewOf(builder, tensor);
  view.pitch *= placements.at(tensor).unit;
  return view;
}
