#include "schedule/LaneBuilder.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace nekc::schedule;

Value ConstantPool::addressOf(ImplicitLocOpBuilder &builder,
                              DenseElementsAttr values, bool isOpaque) {
  StringAttr &symbol = known[{values, isOpaque}];
  if (!symbol) {
    OpBuilder detached(values.getContext());
    int64_t bytes = values.size() * bytesOf(values.getElementType());
    auto global = LLVM::GlobalOp::create(
        detached, detached.getUnknownLoc(),
        LLVM::LLVMArrayType::get(values.getElementType(), values.size()),
        /*isConstant=*/true, LLVM::Linkage::Private, "nir_table", values,
        std::min<uint64_t>(llvm::PowerOf2Ceil(bytes), kCacheLineBytes),
        addressSpace);
    global.setExternallyInitialized(isOpaque);
    symbol = symbols.insert(global);
  }
  return LLVM::AddressOfOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(addressSpace),
      symbol.getValue());
}

LaneBuilder::LaneBuilder(Block &entry, FloatType scalar, int width,
                         ConstantPool &pool)
    : ImplicitLocOpBuilder(entry.getParentOp()->getLoc(), scalar.getContext()),
      entry(entry), scalar(scalar), lanes(width), pool(pool) {
  setInsertionPointToStart(&entry);
}

Type LaneBuilder::lanesOf(Type type) const {
  return lanes == 1 ? type : VectorType::get(lanes, type);
}

Value LaneBuilder::constant(TypedAttr value) {
  Value &result = constants[value];
  if (!result) {
    auto top = OpBuilder::atBlockBegin(&entry);
    result = arith::ConstantOp::create(top, getLoc(), value);
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Integers and conditions
//===----------------------------------------------------------------------===//

Value LaneBuilder::integer(int64_t value) {
  return constant(getI64IntegerAttr(value));
}

Value LaneBuilder::plus(Value a, Value b) {
  std::optional<int64_t> x = getConstantIntValue(a), y = getConstantIntValue(b);
  if (x && y)
    return integer(*x + *y);
  if (x == 0 || y == 0)
    return x == 0 ? b : a;
  return arith::AddIOp::create(*this, a, b, arith::IntegerOverflowFlags::nsw);
}

Value LaneBuilder::times(Value a, int64_t b) {
  if (std::optional<int64_t> x = getConstantIntValue(a); x || b == 0)
    return integer(x.value_or(0) * b);
  if (b == 1)
    return a;
  return arith::MulIOp::create(*this, a, integer(b),
                               arith::IntegerOverflowFlags::nsw);
}

Value LaneBuilder::quotient(Value a, int64_t b) {
  return b == 1 ? a : arith::DivUIOp::create(*this, a, integer(b));
}

Value LaneBuilder::remainder(Value a, int64_t b) {
  return b == 1 ? integer(0) : arith::RemUIOp::create(*this, a, integer(b));
}

Value LaneBuilder::smaller(Value a, Value b) {
  return arith::MinSIOp::create(*this, a, b);
}

Value LaneBuilder::larger(Value a, Value b) {
  return arith::MaxSIOp::create(*this, a, b);
}

Value LaneBuilder::isEqual(Value a, Value b) {
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::eq, a, b);
}

Value LaneBuilder::isLess(Value a, Value b) {
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::slt, a, b);
}

Value LaneBuilder::isNonZero(Value a) {
  return arith::CmpIOp::create(*this, arith::CmpIPredicate::ne, a, integer(0));
}

Value LaneBuilder::isNonNull(Value pointer) {
  return LLVM::ICmpOp::create(*this, LLVM::ICmpPredicate::ne, pointer,
                              LLVM::ZeroOp::create(*this, pointer.getType()));
}

Value LaneBuilder::both(Value a, Value b) {
  return arith::AndIOp::create(*this, a, b);
}

Value LaneBuilder::either(Value a, Value b) {
  return arith::OrIOp::create(*this, a, b);
}

Value LaneBuilder::andThen(Value a, function_ref<Value()> b) {
  auto op = scf::IfOp::create(*this, getI1Type(), a, /*withElseRegion=*/true);
  InsertionGuard guard(*this);
  setInsertionPointToEnd(op.thenBlock());
  scf::YieldOp::create(*this, b());
  setInsertionPointToEnd(op.elseBlock());
  scf::YieldOp::create(*this, a);
  return op.getResult(0);
}

