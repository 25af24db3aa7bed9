// Multiplies the last tables of a result into the tables before them.

#include "dialect/Tables.h"
#include "transforms/LinePlan.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

namespace nekc::nir {
#define GEN_PASS_DEF_FOLDSWEEPS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

/// Products of larger tables take longer to form than they can save.
static constexpr int64_t kMaxFoldedRows = 256;

/// The matrix of a sweep along an axis, if it is constant.
static std::optional<Table> matrixOf(SweepOp sweep) {
  std::optional<Table> table = sweep && sweep.getAxis()
                                   ? getConstantTable(sweep.getTable())
                                   : std::nullopt;
  if (table && sweep.getTransposed())
    return transposed(*table);
  return table;
}

/// What is only the rounding error of its terms is zero.
static Table multiply(const Table &a, const Table &b) {
  Table product(a.rows, b.columns);
  for (int row : llvm::seq(a.rows))
    for (int column : llvm::seq(b.columns)) {
      long double sum = 0, size = 0;
      for (int k : llvm::seq(a.columns)) {
        long double term = static_cast<long double>(a(row, k)) * b(k, column);
        sum += term;
        size += std::abs(term);
      }
      if (std::abs(sum) > 2 * std::numeric_limits<double>::epsilon() * size)
        product(row, column) = static_cast<double>(sum);
    }
  return product;
}

namespace {

/// Moves a square matrix along one axis into the sweeps and sums before it.
class Folder {
public:
  Folder(SweepOp sweep, Table matrix)
      : builder(sweep.getLoc(), sweep), matrix(std::move(matrix)),
        axis(sweep.getAxis().value()) {}

  /// The instructions of applying the matrix to a value as it is.
  int64_t costAt(Value value) const { return costOf(matrix, value); }

  /// The least that applying it adds, wherever that is done.
  int64_t cost(Value value) {
    if (auto known = costs.find(value); known != costs.end())
      return known->second;
    int64_t least = std::min(costAt(value), costInside(value));
    costs[value] = least;
    return least;
  }

  Value apply(Value value) {
    if (cost(value) == costAt(value)) {
      builder.setInsertionPointAfterValue(value);
      return create(matrix, value, Value(), value.getType());
    }
    if (auto add = value.getDefiningOp<AddOp>()) {
      auto terms = llvm::map_to_vector(add.getBlocks(),
                                       [&](Value term) { return apply(term); });
      builder.setInsertionPoint(add);
      return AddOp::create(builder, add.getType(), terms);
    }
    auto sweep = value.getDefiningOp<SweepOp>();
    Value init = sweep.getInit() ? apply(sweep.getInit()) : Value();
    if (sweep.getAxis() == axis) {
      builder.setInsertionPoint(sweep);
      return create(productWith(sweep), sweep.getInput(), init,
                    sweep.getType());
    }
    Value input = apply(sweep.getInput());
    builder.setInsertionPoint(sweep);
    return SweepOp::create(builder, sweep.getType(), sweep.getTable(), input,
                           init, sweep.getTransposedAttr(), sweep.getAxisAttr(),
                           ArrayAttr());
  }

private:
  int64_t costOf(const Table &table, Value result) const {
    auto shape = llvm::to_vector_of<int>(entryShape(result.getType()));
    return estimateCost(Sweep{
        table, {{shape.begin(), shape.end()}, static_cast<int>(axis), {}}});
  }

  int64_t costInside(Value value) {
    Operation *op = value.hasOneUse() ? value.getDefiningOp() : nullptr;
    int64_t sum = 0;
    if (auto add = dyn_cast_if_present<AddOp>(op)) {
      for (Value term : add.getBlocks())
        sum += cost(term);
      return sum;
    }
    auto sweep = dyn_cast_if_present<SweepOp>(op);
    std::optional<Table> own = matrixOf(sweep);
    if (!own)
      return costAt(value);
    if (sweep.getInit())
      sum += cost(sweep.getInit());
    return sum + (sweep.getAxis() == axis
                      ? costOf(productWith(sweep), value) - costOf(*own, value)
                      : cost(sweep.getInput()));
  }

  Table productWith(SweepOp sweep) const {
    return multiply(matrix, matrixOf(sweep).value());
  }

  Value create(const Table &table, Value input, Value init, Type type) {
    auto top = ImplicitLocOpBuilder::atBlockBegin(
        builder.getLoc(),
        &input.getParentRegion()->getParentOfType<func::FuncOp>().front());
    return SweepOp::create(
        builder, type, buildTable(top, table), input, init, UnitAttr(),
        builder.getI32IntegerAttr(static_cast<int>(axis)), ArrayAttr());
  }

  ImplicitLocOpBuilder builder;
  Table matrix;
  uint32_t axis;
  DenseMap<Value, int64_t> costs;
};

struct FoldSweepsPass : nir::impl::FoldSweepsBase<FoldSweepsPass> {
  void runOnOperation() override {
    if (getOperation()->hasAttr(kKeepsOrderAttr))
      return;
    for (StoreOp store : collect<StoreOp>(getOperation())) {
      // The square sweeps that it ends in, one along each axis at most.
      SmallVector<SweepOp> last;
      for (auto sweep = store.getValue().getDefiningOp<SweepOp>();
           sweep && sweep.getAxis() && !sweep.getInit() && sweep->hasOneUse() &&
           sweep.getInput().getType() == sweep.getType() &&
           llvm::none_of(last,
                         [&](SweepOp other) {
                           return other.getAxis() == sweep.getAxis();
                         });
           sweep = sweep.getInput().getDefiningOp<SweepOp>())
        last.push_back(sweep);
      for (SweepOp sweep : llvm::reverse(last))
        fold(sweep);
    }
  }

  static void fold(SweepOp sweep) {
    if (sweep.getTable().getType().getDimSize(0) > kMaxFoldedRows)
      return;
    std::optional<Table> matrix = matrixOf(sweep);
    if (!matrix)
      return;
    Folder folder(sweep, std::move(*matrix));
    if (folder.cost(sweep.getInput()) == folder.costAt(sweep.getInput()))
      return;
    sweep.replaceAllUsesWith(folder.apply(sweep.getInput()));
    // What it replaced would count as a second use.
    eraseDeadOperations(sweep->getParentOp());
  }
};

} // namespace
