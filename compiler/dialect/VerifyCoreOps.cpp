// Verifies evaluations, pointwise functions, sums and sweeps.

#include "dialect/Checks.h"
#include "dialect/Pointwise.h"

#include <set>

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// Whether an element has such a derivative at the points of a rule.
static bool canEvaluate(const Evaluation &evaluation, const Rule &rule) {
  int direction = evaluation.direction, dim = dimension(rule.shape);
  if (direction == kApexResidue)
    return rule.shape == Shape::Pyr && evaluation.element.shape == Shape::Pyr &&
           evaluation.element.family == Family::Lagrange &&
           !evaluation.collocated;
  if (direction < kValue || direction > kLastDirection ||
      (isSecondDerivative(direction) ? std::ranges::max(directionsOf(direction))
                                     : direction) >= dim)
    return false;
  const Element &element = evaluation.element;
  if (element.shape != rule.shape ||
      (!isProduct(rule) &&
       (evaluation.collocated || element.family == Family::Points)))
    return false;
  return element.family != Family::Points ||
         llvm::all_of(llvm::seq(dim), [&](int d) {
           return element.degrees[d] + 1 == rule.counts[d];
         });
}

template <typename FormOp>
static LogicalResult verifyForm(FormOp op, BlockType dofs) {
  Element element = op.getElement().getValue();
  ArrayRef<int> directions = op.getDirections();
  if (directions.empty() || directions.size() != op.getValues().size() ||
      directions.front() < kValue || directions.back() > kApexResidue ||
      !llvm::is_sorted(directions, std::less_equal<>()))
    return op.emitOpError("needs one direction per block of point values, "
                          "ascending from -1");
  BlockType points = blockType(op.getValues()[0]);
  std::optional<Rule> rule =
      getRule(points, op.getNodesAttr(), op.getFaceAttr());
  if (!rule || !llvm::all_equal(op.getValues().getTypes()))
    return op.emitOpError("needs point values of one known rule");
  if (element.shape != dofs.getCell() ||
      dofs != (element.family == Family::Points ? pointsType(dofs, *rule)
                                                : dofType(dofs, element)))
    return op.emitOpError("has a block that does not hold the element's DoFs");
  for (int direction : directions)
    if (!canEvaluate({element, direction, op.getCollocated()}, *rule))
      return op.emitOpError(
          "has a direction or element that its points cannot serve");
  return verifySameFields(op, dofs, points);
}

LogicalResult EvaluateOp::verify() {
  return verifyForm(*this, getBlock().getType());
}

LogicalResult IntegrateOp::verify() { return verifyForm(*this, getType()); }

LogicalResult InverseMassOp::verify() {
  Element element = getElement().getValue();
  std::optional<Rule> rule = getRule(getVolume().getType());
  if (!rule || !canEvaluate({element}, *rule) ||
      pointCount(*rule) < dofCount(element))
    return emitOpError(
        "needs a volume at the points of a rule that serves its element");
  if (element.shape != getType().getCell() || getType().getFieldCount() != 1 ||
      entryShape(dofType(getType(), element)) != entryShape(getType()))
    return emitOpError("needs one field of the element's DoFs");
  return verifySameFields(*this, getType(), getVolume().getType());
}

LogicalResult IterateOp::verifyRegions() {
  auto next = dyn_cast_if_present<ContinueOp>(
      getBody()->empty() ? nullptr : &getBody()->back());
  if (!next || getInits().getTypes() != getResultTypes() ||
      getBody()->getArgumentTypes() != getResultTypes())
    return emitOpError("needs a region that takes its operands, and continues");
  if (getInits().empty() || variesByPoint(getInits()[0]) ||
      llvm::any_of(getResultTypes(),
                   [](Type type) { return fieldCount(type) != 1; }))
    return emitOpError("needs single fields, of which the first has one entry");
  if (failed(verifyCount(*this, "next values", next.getNumOperands(),
                         getNumResults())))
    return failure();
  for (auto [value, type] :
       llvm::zip_equal(next.getValues(), getResultTypes())) {
    if (isa<BlockArgument>(value))
      return emitOpError("must compute each next value");
    if (failed(verifyLike(*this, type, value)))
      return failure();
  }
  if (!getOps<IterateOp>().empty())
    return emitOpError("cannot hold another iteration");
  return success();
}

static LogicalResult verifyTerms(Operation *op, ValueRange coefficients,
                                 ArrayAttr terms, BlockType like) {
  if (failed(verifyCount(op, "terms", terms.size(), std::ssize(coefficients))))
    return failure();
  for (auto [coefficient, term] :
       llvm::zip(coefficients, terms.getAsRange<TermAttr>())) {
    BlockType points = blockType(coefficient);
    std::optional<Rule> rule = getRule(points, term.getNodes(), term.getFace());
    if (!rule || !canEvaluate(testOf(term), *rule) ||
        !canEvaluate(trialOf(term), *rule))
      return op->emitOpError(
          "has a term that its coefficient's points cannot serve");
    if (points.getFieldCount() != 1 || like.getFieldCount() != 1 ||
        points.getCell() != like.getCell() ||
        points.getElementCount() != like.getElementCount())
      return op->emitOpError("needs blocks of one field, on the same elements");
  }
  return success();
}

LogicalResult DiagonalOp::verify() {
  if (getTerms().empty())
    return emitOpError("has no terms");
  for (TermAttr term : getTerms().getAsRange<TermAttr>()) {
    Element element = term.getTest().getValue();
    if (term.getTest() != term.getTrial() ||
        element.shape != getType().getCell() ||
        entryShape(dofType(getType(), element)) != entryShape(getType()))
      return emitOpError(
          "needs terms that all pair its result's element with itself");
  }
  return verifyTerms(*this, getCoefficients(), getTerms(), getType());
}

LogicalResult MatrixOp::verify() {
  int64_t rows = getRows(), columns = getColumns();
  if (!hasEntriesUpTo({rows, columns}, kMaxMatrixEntries))
    return emitOpError("needs 1 to ") << kMaxMatrixEntries << " entries";

  // As (row, column, end row, end column).
  std::set<std::array<int64_t, 4>> places;
  for (TermAttr term : getTerms().getAsRange<TermAttr>()) {
    int64_t height = dofCount(term.getTest().getValue()),
            width = dofCount(term.getTrial().getValue());
    std::array<int64_t, 4> place = {term.getRow(), term.getColumn(),
                                    term.getRow() + height,
                                    term.getColumn() + width};
    auto overlaps = [&](const std::array<int64_t, 4> &other) {
      return other != place && other[0] < place[2] && place[0] < other[2] &&
             other[1] < place[3] && place[1] < other[3];
    };
    if (place[0] < 0 || place[1] < 0 || place[2] > rows || place[3] > columns ||
        height * width > kMaxEntries || llvm::any_of(places, overlaps))
      return emitOpError("has a term whose block does not fit its place");
    places.insert(place);
  }
  return verifyTerms(*this, getCoefficients(), getTerms(), getLike());
}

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
  if (entryCount(getType()) != entryCount(getTable().getType()))
    return emitOpError("must fill its result with its entries");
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
