// Turns each loop over elements into a loop over SIMD batches.

#include "cpu/Passes.h"
#include "cpu/Steps.h"
#include "cpu/Transfer.h"
#include "cpu/Tune.h"
#include "dialect/KernelInfo.h"
#include "transforms/Utilities.h"

#include "nek_module.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/FormatVariadic.h"

namespace nekc::cpu {
#define GEN_PASS_DEF_LOWERTOLOOPS
#include "cpu/Passes.h.inc"
} // namespace nekc::cpu

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::nir;

/// Prefetches run at least this many instructions ahead of their use.
static const int64_t kPrefetchLead = TUNE("T_LEAD", 1000);
/// A hand-written function has no scratch argument. It takes more from the
/// heap.
static constexpr int64_t kMaxStackScratch = int64_t{64} * 1024;

namespace {

/// The arguments of a `nek_kernel_function`.
struct KernelArguments {
  Value arrays, scratch, begin, end;
};

/// The loads, or the stores, of one component of one array.
struct Record {
  Value memory;
  AccessAttr access;
  SmallVector<Operation *> ops;
  size_t buffer = 0;

  bool isLoaded() const { return isa<LoadOp>(ops[0]); }
};

class LoopLowering {
public:
  LoopLowering(scf::ForOp loop, SimdBuilder &builder,
               const KernelArguments &kernel, bool plain)
      : loop(loop), builder(builder), kernel(kernel), plain(plain) {}

  /// Adds the loop's needs to `info`.
  LogicalResult run(KernelInfo &info) {
    copyAliasedResults();
    if (failed(sortOperations()))
      return failure();
    schedule = buildSchedule(work, plans, plain);
    Scratch scratch(schedule, builder.vectorBytes());
    for (Record &record : llvm::make_second_range(records))
      record.buffer =
          scratch.addRecord(record.ops, record.access.getInterleave() == 0);
    int64_t bytes = scratch.allocate() * builder.vectorBytes();
    describe(info, bytes);

    builder.setInsertionPoint(loop);
    withScratch(bytes, [&](Value memory) { emitBatches(scratch, memory); });
    loop.erase();
    return success();
  }

private:
  /// A stored tensor lives in its record, so it can be in no other.
  void copyAliasedResults() {
    DenseSet<Value> stored;
    for (StoreOp store : loop.getOps<StoreOp>()) {
      Value tensor = store.getValue();
      if (!tensor.getDefiningOp<LoadOp>() && stored.insert(tensor).second)
        continue;
      builder.setInsertionPoint(store);
      store.getValueMutable().assign(
          AddOp::create(builder, tensor.getType(), tensor));
    }
  }

