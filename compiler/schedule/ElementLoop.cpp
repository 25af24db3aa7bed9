#include "schedule/ElementLoop.h"

#include "schedule/LaneBuilder.h"
#include "transforms/Utilities.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using namespace nekc::schedule;

Precision::Precision(func::FuncOp function, bool single) {
  Builder builder(function);
  std::optional<KernelInfo> info = getKernelInfo(function);
  bool isApply = single && info && info->role == KernelRole::Apply;
  bool isSetup = single && info && info->role == KernelRole::Setup;
  // Set-up computes in f64, and rounds once.
  arithmetic = isApply ? builder.getF32Type() : builder.getF64Type();
  data = isApply || isSetup ? builder.getF32Type() : builder.getF64Type();
}

static void copyOperand(OpOperand &operand) {
  OpBuilder builder(operand.getOwner());
  Value tensor = operand.get();
  operand.set(AddOp::create(builder, operand.getOwner()->getLoc(),
                            tensor.getType(), tensor));
}

/// A stored tensor lives in its record, so it can be in no other.
static void copyAliasedResults(scf::ForOp loop) {
  DenseSet<Value> stored;
  for (StoreOp store : loop.getOps<StoreOp>()) {
    Value tensor = store.getValue();
    if (isa<LoadOp, IterateOp>(tensor.getDefiningOp()) ||
        !stored.insert(tensor).second)
      copyOperand(store.getValueMutable());
  }
}

/// An iteration's state has memory of its own. Copies fill it, just before the
/// iteration and at the end of each step.
static void copyStates(scf::ForOp loop) {
  for (IterateOp iterate : loop.getOps<IterateOp>())
    for (Operation *user :
         {iterate.getOperation(), &iterate.getBody()->back()}) {
      Operation *copy = user;
      bool isCopied =
          llvm::all_of(llvm::reverse(user->getOperands()), [&](Value tensor) {
            copy = copy->getPrevNode();
            return isa_and_present<AddOp>(copy) &&
                   copy == tensor.getDefiningOp() &&
                   copy->getNumOperands() == 1 && copy->hasOneUse();
          });
      if (!isCopied)
        llvm::for_each(user->getOpOperands(), copyOperand);
    }
}

static LogicalResult checkOperands(scf::ForOp loop, Operation *op) {
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    if (isa<BlockType>(value.getType()))
      return op->emitOpError("must be lowered to sweeps first");
    if (!isa<TensorType>(value.getType()))
      continue;
    auto table =
        isa<PointwiseOp>(op) ? value.getDefiningOp<PointTableOp>() : nullptr;
    if (table || (isa<SweepOp>(op) && operand.getOperandNumber() == 0)) {
      if (!isReadableTable(table ? table.getTable() : value))
        return op->emitOpError("needs tables that are constants or memrefs");
    } else if (loop.isDefinedOutsideOfLoop(value)) {
      return op->emitOpError("needs tensors that are made in its own loop");
    }
  }
  return success();
}

static std::optional<SlotKind> slotKindOf(Value memory) {
  auto argument = dyn_cast<BlockArgument>(memory);
  if (!argument)
    return std::nullopt;
  std::optional<KernelInfo> info =
      getKernelInfo(argument.getOwner()->getParentOp());
  if (!info || argument.getArgNumber() >= info->slots.size())
    return std::nullopt;
  return info->slots[argument.getArgNumber()].kind;
}

bool schedule::holdsTraces(Value memory) {
  return slotKindOf(memory) >= SlotKind::Traces;
}

static LogicalResult checkMemory(scf::ForOp loop, Operation *op, Value memory,
                                 ArrayRef<Record> records) {
  auto buffer = dyn_cast<MemRefType>(memory.getType());
  if (!buffer && !isa<BlockArgument>(memory))
    return op->emitOpError("needs an array that is an argument");
  if (getConstantIntValue(loop.getLowerBound()).value_or(0) < 0 ||
      (buffer && !buffer.isDynamicDim(1) &&
       getConstantIntValue(loop.getUpperBound()).value_or(0) >
           buffer.getDimSize(1)))
    return op->emitOpError("is in a loop that runs past the buffer's elements");
  // All loads run before all stores.
  if (isa<LoadOp>(op) && llvm::any_of(records, [&](const Record &record) {
        return record.memory == memory && !record.isLoaded();
      }))
    return op->emitOpError("cannot read what its own loop has stored");
  return success();
}

