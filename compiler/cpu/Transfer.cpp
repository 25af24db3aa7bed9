#include "cpu/Transfer.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cpu;
using namespace nekc::schedule;

Batch::Batch(LaneBuilder &builder, Value first, Value begin, Value end)
    : first(first), begin(begin), end(end),
      isFull(builder.negation(builder.either(
          builder.isLess(first, begin),
          builder.isLess(end, builder.plus(first, builder.width()))))) {}

/// Shuffles within 128 bits are cheap on any target. Stores are dearer still,
/// so long records are written in fours.
static int64_t chunkOf(const Record &record) {
  constexpr int kLongRecord = 16;
  return !record.isLoaded() && record.access.getArraySize() >= kLongRecord
             ? 4
             : 16 / bytesOf(record.scalar);
}

Transfer::Transfer(LaneBuilder &builder, const Batch &batch,
                   const Record &record, Arguments &arguments, Value staging,
                   Value component)
    : builder(builder), batch(batch), record(record), arguments(arguments),
      componentIndex(component), array(arguments.arrayOf(record, component)),
      scalar(record.scalar), order(record.access.getOrder()),
      size(record.access.getArraySize()),
      interleave(record.access.getInterleave() ? record.access.getInterleave()
                                               : builder.width()),
      chunk(std::min<int64_t>(chunkOf(record), builder.width())),
      staging(staging), base(staging) {
  if (component || interleave != builder.width() || order ||
      (array.map && !array.isMapped))
    return;
  Value isDirect = batch.isFull;
  for (Value obstacle : {array.isMapped, array.adds})
    if (obstacle)
      isDirect = builder.both(isDirect, builder.negation(obstacle));
  mayBeDirect = true;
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
    result.limit = builder.times(batch.end, size);
  if (array.isMapped)
    result.limit =
        builder.select(array.isMapped, result.limit, builder.integer(0));
  // Maps hold runs of consecutive DoFs. Traces are interleaved.
  constexpr int64_t kUsualRun = 6;
  result.sampling =
      holdsTraces(record.memory)
          ? llvm::divideCeilSigned(kCacheLineBytes,
                                   builder.width() * bytesOf(scalar))
          : kUsualRun;
  return result;
}

int64_t Transfer::instructions() const {
  constexpr int64_t kPerValue = 4;
  return interleave == 1 && !mayBeDirect ? kPerValue * size * builder.width()
                                         : 0;
}