Value LaneBuilder::negation(Value condition) {
  return arith::XOrIOp::create(*this, condition, constant(getBoolAttr(true)));
}

Value LaneBuilder::select(Value condition, Value a, Value b) {
  return arith::SelectOp::create(*this, condition, a, b);
}

//===----------------------------------------------------------------------===//
// Numbers
//===----------------------------------------------------------------------===//

Value LaneBuilder::number(double value) {
  FloatAttr rounded = getFloatAttr(scalar, value);
  if (lanes == 1)
    return constant(rounded);
  return constant(
      DenseElementsAttr::get(cast<VectorType>(lanesOf(scalar)), rounded));
}

Value LaneBuilder::factor(double value) {
  if (!hasWideFactors || lanes == 1 || std::abs(value) == 1)
    return number(value);
  auto splat = DenseElementsAttr::get(RankedTensorType::get(lanes, scalar),
                                      getFloatAttr(scalar, value));
  return LLVM::LoadOp::create(*this, lanesOf(scalar),
                              pool.addressOf(*this, splat, /*isOpaque=*/true),
                              lanes * bytesOf(scalar));
}

template <typename Op>
Value LaneBuilder::contractible(Value a, Value b) {
  return Op::create(*this, a, b, arith::FastMathFlags::contract);
}

Value LaneBuilder::add(Value a, Value b) {
  if (isZero(a) || isZero(b))
    return isZero(a) ? b : a;
  return contractible<arith::AddFOp>(a, b);
}

Value LaneBuilder::subtract(Value a, Value b) {
  if (isZero(b))
    return a;
  if (isZero(a))
    return arith::NegFOp::create(*this, b, arith::FastMathFlags::contract);
  return contractible<arith::SubFOp>(a, b);
}

Value LaneBuilder::multiply(Value a, Value b) {
  if (isZero(a) || b == number(1))
    return a;
  if (isZero(b) || a == number(1))
    return b;
  return contractible<arith::MulFOp>(a, b);
}

Value LaneBuilder::broadcast(Value value) {
  if (lanes == 1)
    return value;
  return vector::BroadcastOp::create(*this, lanesOf(value.getType()), value);
}

