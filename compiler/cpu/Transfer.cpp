#include "cpu/Transfer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::schedule;

Batch::Batch(LaneBuilder &builder, Value first, Value begin, Value end)
    : first(first), end(end) {
  auto laneOf = [&](Value element) {
    return arith::SubIOp::create(builder, element, first);
  };
  Value width = builder.integer(builder.width());
  firstLane = builder.larger(laneOf(begin), builder.integer(0));
  endLane = builder.smaller(laneOf(end), width);
  isFull = builder.isEqual(arith::SubIOp::create(builder, endLane, firstLane),
                           width);
  Value last = builder.plus(end, -1);
  for (int lane : llvm::seq(builder.width()))
    elements.push_back(builder.clamp(builder.plus(first, lane), begin, last));
}

Transfer::Transfer(LaneBuilder &builder, const Batch &batch,
                   const Record &record, const Array &array, Value staging)
    : builder(builder), batch(batch), array(array), scalar(record.scalar),
      order(record.access.getOrder()), size(record.access.getArraySize()),
      interleave(record.access.getInterleave() ? record.access.getInterleave()
                                               : builder.width()),
      chunk(std::min<int64_t>(16 / bytesOf(scalar), builder.width())),
      staging(staging), base(staging) {
  if (interleave != builder.width() || order)
    return;
  Value isDirect = batch.isFull;
  for (Value obstacle : {array.isMapped, array.adds})
    if (obstacle)
      isDirect = builder.both(isDirect, builder.negation(obstacle));
  isStaged = builder.negation(isDirect);
  base = builder.select(
      isDirect, at(array.data, builder.times(batch.first, size)), staging);
}

Prefetcher::Stream Transfer::stream(int64_t distance) {
  Value element = builder.plus(batch.first, distance * builder.width());
  Prefetcher::Stream result = {array.data,
                               scalar,
                               array.map,
                               builder.times(element, size),
                               size * builder.width(),
                               {}};
  if (array.map)
    result.limit = builder.select(
        array.isMapped, builder.times(batch.end, size), builder.integer(0));
  return result;
}

void Transfer::forEach(int64_t count, LaneBuilder::Body body) {
  constexpr int64_t kUnroll = 2;
  int64_t trips = count < 2 * kUnroll ? 0 : count / kUnroll;
  builder.repeat(trips, [&](Value trip) {
    Value first = builder.times(trip, kUnroll);
    for (int64_t index : llvm::seq(kUnroll))
      body(builder.plus(first, index));
  });
  for (int64_t index : llvm::seq(trips * kUnroll, count))
    body(builder.integer(index));
}

Value Transfer::stagedAt(Value entry) {
  if (order)
    entry = builder.lookUp(order, entry);
  return at(staging, builder.times(entry, builder.width()));
}

Value Transfer::recordOf(Value element) {
  return at(array.data, recordStart(builder, element, size, interleave));
}

Value Transfer::mapOf(Value element) {
  return builder.advance(array.map, builder.getI32Type(),
                         builder.times(element, size));
}

Transfer::Lanes Transfer::forLanes(function_ref<Value(Value)> function) {
  return llvm::map_to_vector(batch.elements, function);
}

Value Transfer::joinLanes(ValueRange scalars) {
  if (builder.width() == 1)
    return scalars[0];
  return vector::FromElementsOp::create(
      builder, builder.lanesOf(scalars[0].getType()), scalars);
}

Transfer::Lanes Transfer::transpose(Lanes vectors) {
  // Each round swaps one bit of the vector's number with that of the lane's.
  int64_t width = builder.width();
  for (int64_t bit = 1; bit < chunk; bit *= 2) {
    Lanes before = vectors;
    for (int64_t row : llvm::seq(chunk)) {
      auto mask = llvm::map_to_vector(llvm::seq(width), [&](int64_t lane) {
        return (lane & bit ? width : 0) + (lane & ~bit) + (row & bit);
      });
      vectors[row] = vector::ShuffleOp::create(builder, before[row & ~bit],
                                               before[row | bit], mask);
    }
  }
  return vectors;
}

//===----------------------------------------------------------------------===//
// Signs
//===----------------------------------------------------------------------===//

