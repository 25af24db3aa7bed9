// Moves operations on blocks into loops that work on one element at a time.

#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/MapVector.h"

namespace nekc::nir {
#define GEN_PASS_DEF_LOWERTOELEMENTS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

static constexpr auto isSource = llvm::IsaPred<BlockFromMemrefOp, GatherOp>;
static constexpr auto isSink =
    llvm::IsaPred<MaterializeInDestinationOp, ScatterOp>;

static bool isBlock(Value value) { return isa<BlockType>(value.getType()); }

/// A copy of `op` for one element, under its `elmnt_` name if it has one.
static void cloneForElement(OpBuilder &builder, Operation *op,
                            IRMapping &mapping) {
  OperationName name = op->getName();
  if (auto twin = RegisteredOperationName::lookup(
          ("nir.elmnt_" + name.stripDialect()).str(), op->getContext()))
    name = *twin;
  OperationState state(op->getLoc(), name);
  for (Value operand : op->getOperands())
    state.addOperands(mapping.lookupOrDefault(operand));
  for (Value result : op->getResults())
    state.addTypes(blockType(result).withElementCount(1));
  state.addAttributes(op->getAttrs());
  for (Region &region : op->getRegions())
    region.cloneInto(state.addRegion(), mapping);
  Operation *copy = builder.create(state);
  mapping.map(op->getResults(), copy->getResults());
  auto narrow = [](ValueRange values) {
    for (Value value : llvm::make_filter_range(values, isBlock))
      value.setType(blockType(value).withElementCount(1));
  };
  if (auto iterate = dyn_cast<IterateOp>(copy)) {
    narrow(iterate.getBody()->getArguments());
    for (Operation &inner : iterate.getOps())
      narrow(inner.getResults());
  }
}

static std::pair<Value, Value> buildRange(ImplicitLocOpBuilder &builder,
                                          Operation *sink) {
  if (auto materialize = dyn_cast<MaterializeInDestinationOp>(sink))
    return {arith::ConstantIndexOp::create(builder, 0),
            builder.createOrFold<memref::DimOp>(materialize.getDest(), 1)};
  auto range = ElementRangeOp::create(builder, builder.getIndexType(),
                                      builder.getIndexType());
  return {range.getBegin(), range.getEnd()};
}

/// `ops` are in order, and all on the same elements.
static void buildLoop(ArrayRef<Operation *> ops) {
  auto sinks = llvm::filter_to_vector(ops, isSink);
  ImplicitLocOpBuilder builder(sinks.back()->getLoc(), sinks.back());
  builder.setInsertionPointAfter(sinks.back());
  auto [begin, end] = buildRange(builder, sinks.back());
  auto blocks = llvm::map_to_vector(sinks, [&](Operation *sink) -> Value {
    return EmptyBlockOp::create(builder, sink->getOperand(0).getType());
  });

  auto buildBody = [&](OpBuilder &body, Location location, Value element,
                       ValueRange partial) {
    IRMapping mapping;
    SmallVector<Value> updated;
    for (Operation *op : ops) {
      if (isSource(op))
        mapping.map(op->getResult(0),
                    ExtractSliceOp::create(body, op->getLoc(), op->getResult(0),
                                           element));
      else if (isSink(op))
        updated.push_back(InsertSliceOp::create(
            body, op->getLoc(), mapping.lookup(op->getOperand(0)),
            partial[updated.size()], element));
      else
        cloneForElement(body, op, mapping);
    }
    scf::YieldOp::create(body, location, updated);
  };
  auto loop = scf::ForOp::create(builder, begin, end,
                                 arith::ConstantIndexOp::create(builder, 1),
                                 blocks, buildBody);
  loop->setAttr("element_shape", builder.getAttr<ElementShapeAttr>(
                                     blockType(blocks[0]).getCell()));
  for (auto [sink, result] :
       llvm::reverse(llvm::zip_equal(sinks, loop.getResults()))) {
    sink->setOperand(0, result);
    sink->moveAfter(loop);
  }
}

/// The operations on blocks that belong to no loop over elements yet.
static SmallVector<Operation *> findBlockOperations(func::FuncOp function) {
  SmallVector<Operation *> ops;
  function.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (llvm::none_of(op->getOperands(), isBlock) &&
        llvm::none_of(op->getResults(), isBlock))
      return WalkResult::advance();
    if (!isa<scf::ForOp, EmptyBlockOp>(op) &&
        !(isSink(op) && op->getOperand(0).getDefiningOp<scf::ForOp>()))
      ops.push_back(op);
    return WalkResult::skip();
  });
  return ops;
}

namespace {

struct LowerToElementsPass
    : nir::impl::LowerToElementsBase<LowerToElementsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    eraseDeadOperations(function);

    // Operations that share blocks share a loop, as do all of a kernel's.
    llvm::EquivalenceClasses<Operation *> classes;
    SmallVector<Operation *> ops = findBlockOperations(function);
    for (Operation *op : ops) {
      if (failed(check(op)))
        return signalPassFailure();
      classes.insert(op);
      if (isa<ScatterOp>(op))
        classes.unionSets(function, op);
      for (Value operand : valuesUsedBy(op))
        if (isBlock(operand))
          classes.unionSets(op, operand.getDefiningOp());
    }

    llvm::MapVector<Operation *, SmallVector<Operation *>> groups;
    for (Operation *op : ops)
      groups[classes.getLeaderValue(op)].push_back(op);
    for (auto &[leader, group] : groups)
      if (llvm::any_of(group, isSink))
        buildLoop(group);
    eraseDeadOperations(function);
  }

  static LogicalResult check(Operation *op) {
    if (!isa<NirDialect>(op->getDialect()) ||
        isa<ExtractSliceOp, InsertSliceOp>(op))
      return op->emitOpError("cannot work on blocks here");
    if (!isSource(op) &&
        op->getBlock() != &op->getParentOfType<func::FuncOp>().front())
      return op->emitOpError(
          "works on whole blocks, so it must stand outside loops and branches");
    for (Value operand : valuesUsedBy(op))
      if (isBlock(operand) &&
          (!operand.getDefiningOp() ||
           isa<scf::ForOp, EmptyBlockOp>(operand.getDefiningOp())))
        return op->emitOpError("needs blocks that come from memory, or from "
                               "other operations on whole blocks");
    return success();
  }
};

} // namespace
