#include "gpu/Staging.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;
using namespace nekc::schedule;

/// A thread has this many loads in flight before it waits for the first.
static constexpr int64_t kLoadsInFlight = 8;

/// In f32 the atomic addition flushes subnormals. With a term of 2^-100 or more
/// that changes nothing: a subnormal is below half its last place, and a sum is
/// 0 or at least 2^-124. A smaller term is subtracted with its sign changed,
/// which has no instruction, and so becomes a loop that compares and swaps.
static void addAtomically(LaneBuilder &builder, Value value, Value address) {
  auto atomic = [&](LLVM::AtomicBinOp op, Value operand) {
    LLVM::AtomicRMWOp::create(builder, op, address, operand,
                              LLVM::AtomicOrdering::monotonic, "device");
  };
  if (!value.getType().isF32())
    return atomic(LLVM::AtomicBinOp::fadd, value);
  Value size = LLVM::FAbsOp::create(builder, value);
  auto isBelow = [&](float bound) {
    return arith::CmpFOp::create(
        builder, arith::CmpFPredicate::OLT, size,
        arith::ConstantOp::create(builder, builder.getF32FloatAttr(bound)));
  };
  auto addTiny = [&] {
    Value isZero = isBelow(std::numeric_limits<float>::denorm_min());
    builder.branch(builder.negation(isZero), [&] {
      atomic(LLVM::AtomicBinOp::fsub, arith::NegFOp::create(builder, value));
    });
  };
  builder.branch(isBelow(0x1p-100F), addTiny,
                 [&] { atomic(LLVM::AtomicBinOp::fadd, value); });
}

namespace {

class Copy {
public:
  Copy(const Batch &batch, const Mapping &mapping, size_t index)
      : batch(batch), builder(batch.builder),
        record(mapping.loop.records[index]), scratch(*mapping.scratch),
        buffer(scratch.buffers[index]), array(batch.arguments.arrayOf(record)),
        size(record.access.getArraySize()),
        interleave(std::max(record.access.getInterleave(), 1)),
        total(size * batch.elements) {}

  void load() {
    forEachWay([&](ArrayRef<Item> items, bool isMapped) {
      auto values = llvm::map_to_vector(items, [&](const Item &item) {
        return builder.read(builder.shift(
            {array.data, record.scalar, 1, /*isFixed=*/true}, item.index));
      });
      for (auto [item, value] : llvm::zip_equal(items, values))
        when(item.exists, [&] { builder.write(value, staged(item)); });
      if (isMapped && array.hasSigns)
        builder.branch(array.hasSigns(), [&] {
          for (auto [item, value] : llvm::zip_equal(items, values))
            when(item.exists, [&] {
              builder.write(signedValue(value, item), staged(item));
            });
        });
    });
  }

  void store() {
    forEachWay([&](ArrayRef<Item> items, bool isMapped) {
      for (const Item &item : items)
        when(item.isActive, [&] {
          Value value = builder.read(staged(item));
          if (isMapped)
            builder.branch(
                array.hasSigns(),
                [&] { scatter(signedValue(value, item), item.index); },
                [&] { scatter(value, item.index); });
          else
            builder.writeOrAdd(
                value, builder.shift({array.data, record.scalar}, item.index),
                array.adds);
        });
    });
  }

private:
  /// One entry of one element of the batch.
  struct Item {
    /// Whether it is in the batch (null if all are), and in the range.
    Value exists, isActive;
    Value position, entry;
    /// Its place in the array. Idle items repeat a neighbour's, so that no load
    /// needs a branch.
    Value index;
    /// Its place in the map.
    Value place;
  };
  using Body = function_ref<void(ArrayRef<Item>, bool)>;

  void when(Value condition, function_ref<void()> body) {
    if (condition)
      return builder.branch(condition, body);
    body();
  }