Value Transfer::scan(Value present, Value items, Type type, int64_t usual) {
  constexpr int64_t kVectorBytes = 32;
  int64_t count = size * builder.width();
  int64_t length = std::min<int64_t>(kVectorBytes / bytesOf(type),
                                     llvm::bit_floor<uint64_t>(count));
  auto vectorType = VectorType::get(length, type);
  auto splat = [&](int64_t value) -> Value {
    return arith::ConstantOp::create(
        builder, DenseElementsAttr::get(vectorType,
                                        builder.getIntegerAttr(type, value)));
  };
  Value start = builder.advance(items, type, builder.times(batch.first, size));
  Value trips =
      builder.select(builder.both(present, batch.isFull),
                     builder.integer(llvm::divideCeilSigned(count, length)),
                     builder.integer(0));
  LaneBuilder::Values bits = {splat(0)};
  builder.accumulate(builder.integer(0), trips, bits, [&](Value trip) {
    Value position = builder.smaller(builder.times(trip, length),
                                     builder.integer(count - length));
    Value loaded =
        builder.load(vectorType, builder.advance(start, type, position));
    bits[0] = builder.either(
        bits[0], arith::XOrIOp::create(builder, loaded, splat(usual)));
  });
  return arith::ExtSIOp::create(
      builder, builder.getI64Type(),
      vector::ReductionOp::create(builder, vector::CombiningKind::OR, bits[0]));
}

Value Transfer::needsSigns() {
  Value isUnusual = builder.isNonZero(
      scan(array.hasSigns(), array.signs(), builder.getI8Type(), 1));
  return builder.either(isUnusual, builder.negation(batch.isFull));
}