Value LaneBuilder::convert(Value value, Type to) {
  Type from = getElementTypeOrSelf(value);
  if (from == to)
    return value;
  if (bytesOf(from) < bytesOf(to))
    return arith::ExtFOp::create(*this, lanesOf(to), value);
  return arith::TruncFOp::create(*this, lanesOf(to), value);
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

Value LaneBuilder::advance(Value pointer, Type type, Value count) {
  if (getConstantIntValue(count) == 0)
    return pointer;
  return LLVM::GEPOp::create(*this, pointer.getType(), type, pointer, count);
}

static unsigned scalarAlignment(Type type) {
  type = getElementTypeOrSelf(type);
  return type.isIntOrFloat() ? bytesOf(type) : alignof(void *);
}

Value LaneBuilder::load(Type type, Value pointer, bool isFixed) {
  auto op = LLVM::LoadOp::create(*this, type, pointer, scalarAlignment(type));
  op.setInvariant(isFixed);
  return op;
}

void LaneBuilder::store(Value value, Value pointer) {
  LLVM::StoreOp::create(*this, value, pointer,
                        scalarAlignment(value.getType()));
}

Value LaneBuilder::loadIndex(Value pointer, Value position) {
  Type type = getI32Type();
  return arith::ExtSIOp::create(
      *this, getI64Type(),
      load(type, advance(pointer, type, position), /*isFixed=*/true));
}

Value LaneBuilder::lookUp(ArrayRef<int> list, Value position) {
  if (std::optional<int64_t> known = getConstantIntValue(position))
    return integer(list[*known]);
  return loadIndex(constantArray(list), position);
}

Value LaneBuilder::loadUniform(Value pointer, Value position) {
  return broadcast(
      load(scalar, advance(pointer, scalar, position), /*isFixed=*/true));
}

View LaneBuilder::shift(View view, Value entries) {
  if (view.pointer)
    view.pointer =
        advance(view.pointer, view.scalar, times(entries, view.pitch));
  return view;
}

Value LaneBuilder::read(const View &view) {
  if (!view.pointer)
    return number(0);
  return convert(load(lanesOf(view.scalar), view.pointer, view.isFixed),
                 scalar);
}

void LaneBuilder::write(Value value, const View &view) {
  store(convert(value, view.scalar), view.pointer);
}

void LaneBuilder::writeOrAdd(Value value, const View &view, Value adds) {
  branch(
      adds, [&] { write(add(read(view), value), view); },
      [&] { write(value, view); });
}

Value LaneBuilder::constantArray(ArrayRef<int> values) {
  return pool.addressOf(*this, getI32TensorAttr(values));
}

Value LaneBuilder::constantArray(ArrayRef<double> values) {
  auto type = RankedTensorType::get(std::ssize(values), scalar);
  if (scalar.isF64())
    return pool.addressOf(*this, DenseElementsAttr::get(type, values));
  auto rounded = llvm::to_vector_of<float>(values);
  return pool.addressOf(*this, DenseElementsAttr::get(type, ArrayRef(rounded)));
}

bool nekc::schedule::isReadableTable(Value table) {
  DenseElementsAttr values;
  return matchPattern(table, m_Constant(&values)) ||
         table.getDefiningOp<bufferization::ToTensorOp>();
}

Value LaneBuilder::tableEntry(Value table, ArrayRef<Value> indices) {
  if (auto view = table.getDefiningOp<bufferization::ToTensorOp>()) {
    auto positions = llvm::map_to_vector(indices, [&](Value index) -> Value {
      return arith::IndexCastOp::create(*this, getIndexType(), index);
    });
    // The buffer's type may have been normalised since, so go by the operand.
    Value entry = memref::LoadOp::create(*this, view->getOperand(0), positions);
    return convert(broadcast(entry), scalar);
  }

  DenseElementsAttr values;
  matchPattern(table, m_Constant(&values));
  Value flat = integer(0);
  for (auto [index, extent] :
       llvm::zip_equal(indices, values.getType().getShape()))
    flat = plus(times(flat, extent), index);
  if (std::optional<int64_t> known = getConstantIntValue(flat))
    return number(values.getValues<double>()[*known]);
  return loadUniform(constantArray(llvm::to_vector(values.getValues<double>())),
                     flat);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

void LaneBuilder::repeat(int64_t count, Body body) {
  if (count == 1)
    body(integer(0));
  else if (count > 1)
    loop(integer(0), integer(count), integer(1), body);
}

void LaneBuilder::loop(Value begin, Value end, Value step, Body body) {
  auto op = scf::ForOp::create(*this, begin, end, step);
  InsertionGuard guard(*this);
  setInsertionPoint(op.getBody()->getTerminator());
  body(op.getInductionVar());
}

void LaneBuilder::repeatWhile(int64_t limit, function_ref<Value()> condition,
                              function_ref<void()> body) {
  Type type = getI64Type();
  auto op = scf::WhileOp::create(*this, type, integer(0));
  InsertionGuard guard(*this);
  Value trip = createBlock(&op.getBefore(), {}, type, getLoc())->getArgument(0);
  Value goesOn = condition();
  scf::ConditionOp::create(*this, both(goesOn, isLess(trip, limit)), trip);
  trip = createBlock(&op.getAfter(), {}, type, getLoc())->getArgument(0);
  body();
  scf::YieldOp::create(*this, plus(trip, 1));
}

void LaneBuilder::accumulate(Value begin, Value end, Values &sums, Body body) {
  if (sums.empty())
    return loop(begin, end, integer(1), body);
  auto op = scf::ForOp::create(*this, begin, end, integer(1), sums);
  InsertionGuard guard(*this);
  setInsertionPointToStart(op.getBody());
  llvm::copy(op.getRegionIterArgs(), sums.begin());
  body(op.getInductionVar());
  scf::YieldOp::create(*this, sums);
  llvm::copy(op.getResults(), sums.begin());
}

void LaneBuilder::branch(Value condition, function_ref<void()> then,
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
