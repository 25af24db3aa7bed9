#include "cpu/SimdBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace nekc::cpu;

StringAttr ConstantPool::symbolFor(DenseElementsAttr values) {
  StringAttr &symbol = known[values];
  if (symbol)
    return symbol;
  OpBuilder builder(values.getContext());
  auto global = LLVM::GlobalOp::create(
      builder, builder.getUnknownLoc(),
      LLVM::LLVMArrayType::get(values.getElementType(), values.size()),
      /*isConstant=*/true, LLVM::Linkage::Private, "nir.table",
      values.reshape(values.getType().clone(values.size())), kCacheLineBytes);
  symbol = symbols.insert(global);
  return symbol;
}

SimdBuilder::SimdBuilder(func::FuncOp function, int width, ConstantPool &pool)
    : ImplicitLocOpBuilder(function.getLoc(), function.getContext()),
      entry(&function.front()),
      vectorType(VectorType::get(width, getF64Type())), pool(pool) {
  setInsertionPointToStart(entry);
}

Value SimdBuilder::constant(TypedAttr value) {
  Value &result = constants[value];
  if (!result) {
    auto top = OpBuilder::atBlockBegin(entry);
    result = arith::ConstantOp::create(top, getLoc(), value);
  }
  return result;
}

Value SimdBuilder::integer(int64_t value) {
  return constant(getI64IntegerAttr(value));
}

Value SimdBuilder::plus(Value a, Value b) {
  std::optional<int64_t> x = getConstantIntValue(a), y = getConstantIntValue(b);
  if (x && y)
    return integer(*x + *y);
  if (x == 0 || y == 0)
    return x == 0 ? b : a;
  return arith::AddIOp::create(*this, a, b, arith::IntegerOverflowFlags::nsw);
}

Value SimdBuilder::times(Value a, int64_t b) {
  if (std::optional<int64_t> x = getConstantIntValue(a); x || b == 0)
    return integer(x.value_or(0) * b);
  if (b == 1)
    return a;
  return arith::MulIOp::create(*this, a, integer(b),
                               arith::IntegerOverflowFlags::nsw);
}

Value SimdBuilder::quotient(Value a, int64_t b) {
  return b == 1 ? a : arith::DivUIOp::create(*this, a, integer(b));
}

Value SimdBuilder::remainder(Value a, int64_t b) {
  return b == 1 ? integer(0) : arith::RemUIOp::create(*this, a, integer(b));
}

Value SimdBuilder::isLess(Value a, Value b) {
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, a, b);
}

Value SimdBuilder::isNonNull(Value pointer) {
  return LLVM::ICmpOp::create(*this, LLVM::ICmpPredicate::ne, pointer,
                              LLVM::ZeroOp::create(*this, pointer.getType()));
}

Value SimdBuilder::both(Value a, Value b) {
  return arith::AndIOp::create(*this, a, b);
}

Value SimdBuilder::negation(Value condition) {
  return arith::XOrIOp::create(*this, condition, constant(getBoolAttr(true)));
}

Value SimdBuilder::select(Value condition, Value a, Value b) {
  return arith::SelectOp::create(*this, condition, a, b);
}

Value SimdBuilder::number(double value) {
  return constant(DenseElementsAttr::get(vectorType, value));
}

template <typename Op>
Value SimdBuilder::contractible(Value a, Value b) {
  return Op::create(*this, a, b, arith::FastMathFlags::contract);
}

Value SimdBuilder::add(Value a, Value b) {
  if (isZero(a) || isZero(b))
    return isZero(a) ? b : a;
  return contractible<arith::AddFOp>(a, b);
}

Value SimdBuilder::subtract(Value a, Value b) {
  if (isZero(b))
    return a;
  if (isZero(a))
    return arith::NegFOp::create(*this, b, arith::FastMathFlags::contract);
  return contractible<arith::SubFOp>(a, b);
}

Value SimdBuilder::multiply(Value a, Value b) {
  if (isZero(a) || b == number(1))
    return a;
  if (isZero(b) || a == number(1))
    return b;
  return contractible<arith::MulFOp>(a, b);
}

Value SimdBuilder::broadcast(Value scalar) {
  return vector::BroadcastOp::create(
      *this, VectorType::get(width(), scalar.getType()), scalar);
}

Value SimdBuilder::advance(Value pointer, Type type, Value count) {
  if (std::optional<int64_t> known = getConstantIntValue(count))
    return advance(pointer, type, *known);
  return LLVM::GEPOp::create(*this, pointer.getType(), type, pointer, count);
}

