// What operations require beyond their operands' kinds of type.

#include "dialect/Nir.h"
#include "dialect/Pointwise.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

//===----------------------------------------------------------------------===//
// Shared checks
//===----------------------------------------------------------------------===//

static SmallVector<BlockType> blocksOf(Operation *op) {
  SmallVector<BlockType> blocks;
  for (TypeRange types :
       {TypeRange(op->getOperands()), TypeRange(op->getResults())})
    for (Type type : types)
      if (auto block = dyn_cast<BlockType>(type))
        blocks.push_back(block);
  return blocks;
}

LogicalResult nir::verifyOnOneElement(Operation *op) {
  for (BlockType block : blocksOf(op))
    if (block.getElementCount() != 1)
      return op->emitOpError("works on blocks of one element");
  return success();
}

static LogicalResult verifySameElements(Operation *op) {
  SmallVector<BlockType> blocks = blocksOf(op);
  for (BlockType block : blocks) {
    BlockType first = blocks.front();
    if (block.getCell() != first.getCell() ||
        block.getElementCount() != first.getElementCount())
      return op->emitOpError(
          "has blocks that differ in shape or element count");
    if (block.getRank() == first.getRank() &&
        block.getLayout() != first.getLayout())
      return op->emitOpError("has blocks that differ in Layout");
  }
  return success();
}

static int64_t fieldCount(Type type) {
  auto block = dyn_cast<BlockType>(type);
  return block ? block.getFieldCount() : 1;
}

static LogicalResult verifySameFields(Operation *op, Type a, Type b) {
  if (isa<BlockType>(a) != isa<BlockType>(b))
    return op->emitOpError("mixes blocks and tensors");
  if (fieldCount(a) != fieldCount(b))
    return op->emitOpError("has blocks that differ in their number of fields");
  return verifySameElements(op);
}

/// All of `values` have the fields and entries of `type`.
static LogicalResult verifyLike(Operation *op, Type type, ValueRange values) {
  for (Value value : values) {
    if (entryShape(value.getType()) != entryShape(type))
      return op->emitOpError("expects the extents of ")
             << type << ", not " << value.getType();
    if (failed(verifySameFields(op, type, value.getType())))
      return failure();
  }
  return success();
}

static LogicalResult verifyCount(Operation *op, StringRef what, size_t count,
                                 int64_t expected) {
  if (static_cast<int64_t>(count) == expected)
    return success();
  return op->emitOpError("expects ")
         << expected << " " << what << ", not " << count;
}

/// One table per direction, each of the shape that `expected` gives.
static LogicalResult
verifyTables(Operation *op, StringRef key, ValueRange tables, BlockType points,
             function_ref<SmallVector<int64_t>(int, int64_t)> expected) {
  int dim = dimension(points.getCell());
  if (points.getRank() != dim ||
      (!isTensor(points.getCell()) && points.getModes()))
    return op->emitOpError("expects point values in each direction, not ")
           << points;
  if (failed(verifyCount(op, key, tables.size(), dim)))
    return failure();
  for (int direction : llvm::seq(dim)) {
    auto type = cast<RankedTensorType>(tables[direction].getType());
    Type wanted =
        type.clone(expected(direction, points.getExtents()[direction]));
    if (type != wanted)
      return op->emitOpError("expects ")
             << key << " of type " << wanted << " in direction " << direction;
  }
  return success();
}

static LogicalResult verifyBases(Operation *op, ValueRange bases,
                                 BlockType coefficients, BlockType points) {
  std::optional<ModeSet> modes = coefficients.getModes();
  if (!modes || coefficients.holdsPoints())
    return op->emitOpError("expects coefficients of a product basis, not ")
           << coefficients;
  if (failed(verifySameFields(op, coefficients, points)))
    return failure();
  return verifyTables(
      op, "Bases", bases, points, [&](int direction, int64_t n) {
        return SmallVector<int64_t>{n, tableColumns(*modes, direction)};
      });
}

