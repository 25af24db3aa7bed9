// What a function's callers pass it, as lowered code reads it.

#ifndef NEKC_SCHEDULE_ARGUMENTS_H
#define NEKC_SCHEDULE_ARGUMENTS_H

#include "schedule/ElementLoop.h"
#include "schedule/LaneBuilder.h"

namespace nekc::schedule {

/// The members of `nek_array`, in order. Each takes eight bytes.
enum class Member : uint8_t {
  Data,
  Stride,
  Map,
  Add,
  Overflow,
  OverflowStride,
  Signs,
  SignsStride
};

inline bool isPointer(Member member) {
  return llvm::is_contained(
      {Member::Data, Member::Map, Member::Overflow, Member::Signs}, member);
}

/// One component of an array. Null members are known not to apply.
struct Array {
  mlir::Value data;
  /// A map without `isMapped` is always there.
  mlir::Value map, isMapped;
  mlir::Value adds;
  /// Read only where they are needed, to spare registers. Null where there can
  /// be none.
  std::function<mlir::Value()> overflow, hasOverflow, signs, hasSigns;
};

class Arguments {
public:
  /// Gives a member of the `nek_array` that is the function's n-th argument.
  using Reader = std::function<mlir::Value(unsigned, Member)>;

  Arguments(LaneBuilder &builder, mlir::FloatType data, Reader reader)
      : builder(builder), data(data), reader(std::move(reader)) {}

  /// A `component` stands in for the record's own.
  Array arrayOf(const Record &record, mlir::Value component = {});

  /// A number from outside the loop, in every lane.
  mlir::Value uniform(mlir::Value scalar);

private:
  /// The record's component of the array that `pointer` and `stride` give.
  mlir::Value componentOf(const Record &record, mlir::Value component,
                          mlir::Type item, Member pointer, Member stride);

  mlir::Value member(mlir::Value array, Member which) {
    return reader(mlir::cast<mlir::BlockArgument>(array).getArgNumber(), which);
  }

  LaneBuilder &builder;
  mlir::FloatType data;
  Reader reader;
};

mlir::Value toInteger(LaneBuilder &builder, mlir::Value index);
mlir::Value pointerTo(LaneBuilder &builder, mlir::Value memref);

/// `value` times its i8 sign, or zero if that is: even an infinity or a NaN.
mlir::Value withSign(LaneBuilder &builder, mlir::Value value, mlir::Value sign);

/// Where an element's record starts in an array without a map.
mlir::Value recordStart(LaneBuilder &builder, mlir::Value element, int64_t size,
                        int64_t interleave);

/// The start of the first batch of [begin, end): a multiple of the width, as
/// the batches of stored data are. `end` if the range is empty.
mlir::Value firstBatch(LaneBuilder &builder, mlir::Value begin, mlir::Value end,
                       int64_t width);

} // namespace nekc::schedule

#endif // NEKC_SCHEDULE_ARGUMENTS_H
