// Rewrites each element loop as loads, sweeps and stores of plain tensors.

#include "dialect/Tables.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

namespace nekc::nir {
#define GEN_PASS_DEF_LOWERTOSWEEPS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

static RankedTensorType tensorType(Type block) {
  return RankedTensorType::get(entryShape(block),
                               cast<BlockType>(block).getElementType());
}

/// The steps of a backward transform, for blocks in any layout.
static std::vector<Stage> stagesBetween(BlockType coefficients,
                                        BlockType points) {
  ModeSet modes = coefficients.getModes().value();
  Triple counts = {};
  for (int direction : llvm::seq(points.getRank())) {
    int place = points.getRank() - 1 - points.getAxis(direction);
    modes.extents[place] =
        static_cast<int>(coefficients.getExtents()[direction]);
    counts[place] = static_cast<int>(points.getExtents()[direction]);
  }
  std::vector<Stage> result = stages(modes, counts);
  for (Stage &stage : result)
    stage.direction =
        static_cast<int>(points.getLayout().getDimPosition(stage.direction));
  return result;
}

static constexpr auto isView =
    llvm::IsaPred<BlockFromMemrefOp, bufferization::ToTensorOp>;

/// A view is not a copy: its buffer is read only once a loop needs it.
static LogicalResult checkUnchanged(Operation *view) {
  auto follows = [&](Operation *earlier, Operation *later) {
    earlier = view->getBlock()->findAncestorOpInBlock(*earlier);
    later = view->getBlock()->findAncestorOpInBlock(*later);
    return earlier && later && earlier->isBeforeInBlock(later);
  };
  Value buffer = view->getOperand(0);
  for (Operation *user : buffer.getUsers()) {
    if (!mightHaveEffect<MemoryEffects::Write, MemoryEffects::Free>(user,
                                                                    buffer) ||
        !follows(view, user))
      continue;
    SetVector<Operation *> readers;
    getForwardSlice(view, &readers);
    if (llvm::any_of(readers, [&](Operation *op) { return follows(user, op); }))
      return user->emitOpError(
          "may change a buffer whose block or table is still in use");
  }
  return success();
}

namespace {

class LoopLowering {
public:
  explicit LoopLowering(scf::ForOp loop)
      : loop(loop), builder(loop.getLoc(), loop) {}

  LogicalResult run() {
    if (!matchPattern(loop.getStep(), m_One()) ||
        !loop.getInductionVar().getType().isIndex())
      return loop.emitOpError(
          "over elements must count an index in steps of 1");
    auto lowered = scf::ForOp::create(builder, loop.getLowerBound(),
                                      loop.getUpperBound(), loop.getStep());
    element = lowered.getInductionVar();
    builder.setInsertionPointToStart(lowered.getBody());

    for (Operation &op :
         llvm::make_early_inc_range(loop.getBody()->without_terminator())) {
      builder.setLoc(op.getLoc());
      if (failed(lower(&op, lowered)))
        return failure();
    }
    for (OpResult result : loop.getResults())
      if (failed(storeResult(result)))
        return failure();
    loop.erase();
    return success();
  }

private:
  LogicalResult lower(Operation *op, scf::ForOp lowered) {
    auto isBlock = [](Value value) { return isa<BlockType>(value.getType()); };
    if (isa<InsertSliceOp>(op))
      return success();
    if (auto slice = dyn_cast<ExtractSliceOp>(op))
      return load(slice);
    if (isView(op) || llvm::none_of(op->getResults(), isBlock)) {
      if (!(isView(op) || isPure(op)) || op->getNumRegions() != 0 ||
          !llvm::all_of(op->getOperands(), [&](Value operand) {
            return loop.isDefinedOutsideOfLoop(operand);
          }))
        return op->emitOpError("cannot stand in a loop over elements");
      op->moveBefore(lowered);
      return success();
    }
    for (Value operand : llvm::make_filter_range(op->getOperands(), isBlock))
      if (!tensors.contains({operand, 0}))
        return op->emitOpError("needs blocks that are made in its own loop");
    if (auto iterate = dyn_cast<IterateOp>(op))
      return lowerIteration(iterate, lowered);

    for (field = 0; field < blockType(op->getResult(0)).getFieldCount();
         ++field) {
      SmallVector<Value> results = lowerField(op);
      if (results.empty())
        return op->emitOpError("has no lowering to sweeps");
      for (auto [block, tensor] : llvm::zip_equal(op->getResults(), results))
        tensors[{block, field}] = tensor;
    }
    return success();
  }

