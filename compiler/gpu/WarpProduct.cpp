#include "gpu/WarpProduct.h"

#include "gpu/Mapping.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::cuda;

static constexpr StringLiteral kWholeTile = "llvm.nvvm.mma.m16n8k8.row.col.f64";
static constexpr StringLiteral kQuarterTile =
    "llvm.nvvm.mma.m8n8k4.row.col.f64";

/// The accumulators come last among the operands, and are the results.
static SmallVector<Value> callMma(ImplicitLocOpBuilder &builder, StringRef name,
                                  ValueRange operands, int accumulators) {
  auto type = LLVM::LLVMStructType::getLiteral(
      builder.getContext(),
      SmallVector<Type>(accumulators, builder.getF64Type()));
  Value results = LLVM::CallIntrinsicOp::create(
                      builder, type, builder.getStringAttr(name), operands)
                      .getResult(0);
  return llvm::map_to_vector(
      llvm::seq<int64_t>(accumulators), [&](int64_t index) -> Value {
        return LLVM::ExtractValueOp::create(builder, results, index);
      });
}

void WarpProduct::pack(function_ref<double(int, int)> b,
                       std::vector<double> &table) const {
  if (tensorCores) {
    // Lane 4 g + t reads B(t, g) and B(t + 4, g).
    for (int reader : llvm::seq(kWarpSize))
      table.insert(table.end(),
                   {b(reader % 4, reader / 4), b(reader % 4 + 4, reader / 4)});
    return;
  }
  // Lane 4 g + t reads columns 2 t and 2 t + 1.
  for (int column : llvm::seq(kTileColumns))
    for (int row : llvm::seq(kTileColumns))
      table.push_back(b(row, column));
}

Value WarpProduct::shuffle(Value value, Value from) const {
  Type word = builder.getI32Type();
  auto shuffleWord = [&](Value part) {
    return gpu::ShuffleOp::create(
               builder, part, arith::TruncIOp::create(builder, word, from),
               arith::ConstantIntOp::create(builder, word, kWarpSize),
               gpu::ShuffleMode::IDX)
        .getShuffleResult();
  };
  if (value.getType().isF32())
    return shuffleWord(value);

  Type whole = builder.getI64Type();
  Value bits = arith::BitcastOp::create(builder, whole, value);
  auto shuffleHalf = [&](int64_t shift) -> Value {
    Value half = arith::TruncIOp::create(
        builder, word,
        arith::ShRUIOp::create(builder, bits, builder.integer(shift)));
    return arith::ShLIOp::create(
        builder, arith::ExtUIOp::create(builder, whole, shuffleWord(half)),
        builder.integer(shift));
  };
  Value low = shuffleHalf(0);
  return arith::BitcastOp::create(
      builder, value.getType(),
      arith::OrIOp::create(builder, low, shuffleHalf(32)));
}

SmallVector<Value> WarpProduct::prepare(const Fragment &a) const {
  if (tensorCores)
    return llvm::to_vector(a);
  // Rows g and g + 8, from the four lanes that hold them.
  SmallVector<Value> rows;
  Value leader = builder.times(builder.quotient(lane, 4), 4);
  for (int half : {0, 1})
    for (int k : llvm::seq(kTileColumns))
      rows.push_back(
          builder.isZero(a[half + k / 4 * 2])
              ? builder.number(0)
              : shuffle(a[half + k / 4 * 2], builder.plus(leader, k % 4)));
  return rows;
}

void WarpProduct::multiplyAdd(ArrayRef<Value> a, Value table, Value tile,
                              MutableArrayRef<Value> c) const {
  Value offset = tensorCores ? builder.times(lane, 2)
                             : builder.times(builder.remainder(lane, 4),
                                             int64_t{2} * kTileColumns);
  Value own = builder.advance(
      table, builder.scalarType(),
      builder.plus(builder.times(tile, int64_t{kTileColumns} * kTileColumns),
                   offset));
  auto b = [&](int index) {
    return builder.loadUniform(own, builder.integer(index));
  };

  if (tensorCores) {
    SmallVector<Value> operands(a);
    operands.append({b(0), b(1)});
    llvm::append_range(operands, c);
    llvm::copy(callMma(builder, kWholeTile, operands, 4), c.begin());
    return;
  }
  for (int column : {0, 1})
    for (int k : llvm::seq(kTileColumns)) {
      Value factor = b(column * kTileColumns + k);
      for (int half : {0, 1}) {
        Value &sum = c[2 * half + column];
        sum = builder.add(sum,
                          builder.multiply(a[half * kTileColumns + k], factor));
      }
    }
}

void cuda::splitForAmpere(LLVM::CallIntrinsicOp call) {
  if (call.getIntrin() != kWholeTile)
    return;
  ImplicitLocOpBuilder builder(call.getLoc(), call);
  ValueRange a = call.getArgs().take_front(4), b = call.getArgs().slice(4, 2);
  SmallVector<Value> c = call.getArgs().take_back(4);
  for (size_t half : {0, 1})
    for (size_t k : {0, 1})
      llvm::copy(callMma(builder, kQuarterTile,
                         {a[half + 2 * k], b[k], c[2 * half], c[2 * half + 1]},
                         2),
                 &c[2 * half]);

  Value results = LLVM::PoisonOp::create(builder, call.getType(0));
  for (int64_t index : llvm::seq(4))
    results = LLVM::InsertValueOp::create(builder, results, c[index],
                                          ArrayRef(index));
  call->replaceAllUsesWith(ValueRange(results));
  call.erase();
}
