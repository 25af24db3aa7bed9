#include "dialect/Tables.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

static Value buildConstant(ImplicitLocOpBuilder &builder,
                           ArrayRef<int64_t> shape, ArrayRef<double> values) {
  auto type = RankedTensorType::get(shape, builder.getF64Type());
  return arith::ConstantOp::create(builder,
                                   DenseElementsAttr::get(type, values));
}

Value nir::buildTable(ImplicitLocOpBuilder &builder, const Table &table) {
  return buildConstant(builder, {table.rows, table.columns}, table.values);
}

std::optional<Table> nir::getConstantTable(Value table) {
  DenseElementsAttr entries;
  if (!matchPattern(table, m_Constant(&entries)))
    return std::nullopt;
  int64_t rows = entries.getType().getDimSize(0);
  Table result(static_cast<int>(rows), static_cast<int>(entries.size() / rows));
  llvm::copy(entries.getValues<double>(), result.values.begin());
  return result;
}

Value nir::buildPointTable(ImplicitLocOpBuilder &builder, Value vector,
                           BlockType points, int direction, bool areWeights) {
  SmallVector<int64_t> shape(points.getRank(), 1);
  shape[points.getAxis(direction)] = points.getExtents()[direction];
  return PointTableOp::create(
      builder, RankedTensorType::get(shape, points.getElementType()), vector,
      areWeights);
}

Value nir::buildPointTable(ImplicitLocOpBuilder &builder,
                           ArrayRef<double> values, BlockType points,
                           int direction, bool areWeights) {
  return buildPointTable(builder,
                         buildConstant(builder, std::ssize(values), values),
                         points, direction, areWeights);
}

Value nir::buildPointTable(ImplicitLocOpBuilder &builder,
                           ArrayRef<double> values, ArrayRef<int64_t> shape) {
  return PointTableOp::create(
      builder, RankedTensorType::get(shape, builder.getF64Type()),
      buildConstant(builder, std::ssize(values), values));
}

std::vector<std::vector<double>> nir::weightFactors(const Rule &rule) {
  if (!isProduct(rule))
    return {pointWeights(rule)};
  std::vector<std::vector<double>> factors;
  for (int direction : llvm::reverse(llvm::seq(dimension(rule.shape))))
    factors.push_back(weights(rule, direction));
  return factors;
}

SmallVector<Value> nir::buildWeights(ImplicitLocOpBuilder &builder,
                                     const Rule &rule, BlockType points) {
  if (!isProduct(rule)) {
    Value weights =
        buildPointTable(builder, pointWeights(rule), points.getEntryShape());
    weights.getDefiningOp<PointTableOp>().setWeights(true);
    return {weights};
  }
  SmallVector<Value> tables;
  int direction = points.getRank();
  for (const std::vector<double> &factor : weightFactors(rule))
    tables.push_back(buildPointTable(builder, factor, points, --direction,
                                     /*areWeights=*/true));
  return tables;
}

Value nir::buildSweep(ImplicitLocOpBuilder &builder, Value table,
                      const Lines &lines, Value input, Type result,
                      bool transposed) {
  SmallVector<Attribute> groups;
  for (const LineGroup &group : lines.groups)
    groups.push_back(LinesAttr::get(builder.getContext(),
                                    builder.getDenseI32ArrayAttr(group.columns),
                                    builder.getDenseI32ArrayAttr(group.in),
                                    builder.getDenseI32ArrayAttr(group.out),
                                    group.count, group.inStep, group.outStep));
  return SweepOp::create(
      builder, result, table, input, Value(), transposed,
      groups.empty() ? builder.getI32IntegerAttr(lines.axis) : IntegerAttr(),
      groups.empty() ? ArrayAttr() : builder.getArrayAttr(groups));
}

Value nir::buildChain(ImplicitLocOpBuilder &builder, ArrayRef<Sweep> chain,
                      Value input, BlockType result, bool transposed) {
  size_t count = chain.size();
  for (size_t step : llvm::seq(count)) {
    size_t index = transposed ? count - 1 - step : step;
    BlockType type = result;
    if (step + 1 < count)
      type = arrayType(result, chain[index - transposed].lines.resultShape);
    input = buildSweep(builder, buildTable(builder, chain[index].table),
                       chain[index].lines, input, type, transposed);
  }
  return input;
}