static LogicalResult addTransfer(std::vector<Record> &records, Operation *op,
                                 const Precision &precision) {
  Value memory = op->getOperands().drop_back().back();
  if (failed(checkMemory(cast<scf::ForOp>(op->getParentOp()), op, memory,
                         records)))
    return failure();
  auto access = op->getAttrOfType<AccessAttr>("access");
  auto record = llvm::find_if(records, [&](const Record &other) {
    return other.memory == memory && other.isLoaded() == isa<LoadOp>(op) &&
           other.access.getComponent() == access.getComponent();
  });
  if (record == records.end()) {
    std::optional<SlotKind> kind = slotKindOf(memory);
    bool isDouble =
        kind == SlotKind::Coordinates || isa<MemRefType>(memory.getType());
    records.push_back(
        {memory,
         access,
         isDouble ? Float64Type::get(op->getContext()) : precision.data,
         kind == SlotKind::Stored,
         {op}});
    return success();
  }
  if (access.getRecord() != record->access.getRecord() ||
      access.getInterleave() != record->access.getInterleave() ||
      access.getOrder() != record->access.getOrder())
    return op->emitOpError("disagrees with another about its array's records");
  record->ops.push_back(op);
  return success();
}

static LogicalResult checkFilled(const Record &record) {
  BitVector written(record.access.getRecord());
  for (Operation *op : record.ops) {
    AccessAttr access = cast<StoreOp>(op).getAccess();
    for (int64_t entry : llvm::seq(entryCount(op->getOperand(0).getType())))
      written.flip(access.getOffset() + entry * access.getStride());
  }
  if (!written.all())
    return record.ops[0]->emitOpError("and its kin must fill their record");
  return success();
}

std::optional<ElementLoop> ElementLoop::analyze(scf::ForOp loop,
                                                const Precision &precision) {
  if (getConstantIntValue(loop.getStep()) != 1 || loop.getNumResults() != 0) {
    loop.emitOpError("over elements must count in steps of 1");
    return std::nullopt;
  }
  copyStates(loop);
  ElementLoop result = {loop, {}, {}, {}};
  auto sort = [&](Operation &op) -> LogicalResult {
    if (failed(checkOperands(loop, &op)))
      return failure();
    if (isa<SweepOp, PointwiseOp, AddOp>(op)) {
      result.work.push_back(&op);
      return success();
    }
    if (auto iterate = dyn_cast<IterateOp>(op)) {
      for (Operation &inner : iterate.getBody()->without_terminator()) {
        if (!isa<SweepOp, PointwiseOp, AddOp>(inner))
          return inner.emitOpError("cannot stand in an iteration");
        if (failed(checkOperands(loop, &inner)))
          return failure();
        result.work.push_back(&inner);
      }
      return success();
    }
    if (!isa<LoadOp, StoreOp>(op) ||
        op.getOperands().back() != loop.getInductionVar())
      return op.emitOpError("cannot stand in a loop over elements");
    return addTransfer(result.records, &op, precision);
  };
  for (StoreOp store : loop.getOps<StoreOp>())
    if (failed(checkOperands(loop, store)))
      return std::nullopt;
  copyAliasedResults(loop);
  for (Operation &op : loop.getBody()->without_terminator())
    if (failed(sort(op)))
      return std::nullopt;
  for (const Record &record : result.records)
    if (!record.isLoaded() && failed(checkFilled(record)))
      return std::nullopt;
  result.plans.limitUnrolling(result.work);
  return result;
}

void ElementLoop::describe(KernelInfo &info) {
  for (const Record &record : records)
    info.bytes += record.access.getArraySize() * bytesOf(record.scalar);
  for (Operation *op : work) {
    int64_t points = entryCount(op->getResult(0).getType());
    if (auto sweep = dyn_cast<SweepOp>(op))
      info.flops += plans[sweep].flops() + (sweep.getInit() ? points : 0);
    else if (auto pointwise = dyn_cast<PointwiseOp>(op))
      info.flops +=
          points * llvm::count_if(pointwise.getOps(), [](Operation &scalar) {
            return !isa<arith::ConstantOp, YieldOp>(scalar);
          });
    else
      info.flops += points * (op->getNumOperands() - 1);
  }
}

SmallVector<scf::ForOp> schedule::findElementLoops(func::FuncOp function) {
  eraseDeadOperations(function);
  return llvm::filter_to_vector(
      collect<scf::ForOp>(function),
      [](scf::ForOp loop) { return !loop.getOps<StoreOp>().empty(); });
}

LogicalResult schedule::checkLowered(Operation *function) {
  eraseDeadOperations(function);
  auto isAbstract = llvm::IsaPred<BlockType, ArrayType, TensorType>;
  WalkResult result = function->walk([&](Operation *op) -> WalkResult {
    if (isa_and_present<NirDialect>(op->getDialect()) ||
        llvm::any_of(op->getOperandTypes(), isAbstract) ||
        llvm::any_of(op->getResultTypes(), isAbstract))
      return op->emitOpError("has no lowering outside a loop over elements");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}
