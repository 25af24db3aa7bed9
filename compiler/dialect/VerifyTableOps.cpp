// Verifies the operations that take a table per direction, and the shorthand.

#include "dialect/Checks.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// One table per direction, each of the shape that `expected` gives.
static LogicalResult
verifyTables(Operation *op, StringRef key, ValueRange tables, BlockType points,
             function_ref<SmallVector<int64_t>(int, int64_t)> expected) {
  int dim = dimension(points.getCell());
  if (points.getRank() != dim ||
      llvm::any_of(points.getKinds(), isHierarchical))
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
  auto counts = llvm::map_to_vector(op.getBases(), [](Value table) {
    return entryShape(table.getType())[0];
  });
  if (!hasEntriesUpTo(counts, kMaxEntries))
    return op.emitOpError("has Bases for more than ")
           << kMaxEntries << " points";
  if (op.getType().getKinds() != block.getKinds())
    return op.emitOpError("must give coefficients of the Basis that it takes");
  BlockType points = pointsType(block, op.getBases());
  if (failed(verifyBases(op, op.getBases(), block, points)) ||
      failed(verifyLike(op, block, op.getResult())) ||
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