void Transfer::applySigns() {
  Type byte = builder.getI8Type();
  auto apply = [&] {
    Lanes rows = forLanes([&](Value element) {
      return builder.advance(array.signs(), byte, builder.times(element, size));
    });
    builder.repeat(size, [&](Value entry) {
      Value signs =
          joinLanes(llvm::map_to_vector(rows, [&](Value row) -> Value {
            return arith::ExtSIOp::create(
                builder, builder.getI32Type(),
                builder.load(byte, builder.advance(row, byte, entry)));
          }));
      builder.store(withSign(builder, loadStaged(entry), signs),
                    stagedAt(entry));
    });
  };
  builder.branch(array.hasSigns(),
                 [&] { builder.branch(needsSigns(), apply); });
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

void Transfer::loadLanes(Value entry, function_ref<Value(int)> addressOf) {
  SmallVector<Value> scalars;
  for (int lane : llvm::seq(builder.width()))
    scalars.push_back(builder.load(scalar, addressOf(lane)));
  builder.store(joinLanes(scalars), stagedAt(entry));
}

void Transfer::loadChunk(const Lanes &records, Value entry) {
  Lanes vectors;
  for (int64_t row : llvm::seq(chunk)) {
    // Join the chunks of every few lanes, two at a time.
    Lanes parts;
    for (int64_t lane = row; lane < builder.width(); lane += chunk)
      parts.push_back(builder.load(VectorType::get(chunk, scalar),
                                   at(records[lane], entry)));
    for (size_t index = 0; index + 1 < parts.size(); index += 2) {
      int64_t length =
          cast<VectorType>(parts[index].getType()).getNumElements();
      parts.push_back(
          vector::ShuffleOp::create(builder, parts[index], parts[index + 1],
                                    llvm::to_vector(llvm::seq(2 * length))));
    }
    vectors.push_back(parts.back());
  }
  for (auto [row, vector] : llvm::enumerate(transpose(vectors)))
    builder.store(vector,
                  stagedAt(builder.plus(entry, static_cast<int64_t>(row))));
}

void Transfer::loadUnmapped() {
  auto byLanes = [&](int64_t begin) {
    Lanes records = forLanes([&](Value element) { return recordOf(element); });
    builder.repeat(size - begin, [&](Value index) {
      Value entry = builder.plus(index, begin);
      loadLanes(entry, [&](int lane) {
        return at(records[lane], builder.times(entry, interleave));
      });
    });
  };
  if (interleave == builder.width())
    return byLanes(0);
  if (interleave % builder.width() == 0) {
    auto byVectors = [&] {
      Value record = recordOf(batch.first);
      builder.repeat(size, [&](Value entry) {
        builder.store(
            builder.load(builder.lanesOf(scalar),
                         at(record, builder.times(entry, interleave))),
            stagedAt(entry));
      });
    };
    return builder.branch(batch.isFull, byVectors, [&] { byLanes(0); });
  }
  if (interleave != 1)
    return byLanes(0);
  Lanes records = forLanes([&](Value element) { return recordOf(element); });
  forEach(size / chunk, [&](Value index) {
    loadChunk(records, builder.times(index, chunk));
  });
  byLanes(size - size % chunk);
}

void Transfer::load() {
  auto throughMap = [&] {
    Lanes maps = forLanes([&](Value element) { return mapOf(element); });
    forEach(size, [&](Value entry) {
      loadLanes(entry, [&](int lane) {
        return at(array.data, builder.loadIndex(maps[lane], entry));
      });
    });
    applySigns();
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
    write(builder.load(scalar, at(staged, builder.integer(lane))),
          addressOf(lane), adds);
}

void Transfer::storeChunk(const Lanes &records, Value entry, bool adds) {
  Lanes vectors =
      transpose(llvm::map_to_vector(llvm::seq(chunk), [&](int64_t row) {
        return loadStaged(builder.plus(entry, row));
      }));
  for (int64_t lane : llvm::seq(builder.width())) {
    Value vector = vectors[lane % chunk];
    int64_t first = lane - lane % chunk;
    write(vector::ShuffleOp::create(
              builder, vector, vector,
              llvm::to_vector(llvm::seq(first, first + chunk))),
          at(records[lane], entry), adds);
  }
}

void Transfer::storeUnmapped(bool adds) {
  if (interleave % builder.width() == 0) {
    Value record = recordOf(batch.first);
    return builder.repeat(size, [&](Value entry) {
      write(loadStaged(entry), at(record, builder.times(entry, interleave)),
            adds);
    });
  }
  Lanes records;
  for (int lane : llvm::seq(builder.width()))
    records.push_back(recordOf(builder.plus(batch.first, lane)));
  int64_t chunked = interleave == 1 ? size - size % chunk : 0;
  forEach(chunked / chunk, [&](Value index) {
    storeChunk(records, builder.times(index, chunk), adds);
  });
  builder.repeat(size - chunked, [&](Value index) {
    Value entry = builder.plus(index, chunked);
    auto addressOf = [&](int lane) {
      return at(records[lane], builder.times(entry, interleave));
    };
    storeLanes(entry, addressOf, adds);
  });
}

void Transfer::scatterSlowly(Value value, Value position) {
  Value index = builder.loadIndex(array.map, position);
  Value isSetAside = builder.isLess(index, 0);
  Value place = arith::XOrIOp::create(builder, index, builder.integer(-1));
  Value address = builder.select(isSetAside, at(array.overflow(), place),
                                 at(array.data, index));
  auto put = [&](Value term) {
    // Adding to -0 changes no bit.
    Value nothing =
        arith::ConstantOp::create(builder, builder.getFloatAttr(scalar, -0.0));
    Value old =
        builder.select(isSetAside, nothing, builder.load(scalar, address));
    builder.store(arith::AddFOp::create(builder, old, term), address);
  };
  // One staged value may have several places, each with a sign of its own.
  Type byte = builder.getI8Type();
  builder.branch(
      order ? array.hasSigns() : Value(),
      [&] {
        put(withSign(builder, value,
                     builder.load(byte, builder.advance(array.signs(), byte,
                                                        position))));
      },
      [&] { put(value); });
}

void Transfer::storeSomeLanes() {
  builder.repeat(size, [&](Value entry) {
    builder.loop(
        batch.firstLane, batch.endLane, builder.integer(1), [&](Value lane) {
          Value element = builder.plus(batch.first, lane);
          Value value = builder.load(scalar, at(stagedAt(entry), lane));
          auto throughMap = [&] {
            scatterSlowly(value,
                          builder.plus(builder.times(element, size), entry));
          };
          builder.branch(array.isMapped, throughMap, [&] {
            Value address =
                at(recordOf(element), builder.times(entry, interleave));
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
    forEach(size, [&](Value entry) {
      auto addressOf = [&](int lane) {
        return at(array.data,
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
  Value isPlain = batch.isFull;
  if (array.map) {
    Value setsAside = builder.isLess(
        scan(array.hasOverflow(), array.map, builder.getI32Type(), 0), 0);
    if (order)
      setsAside = builder.either(setsAside, needsSigns());
    else
      applySigns();
    isPlain = builder.both(isPlain, builder.negation(setsAside));
  }
  builder.branch(
      isPlain, [&] { builder.branch(array.isMapped, throughMap, unmapped); },
      [&] { storeSomeLanes(); });
}
