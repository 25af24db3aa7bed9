#include "schedule/Arguments.h"

#include "nek_module.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;

static constexpr size_t offsetOf(Member member) {
  return 8 * static_cast<size_t>(member);
}
static_assert(offsetOf(Member::Data) == offsetof(nek_array, data) &&
              offsetOf(Member::Stride) == offsetof(nek_array, stride) &&
              offsetOf(Member::Map) == offsetof(nek_array, map) &&
              offsetOf(Member::Add) == offsetof(nek_array, add) &&
              offsetOf(Member::Overflow) == offsetof(nek_array, overflow) &&
              offsetOf(Member::OverflowStride) ==
                  offsetof(nek_array, overflow_stride) &&
              offsetOf(Member::Signs) == offsetof(nek_array, signs) &&
              offsetOf(Member::SignsStride) ==
                  offsetof(nek_array, signs_stride));

Value schedule::toInteger(LaneBuilder &builder, Value index) {
  return builder.createOrFold<arith::IndexCastOp>(builder.getI64Type(), index);
}

Value schedule::pointerTo(LaneBuilder &builder, Value memref) {
  return LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(),
      toInteger(builder, memref::ExtractAlignedPointerAsIndexOp::create(
                             builder, memref)));
}

Value schedule::withSign(LaneBuilder &builder, Value value, Value sign) {
  Type type = value.getType();
  Value factor = arith::SIToFPOp::create(builder, type, sign);
  Value zero = arith::ConstantOp::create(builder, builder.getZeroAttr(type));
  return builder.select(
      arith::CmpFOp::create(builder, arith::CmpFPredicate::OEQ, factor, zero),
      zero, arith::MulFOp::create(builder, value, factor));
}

Value schedule::recordStart(LaneBuilder &builder, Value element, int64_t size,
                            int64_t interleave) {
  return builder.plus(
      builder.times(builder.quotient(element, interleave), size * interleave),
      builder.remainder(element, interleave));
}

Value schedule::firstBatch(LaneBuilder &builder, Value begin, Value end,
                           int64_t width) {
  return builder.select(builder.isLess(begin, end),
                        builder.times(builder.quotient(begin, width), width),
                        end);
}

Value Arguments::componentOf(const Record &record, Value component, Type item,
                             Member pointer, Member stride) {
  Value start = member(record.memory, pointer);
  Value step = member(record.memory, stride);
  return builder.advance(
      start, item,
      component ? arith::MulIOp::create(builder, step, component)
                : builder.times(step, record.access.getComponent()));
}

Array Arguments::arrayOf(const Record &record, Value component) {
  nir::AccessAttr access = record.access;
  Array array;
  if (isa<MemRefType>(record.memory.getType())) {
    Value count = toInteger(
        builder, builder.createOrFold<memref::DimOp>(record.memory, 1));
    array.data =
        builder.advance(pointerTo(builder, record.memory), record.scalar,
                        builder.times(count, int64_t{access.getComponent()} *
                                                 access.getRecord()));
    return array;
  }
  array.data = componentOf(record, component, record.scalar, Member::Data,
                           Member::Stride);
  if (access.getMappable())
    array.map = member(record.memory, Member::Map);
  if (array.map && !holdsTraces(record.memory)) {
    array.isMapped = builder.isNonNull(array.map);
    auto has = [&](Member which) {
      return [this, &record, which] {
        return builder.isNonNull(member(record.memory, which));
      };
    };
    array.hasOverflow = has(Member::Overflow);
    array.hasSigns = has(Member::Signs);
    array.overflow = [this, &record, component] {
      return componentOf(record, component, record.scalar, Member::Overflow,
                         Member::OverflowStride);
    };
    array.signs = [this, &record, component] {
      return componentOf(record, component, builder.getI8Type(), Member::Signs,
                         Member::SignsStride);
    };
  }
  if (access.getAddable())
    array.adds = builder.isNonZero(member(record.memory, Member::Add));
  return array;
}

Value Arguments::uniform(Value scalar) {
  if (auto extract = scalar.getDefiningOp<tensor::ExtractOp>();
      extract && isReadableTable(extract.getTensor()))
    return builder.tableEntry(
        extract.getTensor(),
        llvm::map_to_vector(extract.getIndices(), [&](Value index) {
          return toInteger(builder, index);
        }));
  // Read where it is used, so that an empty range touches no memory.
  if (auto param = scalar.getDefiningOp<nir::ParamOp>())
    scalar =
        builder.load(data,
                     builder.advance(member(param.getArray(), Member::Data),
                                     data, param.getIndex()),
                     /*isFixed=*/true);
  return builder.convert(builder.broadcast(scalar), builder.scalarType());
}