  Item itemAt(Value number, bool mayNotExist, bool isMapped) {
    Item item;
    if (mayNotExist)
      item.exists = builder.isLess(number, total);
    if (!isMapped && interleave != 1) {
      item.position = builder.remainder(number, batch.elements);
      item.entry = builder.smaller(builder.quotient(number, batch.elements),
                                   builder.integer(size - 1));
      item.isActive = batch.isActive(item.position);
      if (mayNotExist)
        item.isActive = builder.both(item.isActive, item.exists);
      item.index =
          builder.plus(recordStart(builder, batch.elementAt(item.position),
                                   size, interleave),
                       builder.times(item.entry, interleave));
      return item;
    }

    // The batch is one run of the array or the map, and so is its active part.
    Value nearest =
        builder.clamp(number, builder.times(batch.firstActive, size),
                      builder.plus(builder.times(batch.endActive, size), -1));
    item.position = builder.quotient(number, size);
    item.entry = builder.remainder(number, size);
    item.isActive = builder.isEqual(number, nearest);
    item.index = item.place =
        builder.plus(builder.times(batch.first, size), nearest);
    if (isMapped)
      item.index = builder.loadIndex(array.map, item.index);
    return item;
  }

  /// Calls `body` on this thread's items, a few at a time.
  void forEachItems(bool isMapped, Body body) {
    auto visit = [&](Value pass, int64_t count, bool endsPartly) {
      body(llvm::map_to_vector(
               llvm::seq(count),
               [&](int64_t index) {
                 Value number = builder.plus(
                     builder.times(builder.plus(pass, index), batch.threads),
                     batch.thread);
                 return itemAt(number, endsPartly && index == count - 1,
                               isMapped);
               }),
           isMapped);
    };
    int64_t passes = llvm::divideCeilSigned(total, batch.threads);
    int64_t rounds = (passes - 1) / kLoadsInFlight;
    builder.repeat(rounds, [&](Value round) {
      visit(builder.times(round, kLoadsInFlight), kLoadsInFlight, false);
    });
    visit(builder.integer(rounds * kLoadsInFlight),
          passes - rounds * kLoadsInFlight, total % batch.threads != 0);
  }

  void forEachWay(Body body) {
    if (array.map && !array.isMapped)
      return forEachItems(true, body);
    builder.branch(
        array.isMapped, [&] { forEachItems(true, body); },
        [&] { forEachItems(false, body); });
  }

  Value signedValue(Value value, const Item &item) {
    Type byte = builder.getI8Type();
    return withSign(
        builder, value,
        builder.load(byte, builder.advance(array.signs(), byte, item.place),
                     /*isFixed=*/true));
  }

  View staged(const Item &item) {
    DenseI32ArrayAttr order = record.access.getOrder();
    Value entry = order ? builder.lookUp(order, item.entry) : item.entry;
    Value offset = entry;
    if (buffer.size != record.access.getRecord()) {
      // The record is one tensor, with padded rows.
      Value tensor = Record::tensorOf(record.ops[0]);
      SmallVector<int64_t> shape = nir::entryShape(tensor.getType());
      offset = builder.integer(0);
      for (auto [extent, dense, padded] : llvm::zip_equal(
               shape, computeStrides(shape), scratch.find(tensor)->strides))
        offset = builder.plus(
            offset, builder.times(builder.remainder(
                                      builder.quotient(entry, dense), extent),
                                  padded));
    }
    return builder.shift(batch.workspaceAt(item.position),
                         builder.plus(offset, buffer.offset));
  }

  /// A negative index names a place of its own, which the runtime sums in
  /// order.
  void scatter(Value value, Value index) {
    auto setAside = [&] {
      Value place = arith::XOrIOp::create(builder, index, builder.integer(-1));
      builder.write(value,
                    builder.shift({array.overflow(), record.scalar}, place));
    };
    builder.branch(builder.isLess(index, 0), setAside, [&] {
      addAtomically(builder, builder.convert(value, record.scalar),
                    builder.advance(array.data, record.scalar, index));
    });
  }

  const Batch &batch;
  LaneBuilder &builder;
  const Record &record;
  const Scratch &scratch;
  const Scratch::Buffer &buffer;
  Array array;
  int64_t size, interleave, total;
};

} // namespace

void cuda::loadRecords(const Batch &batch, const Mapping &mapping) {
  for (auto [index, record] : llvm::enumerate(mapping.loop.records))
    if (record.isLoaded() && !record.isStoredData)
      Copy(batch, mapping, index).load();
}

void cuda::storeRecords(const Batch &batch, const Mapping &mapping) {
  for (auto [index, record] : llvm::enumerate(mapping.loop.records))
    if (!record.isLoaded() && !record.isStoredData)
      Copy(batch, mapping, index).store();
}
