// The kernel with which the runtime sees that a bound field has changed.

#include "gpu/Kernel.h"
#include "gpu/Mapping.h"

#include "nek_module.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

/// A thread has this many loads in flight before it waits for the first.
static constexpr int64_t kLoadsInFlight = 4;

/// The number that SplitMix64, seeded with `bits`, gives at this position. At
/// each position it is a bijection, so a change of one value changes the sum.
static Value mix(LaneBuilder &builder, Value bits, Value position) {
  auto times = [&](Value value, uint64_t factor) {
    return arith::MulIOp::create(builder, value,
                                 builder.integer(static_cast<int64_t>(factor)));
  };
  auto fold = [&](Value value, int64_t shift) {
    return arith::XOrIOp::create(
        builder, value,
        arith::ShRUIOp::create(builder, value, builder.integer(shift)));
  };
  Value state =
      arith::AddIOp::create(builder, bits, times(position, 0x9e3779b97f4a7c15));
  state = times(fold(state, 30), 0xbf58476d1ce4e5b9);
  state = times(fold(state, 27), 0x94d049bb133111eb);
  return fold(state, 31);
}

/// This thread's share of the digest of `count` values, numbered from `first`.
static Value sumOwnValues(LaneBuilder &builder, const ThreadPlace &place,
                          Value values, Value count, Value first) {
  Type word = builder.getI64Type();
  Type bits = builder.getIntegerType(builder.scalarType().getWidth());
  Value step = builder.times(place.blocks, NEK_HELPER_THREADS);
  Value own = builder.plus(builder.times(place.block, NEK_HELPER_THREADS),
                           place.thread);
  Value round = builder.times(step, kLoadsInFlight);
  Value last = builder.plus(count, -1);
  Value rounds = builder.plus(arith::DivUIOp::create(builder, last, round), 1);

  LaneBuilder::Values sum = {builder.integer(0)};
  builder.accumulate(builder.integer(0), rounds, sum, [&](Value turn) {
    Value i = builder.plus(own, arith::MulIOp::create(builder, turn, round));
    for (int64_t load = 0; load < kLoadsInFlight; ++load) {
      Value value = builder.load(
          bits, builder.advance(values, bits, builder.smaller(i, last)), true);
      if (bits != word)
        value = arith::ExtUIOp::create(builder, word, value);
      sum[0] = arith::AddIOp::create(
          builder, sum[0],
          builder.select(builder.isLess(i, count),
                         mix(builder, value, builder.plus(first, i)),
                         builder.integer(0)));
      i = builder.plus(i, step);
    }
  });
  return sum[0];
}

/// Adds a thread block's share to the watch. Of the last launch, the block that
/// arrives last compares the digests.
static void report(LaneBuilder &builder, const ThreadPlace &place, Value share,
                   Value watch, Value isLast) {
  auto member = [&](size_t offset) {
    return builder.advance(watch, builder.getI8Type(),
                           static_cast<int64_t>(offset));
  };
  auto atomic = [&](LLVM::AtomicBinOp op, size_t offset, Value value) -> Value {
    return LLVM::AtomicRMWOp::create(builder, op, member(offset), value,
                                     LLVM::AtomicOrdering::monotonic, "device");
  };
  auto fence = [&] {
    LLVM::FenceOp::create(builder, LLVM::AtomicOrdering::acq_rel, "device");
  };
  using enum LLVM::AtomicBinOp;
  atomic(add, offsetof(nek_watch, sum), share);
  builder.branch(isLast, [&] {
    fence();
    Value before =
        atomic(add, offsetof(nek_watch, arrivals), builder.integer(1));
    builder.branch(builder.isEqual(builder.plus(before, 1), place.blocks), [&] {
      fence();
      atomic(xchg, offsetof(nek_watch, arrivals), builder.integer(0));
      Value now = atomic(xchg, offsetof(nek_watch, sum), builder.integer(0));
      Value then = atomic(xchg, offsetof(nek_watch, digest), now);
      builder.store(arith::XOrIOp::create(builder, now, then),
                    member(offsetof(nek_watch, changed)));
    });
  });
}

void cuda::addDigest(gpu::GPUModuleOp module, FloatType scalar,
                     ConstantPool &pool) {
  Type pointer = LLVM::LLVMPointerType::get(module.getContext(), kGlobalMemory);
  Type word = IntegerType::get(module.getContext(), 64);
  gpu::GPUFuncOp kernel =
      addKernel(module, module.getLoc(), "nek_digest",
                {pointer, word, word, pointer, word}, NEK_HELPER_THREADS);
  Value values = kernel.getArgument(0), count = kernel.getArgument(1),
        first = kernel.getArgument(2), watch = kernel.getArgument(3),
        isLast = kernel.getArgument(4);

  LaneBuilder builder(kernel.front(), scalar, 1, pool);
  builder.setInsertionPoint(kernel.front().getTerminator());
  ThreadPlace place(builder);
  Value shares = sharedMemory(builder);
  builder.store(sumOwnValues(builder, place, values, count, first),
                builder.advance(shares, word, place.thread));
  gpu::BarrierOp::create(builder);
  builder.branch(builder.isEqual(place.thread, builder.integer(0)), [&] {
    LaneBuilder::Values sum = {builder.integer(0)};
    builder.accumulate(
        builder.integer(0), builder.integer(NEK_HELPER_THREADS), sum,
        [&](Value thread) {
          sum[0] = arith::AddIOp::create(
              builder, sum[0],
              builder.load(word, builder.advance(shares, word, thread)));
        });
    report(builder, place, sum[0], watch, builder.isNonZero(isLast));
  });
}