static LogicalResult verifyDMats(Operation *op, ValueRange dmats,
                                 BlockType points) {
  return verifyTables(op, "DMats", dmats, points, [](int, int64_t n) {
    return SmallVector<int64_t>{n, n};
  });
}

static bool broadcastsTo(Type operand, Type result) {
  if (entryCount(operand) == 1)
    return true;
  SmallVector<int64_t> from = entryShape(operand), to = entryShape(result);
  return llvm::equal(from, to,
                     [](int64_t a, int64_t b) { return a == 1 || a == b; });
}

//===----------------------------------------------------------------------===//
// Memory
//===----------------------------------------------------------------------===//

static LogicalResult verifyBuffer(Operation *op, MemRefType buffer,
                                  BlockType block) {
  auto wanted = MemRefType::get(
      {block.getFieldCount(), block.getElementCount(), entryCount(block)},
      block.getElementType());
  if (buffer != wanted)
    return op->emitOpError("expects a buffer of type ") << wanted;
  return success();
}

LogicalResult BlockFromMemrefOp::verify() {
  return verifyBuffer(*this, getData().getType(), getType());
}

LogicalResult MaterializeInDestinationOp::verify() {
  for (Operation *user : getDest().getUsers())
    if (user != *this && !isa<memref::DimOp>(user))
      return emitOpError("must be the only use of its restrict destination");
  return verifyBuffer(*this, getDest().getType(), getBlock().getType());
}

static LogicalResult verifyAccess(Operation *op, AccessAttr access,
                                  Type entries, Type memory) {
  int64_t last =
      access.getOffset() + (entryCount(entries) - 1) * access.getStride();
  if (access.getOffset() < 0 || access.getStride() < 1 ||
      access.getComponent() < 0 || access.getInterleave() < 0 ||
      last >= access.getRecord())
    return op->emitOpError("reaches outside the element's record");
  if (fieldCount(entries) != 1)
    return op->emitOpError("moves one field");
  auto buffer = dyn_cast<MemRefType>(memory);
  if (buffer && (!buffer.getLayout().isIdentity() || access.getMappable() ||
                 access.getAddable() || access.getInterleave() != 1 ||
                 access.getComponent() >= buffer.getDimSize(0) ||
                 access.getRecord() != buffer.getDimSize(2)))
    return op->emitOpError("needs a plain [field][element][entry] buffer");
  return success();
}

LogicalResult GatherOp::verify() {
  return verifyAccess(*this, getAccess(), getType(), getArray().getType());
}

LogicalResult ScatterOp::verify() {
  return verifyAccess(*this, getAccess(), getBlock().getType(),
                      getArray().getType());
}

LogicalResult LoadOp::verify() {
  return verifyAccess(*this, getAccess(), getType(), getMemory().getType());
}

LogicalResult StoreOp::verify() {
  return verifyAccess(*this, getAccess(), getValue().getType(),
                      getMemory().getType());
}

LogicalResult SelectFieldOp::verify() {
  BlockType block = getBlock().getType();
  if (getIndex() >= block.getFieldCount())
    return emitOpError("selects a field that the block does not have");
  return verifyLike(*this, block.withField(static_cast<int>(getIndex())),
                    getResult());
}

template <typename SliceOp>
static LogicalResult verifySlice(SliceOp op, BlockType slice) {
  BlockType block = op.getBlock().getType();
  ArrayRef<int64_t> offsets = op.getStaticOffsets();
  auto allAre = [](ArrayRef<int64_t> values, int64_t expected) {
    return llvm::count(values, expected) == std::ssize(values);
  };
  if (op.getSizes() != slice.getSizes() ||
      offsets.size() != block.getSizes().size() ||
      op.getStrides().size() != offsets.size())
    return op.emitOpError("needs offsets, sizes and strides that follow Size");
  if (slice.getElementCount() != 1 || slice.getCell() != block.getCell() ||
      slice.getKinds() != block.getKinds() ||
      slice.getExtents() != block.getExtents() ||
      slice.getLayout() != block.getLayout() ||
      !allAre(offsets.drop_front(2), 0) || !allAre(op.getStrides(), 1))
    return op.emitOpError("must cover one whole element");
  if (op.getOffsets().size() != 1 || ShapedType::isStatic(offsets[1]))
    return op.emitOpError("takes the element, and only that, as a value");
  if (offsets[0] < 0 ||
      offsets[0] > block.getFieldCount() - slice.getFieldCount())
    return op.emitOpError("covers fields that the block does not have");
  return success();
}