Value SimdBuilder::advance(Value pointer, Type type, int64_t count) {
  if (count == 0)
    return pointer;
  return LLVM::GEPOp::create(*this, pointer.getType(), type, pointer,
                             integer(count));
}

static unsigned scalarAlignment(Type type) {
  return type.isInteger(32) ? 4 : 8;
}

Value SimdBuilder::load(Type type, Value pointer) {
  return LLVM::LoadOp::create(*this, type, pointer, scalarAlignment(type));
}

Value SimdBuilder::loadFixed(Type type, Value pointer) {
  Value value = load(type, pointer);
  value.getDefiningOp<LLVM::LoadOp>().setInvariant(true);
  return value;
}

Value SimdBuilder::loadIndex(Value pointer, Value position) {
  Type type = getI32Type();
  return arith::ExtSIOp::create(
      *this, getI64Type(), loadFixed(type, advance(pointer, type, position)));
}

void SimdBuilder::store(Value value, Value pointer, bool isVolatile) {
  LLVM::StoreOp::create(*this, value, pointer,
                        scalarAlignment(value.getType()), isVolatile);
}

void SimdBuilder::prefetch(Value pointer) {
  // Locality 2 is the second-level cache.
  LLVM::Prefetch::create(*this, pointer, /*rw=*/0, /*hint=*/2, /*cache=*/1);
}

Value SimdBuilder::addressOf(DenseElementsAttr values) {
  return LLVM::AddressOfOp::create(*this, getType<LLVM::LLVMPointerType>(),
                                   pool.symbolFor(values).getValue());
}

Value SimdBuilder::constantArray(ArrayRef<int> values) {
  return addressOf(getI32TensorAttr(values));
}

Value SimdBuilder::constantArray(ArrayRef<double> values) {
  return addressOf(DenseElementsAttr::get(
      RankedTensorType::get(std::ssize(values), getF64Type()), values));
}

Value SimdBuilder::pointerTo(Value memref) {
  Value address = arith::IndexCastOp::create(
      *this, getI64Type(),
      memref::ExtractAlignedPointerAsIndexOp::create(*this, memref));
  return LLVM::IntToPtrOp::create(*this, getType<LLVM::LLVMPointerType>(),
                                  address);
}

bool nekc::cpu::isReadableTable(Value table) {
  DenseElementsAttr values;
  return matchPattern(table, m_Constant(&values)) ||
         table.getDefiningOp<bufferization::ToTensorOp>();
}

Value SimdBuilder::tableEntry(Value table, ArrayRef<Value> indices) {
  if (auto view = table.getDefiningOp<bufferization::ToTensorOp>()) {
    auto positions = llvm::map_to_vector(indices, [&](Value index) -> Value {
      return arith::IndexCastOp::create(*this, getIndexType(), index);
    });
    // The buffer's type may have been normalised since, so go by the operand.
    return broadcast(
        memref::LoadOp::create(*this, view->getOperand(0), positions));
  }

  DenseElementsAttr values;
  matchPattern(table, m_Constant(&values));
  Value flat = integer(0);
  for (auto [index, extent] :
       llvm::zip_equal(indices, values.getType().getShape()))
    flat = plus(times(flat, extent), index);
  if (std::optional<int64_t> known = getConstantIntValue(flat))
    return number(values.getValues<double>()[*known]);
  return broadcast(loadFixed(getF64Type(), doubleAt(addressOf(values), flat)));
}

void SimdBuilder::repeat(int64_t count, Body body) {
  if (count == 1)
    body(integer(0));
  else if (count > 1)
    loop(integer(0), integer(count), body);
}

void SimdBuilder::loop(Value begin, Value end, Body body, int64_t step) {
  auto op = scf::ForOp::create(*this, begin, end, integer(step));
  InsertionGuard guard(*this);
  setInsertionPoint(op.getBody()->getTerminator());
  body(op.getInductionVar());
}

void SimdBuilder::branch(Value condition, function_ref<void()> then,
                         function_ref<void()> otherwise) {
  if (!condition) {
    if (otherwise)
      otherwise();
    return;
  }
  auto op = scf::IfOp::create(*this, condition, bool(otherwise));
  InsertionGuard guard(*this);
  setInsertionPoint(op.thenYield());
  then();
  if (otherwise) {
    setInsertionPoint(op.elseYield());
    otherwise();
  }
}
