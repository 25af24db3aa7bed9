// Turns each kernel into a loop of thread blocks over batches of elements.

#include "gpu/Kernel.h"
#include "gpu/Passes.h"
#include "gpu/Staging.h"
#include "transforms/Utilities.h"

#include "nek_module.h"

namespace nekc::cuda {
#define GEN_PASS_DEF_LOWERTOGPU
#include "gpu/Passes.h.inc"
} // namespace nekc::cuda

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

/// The slot through which a kernel of the set-up can be told to do nothing, as
/// nek_module.h describes.
static std::optional<unsigned> findConditionSlot(const nir::KernelInfo &info) {
  using enum nir::SlotKind;
  auto find = [&](ArrayRef<nir::SlotKind> kinds) -> std::optional<unsigned> {
    for (auto [index, slot] : llvm::enumerate(info.slots))
      if (llvm::is_contained(kinds, slot.kind))
        return index;
    return std::nullopt;
  };
  if (info.role != nir::KernelRole::Setup && (find(Input) || !find(Traces)))
    return std::nullopt;
  return find({Field, Traces, OwnTraces, FixedTraces});
}

/// Goes on building where `flag` is null, or points to a number other than 0.
static void continueIfSet(LaneBuilder &builder, Value flag) {
  Value isIdle = builder.andThen(builder.isNonNull(flag), [&] {
    return builder.isEqual(builder.load(builder.getI64Type(), flag),
                           builder.integer(0));
  });
  auto guard = scf::IfOp::create(builder, builder.negation(isIdle));
  builder.setInsertionPoint(guard.thenYield());
}

/// A `nek_array` by value for each slot, then scratch, begin and end.
static SmallVector<Type> signatureFor(func::FuncOp function) {
  MLIRContext *context = function.getContext();
  Type pointer = LLVM::LLVMPointerType::get(context, kGlobalMemory);
  Type word = IntegerType::get(context, 64);
  SmallVector<Type> types(function.getNumArguments(),
                          LLVM::LLVMStructType::getLiteral(
                              context, {pointer, word, pointer, word, pointer,
                                        word, pointer, word}));
  types.append({pointer, word, word});
  return types;
}

static void lowerKernel(func::FuncOp function, Mapping &mapping, int elements,
                        const Device &device, gpu::GPUModuleOp module,
                        ConstantPool &pool) {
  nir::KernelInfo info = nir::getKernelInfo(function).value();
  info.width = elements;
  info.threads = mapping.threadsFor(elements);
  int64_t bytes = mapping.workspaceBytes(elements);
  bool isShared = bytes <= device.sharedBytes;
  (isShared ? info.sharedBytes : info.scratchBytes) =
      isShared ? bytes
               : static_cast<int64_t>(llvm::alignTo(bytes, NEK_ALIGNMENT));
  mapping.loop.describe(info);

  gpu::GPUFuncOp kernel =
      addKernel(module, function.getLoc(), function.getName(),
                signatureFor(function), info.threads);
  nir::setKernelInfo(kernel, info);
  ValueRange rest = ValueRange(kernel.getArguments()).take_back(3);
  Value scratch = rest[0], begin = rest[1], end = rest[2];

  LaneBuilder builder(kernel.front(), mapping.scalar, 1, pool);
  builder.setInsertionPoint(kernel.front().getTerminator());
  auto memberOf = [&](unsigned array, Member member) -> Value {
    return LLVM::ExtractValueOp::create(builder, kernel.getArgument(array),
                                        int64_t{llvm::to_underlying(member)});
  };
  if (std::optional<unsigned> slot = findConditionSlot(info))
    continueIfSet(builder, memberOf(*slot, Member::Overflow));
  Arguments arguments(builder, Precision(function, device.single).data,
                      memberOf);
  ThreadPlace place(builder);

  View workspace = {{}, mapping.scalar};
  int64_t stride = mapping.workspace;
  if (isShared) {
    workspace.pointer = sharedMemory(builder);
  } else {
    workspace.pointer =
        builder.advance(scratch, builder.getI8Type(),
                        builder.times(place.block, info.scratchBytes));
    if (mapping.interleavesElements()) {
      workspace.pitch = elements;
      stride = 1;
    }
  }

  Value start = builder.plus(firstBatch(builder, begin, end, elements),
                             builder.times(place.block, elements));
  builder.loop(
      start, end, builder.times(place.blocks, elements), [&](Value first) {
        // The same number, since `first` is not negative. But LLVM cannot now
        // hoist all that follows from it out of the loop, at the cost of many
        // registers.
        Value thread = builder.remainder(
            builder.plus(
                place.thread,
                arith::ShRUIOp::create(builder, first, builder.integer(63))),
            info.threads);
        auto positionOf = [&](Value element) {
          return builder.clamp(arith::SubIOp::create(builder, element, first),
                               builder.integer(0), builder.integer(elements));
        };
        Batch batch = {builder,   arguments, elements,          info.threads,
                       thread,    first,     positionOf(begin), positionOf(end),
                       workspace, stride};
        loadRecords(batch, mapping);
        batch.barrier();
        mapping.emit(batch);
        batch.barrier();
        storeRecords(batch, mapping);
        batch.barrier();
      });
}

