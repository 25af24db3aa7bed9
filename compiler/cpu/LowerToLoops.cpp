// Turns each loop over elements into a loop over SIMD batches.

#include "cpu/Attributes.h"
#include "cpu/ComponentLoop.h"
#include "cpu/Passes.h"
#include "cpu/Transfer.h"
#include "dialect/Choice.h"
#include "schedule/Steps.h"
#include "transforms/Utilities.h"

#include "nek_module.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/FormatVariadic.h"

namespace nekc::cpu {
#define GEN_PASS_DEF_LOWERTOLOOPS
#include "cpu/Passes.h.inc"
} // namespace nekc::cpu

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::nir;
using namespace nekc::schedule;

/// Prefetches run at least this many instructions ahead of their use.
static constexpr int64_t kPrefetchLead = 1000;
/// The components that one loop gathers. Their addresses stay in registers.
static constexpr size_t kMaxGathered = 6;
/// A kernel that moves more components in all has `kManyComponents`.
static constexpr size_t kMaxUsualRecords = 96;
/// Strides that are a multiple of this crowd into a few sets of the cache.
static constexpr int64_t kCrowdingBytes = 1024;
/// A hand-written function has no scratch argument. It takes more from the
/// heap.
static constexpr int64_t kMaxStackScratch = int64_t{64} * 1024;

/// An element of at most these many instructions has no loops. Without them,
/// larger tensors spill.
static int64_t maxUnrolled(const ElementLoop &loop) {
  constexpr int64_t kSmallTensor = 20;
  bool isSmall = llvm::all_of(loop.work, [](Operation *op) {
    return entryCount(op->getResult(0).getType()) <= kSmallTensor;
  });
  return isSmall ? 700 : 300;
}

namespace {

class LoopLowering {
public:
  LoopLowering(ElementLoop &loop, LaneBuilder &builder, Arguments &arguments,
               bool plain)
      : loop(loop), builder(builder), arguments(arguments), plain(plain),
        entryBytes(builder.width() * bytesOf(builder.scalarType())),
        entriesPerLine(llvm::divideCeilSigned(kCacheLineBytes, entryBytes)),
        schedule(plain
                     ? buildPlainSchedule(loop.work, loop.plans)
                     : buildSchedule(loop.work, loop.plans, maxUnrolled(loop))),
        scratch(schedule, [this](int64_t stride) {
          return stride +
                 (stride * entryBytes % kCrowdingBytes == 0) * entriesPerLine;
        }) {}

  /// Adds the loop's needs to `info`. `memory` is the caller's scratch, or
  /// null.
  void run(KernelInfo &info, Value memory) {
    for (const Record &record : loop.records)
      scratch.addRecord(record, record.isStoredData
                                    ? Scratch::Residence::MostlyArray
                                    : Scratch::Residence::Staged);
    scratch.addTemporaries();
    int64_t bytes = scratch.allocate(entriesPerLine) * entryBytes;
    describe(info, bytes);

    builder.setInsertionPoint(loop.loop);
    if (memory)
      emitBatches(memory);
    else
      emitWithOwnScratch(bytes);
    loop.loop.erase();
  }

private:
  void describe(KernelInfo &info, int64_t scratchBytes) {
    loop.describe(info);
    info.scratchBytes = std::max(
        info.scratchBytes,
        static_cast<int64_t>(llvm::alignTo(scratchBytes, NEK_ALIGNMENT)));
    int unrolled = 0, tabulated = 0;
    for (SweepOp sweep : loop.loop.getOps<SweepOp>())
      ++(plain || loop.plans[sweep].isLarge() ? tabulated : unrolled);
    info.notes.emplace_back(
        "schedule",
        llvm::formatv("an element in each SIMD lane; sweeps unrolled: {0}, as "
                      "loops over tables: {1}; fused loop bodies: {2}",
                      unrolled, tabulated, schedule.steps.size()));
  }

