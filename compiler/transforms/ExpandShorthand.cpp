// Expands shorthand into evaluations, a pointwise function, and transposes.

#include "dialect/Tables.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

namespace nekc::nir {
#define GEN_PASS_DEF_EXPANDSHORTHAND
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;

namespace {

using Values = SmallVector<Value>;
using Vector = SmallVector<Expr>;

/// Each `expand` gives the values that replace one operation.
class Expander {
public:
  explicit Expander(Operation *op) : builder(op->getLoc(), op) {}

  Values expand(ElmntApplyJwOp op) {
    points = blockType(op.getResult(0));
    return build(times(measure(op), operands(op.getBlocks())));
  }

  Values expand(ElmntDerivMetricOp op) {
    points = blockType(op.getResult(0));
    return build(metric(op, operands(op.getBlocks())));
  }

  Values expand(HelmholtzOp op) {
    Value values = transform(op);
    Expr weight = measure(op);
    Vector roots = times(weight, metric(op, gradient(values, op.getDmats())));
    roots.push_back(graph.mul(weight, graph.operand(values)));
    Values fluxes = build(roots);
    Value mass = test(op, fluxes.pop_back_val());
    return {AddOp::create(builder, op.getType(),
                          ValueRange{mass, testGrad(op, fluxes)})};
  }

  Values expand(MassOp op) { return {weighAndTest(op, transform(op))}; }

  Values expand(IProductOp op) {
    points = op.getBlock().getType();
    return {weighAndTest(op, op.getBlock())};
  }

  Values expand(IProductDerivOp op) {
    points = blockType(op.getBlocks()[0]);
    Vector fluxes =
        toReference(entries(op.getFactors()), operands(op.getBlocks()));
    return {testGrad(op, build(times(measure(op), fluxes)))};
  }

  Values expand(PhysDerivOp op) {
    points = blockType(op.getResult(0));
    return build(toPhysical(entries(op.getFactors()),
                            gradient(op.getBlock(), op.getDmats())));
  }

private:
  Values build(ArrayRef<Expr> roots) {
    return graph.build(builder, builder.getLoc(), points, roots).getOutputs();
  }

  Vector operands(ValueRange values) {
    return llvm::map_to_vector(
        values, [&](Value value) { return graph.operand(value); });
  }

  /// The numbers of a vector, or the fields of a block.
  Vector entries(Value source) {
    Values values;
    if (auto block = dyn_cast<BlockType>(source.getType())) {
      for (int field = 0; field < block.getFieldCount(); ++field)
        values.push_back(SelectFieldOp::create(builder, block.withField(field),
                                               source, field));
      return operands(values);
    }
    for (int64_t index : llvm::seq(entryCount(source.getType())))
      values.push_back(tensor::ExtractOp::create(
          builder, source,
          Value(arith::ConstantIndexOp::create(builder, index))));
    return operands(values);
  }

  Vector times(Expr factor, ArrayRef<Expr> vector) {
    return llvm::map_to_vector(
        vector, [&](Expr entry) { return graph.mul(factor, entry); });
  }

  Vector multiply(function_ref<Expr(size_t, size_t)> matrix,
                  ArrayRef<Expr> vector) {
    Vector product(vector.size(), graph.constant(0));
    for (size_t i : llvm::seq(vector.size()))
      for (size_t j : llvm::seq(vector.size()))
        product[i] = graph.add(product[i], graph.mul(matrix(i, j), vector[j]));
    return product;
  }

  Vector toPhysical(ArrayRef<Expr> factors, ArrayRef<Expr> vector) {
    return multiply(
        [&](size_t i, size_t j) { return factors[i * vector.size() + j]; },
        vector);
  }

  Vector toReference(ArrayRef<Expr> factors, ArrayRef<Expr> vector) {
    return multiply(
        [&](size_t j, size_t i) { return factors[i * vector.size() + j]; },
        vector);
  }

  template <typename Op>
  Vector metric(Op op, ArrayRef<Expr> derivatives) {
    Vector factors = entries(op.getFactors());
    Vector flux = toPhysical(factors, derivatives);
    if (op.getDiffusion()) {
      Vector packed = entries(op.getDiffusion());
      flux = multiply(
          [&](size_t i, size_t j) {
            auto [row, column] = std::minmax(i, j);
            return packed[column * (column + 1) / 2 + row];
          },
          flux);
    }
    return toReference(factors, flux);
  }

  template <typename Op>
  Expr measure(Op op) {
    Expr product = graph.operand(op.getJac());
    for (int direction : llvm::reverse(llvm::seq(points.getRank())))
      product =
          graph.mul(product, graph.operand(buildPointTable(
                                 builder, op.getWeights()[direction], points,
                                 direction, /*areWeights=*/true)));
    return product;
  }

  template <typename Op>
  Value transform(Op op) {
    points = pointsType(op.getBlock().getType(), op.getBases());
    return BwdOp::create(builder, points, op.getBlock(), op.getBases());
  }

  Vector gradient(Value values, ValueRange dmats) {
    return operands(
        StandardDerivOp::create(
            builder, SmallVector<Type>(dmats.size(), points), values, dmats)
            .getDerivatives());
  }

  template <typename Op>
  Value test(Op op, Value values) {
    return TestOp::create(builder, op.getType(), values, op.getBases(),
                          op.getScaleAttr());
  }

  template <typename Op>
  Value weighAndTest(Op op, Value values) {
    return test(op, build(graph.mul(measure(op), graph.operand(values)))[0]);
  }

  template <typename Op>
  Value testGrad(Op op, ValueRange fluxes) {
    return TestGradOp::create(builder, op.getType(), fluxes, op.getDmats(),
                              op.getBases(), nullptr);
  }

  ImplicitLocOpBuilder builder;
  PointwiseGraph graph;
  BlockType points;
};

struct ExpandShorthandPass
    : nir::impl::ExpandShorthandBase<ExpandShorthandPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *candidate) {
      TypeSwitch<Operation *>(candidate)
          .Case<ElmntApplyJwOp, ElmntDerivMetricOp, HelmholtzOp, MassOp,
                IProductOp, IProductDerivOp, PhysDerivOp>([](auto op) {
            op->replaceAllUsesWith(Expander(op).expand(op));
            op.erase();
          });
    });
  }
};

} // namespace