LogicalResult ExtractSliceOp::verify() { return verifySlice(*this, getType()); }

LogicalResult InsertSliceOp::verify() {
  return verifySlice(*this, getSlice().getType());
}

//===----------------------------------------------------------------------===//
// Core
//===----------------------------------------------------------------------===//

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
    return emitOpError("knows the algorithms \"points\" and \"modes\"");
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

static bool liesWithin(ArrayRef<int> indices, int64_t lines, int64_t step,
                       int64_t size) {
  return llvm::all_of(indices, [&](int64_t first) {
    int64_t last = first + (lines - 1) * step;
    return std::min(first, last) >= 0 && std::max(first, last) < size;
  });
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
  for (LinesAttr lines : getGroupsAttr().getAsRange<LinesAttr>())
    if (lines.getCount() < 1 || lines.getOut().size() != rows ||
        lines.getIn().size() != lines.getColumns().size() ||
        !liesWithin(lines.getColumns(), 1, 0, columns) ||
        !liesWithin(lines.getIn(), lines.getCount(), lines.getInStep(),
                    entryCount(from)) ||
        !liesWithin(lines.getOut(), lines.getCount(), lines.getOutStep(),
                    entryCount(to)))
      return emitOpError("has lines that do not fit its table and extents");
  return success();
}

template <typename Op>
static LogicalResult verifyBwd(Op op) {
  return verifyBases(op, op.getBases(), op.getBlock().getType(), op.getType());
}

template <typename Op>
static LogicalResult verifyTest(Op op) {
  return verifyBases(op, op.getBases(), op.getType(), op.getBlock().getType());
}

template <typename Op>
static LogicalResult verifyDerivative(Op op) {
  BlockType points = op.getBlock().getType();
  return failure(failed(verifyDMats(op, op.getDmats(), points)) ||
                 failed(verifyCount(op, "results", op->getNumResults(),
                                    points.getRank())) ||
                 failed(verifyLike(op, points, op.getDerivatives())));
}

/// `count` alike blocks of point values; by default one per direction.
static FailureOr<BlockType> verifyAlike(Operation *op, ValueRange blocks,
                                        std::optional<int64_t> count = {}) {
  if (blocks.empty())
    return op->emitOpError("has no Blocks");
  BlockType points = blockType(blocks[0]);
  if (failed(verifyCount(op, "Blocks", blocks.size(),
                         count.value_or(dimension(points.getCell())))) ||
      failed(verifyLike(op, points, blocks)))
    return failure();
  return points;
}

template <typename Op>
static LogicalResult verifyTestGrad(Op op,
                                    std::optional<ArrayRef<int>> listed) {
  FailureOr<BlockType> points = verifyAlike(
      op, op.getBlocks(),
      listed ? std::optional<int64_t>(listed->size()) : std::nullopt);
  if (failed(points) || failed(verifyDMats(op, op.getDmats(), *points)))
    return failure();
  if (listed && !liesWithin(*listed, 1, 0, points->getRank()))
    return op.emitOpError("lists a direction that the shape does not have");
  if (op.getBases().empty())
    return verifyLike(op, *points, op.getResult());
  return verifyBases(op, op.getBases(), op.getType(), *points);
}

LogicalResult BwdOp::verify() { return verifyBwd(*this); }
LogicalResult ElmntBwdOp::verify() { return verifyBwd(*this); }
LogicalResult TestOp::verify() { return verifyTest(*this); }
LogicalResult ElmntTestOp::verify() { return verifyTest(*this); }
LogicalResult StandardDerivOp::verify() { return verifyDerivative(*this); }
LogicalResult ElmntStandardDerivOp::verify() { return verifyDerivative(*this); }