  void emitWithOwnScratch(int64_t bytes) {
    auto type = MemRefType::get(bytes, builder.getI8Type());
    IntegerAttr alignment = builder.getI64IntegerAttr(NEK_ALIGNMENT);
    if (bytes <= kMaxStackScratch) {
      // At the top, or a loop around this one would take more on every trip.
      auto top = OpBuilder::atBlockBegin(
          &loop.loop->getParentOfType<func::FuncOp>().front());
      return emitBatches(
          pointerTo(builder, memref::AllocaOp::create(top, builder.getLoc(),
                                                      type, alignment)));
    }
    Value memory = memref::AllocOp::create(builder, type, alignment);
    emitBatches(pointerTo(builder, memory));
    memref::DeallocOp::create(builder, memory);
  }

  void emitBatches(Value memory) {
    Value begin = toInteger(builder, loop.loop.getLowerBound());
    Value end = toInteger(builder, loop.loop.getUpperBound());
    builder.loop(firstBatch(builder, begin, end, builder.width()), end,
                 builder.integer(builder.width()), [&](Value first) {
                   emitBatch(Batch(builder, first, begin, end), memory);
                 });
  }

  void emitBatch(const Batch &batch, Value memory) {
    for (Scratch::Buffer &buffer : scratch.buffers)
      buffer.view = builder.shift(
          {memory, builder.scalarType(), builder.width()}, buffer.offset);
    int64_t instructions =
        std::max<int64_t>(countInstructions(loop.work, loop.plans), 1);

    std::vector<Transfer> inputs, outputs;
    SmallVector<Prefetcher::Stream> streams;
    int64_t moving = 0;
    for (auto [position, record] : llvm::enumerate(loop.records)) {
      Scratch::Buffer &buffer = scratch.buffers[position];
      if (isLooped(position)) {
        buffer.view.scalar = record.scalar;
        continue;
      }
      Transfer &transfer = (record.isLoaded() ? inputs : outputs)
                               .emplace_back(builder, batch, record, arguments,
                                             buffer.view.pointer);
      buffer.view = transfer.records();
      moving += transfer.instructions();
      if (!plain)
        streams.push_back(transfer.stream(
            llvm::divideCeilSigned(kPrefetchLead, instructions)));
    }

    Prefetcher prefetcher(builder, streams, moving, instructions);
    for (MutableArrayRef<Transfer> rest = inputs; !rest.empty();) {
      size_t count = 1;
      while (count < std::min(rest.size(), kMaxGathered) &&
             rest[0].sharesMapWith(rest[count]))
        ++count;
      Transfer::load(rest.take_front(count), prefetcher);
      rest = rest.drop_front(count);
    }
    emitComponentLoops(batch, memory, /*areLoads=*/true);
    emitSchedule({builder, arguments, prefetcher, loop.plans, scratch, plain},
                 schedule);
    for (Transfer &transfer : outputs)
      transfer.store(prefetcher);
    emitComponentLoops(batch, memory, /*areLoads=*/false);
  }

  bool isLooped(size_t record) const {
    return llvm::any_of(componentLoops, [&](const ComponentLoop &components) {
      return llvm::binary_search(components.positions,
                                 static_cast<int>(record));
    });
  }

  void emitComponentLoops(const Batch &batch, Value memory, bool areLoads) {
    for (const ComponentLoop &components : componentLoops)
      if (components.first->isLoaded() == areLoads)
        components.emit(builder, batch, arguments, scratch.buffers, memory);
  }

