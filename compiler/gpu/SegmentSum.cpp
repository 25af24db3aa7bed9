// The kernels with which the runtime adds numbers up in a fixed order.

#include "gpu/Kernel.h"
#include "gpu/Mapping.h"

#include "nek_module.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

static constexpr int kThreads = NEK_HELPER_THREADS;

/// source[place], or -source[~place] for a negative one.
static Value readSigned(LaneBuilder &builder, const View &source, Value place) {
  Value isNegative = builder.isLess(place, 0);
  Value complement = arith::XOrIOp::create(builder, place, builder.integer(-1));
  Value value = builder.read(
      builder.shift(source, builder.select(isNegative, complement, place)));
  return builder.select(isNegative, arith::NegFOp::create(builder, value),
                        value);
}

void cuda::addSegmentSum(gpu::GPUModuleOp module, FloatType scalar,
                         ConstantPool &pool, bool isSigned) {
  Type pointer = LLVM::LLVMPointerType::get(module.getContext(), kGlobalMemory);
  Type word = IntegerType::get(module.getContext(), 64);
  SmallVector<Type> types = {pointer, word, pointer, pointer, word,
                             pointer, word, word,    word};
  if (isSigned)
    types.push_back(pointer);
  gpu::GPUFuncOp kernel = addKernel(
      module, module.getLoc(), isSigned ? "nek_signed_sum" : "nek_segment_sum",
      types, kThreads);
  enum Argument : uint8_t {
    Target,
    TargetStride,
    Index,
    Source,
    SourceStride,
    Start,
    Count,
    Components,
    Add,
    Places
  };
  auto argument = [&](Argument which) -> Value {
    return kernel.getArgument(which);
  };

  LaneBuilder builder(kernel.front(), scalar, 1, pool);
  builder.setInsertionPoint(kernel.front().getTerminator());
  // Entry `i` of an array that may be null.
  auto lookUp = [&](Argument array, Type type, Value i, Value ifNull) -> Value {
    auto choice = scf::IfOp::create(builder, word,
                                    builder.isNonNull(argument(array)), true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(choice.thenBlock());
    scf::YieldOp::create(
        builder,
        type == word
            ? builder.load(word, builder.advance(argument(array), word, i),
                           true)
            : builder.loadIndex(argument(array), i));
    builder.setInsertionPointToStart(choice.elseBlock());
    scf::YieldOp::create(builder, ifNull);
    return choice.getResult(0);
  };
  auto componentOf = [&](Argument array, Argument stride, Value component) {
    return builder.shift(
        {argument(array), scalar},
        arith::MulIOp::create(builder, component, argument(stride)));
  };

  auto termOf = [&](const View &source, Value k) {
    if (!isSigned)
      return builder.read(builder.shift(source, k));
    return readSigned(
        builder, source,
        builder.load(word, builder.advance(argument(Places), word, k), true));
  };

  auto sumSegment = [&](Value i) {
    Value index = lookUp(Index, builder.getI32Type(), i, i);
    Value begin = lookUp(Start, word, i, index);
    Value end = lookUp(Start, word, builder.plus(i, 1), builder.plus(index, 1));
    builder.loop(builder.integer(0), argument(Components), builder.integer(1),
                 [&](Value component) {
                   View source = componentOf(Source, SourceStride, component);
                   LaneBuilder::Values sum = {builder.number(0)};
                   builder.accumulate(begin, end, sum, [&](Value k) {
                     sum[0] = builder.add(sum[0], termOf(source, k));
                   });
                   builder.writeOrAdd(
                       sum[0],
                       builder.shift(
                           componentOf(Target, TargetStride, component), index),
                       builder.isNonZero(argument(Add)));
                 });
  };
  ThreadPlace place(builder);
  builder.loop(builder.plus(builder.times(place.block, kThreads), place.thread),
               argument(Count), builder.times(place.blocks, kThreads),
               sumSegment);
}