void Transfer::forEach(int64_t count, Prefetcher::Share fetched,
                       LaneBuilder::Body body) {
  constexpr int64_t kUnroll = 2;
  int64_t trips = count < 2 * kUnroll ? 0 : count / kUnroll;
  if (trips == 0)
    prefetcher->issue(fetched, builder.integer(0), 1);
  builder.repeat(trips, [&](Value trip) {
    prefetcher->issue(fetched, trip, trips);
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

Transfer::Lanes Transfer::recordsOfLanes() {
  Value first = interleave == 1 ? recordOf(batch.first) : Value();
  return llvm::map_to_vector(
      llvm::seq<int64_t>(builder.width()), [&](int64_t lane) {
        return first ? at(first, builder.integer(lane * size))
                     : recordOf(builder.plus(batch.first, lane));
      });
}

void Transfer::start(Prefetcher &pacer) {
  array = arguments.arrayOf(record, componentIndex);
  prefetcher = &pacer;
  share = pacer.reserve(instructions());
}

void Transfer::byMap(function_ref<void()> mapped,
                     function_ref<void()> unmapped) {
  if (array.map && !array.isMapped)
    return mapped();
  builder.branch(array.isMapped, mapped, unmapped);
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
// Maps and signs
//===----------------------------------------------------------------------===//

Value Transfer::batchOf(Value items, Type type) {
  return builder.advance(items, type, builder.times(batch.first, size));
}

Value Transfer::scan(Value items, Type type, int64_t usual) {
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
  Value start = batchOf(items, type);
  LaneBuilder::Values bits = {splat(0)};
  builder.accumulate(
      builder.integer(0),
      builder.integer(llvm::divideCeilSigned(count, length)), bits,
      [&](Value trip) {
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
  return builder.andThen(builder.both(batch.isFull, array.hasSigns()), [&] {
    return builder.isNonZero(scan(array.signs(), builder.getI8Type(), 1));
  });
}

void Transfer::applySigns() {
  if (!array.hasSigns)
    return;
  builder.branch(needsSigns(), [&] {
    Type byte = builder.getI8Type();
    Value start = batchOf(array.signs(), byte);
    builder.repeat(size, [&](Value entry) {
      Value column = builder.advance(start, byte, entry);
      Value signs = joinLanes(llvm::map_to_vector(
          llvm::seq<int64_t>(builder.width()), [&](int64_t lane) -> Value {
            return arith::ExtSIOp::create(
                builder, builder.getI32Type(),
                builder.load(byte, builder.advance(column, byte, lane * size)));
          }));
      builder.store(withSign(builder, loadStaged(entry), signs),
                    stagedAt(entry));
    });
  });
}

void Transfer::withItsSign(Value value, Value position, LaneBuilder::Body use) {
  Type byte = builder.getI8Type();
  builder.branch(
      array.hasSigns ? array.hasSigns() : Value(),
      [&] {
        use(withSign(builder, value,
                     builder.load(byte, builder.advance(array.signs(), byte,
                                                        position))));
      },
      [&] { use(value); });
}

//===----------------------------------------------------------------------===//
// Loads
//===----------------------------------------------------------------------===//

void Transfer::loadLanes(Value entry, Address addressOf) {
  SmallVector<Value> scalars;
  for (int lane : llvm::seq(builder.width()))
    scalars.push_back(builder.load(scalar, addressOf(lane)));
  // Otherwise LLVM stores it in halves, which a load soon after must wait for.
  LLVM::StoreOp::create(builder, joinLanes(scalars), stagedAt(entry),
                        bytesOf(scalar),
                        /*isVolatile=*/true);
}

void Transfer::loadChunk(const Lanes &starts, Value entry) {
  Lanes vectors;
  for (int64_t row : llvm::seq(chunk)) {
    // Join the chunks of every few lanes, two at a time.
    Lanes parts;
    for (int64_t lane = row; lane < builder.width(); lane += chunk)
      parts.push_back(builder.load(VectorType::get(chunk, scalar),
                                   at(starts[lane], entry)));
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
  if (interleave % builder.width() == 0) {
    Value first = recordOf(batch.first);
    return builder.repeat(size, [&](Value entry) {
      builder.store(builder.load(builder.lanesOf(scalar),
                                 at(first, builder.times(entry, interleave))),
                    stagedAt(entry));
    });
  }
  Lanes starts = recordsOfLanes();
  int64_t chunked = interleave == 1 ? size - size % chunk : 0;
  forEach(chunked / chunk, share,
          [&](Value index) { loadChunk(starts, builder.times(index, chunk)); });
  builder.repeat(size - chunked, [&](Value index) {
    Value entry = builder.plus(index, chunked);
    loadLanes(entry, [&](int lane) {
      return at(starts[lane], builder.times(entry, interleave));
    });
  });
}

void Transfer::loadStoredLanes() {
  auto inLanes = [&](Value element) {
    return builder.broadcast(
        arith::SubIOp::create(builder, element, batch.first));
  };
  Value lanes = arith::ConstantOp::create(
      builder, builder.getI64VectorAttr(
                   llvm::to_vector(llvm::seq<int64_t>(builder.width()))));
  Value isIdle = builder.either(
      builder.isLess(lanes, inLanes(batch.begin)),
      builder.isLess(inLanes(builder.plus(batch.end, -1)), lanes));
  Value whole = recordOf(batch.first),
        active = recordOf(builder.larger(batch.first, batch.begin));
  builder.repeat(size, [&](Value entry) {
    Value offset = builder.times(entry, interleave);
    builder.store(
        builder.select(
            isIdle, builder.broadcast(builder.load(scalar, at(active, offset))),
            builder.load(builder.lanesOf(scalar), at(whole, offset))),
        stagedAt(entry));
  });
}

void Transfer::loadSlowly() {
  if (record.isStoredData && mayBeDirect && builder.width() > 1)
    return loadStoredLanes();
  builder.repeat(builder.width(), [&](Value lane) {
    // Idle lanes repeat a neighbour, so that they neither fault nor trap.
    Value element = builder.clamp(builder.plus(batch.first, lane), batch.begin,
                                  builder.plus(batch.end, -1));
    builder.repeat(size, [&](Value entry) {
      auto stage = [&](Value value) {
        builder.store(value, at(stagedAt(entry), lane));
      };
      auto mapped = [&] {
        Value position = builder.plus(builder.times(element, size), entry);
        withItsSign(
            builder.load(
                scalar, at(array.data, builder.loadIndex(array.map, position))),
            position, stage);
      };
      byMap(mapped, [&] {
        stage(builder.load(
            scalar, at(recordOf(element), builder.times(entry, interleave))));
      });
    });
  });
}

void Transfer::gather(MutableArrayRef<Transfer> components) {
  Type index = builder.getI32Type();
  Value start = batchOf(array.map, index);
  forEach(size, {share.from, components.back().share.to}, [&](Value entry) {
    Value column = builder.advance(start, index, entry);
    auto places = llvm::map_to_vector(
        llvm::seq<int64_t>(builder.width()), [&](int64_t lane) {
          return builder.loadIndex(column, builder.integer(lane * size));
        });
    for (Transfer &component : components)
      component.loadLanes(entry, [&](int lane) {
        return at(component.array.data, places[lane]);
      });
  });
  for (Transfer &component : components)
    component.applySigns();
}

void Transfer::load(MutableArrayRef<Transfer> components, Prefetcher &pacer) {
  for (Transfer &component : components)
    component.start(pacer);
  Transfer &first = components.front();
  auto unmapped = [&] {
    for (Transfer &component : components)
      if (!component.mayBeDirect)
        component.loadUnmapped();
  };
  first.builder.branch(
      first.batch.isFull,
      [&] { first.byMap([&] { first.gather(components); }, unmapped); },
      [&] {
        for (Transfer &component : components)
          component.loadSlowly();
      });
}

bool Transfer::sharesMapWith(const Transfer &other) const {
  return array.map && other.array.map && record.memory == other.record.memory &&
         size == other.size;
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

void Transfer::storeChunk(const Lanes &starts, Value entry, bool adds) {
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
          at(starts[lane], entry), adds);
  }
}

void Transfer::storeUnmapped(bool adds) {
  if (interleave % builder.width() == 0) {
    Value first = recordOf(batch.first);
    return builder.repeat(size, [&](Value entry) {
      write(loadStaged(entry), at(first, builder.times(entry, interleave)),
            adds);
    });
  }
  Lanes starts = recordsOfLanes();
  int64_t chunked = interleave == 1 ? size - size % chunk : 0;
  forEach(chunked / chunk, share, [&](Value index) {
    storeChunk(starts, builder.times(index, chunk), adds);
  });
  builder.repeat(size - chunked, [&](Value index) {
    Value entry = builder.plus(index, chunked);
    for (auto [lane, start] : llvm::enumerate(starts))
      write(
          builder.load(scalar, at(stagedAt(entry),
                                  builder.integer(static_cast<int64_t>(lane)))),
          at(start, builder.times(entry, interleave)), adds);
  });
}

void Transfer::scatter() {
  // Element by element, sums into one DoF are too far apart to wait for each
  // other.
  constexpr int64_t kMaxUnrolled = 16;
  int64_t run =
      llvm::divideCeilSigned(size, llvm::divideCeilSigned(size, kMaxUnrolled));
  int64_t trips = size / run;
  Type index = builder.getI32Type();
  Value start = batchOf(array.map, index);
  builder.repeat(builder.width(), [&](Value lane) {
    Value row = builder.advance(start, index, builder.times(lane, size));
    auto add = [&](Value first, int64_t count) {
      Value places = builder.advance(row, index, first);
      Value staged = order ? Value() : at(stagedAt(first), lane);
      for (int64_t k : llvm::seq(count)) {
        Value from = order ? at(stagedAt(builder.plus(first, k)), lane)
                           : at(staged, builder.integer(k * builder.width()));
        write(builder.load(scalar, from),
              at(array.data, builder.loadIndex(places, builder.integer(k))),
              true);
      }
    };
    builder.repeat(trips, [&](Value trip) {
      prefetcher->issue(share, builder.plus(builder.times(lane, trips), trip),
                        trips * builder.width());
      add(builder.times(trip, run), run);
    });
    add(builder.integer(trips * run), size % run);
  });
}

void Transfer::scatterSlowly(Value value, Value position) {
  Value index = builder.loadIndex(array.map, position);
  Value isSetAside = builder.isLess(index, 0);
  Value place = arith::XOrIOp::create(builder, index, builder.integer(-1));
  Value address = builder.select(isSetAside, at(array.overflow(), place),
                                 at(array.data, index));
  // Adding to -0 changes no bit.
  Value nothing =
      arith::ConstantOp::create(builder, builder.getFloatAttr(scalar, -0.0));
  Value old =
      builder.select(isSetAside, nothing, builder.load(scalar, address));
  withItsSign(value, position, [&](Value term) {
    builder.store(arith::AddFOp::create(builder, old, term), address);
  });
}

void Transfer::storeSlowly() {
  Value begin = builder.larger(batch.first, batch.begin);
  Value end =
      builder.smaller(builder.plus(batch.first, builder.width()), batch.end);
  builder.loop(begin, end, builder.integer(1), [&](Value element) {
    Value lane = arith::SubIOp::create(builder, element, batch.first);
    builder.repeat(size, [&](Value entry) {
      Value value = builder.load(scalar, at(stagedAt(entry), lane));
      auto mapped = [&] {
        scatterSlowly(value, builder.plus(builder.times(element, size), entry));
      };
      byMap(mapped, [&] {
        Value address = at(recordOf(element), builder.times(entry, interleave));
        builder.branch(
            array.adds, [&] { write(value, address, true); },
            [&] { write(value, address, false); });
      });
    });
  });
}

void Transfer::store(Prefetcher &pacer) {
  start(pacer);
  Value isPlain = batch.isFull;
  if (array.map) {
    Value setsAside =
        builder.andThen(builder.both(batch.isFull, array.hasOverflow()), [&] {
          return builder.isLess(scan(array.map, builder.getI32Type(), 0), 0);
        });
    // With an order, one staged value has several places, each with its sign.
    if (order)
      setsAside = builder.either(setsAside, needsSigns());
    isPlain = builder.both(isPlain, builder.negation(setsAside));
  }
  auto mapped = [&] {
    if (!order)
      applySigns();
    scatter();
  };
  auto unmapped = [&] {
    builder.branch(
        array.adds, [&] { storeUnmapped(true); },
        [&] {
          if (!mayBeDirect)
            storeUnmapped(false);
        });
  };
  builder.branch(
      isPlain, [&] { byMap(mapped, unmapped); }, [&] { storeSlowly(); });
}