  LogicalResult lowerIteration(IterateOp op, scf::ForOp lowered) {
    auto tensorsOf = [&](ValueRange blocks) {
      return llvm::map_to_vector(
          blocks, [&](Value block) { return tensors.lookup({block, 0}); });
    };
    auto adopt = [&](ValueRange blocks, ValueRange values) {
      for (auto [block, tensor] : llvm::zip_equal(blocks, values))
        tensors[{block, 0}] = tensor;
    };
    SmallVector<Value> inits = tensorsOf(op.getInits());
    auto copy = IterateOp::create(builder, ValueRange(inits).getTypes(), inits,
                                  op.getLimit());
    adopt(op.getResults(), copy.getResults());
    OpBuilder::InsertionGuard guard(builder);
    adopt(op.getBody()->getArguments(),
          builder
              .createBlock(&copy.getRegion(), {}, copy.getResultTypes(),
                           SmallVector<Location>(inits.size(), op.getLoc()))
              ->getArguments());
    for (Operation &inner :
         llvm::make_early_inc_range(op.getBody()->without_terminator()))
      if (failed(lower(&inner, lowered)))
        return failure();
    SmallVector<Value> next = tensorsOf(op.getBody()->back().getOperands());
    if (llvm::is_contained(next, Value()))
      return op.emitOpError("needs blocks that are made in its own loop");
    ContinueOp::create(builder, next);
    return success();
  }

  SmallVector<Value> lowerField(Operation *op) {
    return TypeSwitch<Operation *, SmallVector<Value>>(op)
        .Case<BwdOp, ElmntBwdOp>([&](auto bwd) {
          return SmallVector{transform(current(bwd.getBlock()), bwd.getBases(),
                                       bwd.getBlock().getType(), bwd.getType(),
                                       false)};
        })
        .Case<TestOp, ElmntTestOp>([&](auto test) {
          return SmallVector{
              transform(scaled(current(test.getBlock()), test.getScaleAttr()),
                        test.getBases(), test.getType(),
                        test.getBlock().getType(), true)};
        })
        .Case<StandardDerivOp, ElmntStandardDerivOp>([&](auto deriv) {
          // Slowest direction first: that is where the transform ended.
          SmallVector<Value> results(deriv.getNumResults());
          for (int d : llvm::reverse(llvm::seq<int>(deriv.getNumResults())))
            results[d] =
                differentiate(deriv.getBlock(), deriv.getDmats(), d, false);
          return results;
        })
        .Case<TestGradOp, ElmntTestGradOp>(
            [&](auto test) { return SmallVector{testGradient(test)}; })
        .Case([&](SelectFieldOp select) {
          return SmallVector{
              tensors.at({select.getBlock(), select.getIndex()})};
        })
        .Case<PointwiseOp, AddOp, SweepOp>([&](Operation *same) {
          IRMapping mapping;
          for (Value operand : same->getOperands())
            mapping.map(operand, current(operand));
          Operation *copy = builder.clone(*same, mapping);
          for (Value result : copy->getResults())
            result.setType(tensorType(result.getType()));
          return SmallVector<Value>(copy->getResults());
        })
        .Default([](Operation *) { return SmallVector<Value>(); });
  }

  /// The tensor of the field at hand. A block of one field serves them all.
  Value current(Value value) {
    auto block = dyn_cast<BlockType>(value.getType());
    if (!block)
      return value;
    return tensors.at({value, block.getFieldCount() == 1 ? 0 : field});
  }

  Value scaled(Value tensor, FloatAttr scale) {
    if (!scale)
      return tensor;
    PointwiseGraph graph;
    algebra::Expr product = graph.mul(graph.constant(scale.getValueAsDouble()),
                                      graph.operand(tensor));
    return graph.build(builder, builder.getLoc(), tensor.getType(), product)
        .getResult(0);
  }

  Value transform(Value tensor, ValueRange bases, BlockType coefficients,
                  BlockType points, bool transposed) {
    std::vector<Stage> steps = stagesBetween(coefficients, points);
    SmallVector<RankedTensorType> types = {tensorType(coefficients)};
    for (const Stage &stage : steps)
      types.push_back(
          types[0].clone(llvm::to_vector_of<int64_t>(stage.lines.resultShape)));
    for (size_t step : llvm::seq(steps.size())) {
      size_t index = transposed ? steps.size() - 1 - step : step;
      tensor =
          buildSweep(builder, bases[steps[index].direction], steps[index].lines,
                     tensor, types[index + !transposed], transposed);
    }
    return tensor;
  }

  Value differentiate(Value block, ValueRange dmats, int direction,
                      bool transposed) {
    Value tensor = current(block);
    return buildSweep(builder, dmats[direction],
                      {{}, blockType(block).getAxis(direction), {}}, tensor,
                      tensor.getType(), transposed);
  }

