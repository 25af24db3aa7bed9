#include "cpu/Transfer.h"
#include "cpu/Tune.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;

Batch::Batch(SimdBuilder &builder, Value first, Value begin, Value end)
    : first(first), end(end) {
  auto laneOf = [&](Value element) {
    return arith::SubIOp::create(builder, element, first);
  };
  Value width = builder.integer(builder.width());
  firstLane =
      arith::MaxSIOp::create(builder, laneOf(begin), builder.integer(0));
  endLane = arith::MinSIOp::create(builder, laneOf(end), width);
  isFull = arith::CmpIOp::create(
      builder, arith::CmpIPredicate::eq,
      arith::SubIOp::create(builder, endLane, firstLane), width);
  Value last = builder.plus(end, -1);
  for (int lane : llvm::seq(builder.width()))
    elements.push_back(arith::MinSIOp::create(
        builder,
        arith::MaxSIOp::create(builder, builder.plus(first, lane), begin),
        last));
}

Transfer::Transfer(SimdBuilder &builder, const Batch &batch, const Array &array,
                   nir::AccessAttr access, Value staging)
    : builder(builder), batch(batch), array(array), size(access.getRecord()),
      interleave(access.getInterleave() ? access.getInterleave()
                                        : builder.width()),
      staging(staging), base(staging) {
  if (interleave != builder.width())
    return;
  Value isDirect = batch.isFull;
  for (Value obstacle : {array.isMapped, array.adds})
    if (obstacle)
      isDirect = builder.both(isDirect, builder.negation(obstacle));
  isStaged = builder.negation(isDirect);
  base = builder.select(
      isDirect, builder.doubleAt(array.data, builder.times(batch.first, size)),
      staging);
}

Prefetcher::Stream Transfer::stream(int64_t distance) {
  Value element = builder.plus(batch.first, distance * builder.width());
  Prefetcher::Stream result = {array.data,
                               array.map,
                               builder.times(element, size),
                               size * builder.width(),
                               {}};
  if (array.map)
    result.limit = builder.select(
        array.isMapped, builder.times(batch.end, size), builder.integer(0));
  return result;
}

void Transfer::forEach(int64_t count, int64_t unroll, SimdBuilder::Body body) {
  int64_t trips = count < 2 * unroll ? 0 : count / unroll;
  builder.repeat(trips, [&](Value trip) {
    Value first = builder.times(trip, unroll);
    for (int64_t index : llvm::seq(unroll))
      body(builder.plus(first, index));
  });
  for (int64_t index : llvm::seq(trips * unroll, count))
    body(builder.integer(index));
}

Value Transfer::recordOf(Value element) {
  Value group =
      builder.times(builder.quotient(element, interleave), size * interleave);
  return builder.doubleAt(
      array.data, builder.plus(group, builder.remainder(element, interleave)));
}

Value Transfer::mapOf(Value element) {
  return builder.advance(array.map, builder.getI32Type(),
                         builder.times(element, size));
}

Transfer::Lanes Transfer::forLanes(function_ref<Value(Value)> function) {
  return llvm::map_to_vector(batch.elements, function);
}

