#include "dialect/Pointwise.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;
using arith::CmpFPredicate;
using Fn = algebra::Op;

/// Marks the select of an `AtLimit`.
static constexpr StringLiteral kLimitAttribute = "limit";

namespace {
struct Comparison {
  CmpFPredicate predicate;
  Fn fn;
  bool swapped = false;
};
} // namespace

static constexpr Comparison kComparisons[] = {
    {CmpFPredicate::OLT, Fn::Less},
    {CmpFPredicate::OLE, Fn::LessEqual},
    {CmpFPredicate::OEQ, Fn::Equal},
    {CmpFPredicate::UNE, Fn::NotEqual},
    {CmpFPredicate::OGT, Fn::Less, true},
    {CmpFPredicate::OGE, Fn::LessEqual, true}};

static const Comparison *findComparison(arith::CmpFOp op) {
  const auto *found = llvm::find_if(kComparisons, [&](const Comparison &entry) {
    return entry.predicate == op.getPredicate();
  });
  return found == std::end(kComparisons) ? nullptr : found;
}

/// The node for anything but a constant.
static std::optional<Fn> toFunction(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpFOp>(op)) {
    const Comparison *comparison = findComparison(compare);
    return comparison ? std::optional(comparison->fn) : std::nullopt;
  }
  if (isa<arith::XOrIOp>(op) && matchPattern(op->getOperand(1), m_One()))
    return Fn::Not;
  if (isa<arith::SelectOp>(op) && op->hasAttr(kLimitAttribute))
    return Fn::AtLimit;
  for (const algebra::OpInfo &info : algebra::allOps())
    if (op->getName().getStringRef() == info.mlirName)
      return info.op;
  return std::nullopt;
}

bool nir::isScalarOperation(Operation *op) {
  if (op->getNumResults() != 1)
    return false;
  Type type = op->getResult(0).getType();
  if (isa<arith::ConstantOp>(op))
    return type.isF64() || type.isInteger(1);
  std::optional<Fn> fn = toFunction(op);
  return fn && (algebra::isCondition(*fn) ? type.isInteger(1) : type.isF64());
}

int64_t nir::costPerPoint(PointwiseOp op) {
  int64_t total = 0;
  for (Operation &scalar : op.getRegion().front())
    total += cost(toFunction(&scalar).value_or(Fn::Constant));
  return total;
}

Expr PointwiseGraph::operand(Value value) {
  auto [entry, isNew] = leafIds.try_emplace(value, operands.size());
  if (isNew)
    operands.push_back(value);
  return leaf(entry->second);
}

SmallVector<Expr> PointwiseGraph::read(PointwiseOp op, ArrayRef<Expr> inputs) {
  Block &body = op.getRegion().front();
  DenseMap<Value, Expr> exprs;
  for (auto [argument, input] : llvm::zip_equal(body.getArguments(), inputs))
    exprs[argument] = input;
  auto operandsOf = [&](Operation &scalar) {
    return llvm::map_to_vector(scalar.getOperands(),
                               [&](Value value) { return exprs.at(value); });
  };

  for (Operation &scalar : body.without_terminator()) {
    Value result = scalar.getResult(0);
    std::optional<Fn> fn = toFunction(&scalar);
    if (!fn) {
      auto number =
          dyn_cast<FloatAttr>(cast<arith::ConstantOp>(scalar).getValue());
      exprs[result] = constant(number ? number.getValueAsDouble()
                                      : matchPattern(result, m_One()));
      continue;
    }
    SmallVector<Expr> arguments = operandsOf(scalar);
    if (fn == Fn::Not)
      arguments.pop_back();
    auto compare = dyn_cast<arith::CmpFOp>(scalar);
    if (compare && findComparison(compare)->swapped)
      std::swap(arguments[0], arguments[1]);
    exprs[result] = apply(*fn, arguments);
  }
  return operandsOf(body.back());
}

SmallVector<Expr> PointwiseGraph::read(PointwiseOp op) {
  return read(op, llvm::map_to_vector(op.getInputs(), [&](Value input) {
                return operand(input);
              }));
}

SmallVector<unsigned> PointwiseGraph::leavesOf(ArrayRef<Expr> roots) const {
  SmallVector<unsigned> leaves;
  for (Expr expr : reachable(roots))
    if ((*this)[expr].op == Fn::Leaf)
      leaves.push_back((*this)[expr].leaf);
  return leaves;
}

static Value buildScalar(OpBuilder &builder, Location location,
                         const algebra::Node &node, ValueRange operands) {
  if (node.op == Fn::Constant)
    return arith::ConstantOp::create(builder, location,
                                     builder.getF64FloatAttr(node.value));
  if (node.op == Fn::Not)
    return arith::XOrIOp::create(
        builder, location, operands[0],
        arith::ConstantOp::create(builder, location,
                                  builder.getBoolAttr(true)));
  for (const Comparison &comparison : kComparisons)
    if (comparison.fn == node.op)
      return arith::CmpFOp::create(builder, location, comparison.predicate,
                                   operands[0], operands[1]);
  bool isLimit = node.op == Fn::AtLimit;
  Operation *op = builder.create(
      location,
      builder.getStringAttr(infoOf(isLimit ? Fn::Select : node.op).mlirName),
      operands, operands.back().getType());
  if (isLimit)
    op->setDiscardableAttr(kLimitAttribute, builder.getUnitAttr());
  return op->getResult(0);
}

PointwiseOp PointwiseGraph::build(OpBuilder &builder, Location location,
                                  Type type, ArrayRef<Expr> roots) const {
  auto inputs = llvm::map_to_vector(
      leavesOf(roots), [&](unsigned leaf) { return valueOf(leaf); });
  auto op = PointwiseOp::create(builder, location,
                                SmallVector<Type>(roots.size(), type), inputs,
                                StringAttr());

  OpBuilder::InsertionGuard guard(builder);
  Block *body = builder.createBlock(&op.getRegion());
  DenseMap<Expr, Value> values;
  auto valuesOf = [&](ArrayRef<Expr> exprs) {
    return llvm::map_to_vector(exprs, [&](Expr e) { return values.at(e); });
  };
  for (Expr expr : reachable(roots)) {
    const algebra::Node &node = (*this)[expr];
    Value value =
        node.op == Fn::Leaf
            ? body->addArgument(builder.getF64Type(), location)
            : buildScalar(builder, location, node, valuesOf(node.operands));
    values[expr] = value;
  }
  YieldOp::create(builder, location, valuesOf(roots));
  return op;
}