LogicalResult TestGradOp::verify() {
  return verifyTestGrad(*this, getDirections());
}

LogicalResult ElmntTestGradOp::verify() {
  return verifyTestGrad(*this, getDirections());
}

//===----------------------------------------------------------------------===//
// Shorthand
//===----------------------------------------------------------------------===//

template <typename Op>
static LogicalResult verifyMeasure(Op op, BlockType points) {
  BlockType jac = op.getJac().getType();
  if (jac.getFieldCount() != 1 || !broadcastsTo(jac, points))
    return op.emitOpError("expects Jac to hold one value per element or point");
  return verifyTables(op, "Weights", op.getWeights(), points,
                      [](int, int64_t n) { return SmallVector<int64_t>{n}; });
}

static LogicalResult verifyMetric(Operation *op, BlockType points, Type factors,
                                  Value diffusion = {}) {
  int64_t dim = dimension(points.getCell());
  auto block = dyn_cast<BlockType>(factors);
  if (block && !broadcastsTo(block, points))
    return op->emitOpError("expects Factors per element or per point");
  if (!isTensor(points.getCell()) &&
      !(block && entryShape(block) == entryShape(points)))
    return op->emitOpError("needs Factors per point on a collapsed shape");
  return failure(
      failed(verifyCount(op, "Factors",
                         block ? block.getFieldCount() : entryCount(factors),
                         dim * dim)) ||
      (diffusion &&
       failed(verifyCount(op, "DiffCoeffs", entryCount(diffusion.getType()),
                          dim * (dim + 1) / 2))));
}

/// For an operation from coefficients to coefficients: its points.
template <typename Op>
static FailureOr<BlockType> verifyRoundTrip(Op op) {
  BlockType block = op.getBlock().getType();
  if (failed(verifyCount(op, "Bases", op.getBases().size(),
                         dimension(block.getCell()))))
    return failure();
  BlockType points = pointsType(block, op.getBases());
  if (failed(verifyBases(op, op.getBases(), block, points)) ||
      failed(verifyBases(op, op.getBases(), op.getType(), points)) ||
      failed(verifyMeasure(op, points)))
    return failure();
  return points;
}

LogicalResult ElmntApplyJwOp::verify() {
  FailureOr<BlockType> points =
      verifyAlike(*this, getBlocks(), getNumResults());
  return failure(failed(points) || failed(verifyMeasure(*this, *points)) ||
                 failed(verifyLike(*this, *points, getResults())));
}

LogicalResult ElmntDerivMetricOp::verify() {
  FailureOr<BlockType> points = verifyAlike(*this, getBlocks());
  return failure(failed(points) ||
                 failed(verifyCount(*this, "results", getNumResults(),
                                    std::ssize(getBlocks()))) ||
                 failed(verifyLike(*this, *points, getResults())) ||
                 failed(verifyMetric(*this, *points, getFactors().getType(),
                                     getDiffusion())));
}

LogicalResult HelmholtzOp::verify() {
  FailureOr<BlockType> points = verifyRoundTrip(*this);
  return failure(failed(points) ||
                 failed(verifyDMats(*this, getDmats(), *points)) ||
                 failed(verifyMetric(*this, *points, getFactors().getType(),
                                     getDiffusion())));
}

LogicalResult MassOp::verify() { return verifyRoundTrip(*this); }

LogicalResult IProductOp::verify() {
  return failure(failed(verifyTest(*this)) ||
                 failed(verifyMeasure(*this, getBlock().getType())));
}

LogicalResult IProductDerivOp::verify() {
  if (failed(verifyTestGrad(*this, std::nullopt)))
    return failure();
  BlockType points = blockType(getBlocks()[0]);
  return failure(failed(verifyMeasure(*this, points)) ||
                 failed(verifyMetric(*this, points, getFactors().getType())));
}

LogicalResult PhysDerivOp::verify() {
  return failure(failed(verifyDerivative(*this)) ||
                 failed(verifyMetric(*this, getBlock().getType(),
                                     getFactors().getType())));
}
