// Expands nir.evaluate and nir.integrate into transforms with constant tables.

#include "dialect/Tables.h"
#include "transforms/ModalForm.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "llvm/ADT/MapVector.h"

namespace nekc::nir {
#define GEN_PASS_DEF_EXPANDEVALUATIONS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;

//===----------------------------------------------------------------------===//
// Modes
//===----------------------------------------------------------------------===//

/// Applies a chain to modes, or its transpose. On tensor cells it begins with
/// a backward transform.
static Value buildModalChain(ImplicitLocOpBuilder &builder,
                             ArrayRef<Sweep> chain, Value input,
                             BlockType result, bool transposed) {
  BlockType dofs = transposed ? result : blockType(input);
  if (!isTensor(dofs.getCell()) || !dofs.getModes())
    return buildChain(builder, chain, input, result, transposed);

  size_t dim = dimension(result.getCell());
  auto bases =
      llvm::map_to_vector(chain.take_front(dim), [&](const Sweep &sweep) {
        return buildTable(builder, sweep.table);
      });
  BlockType middle = arrayType(result, chain[dim - 1].lines.resultShape);
  if (!transposed)
    return buildChain(builder, chain.drop_front(dim),
                      BwdOp::create(builder, middle, input, bases), result);
  return TestOp::create(
      builder, result,
      buildChain(builder, chain.drop_front(dim), input, middle, true), bases,
      FloatAttr());
}

static void expandModes(PointwiseOp op, const ModalForm &form) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  ArrayRef<Chain> chains =
      toOrthonormalModes(form.rule, form.evaluations, form.uses);
  auto chainOf = [&](Value value) {
    return ArrayRef(chains[form.evaluationOf.at(value)]);
  };
  BlockType type = arrayType(blockType(op.getResult(0)),
                             chains.front().back().lines.resultShape);

  PointwiseGraph graph;
  auto inputs = llvm::map_to_vector(op.getInputs(), [&](Value input) {
    if (llvm::is_contained(form.weights, input))
      return graph.constant(1);
    if (auto evaluate = input.getDefiningOp<EvaluateOp>())
      input = buildModalChain(builder, chainOf(input), evaluate.getBlock(),
                              type, false);
    return graph.operand(input);
  });
  PointwiseOp modal =
      graph.build(builder, op.getLoc(), type, graph.read(op, inputs));

  llvm::MapVector<Operation *, SmallVector<Value>> terms;
  for (auto [result, modes] :
       llvm::zip_equal(op.getOutputs(), modal.getOutputs())) {
    auto user = cast<IntegrateOp>(*result.user_begin());
    terms[user].push_back(
        buildModalChain(builder, chainOf(result), modes, user.getType(), true));
  }
  for (auto &[user, values] : terms) {
    user->getResult(0).replaceAllUsesWith(
        buildSum(builder, values[0].getType(), values));
    user->erase();
  }
  op.erase();
}

//===----------------------------------------------------------------------===//
// Points
//===----------------------------------------------------------------------===//

namespace {

/// Builds B for one element and rule, or its transpose. Values by direction
/// are null where there are none.
class PointTransform {
public:
  template <typename FormOp>
  PointTransform(FormOp op, BlockType dofs, ArrayRef<int> directions)
      : builder(op.getLoc(), op), element(op.getElement().getValue()),
        directions(directions), dofs(dofs),
        points(blockType(op.getValues()[0])), rule(ruleOf(op)),
        dim(dimension(rule.shape)),
        atPoints(differentiatesAtPoints({element, kValue, op.getCollocated()},
                                        rule)) {
    if (element.family == Family::Points)
      return;
    toModes = toProductModes(element);
    modes = toModes.empty() ? dofs : modesType(dofs, productModes(element));
  }

  SmallVector<Value> evaluate(Value input) {
    Value coefficients = buildChain(builder, toModes, input, modes);
    auto transform = [&](int direction) -> Value {
      if (!modes)
        return coefficients;
      return BwdOp::create(builder, points, coefficients, bases(direction));
    };
    Value values = transform(kValue);
    SmallVector<Value> gradient;
    if (atPoints)
      gradient = StandardDerivOp::create(
                     builder, SmallVector<Type>(dim, points), values, dmats())
                     .getDerivatives();
    else
      gradient = llvm::map_to_vector(llvm::seq(dim), transform);

    return llvm::map_to_vector(directions, [&](int direction) {
      if (direction == kValue)
        return values;
      if (isTensor(rule.shape))
        return gradient[direction];
      auto eta = llvm::map_to_vector(
          gradient, [&](Value value) { return graph.operand(value); });
      return buildValues(chainRule(eta, direction))[0];
    });
  }

  Value integrate(ValueRange operands) {
    SmallVector<Value> terms, fluxes(dim);
    auto addTransform = [&](Value values, int direction) {
      terms.push_back(modes ? TestOp::create(builder, modes, values,
                                             bases(direction), FloatAttr())
                            : values);
    };
    for (auto [direction, values] : llvm::zip_equal(directions, operands))
      if (direction == kValue)
        addTransform(values, kValue);
      else
        fluxes[direction] = values;
    if (!isTensor(rule.shape))
      fluxes = transposeChainRule(fluxes);

    auto present = llvm::filter_to_vector(
        llvm::seq(dim), [&](int direction) { return bool(fluxes[direction]); });
    if (!atPoints)
      for (int direction : present)
        addTransform(fluxes[direction], direction);
    else if (!present.empty())
      terms.push_back(TestGradOp::create(
          builder, modes ? modes : dofs,
          llvm::map_to_vector(present, [&](int d) { return fluxes[d]; }),
          dmats(), modes ? bases(kValue) : SmallVector<Value>(),
          std::ssize(present) == dim ? nullptr
                                     : builder.getDenseI32ArrayAttr(present)));
    return buildChain(builder, toModes,
                      buildSum(builder, modes ? modes : dofs, terms), dofs,
                      /*transposed=*/true);
  }

private:
  SmallVector<Value> bases(int differentiated) {
    return llvm::map_to_vector(llvm::seq(dim), [&](int direction) {
      return buildTable(builder, factorTable(element, rule, direction,
                                             direction == differentiated));
    });
  }