namespace {

struct LowerToGpuPass : cuda::impl::LowerToGpuBase<LowerToGpuPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp top = getOperation();
    auto builder =
        ImplicitLocOpBuilder::atBlockEnd(top.getLoc(), top.getBody());
    auto module = gpu::GPUModuleOp::create(builder, "kernels");
    builder.setInsertionPointToStart(module.getBody());
    LLVM::GlobalOp::create(
        builder, LLVM::LLVMArrayType::get(builder.getI8Type(), 0),
        /*isConstant=*/false, LLVM::Linkage::External, kSharedSymbol,
        Attribute(), /*alignment=*/16, kSharedMemory);

    ConstantPool pool(module, kGlobalMemory);
    for (func::FuncOp function : nir::collect<func::FuncOp>(top)) {
      if (failed(lower(function, module, pool)))
        return signalPassFailure();
      function.erase();
    }
    FloatType scalar = single ? builder.getF32Type() : builder.getF64Type();
    for (bool isSigned : {false, true})
      addSegmentSum(module, scalar, pool, isSigned);
    addDigest(module, scalar, pool);
    for (gpu::GPUFuncOp kernel : module.getOps<gpu::GPUFuncOp>())
      nir::eraseDeadOperations(kernel);
  }

  LogicalResult lower(func::FuncOp function, gpu::GPUModuleOp module,
                      ConstantPool &pool) {
    Device device = {single, plain, sharedBytes, tensorCores};
    std::optional<ElementLoop> loop = analyzeKernel(function, device);
    if (!loop)
      return failure();
    auto name = function->getAttrOfType<StringAttr>(kScheduleAttribute);
    auto elements = function->getAttrOfType<IntegerAttr>(kElementsAttribute);
    const auto *entry = llvm::find_if(kMappings, [&](const auto &candidate) {
      return name && name == candidate.first;
    });
    if (entry == std::end(kMappings) || !elements)
      return function.emitOpError("needs a known ")
             << kScheduleAttribute << ", and " << kElementsAttribute;

    std::string obstacle;
    std::unique_ptr<Mapping> mapping = entry->second(
        *loop, Precision(function, single).arithmetic, device, obstacle);
    if (!mapping)
      return function.emitOpError("cannot take its schedule, because ")
             << obstacle;
    int64_t count = elements.getValue().getSExtValue();
    if (failed(checkElements(function, *mapping, count)))
      return failure();
    lowerKernel(function, *mapping, static_cast<int>(count), device, module,
                pool);
    return success();
  }
};

} // namespace