  ElementLoop &loop;
  LaneBuilder &builder;
  Arguments &arguments;
  bool plain;
  int64_t entryBytes, entriesPerLine;
  Schedule schedule;
  Scratch scratch;
  std::vector<ComponentLoop> componentLoops =
      ComponentLoop::findAll(loop.records);
};

/// The arguments of a `nek_kernel_function` that its loops need.
struct KernelArguments {
  Value arrays, scratch;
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

static LogicalResult checkSignature(func::FuncOp function) {
  auto isArray = llvm::IsaPred<ArrayType>;
  ArrayRef<Type> arguments = function.getArgumentTypes();
  if (llvm::any_of(arguments, isArray) && !llvm::all_of(arguments, isArray))
    return function.emitOpError("cannot mix !nir.array with other arguments");
  for (Type type :
       llvm::concat<const Type>(arguments, function.getResultTypes())) {
    auto memref = dyn_cast<MemRefType>(withStrides(type));
    if (isa<BlockType, TensorType>(type) || (memref && !memref.isStrided()))
      return function.emitOpError("cannot take or return ")
             << type << "; use a strided memref";
  }
  return success();
}

static LogicalResult checkWidth(Operation *op, int64_t width) {
  if (width < 1 || width > 64 || !llvm::isPowerOf2_64(width))
    return op->emitError("the width must be a power of two, up to 64");
  return success();
}

static KernelArguments addKernelArguments(func::FuncOp function) {
  auto builder =
      ImplicitLocOpBuilder::atBlockBegin(function.getLoc(), &function.front());
  auto add = [&](Type type) {
    return function.front().addArgument(type, function.getLoc());
  };
  Type pointer = builder.getType<LLVM::LLVMPointerType>();
  KernelArguments kernel = {add(pointer), add(pointer)};
  auto addBound = [&]() -> Value {
    return arith::IndexCastOp::create(builder, builder.getIndexType(),
                                      add(builder.getI64Type()));
  };
  SmallVector<Value> bounds = {addBound(), addBound()};
  for (ElementRangeOp range : collect<ElementRangeOp>(function))
    range->replaceAllUsesWith(bounds);
  return kernel;
}

namespace {

struct LowerToLoopsPass : cpu::impl::LowerToLoopsBase<LowerToLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkWidth(module, width)))
      return signalPassFailure();
    ConstantPool pool(module);
    for (func::FuncOp function : collect<func::FuncOp>(module))
      if (failed(checkSignature(function)) ||
          (!function.isDeclaration() && failed(lower(function, pool))))
        return signalPassFailure();
  }

  LogicalResult lower(func::FuncOp function, ConstantPool &pool) {
    Block &entry = function.front();
    unsigned arrays =
        llvm::count_if(function.getArgumentTypes(), llvm::IsaPred<ArrayType>);
    KernelArguments kernel =
        arrays != 0 ? addKernelArguments(function) : KernelArguments();
    for (BlockArgument argument : entry.getArguments())
      argument.setType(withStrides(argument.getType()));

    // Node positions are asked for once, so only their compile time matters.
    std::optional<KernelInfo> declared = getKernelInfo(function);
    KernelInfo info = declared.value_or(KernelInfo());
    bool isPlain = plain || info.role == KernelRole::Nodes;
    const int64_t lanes = getChoice(function, "nir.width", width);
    if (failed(checkWidth(function, lanes)))
      return failure();
    info.width = info.role == KernelRole::Nodes ? 1 : static_cast<int>(lanes);
    Precision precision(function, single);
    SmallVector<scf::ForOp> loops = findElementLoops(function);
    LaneBuilder builder(entry, precision.arithmetic, info.width, pool);
    builder.hasWideFactors = wideFactors;
    Arguments arguments(
        builder, precision.data, [&](unsigned array, Member member) {
          Type word = builder.getI64Type();
          auto index =
              static_cast<int64_t>(array * sizeof(nek_array) / bytesOf(word) +
                                   llvm::to_underlying(member));
          // Not hoisted: held throughout, they would spill in the tight loops.
          return builder.load(isPointer(member) ? kernel.arrays.getType()
                                                : word,
                              builder.advance(kernel.arrays, word, index));
        });

    for (scf::ForOp op : loops) {
      std::optional<ElementLoop> loop = ElementLoop::analyze(op, precision);
      if (!loop)
        return failure();
      for (const Record &record : loop->records)
        if (bytesOf(record.scalar) > bytesOf(precision.arithmetic))
          return op.emitOpError(
              "in f32 cannot read f64; split its set-up off first");
      if (loop->records.size() > kMaxUsualRecords)
        function->setAttr("passthrough",
                          builder.getStrArrayAttr({kManyComponents}));
      LoopLowering(*loop, builder, arguments, isPlain)
          .run(info, kernel.scratch);
    }
    if (declared)
      setKernelInfo(function, info);
    if (failed(checkLowered(function)))
      return failure();
    entry.eraseArguments(0, arrays);
    function.setType(builder.getFunctionType(entry.getArgumentTypes(),
                                             function.getResultTypes()));
    return success();
  }
};

} // namespace