  LogicalResult checkOperands(Operation *op) {
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (!isa<TensorType>(value.getType())) {
        if (isa<BlockType>(value.getType()))
          return op->emitOpError("must be lowered to sweeps first");
        continue;
      }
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

  LogicalResult sortOperations() {
    if (getConstantIntValue(loop.getStep()) != 1 || loop.getNumResults() != 0)
      return loop.emitOpError("over elements must count in steps of 1");
    for (Operation &op : loop.getBody()->without_terminator()) {
      if (failed(checkOperands(&op)))
        return failure();
      if (isa<SweepOp, PointwiseOp, AddOp>(op)) {
        work.push_back(&op);
        continue;
      }
      if (!isa<LoadOp, StoreOp>(op) ||
          op.getOperands().back() != loop.getInductionVar())
        return op.emitOpError("cannot stand in a loop over elements");
      Value memory = op.getOperands().drop_back().back();
      auto access = op.getAttrOfType<AccessAttr>("access");
      Record &record = records[{memory, access.getComponent(), op.getName()}];
      if (record.ops.empty())
        record = {memory, access, {}};
      else if (access.getRecord() != record.access.getRecord() ||
               access.getInterleave() != record.access.getInterleave())
        return op.emitOpError(
            "disagrees with another about its array's records");
      record.ops.push_back(&op);
    }

    for (const Record &record : llvm::make_second_range(records)) {
      int64_t written = 0;
      for (Operation *op : record.ops)
        written += entryCount(op->getOperand(0).getType());
      if (!record.isLoaded() && written != record.access.getRecord())
        return record.ops[0]->emitOpError("and its kin must fill their record");
    }
    return success();
  }

  void describe(KernelInfo &info, int64_t scratchBytes) {
    info.scratchBytes = std::max(
        info.scratchBytes,
        static_cast<int64_t>(llvm::alignTo(scratchBytes, NEK_ALIGNMENT)));
    for (const Record &record : llvm::make_second_range(records))
      info.bytes += record.access.getRecord() * int64_t{sizeof(double)};

    int unrolled = 0, tabulated = 0;
    for (Operation *op : work) {
      int64_t points = entryCount(op->getResult(0).getType());
      if (auto sweep = dyn_cast<SweepOp>(op)) {
        info.flops += plans[sweep].flops() + (sweep.getInit() ? points : 0);
        ++(plain || plans[sweep].isLarge() ? tabulated : unrolled);
      } else if (auto pointwise = dyn_cast<PointwiseOp>(op)) {
        info.flops +=
            points * llvm::count_if(pointwise.getOps(), [](Operation &scalar) {
              return !isa<arith::ConstantOp, YieldOp>(scalar);
            });
      } else {
        info.flops += points * (op->getNumOperands() - 1);
      }
    }
    info.notes.emplace_back(
        "schedule",
        llvm::formatv(
            "one element in each of {0} lanes; {1} sweeps unrolled and {2} "
            "as loops over tables, fused into {3} loop bodies",
            builder.width(), unrolled, tabulated, schedule.steps.size()));
  }

  void withScratch(int64_t bytes, function_ref<void(Value)> body) {
    if (kernel.scratch)
      return body(kernel.scratch);
    auto type = MemRefType::get(bytes, builder.getI8Type());
    IntegerAttr alignment = builder.getI64IntegerAttr(NEK_ALIGNMENT);
    if (bytes <= kMaxStackScratch)
      return body(builder.pointerTo(
          memref::AllocaOp::create(builder, type, alignment)));
    Value memory = memref::AllocOp::create(builder, type, alignment);
    body(builder.pointerTo(memory));
    memref::DeallocOp::create(builder, memory);
  }

  /// A member of the `nek_array` that an argument stands for.
  Value member(Value array, size_t offset, Type type) {
    size_t index = cast<BlockArgument>(array).getArgNumber();
    return builder.loadFixed(
        type, builder.advance(
                  kernel.arrays, builder.getI8Type(),
                  static_cast<int64_t>(index * sizeof(nek_array) + offset)));
  }

  Value dataOf(Value array) {
    return member(array, offsetof(nek_array, data), kernel.arrays.getType());
  }

  Value toInteger(Value index) {
    return builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(),
                                                    index);
  }

  Array describeArray(const Record &record) {
    AccessAttr access = record.access;
    Type i64 = builder.getI64Type();
    Array array;
    if (isa<MemRefType>(record.memory.getType())) {
      Value count =
          toInteger(builder.createOrFold<memref::DimOp>(record.memory, 1));
      array.data =
          builder.doubleAt(builder.pointerTo(record.memory),
                           builder.times(count, int64_t{access.getComponent()} *
                                                    access.getRecord()));
      return array;
    }
    array.data = dataOf(record.memory);
    if (access.getComponent() != 0)
      array.data = builder.doubleAt(
          array.data,
          builder.times(member(record.memory, offsetof(nek_array, stride), i64),
                        access.getComponent()));
    if (access.getMappable()) {
      array.map =
          member(record.memory, offsetof(nek_array, map), array.data.getType());
      array.isMapped = builder.isNonNull(array.map);
    }
    if (access.getAddable())
      array.adds = arith::CmpIOp::create(
          builder, arith::CmpIPredicate::ne,
          member(record.memory, offsetof(nek_array, add), i64),
          builder.integer(0));
    return array;
  }

  Value uniform(Value scalar) {
    if (auto param = scalar.getDefiningOp<ParamOp>())
      return builder.broadcast(builder.loadFixed(
          builder.getF64Type(), builder.doubleAt(dataOf(param.getArray()),
                                                 int64_t{param.getIndex()})));
    if (auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
        extract && isReadableTable(extract.getTensor()))
      return builder.tableEntry(
          extract.getTensor(),
          llvm::map_to_vector(extract.getIndices(),
                              [&](Value index) { return toInteger(index); }));
    return builder.broadcast(scalar);
  }

