// Verifies evaluations, pointwise functions, sums and sweeps.

#include "dialect/Checks.h"
#include "dialect/Pointwise.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

template <typename FormOp>
static LogicalResult verifyForm(FormOp op, BlockType dofs) {
  Element element = op.getElement().getValue();
  ArrayRef<int> directions = op.getDirections();
  if (directions.empty() || directions.size() != op.getValues().size() ||
      directions.front() < kValue ||
      directions.back() >= dimension(element.shape) ||
      !llvm::is_sorted(directions, std::less_equal<>()))
    return op.emitOpError("needs one direction per block of point values, "
                          "ascending from -1");
  BlockType points = blockType(op.getValues()[0]);
  std::optional<Rule> rule = getRule(points);
  if (!rule || !llvm::all_equal(op.getValues().getTypes()))
    return op.emitOpError("needs point values of one known rule");
  if (element.shape != dofs.getCell() ||
      dofs != (element.family == Family::Points ? pointsType(dofs, *rule)
                                                : dofType(dofs, element)))
    return op.emitOpError("has a block that does not hold the element's DoFs");
  return verifySameFields(op, dofs, points);
}

LogicalResult EvaluateOp::verify() {
  return verifyForm(*this, getBlock().getType());
}

LogicalResult IntegrateOp::verify() { return verifyForm(*this, getType()); }

LogicalResult PointwiseOp::verify() {
  if (getOutputs().empty())
    return emitOpError("has no results");
  Type result = getOutputs()[0].getType();
  for (Value input : getInputs()) {
    Type type = input.getType();
    if (!broadcastsTo(type, result) ||
        (fieldCount(type) != 1 && fieldCount(type) != fieldCount(result)))
      return emitOpError("cannot repeat ") << type << " to fill " << result;
    if (isa<BlockType>(result)
            ? isa<TensorType>(type) && !input.getDefiningOp<PointTableOp>()
            : isa<BlockType>(type))
      return emitOpError("mixes blocks and tensors that are no point tables");
  }
  if (getAlgorithm() && getAlgorithm() != "points" && getAlgorithm() != "modes")
    return emitOpError(R"(knows the algorithms "points" and "modes")");
  return verifyLike(*this, result, getOutputs());
}

LogicalResult PointwiseOp::verifyRegions() {
  mlir::Block &body = getRegion().front();
  auto isF64 = [](Type type) { return type.isF64(); };
  if (body.getNumArguments() != getNumOperands() ||
      !llvm::all_of(body.getArgumentTypes(), isF64))
    return emitOpError("needs one f64 argument per operand");
  if (!isa<YieldOp>(body.back()) ||
      body.back().getNumOperands() != getNumResults())
    return emitOpError("must yield one value per result");
  for (Operation &op : body.without_terminator())
    if (!isScalarOperation(&op))
      return op.emitOpError("is not allowed in a pointwise function");
  return success();
}

LogicalResult PointTableOp::verify() {
  int64_t count = entryCount(getTable().getType());
  if (entryCount(getType()) != count ||
      !llvm::is_contained(getType().getShape(), count))
    return emitOpError("must lay its entries along one axis");
  return success();
}

LogicalResult AddOp::verify() {
  if (getBlocks().empty())
    return emitOpError("has no operands");
  return verifyLike(*this, getType(), getBlocks());
}

/// Whether the lines of a group write no entry twice, given that they fit.
static bool writesEachEntryOnce(LinesAttr lines, bool transposed,
                                int64_t size) {
  ArrayRef<int> targets = transposed ? lines.getIn() : lines.getOut();
  int step = transposed ? lines.getInStep() : lines.getOutStep();
  BitVector written(size);
  for (int line : llvm::seq(lines.getCount()))
    for (int first : targets) {
      if (written.test(first + line * step))
        return false;
      written.set(first + line * step);
    }
  return true;
}

LogicalResult SweepOp::verify() {
  if (failed(verifySameFields(*this, getInput().getType(), getType())) ||
      (getInit() && failed(verifyLike(*this, getType(), getInit()))))
    return failure();
  if (getAxis().has_value() == getGroups().has_value())
    return emitOpError("needs either an axis or a list of lines");

  Type from = getInput().getType(), to = getType();
  if (getTransposed())
    std::swap(from, to);
  int64_t rows = getTable().getType().getDimSize(0);
  int64_t columns = getTable().getType().getDimSize(1);
  if (std::optional<uint32_t> axis = getAxis()) {
    SmallVector<int64_t> shape = entryShape(from);
    if (*axis >= shape.size() || std::exchange(shape[*axis], rows) != columns ||
        shape != entryShape(to))
      return emitOpError("has extents that do not fit its table and axis");
    return success();
  }
  for (LinesAttr lines : getGroupsAttr().getAsRange<LinesAttr>()) {
    if (lines.getCount() < 1 || lines.getIn().empty() ||
        lines.getOut().size() != rows ||
        lines.getIn().size() != lines.getColumns().size() ||
        !liesWithin(lines.getColumns(), 1, 0, columns) ||
        !liesWithin(lines.getIn(), lines.getCount(), lines.getInStep(),
                    entryCount(from)) ||
        !liesWithin(lines.getOut(), lines.getCount(), lines.getOutStep(),
                    entryCount(to)))
      return emitOpError("has lines that do not fit its table and extents");
    if (!writesEachEntryOnce(lines, getTransposed(), entryCount(getType())))
      return emitOpError("has a group of lines that write the same entry");
  }
  return success();
}