  SmallVector<Value> dmats() {
    return llvm::map_to_vector(llvm::seq(dim), [&](int direction) {
      return buildTable(builder, collocationDerivative(rule, direction));
    });
  }

  ValueRange buildValues(ArrayRef<Expr> roots) {
    return graph.build(builder, builder.getLoc(), points, roots).getOutputs();
  }

  /// A function of one collapsed coordinate.
  Expr table(int direction, function_ref<double(double)> function) {
    return graph.operand(buildPointTable(
        builder, llvm::map_to_vector(nekc::points(rule, direction), function),
        points, direction));
  }

  /// prod 2 / (1 - eta_o), over the directions along which `inner` narrows.
  Expr stretch(int inner) {
    Expr product = graph.constant(1);
    for (int outer : llvm::reverse(llvm::seq(dim)))
      if (collapses(rule.shape, inner, outer))
        product = graph.mul(
            product, table(outer, [](double eta) { return 2 / (1 - eta); }));
    return product;
  }

  Expr height(int direction) {
    return table(direction, [](double eta) { return (1 + eta) / 2; });
  }

  /// d/dxi_j = t_j + sum_i height_i t_i over all i that narrow along j, where
  /// t_i = stretch_i d/deta_i.
  Expr chainRule(ArrayRef<Expr> eta, int j) {
    Expr sum = graph.mul(stretch(j), eta[j]);
    for (int i : llvm::seq(dim))
      if (collapses(rule.shape, i, j))
        sum =
            graph.add(sum, graph.mul(height(i), graph.mul(stretch(i), eta[i])));
    return sum;
  }

  SmallVector<Value> transposeChainRule(ArrayRef<Value> xi) {
    auto flux = [&](int j) {
      return xi[j] ? graph.operand(xi[j]) : graph.constant(0);
    };
    return llvm::map_to_vector(llvm::seq(dim), [&](int i) {
      Expr across = graph.constant(0);
      for (int j : llvm::seq(dim))
        if (collapses(rule.shape, i, j))
          across = graph.add(across, flux(j));
      Expr eta = graph.mul(stretch(i),
                           graph.add(flux(i), graph.mul(height(i), across)));
      return graph.isZero(eta) ? Value() : buildValues(eta)[0];
    });
  }

  ImplicitLocOpBuilder builder;
  Element element;
  ArrayRef<int> directions;
  BlockType dofs, points;
  Rule rule;
  int dim;
  bool atPoints;
  /// The product basis; null for values at points.
  BlockType modes;
  Chain toModes;
  PointwiseGraph graph;
};

/// The directions, from the first, that a `PointTransform` serves.
template <typename FormOp>
ArrayRef<int> factorizedDirections(FormOp op) {
  return op.getDirections().take_until([rule = ruleOf(op)](int direction) {
    return isTabulated(direction, rule);
  });
}

template <typename FormOp>
Chain tabulatedChain(FormOp op, int direction) {
  return toPoints({op.getElement().getValue(), direction, op.getCollocated()},
                  ruleOf(op));
}

void expandPoints(EvaluateOp op) {
  ArrayRef<int> factorized = factorizedDirections(op);
  SmallVector<Value> values;
  if (!factorized.empty())
    values = PointTransform(op, op.getBlock().getType(), factorized)
                 .evaluate(op.getBlock());
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (int direction : op.getDirections().drop_front(factorized.size()))
    values.push_back(buildChain(builder, tabulatedChain(op, direction),
                                op.getBlock(), blockType(op.getResult(0))));
  op.replaceAllUsesWith(values);
}

void expandPoints(IntegrateOp op) {
  ArrayRef<int> factorized = factorizedDirections(op);
  SmallVector<Value> terms;
  if (!factorized.empty())
    terms.push_back(
        PointTransform(op, op.getType(), factorized)
            .integrate(op.getValues().take_front(factorized.size())));
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  for (auto [direction, values] :
       llvm::drop_begin(llvm::zip_equal(op.getDirections(), op.getValues()),
                        factorized.size()))
    terms.push_back(buildChain(builder, tabulatedChain(op, direction), values,
                               op.getType(), true));
  op.replaceAllUsesWith(buildSum(builder, op.getType(), terms));
}

struct ExpandEvaluationsPass
    : nir::impl::ExpandEvaluationsBase<ExpandEvaluationsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    for (PointwiseOp op : collect<PointwiseOp>(function)) {
      if (op.getAlgorithm() != "modes") {
        op.removeAlgorithmAttr();
        continue;
      }
      StringRef obstacle;
      std::optional<ModalForm> form = matchModalForm(op, obstacle);
      if (!form) {
        op.emitOpError("cannot use modes, because ") << obstacle;
        return signalPassFailure();
      }
      expandModes(op, *form);
    }
    eraseDeadOperations(function);

    for (EvaluateOp op : collect<EvaluateOp>(function))
      expandPoints(op);
    for (IntegrateOp op : collect<IntegrateOp>(function))
      expandPoints(op);
    eraseDeadOperations(function);
  }
};

} // namespace