/// Takes the even or the odd entries of two vectors in turn. This transposes
/// each 2 x 2 block, and is one instruction on any target.
static Value unpack(SimdBuilder &builder, Value a, Value b, int parity) {
  SmallVector<int64_t> mask;
  for (int lane = parity; lane < builder.width(); lane += 2)
    mask.append({lane, builder.width() + lane});
  return vector::ShuffleOp::create(builder, a, b, mask);
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

void Transfer::loadLanes(Value entry, function_ref<Value(int)> addressOf) {
  SmallVector<Value> scalars;
  for (int lane : llvm::seq(builder.width()))
    scalars.push_back(builder.load(builder.getF64Type(), addressOf(lane)));
  builder.store(
      vector::FromElementsOp::create(builder, builder.getVectorType(), scalars),
      stagedAt(entry));
}

void Transfer::loadPair(const Lanes &records, Value entry) {
  auto pair = VectorType::get(2, builder.getF64Type());
  std::array<Value, 2> halves;
  for (int parity : {0, 1}) {
    // Join the pairs of every other lane, two at a time.
    SmallVector<Value> parts;
    for (int lane = parity; lane < builder.width(); lane += 2)
      parts.push_back(
          builder.load(pair, builder.doubleAt(records[lane], entry)));
    for (size_t index = 0; index + 1 < parts.size(); index += 2) {
      int64_t length =
          cast<VectorType>(parts[index].getType()).getNumElements();
      parts.push_back(
          vector::ShuffleOp::create(builder, parts[index], parts[index + 1],
                                    llvm::to_vector(llvm::seq(2 * length))));
    }
    halves[parity] = parts.back();
  }
  for (int parity : {0, 1})
    builder.store(unpack(builder, halves[0], halves[1], parity),
                  stagedAt(builder.plus(entry, parity)));
}

void Transfer::loadUnmapped() {
  auto byLanes = [&](int64_t begin) {
    Lanes records = forLanes([&](Value element) { return recordOf(element); });
    builder.repeat(size - begin, [&](Value index) {
      Value entry = builder.plus(index, begin);
      loadLanes(entry, [&](int lane) {
        return builder.doubleAt(records[lane],
                                builder.times(entry, interleave));
      });
    });
  };
  if (interleave == builder.width())
    return byLanes(0);
  if (interleave % builder.width() == 0) {
    auto byVectors = [&] {
      Value record = recordOf(batch.first);
      builder.repeat(size, [&](Value entry) {
        builder.store(builder.loadVector(builder.doubleAt(
                          record, builder.times(entry, interleave))),
                      stagedAt(entry));
      });
    };
    return builder.branch(batch.isFull, byVectors, [&] { byLanes(0); });
  }
  if (interleave != 1)
    return byLanes(0);
  Lanes records = forLanes([&](Value element) { return recordOf(element); });
  forEach(size / 2, TUNE("T_PAIRS", 2),
          [&](Value pair) { loadPair(records, builder.times(pair, 2)); });
  byLanes(size - size % 2);
}

void Transfer::load() {
  auto throughMap = [&] {
    Lanes maps = forLanes([&](Value element) { return mapOf(element); });
    forEach(size, TUNE("T_GATHER", 2), [&](Value entry) {
      loadLanes(entry, [&](int lane) {
        return builder.doubleAt(array.data,
                                builder.loadIndex(maps[lane], entry));
      });
    });
  };
  auto stage = [&] {
    builder.branch(array.isMapped, throughMap, [&] { loadUnmapped(); });
  };
  if (isStaged)
    builder.branch(isStaged, stage);
  else
    stage();
}

//===----------------------------------------------------------------------===//
// Stores
//===----------------------------------------------------------------------===//

void Transfer::write(Value value, Value address, bool adds) {
  if (adds)
    value = arith::AddFOp::create(
        builder, builder.load(value.getType(), address), value);
  builder.store(value, address);
}

void Transfer::storeLanes(Value entry, function_ref<Value(int)> addressOf,
                          bool adds) {
  Value staged = stagedAt(entry);
  for (int lane : llvm::seq(builder.width()))
    write(builder.load(builder.getF64Type(),
                       builder.doubleAt(staged, int64_t{lane})),
          addressOf(lane), adds);
}

void Transfer::storePair(const Lanes &records, Value entry, bool adds) {
  Value a = builder.loadVector(stagedAt(entry));
  Value b = builder.loadVector(stagedAt(builder.plus(entry, 1)));
  for (int parity : {0, 1}) {
    Value pairs = unpack(builder, a, b, parity);
    for (int lane = parity; lane < builder.width(); lane += 2) {
      int64_t place = lane - parity;
      write(vector::ShuffleOp::create(builder, pairs, pairs,
                                      ArrayRef<int64_t>{place, place + 1}),
            builder.doubleAt(records[lane], entry), adds);
    }
  }
}

void Transfer::storeUnmapped(bool adds) {
  if (interleave % builder.width() == 0) {
    Value record = recordOf(batch.first);
    return builder.repeat(size, [&](Value entry) {
      write(builder.loadVector(stagedAt(entry)),
            builder.doubleAt(record, builder.times(entry, interleave)), adds);
    });
  }
  Lanes records;
  for (int lane : llvm::seq(builder.width()))
    records.push_back(recordOf(builder.plus(batch.first, lane)));
  int64_t paired = interleave == 1 ? size - size % 2 : 0;
  forEach(paired / 2, adds ? 1 : TUNE("T_PAIRS", 2), [&](Value pair) {
    storePair(records, builder.times(pair, 2), adds);
  });
  builder.repeat(size - paired, [&](Value index) {
    Value entry = builder.plus(index, paired);
    auto addressOf = [&](int lane) {
      return builder.doubleAt(records[lane], builder.times(entry, interleave));
    };
    storeLanes(entry, addressOf, adds);
  });
}

void Transfer::storeSomeLanes() {
  builder.repeat(size, [&](Value entry) {
    builder.loop(batch.firstLane, batch.endLane, [&](Value lane) {
      Value element = builder.plus(batch.first, lane);
      Value value = builder.load(builder.getF64Type(),
                                 builder.doubleAt(stagedAt(entry), lane));
      auto throughMap = [&] {
        write(value,
              builder.doubleAt(array.data,
                               builder.loadIndex(mapOf(element), entry)),
              true);
      };
      builder.branch(array.isMapped, throughMap, [&] {
        Value address = builder.doubleAt(recordOf(element),
                                         builder.times(entry, interleave));
        builder.branch(
            array.adds, [&] { write(value, address, true); },
            [&] { write(value, address, false); });
      });
    });
  });
}

void Transfer::store() {
  auto throughMap = [&] {
    Value maps = mapOf(batch.first);
    forEach(size, TUNE("T_SCATTER", 1), [&](Value entry) {
      auto addressOf = [&](int lane) {
        return builder.doubleAt(
            array.data,
            builder.loadIndex(maps, builder.plus(entry, lane * size)));
      };
      storeLanes(entry, addressOf, true);
    });
  };
  auto unmapped = [&] {
    builder.branch(
        array.adds, [&] { storeUnmapped(true); },
        [&] {
          if (!isStaged)
            storeUnmapped(false);
        });
  };
  builder.branch(
      batch.isFull,
      [&] { builder.branch(array.isMapped, throughMap, unmapped); },
      [&] { storeSomeLanes(); });
}
