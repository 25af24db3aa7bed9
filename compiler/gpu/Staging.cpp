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

namespace {

class Copy {
public:
  Copy(const Batch &batch, const Mapping &mapping, size_t index)
      : batch(batch), builder(batch.builder),
        record(mapping.loop.records[index]), scratch(*mapping.scratch),
        buffer(scratch.buffers[index]), array(batch.arguments.arrayOf(record)),
        size(record.access.getRecord()),
        interleave(std::max(record.access.getInterleave(), 1)),
        total(size * batch.elements) {}

  void load() {
    builder.branch(array.isMapped, [&] { load(true); }, [&] { load(false); });
  }

  void store() {
    builder.branch(array.isMapped, [&] { store(true); }, [&] { store(false); });
  }

private:
  struct Item {
    /// Null if every thread has one.
    Value exists;
    Value position, entry;
  };

  /// Calls `body` on this thread's items, a few at a time.
  void forEachItems(bool isMapped, function_ref<void(ArrayRef<Item>)> body) {
    auto itemsFrom = [&](Value pass, int64_t count, bool endsPartly) {
      SmallVector<Item> items;
      for (int64_t index : llvm::seq(count)) {
        Value number = builder.plus(
            builder.times(builder.plus(pass, index), batch.threads),
            batch.thread);
        Value exists;
        if (endsPartly && index == count - 1) {
          exists = builder.isLess(number, total);
          number = builder.smaller(number, builder.integer(total - 1));
        }
        if (isMapped || interleave == 1)
          items.push_back({exists, builder.quotient(number, size),
                           builder.remainder(number, size)});
        else
          items.push_back({exists, builder.remainder(number, batch.elements),
                           builder.quotient(number, batch.elements)});
      }
      return items;
    };
    int64_t passes = llvm::divideCeilSigned(total, batch.threads);
    int64_t rounds = (passes - 1) / kLoadsInFlight;
    builder.repeat(rounds, [&](Value round) {
      body(itemsFrom(builder.times(round, kLoadsInFlight), kLoadsInFlight,
                     false));
    });
    body(itemsFrom(builder.integer(rounds * kLoadsInFlight),
                   passes - rounds * kLoadsInFlight,
                   total % batch.threads != 0));
  }

  View staged(const Item &item) {
    Value offset = item.entry;
    if (buffer.size != size) {
      // The record is one tensor, with padded rows.
      Value tensor = Record::tensorOf(record.ops[0]);
      SmallVector<int64_t> shape = nir::entryShape(tensor.getType());
      offset = builder.integer(0);
      for (auto [extent, dense, padded] : llvm::zip_equal(
               shape, computeStrides(shape), scratch.find(tensor)->strides))
        offset = builder.plus(
            offset,
            builder.times(
                builder.remainder(builder.quotient(item.entry, dense), extent),
                padded));
    }
    return builder.shift(batch.workspaceAt(item.position),
                         builder.plus(offset, buffer.offset));
  }

  /// The item's entry of the map, or its place in the array.
  Value indexOf(const Item &item, bool isMapped) {
    Value element = batch.elementAt(item.position);
    if (isMapped)
      return builder.loadIndex(
          array.map, builder.plus(builder.times(element, size), item.entry));
    return builder.plus(recordStart(builder, element, size, interleave),
                        builder.times(item.entry, interleave));
  }

  /// Idle elements repeat a neighbour, so that no load needs a branch.
  void load(bool isMapped) {
    forEachItems(isMapped, [&](ArrayRef<Item> items) {
      auto values = llvm::map_to_vector(items, [&](const Item &item) {
        return builder.read(
            builder.shift({array.data, record.scalar, 1, /*isFixed=*/true},
                          indexOf(item, isMapped)));
      });
      for (auto [item, value] : llvm::zip_equal(items, values)) {
        auto write = [&] { builder.write(value, staged(item)); };
        if (item.exists)
          builder.branch(item.exists, write);
        else
          write();
      }
    });
  }

  void store(bool isMapped) {
    forEachItems(isMapped, [&](ArrayRef<Item> items) {
      auto indices = llvm::map_to_vector(
          items, [&](const Item &item) { return indexOf(item, isMapped); });
      for (auto [item, index] : llvm::zip_equal(items, indices)) {
        Value isActive = batch.isActive(item.position);
        builder.branch(
            item.exists ? builder.both(item.exists, isActive) : isActive, [&] {
              Value value = builder.read(staged(item));
              if (isMapped)
                scatter(value, index);
              else
                builder.writeOrAdd(
                    value, builder.shift({array.data, record.scalar}, index),
                    array.adds);
            });
      }
    });
  }

  /// A negative index names a place of its own, which the runtime sums in
  /// order.
  void scatter(Value value, Value index) {
    auto setAside = [&] {
      Value overflow = batch.arguments.componentOf(record, Member::Overflow,
                                                   Member::OverflowStride);
      Value place = arith::XOrIOp::create(builder, index, builder.integer(-1));
      builder.write(value, builder.shift({overflow, record.scalar}, place));
    };
    builder.branch(builder.isLess(index, 0), setAside, [&] {
      LLVM::AtomicRMWOp::create(
          builder, LLVM::AtomicBinOp::fadd,
          builder.advance(array.data, record.scalar, index),
          builder.convert(value, record.scalar),
          LLVM::AtomicOrdering::monotonic, "device");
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