  template <typename Op>
  Value testGradient(Op op) {
    SmallVector<Value> terms;
    for (auto [index, block] : llvm::enumerate(op.getBlocks())) {
      int direction = op.getDirections() ? (*op.getDirections())[index]
                                         : static_cast<int>(index);
      terms.push_back(differentiate(block, op.getDmats(), direction, true));
    }
    Value sum = buildSum(builder, terms[0].getType(), terms);
    if (op.getBases().empty())
      return sum;
    return transform(sum, op.getBases(), op.getType(),
                     blockType(op.getBlocks()[0]), true);
  }

  AccessAttr bufferAccess(BlockType type, int64_t component) {
    return AccessAttr::get(
        builder.getContext(), static_cast<int>(entryCount(type)),
        static_cast<int>(component), /*offset=*/0, /*stride=*/1,
        /*interleave=*/1, /*mappable=*/false, /*addable=*/false,
        /*order=*/nullptr);
  }

  template <typename SliceOp>
  LogicalResult checkElement(SliceOp slice) {
    if (slice.getOffsets()[0] != loop.getInductionVar())
      return slice.emitOpError("must take the element that its loop counts");
    int64_t count = slice.getBlock().getType().getElementCount();
    if (getConstantIntValue(loop.getLowerBound()).value_or(0) < 0 ||
        (ShapedType::isStatic(count) &&
         getConstantIntValue(loop.getUpperBound()).value_or(0) > count))
      return slice.emitOpError(
          "is in a loop that runs past the block's elements");
    return success();
  }

  LogicalResult load(ExtractSliceOp slice) {
    Operation *source = slice.getBlock().getDefiningOp();
    if (!isa_and_present<BlockFromMemrefOp, GatherOp>(source))
      return slice.emitOpError("needs a block that comes straight from memory");
    for (int64_t index : llvm::seq(slice.getType().getFieldCount())) {
      auto gather = dyn_cast<GatherOp>(source);
      tensors[{slice, index}] = LoadOp::create(
          builder, tensorType(slice.getType()), source->getOperand(0), element,
          gather ? gather.getAccess()
                 : bufferAccess(slice.getType(),
                                slice.getStaticOffsets()[0] + index));
    }
    return checkElement(slice);
  }

  LogicalResult storeResult(OpResult result) {
    // The last insertion of each field counts.
    SmallVector<Value> fields;
    BlockArgument carried = loop.getTiedLoopRegionIterArg(result);
    if (!loop.getTiedLoopInit(result)->get().getDefiningOp<EmptyBlockOp>())
      return loop.emitOpError("over elements must start from nir.empty_block");
    fields.resize(blockType(result).getFieldCount());
    for (Value block = loop.getTiedLoopYieldedValue(carried)->get();
         block != carried;) {
      auto insert = block.getDefiningOp<InsertSliceOp>();
      if (!insert || !tensors.contains({insert.getSlice(), 0}))
        return loop.emitOpError("must yield the blocks that it inserts into");
      if (failed(checkElement(insert)))
        return failure();
      for (int64_t index :
           llvm::seq(insert.getSlice().getType().getFieldCount()))
        if (Value &tensor = fields[insert.getStaticOffsets()[0] + index];
            !tensor)
          tensor = tensors.at({insert.getSlice(), index});
      block = insert.getBlock();
    }

    for (Operation *sink : llvm::to_vector(result.getUsers())) {
      auto scatter = dyn_cast<ScatterOp>(sink);
      if ((!scatter && !isa<MaterializeInDestinationOp>(sink)) ||
          sink->getBlock() != loop->getBlock() ||
          !isa<BlockArgument>(sink->getOperand(1)))
        return sink->emitOpError("must write a loop's result to an argument");
      for (auto [index, tensor] : llvm::enumerate(fields))
        if (tensor)
          StoreOp::create(builder, sink->getLoc(), tensor, sink->getOperand(1),
                          element,
                          scatter ? scatter.getAccess()
                                  : bufferAccess(blockType(result),
                                                 static_cast<int64_t>(index)));
      sink->erase();
    }
    return success();
  }

  scf::ForOp loop;
  ImplicitLocOpBuilder builder;
  Value element;
  /// By block and field.
  DenseMap<std::pair<Value, int64_t>, Value> tensors;
  int64_t field = 0;
};

struct LowerToSweepsPass : nir::impl::LowerToSweepsBase<LowerToSweepsPass> {
  void runOnOperation() override {
    WalkResult views = getOperation().walk([](Operation *op) -> WalkResult {
      return isView(op) ? checkUnchanged(op) : success();
    });
    if (views.wasInterrupted())
      return signalPassFailure();
    for (scf::ForOp loop : collect<scf::ForOp>(getOperation()))
      if (llvm::any_of(loop.getResultTypes(), llvm::IsaPred<BlockType>) &&
          failed(LoopLowering(loop).run()))
        return signalPassFailure();
    eraseDeadOperations(getOperation());
  }
};

} // namespace