  void emitBatches(Scratch &scratch, Value memory) {
    SmallVector<Array> arrays;
    for (const Record &record : llvm::make_second_range(records))
      arrays.push_back(describeArray(record));
    Value begin = toInteger(loop.getLowerBound());
    Value end = toInteger(loop.getUpperBound());
    // Batches start at multiples of the width, as those of stored data do.
    Value aligned = builder.times(builder.quotient(begin, builder.width()),
                                  builder.width());
    builder.loop(
        builder.select(builder.isLess(begin, end), aligned, end), end,
        [&](Value first) {
          emitBatch(Batch(builder, first, begin, end), arrays, scratch, memory);
        },
        builder.width());
  }

  void emitBatch(const Batch &batch, ArrayRef<Array> arrays, Scratch &scratch,
                 Value memory) {
    for (Scratch::Buffer &buffer : scratch.buffers)
      buffer.base = builder.vectorAt(memory, buffer.offset);
    int64_t instructions = 0;
    for (const Schedule::Step &step : schedule.steps)
      instructions += step.instructions;

    SmallVector<Transfer> outputs;
    SmallVector<Prefetcher::Stream> streams;
    for (auto [record, array] :
         llvm::zip_equal(llvm::make_second_range(records), arrays)) {
      Value &base = scratch.buffers[record.buffer].base;
      Transfer transfer(builder, batch, array, record.access, base);
      base = transfer.records();
      if (!plain &&
          TUNE("T_PF", 3) & (record.access.getInterleave() == 0 ? 1 : 2))
        streams.push_back(transfer.stream(llvm::divideCeilSigned(
            kPrefetchLead, std::max<int64_t>(instructions, 1))));
      if (record.isLoaded())
        transfer.load();
      else
        outputs.push_back(transfer);
    }

    Prefetcher prefetcher(builder, streams, instructions);
    auto getUniform = [&](Value scalar) { return uniform(scalar); };
    StepContext context = {builder, prefetcher, plans,
                           scratch, getUniform, plain};
    emitSteps(context, schedule.steps, {{}, builder.integer(0)});
    for (Transfer &transfer : outputs)
      transfer.store();
  }

  /// The loops that are open.
  struct Nest {
    SmallVector<Value> indices;
    Value trip;
    int64_t trips = 1;
    size_t depth = 0;
  };

  void emitSteps(const StepContext &context, ArrayRef<Schedule::Step> steps,
                 const Nest &nest) {
    while (!steps.empty()) {
      const Schedule::Step &step = steps.front();
      if (step.loops.size() == nest.depth) {
        emitStep(context, step, nest);
        steps = steps.drop_front();
        continue;
      }
      const Schedule::Loop &inner = schedule.loops[step.loops[nest.depth]];
      size_t count = inner.lastStep - inner.firstStep + 1;
      builder.repeat(inner.extent, [&](Value index) {
        Nest deeper = {
            nest.indices,
            builder.plus(builder.times(nest.trip, inner.extent), index),
            nest.trips * inner.extent, nest.depth + 1};
        deeper.indices.resize(inner.axis + 1);
        deeper.indices[inner.axis] = index;
        emitSteps(context, steps.take_front(count), deeper);
      });
      steps = steps.drop_front(count);
    }
  }

  void emitStep(const StepContext &context, const Schedule::Step &step,
                const Nest &nest) {
    builder.setLoc(step.ops.front()->getLoc());
    if (step.hasOwnLoops)
      return emitLoopedSweep(context, cast<SweepOp>(step.ops[0]),
                             step.instructions);
    context.prefetcher.begin(nest.trip, nest.trips, step.instructions);
    emitStraightLine(context, step.ops, nest.indices);
    context.prefetcher.finish();
  }

  scf::ForOp loop;
  SimdBuilder &builder;
  const KernelArguments &kernel;
  bool plain;
  llvm::MapVector<std::tuple<Value, int, OperationName>, Record> records;
  SmallVector<Operation *> work;
  SweepPlans plans;
  Schedule schedule;
};

} // namespace

