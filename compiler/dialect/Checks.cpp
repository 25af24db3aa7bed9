#include "dialect/Checks.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// Those of one kind among the operands' and results' types.
template <typename Wanted>
static SmallVector<Wanted> typesOf(Operation *op) {
  SmallVector<Wanted> found;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (auto wanted = dyn_cast<Wanted>(type))
        found.push_back(wanted);
  return found;
}

bool nir::hasEntriesUpTo(ArrayRef<int64_t> extents, int64_t most) {
  for (int64_t extent : extents) {
    if (extent < 1 || extent > most)
      return false;
    most /= extent;
  }
  return true;
}

LogicalResult nir::verifyOnOneElement(Operation *op) {
  for (BlockType block : typesOf<BlockType>(op))
    if (block.getElementCount() != 1)
      return op->emitOpError("works on blocks of one element");
  return success();
}

LogicalResult nir::verifyBoundedTensors(Operation *op) {
  for (RankedTensorType tensor : typesOf<RankedTensorType>(op))
    if (!hasEntriesUpTo(tensor.getShape(), kMaxTensorEntries))
      return op->emitOpError("needs tensors of 1 to ")
             << kMaxTensorEntries << " entries, not " << tensor;
  return success();
}

static LogicalResult verifySameElements(Operation *op) {
  SmallVector<BlockType> blocks = typesOf<BlockType>(op);
  llvm::SmallDenseMap<int, AffineMap> layoutByRank;
  for (BlockType block : blocks) {
    BlockType first = blocks.front();
    if (block.getCell() != first.getCell() ||
        block.getElementCount() != first.getElementCount())
      return op->emitOpError(
          "has blocks that differ in shape or element count");
    // A single entry has no order.
    if (entryCount(block) == 1)
      continue;
    AffineMap layout = block.getLayout();
    if (layoutByRank.try_emplace(block.getRank(), layout).first->second !=
        layout)
      return op->emitOpError("has blocks that differ in Layout");
  }
  return success();
}

int64_t nir::fieldCount(Type type) {
  auto block = dyn_cast<BlockType>(type);
  return block ? block.getFieldCount() : 1;
}

static LogicalResult verifyFieldCounts(Operation *op, Type a, Type b) {
  if (isa<BlockType>(a) != isa<BlockType>(b))
    return op->emitOpError("mixes blocks and tensors");
  if (fieldCount(a) != fieldCount(b))
    return op->emitOpError("has blocks that differ in their number of fields");
  return success();
}

LogicalResult nir::verifySameFields(Operation *op, Type a, Type b) {
  return failure(failed(verifyFieldCounts(op, a, b)) ||
                 failed(verifySameElements(op)));
}

LogicalResult nir::verifyLike(Operation *op, Type type, ValueRange values) {
  for (Value value : values) {
    if (entryShape(value.getType()) != entryShape(type))
      return op->emitOpError("expects the extents of ")
             << type << ", not " << value.getType();
    if (failed(verifyFieldCounts(op, type, value.getType())))
      return failure();
  }
  return values.empty() ? success() : verifySameElements(op);
}

LogicalResult nir::verifyCount(Operation *op, StringRef what, size_t count,
                               int64_t expected) {
  if (static_cast<int64_t>(count) == expected)
    return success();
  return op->emitOpError("expects ")
         << expected << " " << what << ", not " << count;
}

bool nir::broadcastsTo(Type operand, Type result) {
  if (entryCount(operand) == 1)
    return true;
  SmallVector<int64_t> from = entryShape(operand), to = entryShape(result);
  return llvm::equal(from, to,
                     [](int64_t a, int64_t b) { return a == 1 || a == b; });
}

bool nir::liesWithin(ArrayRef<int> indices, int64_t lines, int64_t step,
                     int64_t size) {
  return llvm::all_of(indices, [&](int64_t first) {
    int64_t last = first + (lines - 1) * step;
    return std::min(first, last) >= 0 && std::max(first, last) < size;
  });
}
