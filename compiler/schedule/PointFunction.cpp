// The code of a pointwise function, at one point of each lane.

#include "schedule/Steps.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::schedule;

static Value emitScalar(LaneBuilder &builder, Operation *scalar,
                        ArrayRef<Value> operands) {
  return TypeSwitch<Operation *, Value>(scalar)
      .Case([&](arith::ConstantOp op) {
        auto number = dyn_cast<FloatAttr>(op.getValue());
        return number ? builder.number(number.getValueAsDouble())
                      : builder.broadcast(builder.clone(*scalar)->getResult(0));
      })
      .Case(
          [&](arith::AddFOp) { return builder.add(operands[0], operands[1]); })
      .Case([&](arith::SubFOp) {
        return builder.subtract(operands[0], operands[1]);
      })
      .Case([&](arith::MulFOp) {
        return builder.multiply(operands[0], operands[1]);
      })
      .Default([&](Operation *) {
        Type type = scalar->getResult(0).getType();
        OperationState state(
            scalar->getLoc(), scalar->getName(), operands,
            builder.lanesOf(type.isF64() ? builder.scalarType() : type),
            scalar->getAttrs());
        return builder.OpBuilder::create(state)->getResult(0);
      });
}

SmallVector<Value> schedule::emitPointwise(LaneBuilder &builder,
                                           nir::PointwiseOp op,
                                           ArrayRef<Value> inputs) {
  Block &body = op.getRegion().front();
  DenseMap<Value, Value> values;
  for (auto [argument, input] : llvm::zip_equal(body.getArguments(), inputs))
    values[argument] = input;
  auto operandsOf = [&](Operation &scalar) {
    return llvm::map_to_vector(scalar.getOperands(),
                               [&](Value value) { return values.at(value); });
  };
  for (Operation &scalar : body.without_terminator()) {
    Value value = emitScalar(builder, &scalar, operandsOf(scalar));
    values[scalar.getResult(0)] = value;
  }
  return operandsOf(body.back());
}