/// A layout that permutes the indices, such as (d0, d1) -> (d1, d0), as
/// strides.
static Type withStrides(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  if (!memref || !memref.hasStaticShape() || memref.getLayout().isIdentity() ||
      !isa<AffineMapAttr>(memref.getLayout()))
    return type;
  AffineMap map = memref.getLayout().getAffineMap();
  if (!map.isPermutation())
    return type;
  SmallVector<int64_t> strides = applyPermutationMap<int64_t>(
      inversePermutation(map),
      computeStrides(applyPermutationMap(map, memref.getShape())));
  return MemRefType::get(memref.getShape(), memref.getElementType(),
                         StridedLayoutAttr::get(type.getContext(), 0, strides));
}

static KernelArguments addKernelArguments(func::FuncOp function) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  auto add = [&](Type type) {
    return function.front().addArgument(type, function.getLoc());
  };
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  KernelArguments kernel = {add(pointer), add(pointer),
                            add(builder.getI64Type()),
                            add(builder.getI64Type())};
  for (ElementRangeOp range : collect<ElementRangeOp>(function))
    for (auto [result, bound] : llvm::zip_equal(
             range.getResults(), std::array{kernel.begin, kernel.end}))
      result.replaceAllUsesWith(
          arith::IndexCastOp::create(builder, builder.getIndexType(), bound));
  return kernel;
}

/// Reports the first thing that no later pass could lower.
static LogicalResult checkLowered(func::FuncOp function) {
  auto isAbstract = llvm::IsaPred<BlockType, ArrayType, TensorType>;
  WalkResult result = function.walk([&](Operation *op) -> WalkResult {
    if (isa_and_present<NirDialect>(op->getDialect()) ||
        llvm::any_of(op->getOperandTypes(), isAbstract) ||
        llvm::any_of(op->getResultTypes(), isAbstract))
      return op->emitOpError("has no lowering outside a loop over elements");
    return WalkResult::advance();
  });
  return failure(result.wasInterrupted());
}

namespace {

struct LowerToLoopsPass : cpu::impl::LowerToLoopsBase<LowerToLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (width < 1 || width > 64 || !llvm::isPowerOf2_32(width)) {
      module.emitError("the width must be a power of two, up to 64");
      return signalPassFailure();
    }
    ConstantPool pool(module);
    for (func::FuncOp function : collect<func::FuncOp>(module))
      if (!function.isDeclaration() && failed(lower(function, pool)))
        return signalPassFailure();
  }

  LogicalResult lower(func::FuncOp function, ConstantPool &pool) {
    Block &entry = function.front();
    unsigned arrays =
        llvm::count_if(function.getArgumentTypes(), llvm::IsaPred<ArrayType>);
    if (arrays != 0 && arrays != function.getNumArguments())
      return function.emitOpError("cannot mix !nir.array with other arguments");
    KernelArguments kernel =
        arrays != 0 ? addKernelArguments(function) : KernelArguments();
    for (BlockArgument argument : entry.getArguments())
      argument.setType(withStrides(argument.getType()));

    // Node positions are asked for once, so only their compile time matters.
    std::optional<KernelInfo> declared = getKernelInfo(function);
    KernelInfo info = declared.value_or(KernelInfo());
    bool isPlain = plain || info.role == KernelRole::Nodes;
    info.width = info.role == KernelRole::Nodes ? 1 : width;
    SimdBuilder builder(function, info.width, pool);
    eraseDeadOperations(function);
    for (scf::ForOp loop : collect<scf::ForOp>(function))
      if (!loop.getOps<StoreOp>().empty() &&
          failed(LoopLowering(loop, builder, kernel, isPlain).run(info)))
        return failure();
    if (declared)
      setKernelInfo(function, info);

    eraseDeadOperations(function);
    if (failed(checkLowered(function)))
      return failure();
    entry.eraseArguments(0, arrays);
    function.setType(builder.getFunctionType(entry.getArgumentTypes(),
                                             function.getResultTypes()));
    return success();
  }
};

} // namespace
