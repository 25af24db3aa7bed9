// Verifies the operations that move blocks and cut them up.

#include "dialect/Checks.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

static LogicalResult verifyBuffer(Operation *op, MemRefType buffer,
                                  BlockType block) {
  auto wanted = MemRefType::get(
      {block.getFieldCount(), block.getElementCount(), entryCount(block)},
      block.getElementType());
  if (buffer != wanted)
    return op->emitOpError("expects a buffer of type ") << wanted;
  return success();
}

LogicalResult BlockFromMemrefOp::verify() {
  return verifyBuffer(*this, getData().getType(), getType());
}

LogicalResult MaterializeInDestinationOp::verify() {
  for (Operation *user : getDest().getUsers())
    if (user != *this && !isa<memref::DimOp>(user))
      return emitOpError("must be the only use of its restrict destination");
  return verifyBuffer(*this, getDest().getType(), getBlock().getType());
}

static LogicalResult verifyAccess(Operation *op, AccessAttr access,
                                  Type entries, Type memory) {
  int64_t last =
      access.getOffset() + (entryCount(entries) - 1) * access.getStride();
  if (access.getOffset() < 0 || access.getStride() < 1 ||
      access.getComponent() < 0 || access.getInterleave() < 0 ||
      last >= access.getRecord())
    return op->emitOpError("reaches outside the element's record");
  if (DenseI32ArrayAttr order = access.getOrder();
      order && (!isa<ScatterOp, StoreOp>(op) || !isa<ArrayType>(memory) ||
                order.empty() || access.getInterleave() != 1 ||
                !liesWithin(order, 1, 0, access.getRecord())))
    return op->emitOpError("takes an order only to store its record's values "
                           "in an elementwise array");
  if (fieldCount(entries) != 1)
    return op->emitOpError("moves one field");
  auto buffer = dyn_cast<MemRefType>(memory);
  if (buffer && (!buffer.getLayout().isIdentity() || access.getMappable() ||
                 access.getAddable() || access.getInterleave() != 1 ||
                 access.getComponent() >= buffer.getDimSize(0) ||
                 access.getRecord() != buffer.getDimSize(2)))
    return op->emitOpError("needs a plain [field][element][entry] buffer");
  return success();
}

LogicalResult GatherOp::verify() {
  return verifyAccess(*this, getAccess(), getType(), getArray().getType());
}

LogicalResult ScatterOp::verify() {
  return verifyAccess(*this, getAccess(), getBlock().getType(),
                      getArray().getType());
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getAccess(), getType(), getMemory().getType());
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getAccess(), getValue().getType(),
                      getMemory().getType());
}

LogicalResult SelectFieldOp::verify() {
  BlockType block = getBlock().getType();
  if (getIndex() >= block.getFieldCount())
    return emitOpError("selects a field that the block does not have");
  return verifyLike(*this, block.withField(static_cast<int>(getIndex())),
                    getResult());
}

template <typename SliceOp>
static LogicalResult verifySlice(SliceOp op, BlockType slice) {
  BlockType block = op.getBlock().getType();
  ArrayRef<int64_t> offsets = op.getStaticOffsets();
  auto allAre = [](ArrayRef<int64_t> values, int64_t expected) {
    return llvm::count(values, expected) == std::ssize(values);
  };
  if (op.getSizes() != slice.getSizes() ||
      offsets.size() != block.getSizes().size() ||
      op.getStrides().size() != offsets.size())
    return op.emitOpError("needs offsets, sizes and strides that follow Size");
  if (slice.getElementCount() != 1 || slice.getCell() != block.getCell() ||
      slice.getKinds() != block.getKinds() ||
      slice.getExtents() != block.getExtents() ||
      slice.getLayout() != block.getLayout() ||
      !allAre(offsets.drop_front(2), 0) || !allAre(op.getStrides(), 1))
    return op.emitOpError("must cover one whole element");
  if (op.getOffsets().size() != 1 || ShapedType::isStatic(offsets[1]))
    return op.emitOpError("takes the element, and only that, as a value");
  if (offsets[0] < 0 ||
      offsets[0] > block.getFieldCount() - slice.getFieldCount())
    return op.emitOpError("covers fields that the block does not have");
  return success();
}

LogicalResult ExtractSliceOp::verify() { return verifySlice(*this, getType()); }

LogicalResult InsertSliceOp::verify() {
  return verifySlice(*this, getSlice().getType());
}
