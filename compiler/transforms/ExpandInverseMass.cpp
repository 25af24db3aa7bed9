// Expands nir.inverse_mass into sweeps, and where need be an iteration.

#include "dialect/KernelInfo.h"
#include "dialect/Tables.h"
#include "element/Orthonormal.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"

#include <map>

namespace nekc::nir {
#define GEN_PASS_DEF_EXPANDINVERSEMASS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;
using Fn = algebra::Op;

/// Far more than any element that is not tangled needs.
static constexpr int kMaxIterations = 1000;

namespace {

/// Builds blocks from expressions in other blocks.
class Algebra {
public:
  explicit Algebra(ImplicitLocOpBuilder &builder) : builder(builder) {}

  Expr of(Value value) { return graph.operand(value); }
  Expr number(double value) { return graph.constant(value); }
  Expr isZero(Value value) {
    return graph.apply(Fn::Equal, {of(value), number(0)});
  }

  Value build(Type type, Expr root) {
    return graph.build(builder, builder.getLoc(), type, root).getResult(0);
  }

  /// The sum of an expression's entries, once per element.
  Value total(BlockType type, Expr root) {
    Value sum = build(type, root);
    auto shape = llvm::to_vector_of<int>(type.getEntryShape());
    for (int axis : llvm::reverse(llvm::seq<int>(shape.size()))) {
      Table ones(1, std::exchange(shape[axis], 1));
      llvm::fill(ones.values, 1);
      sum = buildSweep(builder, buildTable(builder, ones), {{}, axis, {}}, sum,
                       arrayType(type, shape));
    }
    return sum;
  }

  Value dot(Value a, Value b) {
    return total(blockType(a), graph.mul(of(a), of(b)));
  }

  /// a / b, or 0 where `flag` is, without dividing there.
  Expr quotientIf(Value flag, Value a, Value b) {
    return graph.select(
        isZero(flag), number(0),
        graph.div(of(a), graph.select(isZero(flag), number(1), of(b))));
  }

  ImplicitLocOpBuilder &builder;
  PointwiseGraph graph;
};

/// Solves with Q^T diag(w J) Q, for Q orthonormal under w. With Q^T diag(w / J)
/// Q in front, the eigenvalues are within (J's relative variation)^2 of 1, and
/// where Q is square they are 1.
class Solver : Algebra {
public:
  Solver(ImplicitLocOpBuilder &builder, const Chain &toPoints, const Rule &rule,
         Value volume)
      : Algebra(builder), toPoints(toPoints) {
    Expr weight = number(1);
    for (Value factor : buildWeights(builder, rule, blockType(volume)))
      weight = graph.mul(weight, of(factor));
    measures = graph.build(
        builder, builder.getLoc(), volume.getType(),
        {graph.mul(weight, of(volume)), graph.div(weight, of(volume))});
  }

  Value precondition(Value modes) {
    return project(modes, measures.getResult(1));
  }

  /// Conjugate gradients, each element to its own end.
  Value iterate(Value right, double epsilon) {
    BlockType type = blockType(right);
    // At unit size, squares neither overflow nor vanish.
    Value size = total(type, graph.apply(Fn::Abs, of(right)));
    Type scalar = size.getType();
    Value isLive =
        build(scalar, graph.select(isZero(size), number(0), number(1)));
    Value residual = build(type, quotientIf(isLive, right, size));
    Value goal = build(scalar, graph.mul(number(epsilon * epsilon),
                                         of(dot(residual, residual))));
    Value zero = build(type, number(0));

    SmallVector<Value> state = {isLive, zero, residual, zero,
                                build(scalar, number(1))};
    auto loop = IterateOp::create(builder, ValueRange(state).getTypes(), state,
                                  kMaxIterations);
    {
      OpBuilder::InsertionGuard guard(builder);
      mlir::Block *body = builder.createBlock(
          &loop.getRegion(), {}, loop.getResultTypes(),
          SmallVector<Location>(state.size(), builder.getLoc()));
      ContinueOp::create(builder, step(body->getArguments(), goal));
    }
    // Tables belong outside.
    moveLoopInvariantCode(
        &loop.getRegion(),
        [&](Value value, Region *region) {
          return !region->isAncestor(value.getParentRegion());
        },
        [](Operation *op, Region *) { return isa<arith::ConstantOp>(op); },
        [&](Operation *op, Region *) { op->moveBefore(loop); });
    return build(
        type, graph.select(isZero(loop.getResult(0)),
                           graph.mul(of(size), of(loop.getResult(1))),
                           number(std::numeric_limits<double>::quiet_NaN())));
  }

private:
  Value project(Value modes, Value measure) {
    BlockType points = blockType(measure);
    Value values = buildChain(builder, toPoints, modes, points);
    return buildChain(builder, toPoints,
                      build(points, graph.mul(of(measure), of(values))),
                      blockType(modes), /*transposed=*/true);
  }

  SmallVector<Value> step(ValueRange state, Value goal) {
    Value isLive = state[0], x = state[1], r = state[2], p = state[3],
          previous = state[4];
    Type type = x.getType(), scalar = isLive.getType();
    auto plus = [&](Value a, Expr factor, Value b) {
      return build(type, graph.add(of(a), graph.mul(factor, of(b))));
    };
    Value z = precondition(r);
    Value rz = dot(r, z);
    p = plus(z, of(build(scalar, quotientIf(isLive, rz, previous))), p);
    Value q = project(p, measures.getResult(0));
    Value alpha = build(scalar, quotientIf(isLive, rz, dot(p, q)));
    x = plus(x, of(alpha), p);
    r = plus(r, graph.neg(of(alpha)), q);
    Expr isAbove = graph.apply(Fn::Less, {of(goal), of(dot(r, r))});
    return {build(scalar, graph.select(isAbove, of(isLive), number(0))), x, r,
            p, rz};
  }

  const Chain &toPoints;
  /// w J and w / J.
  PointwiseOp measures;
};

struct ExpandInverseMassPass
    : nir::impl::ExpandInverseMassBase<ExpandInverseMassPass> {
  using Base::Base;

  void runOnOperation() override {
    bases.clear();
    for (InverseMassOp op : collect<InverseMassOp>(getOperation()))
      op.replaceAllUsesWith(expand(op));
    eraseDeadOperations(getOperation());
  }

  Value expand(InverseMassOp op) {
    ImplicitLocOpBuilder builder(op.getLoc(), op);
    Element element = op.getElement().getValue();
    Rule rule = getRule(op.getVolume().getType()).value();
    auto volume = op.getVolume().getDefiningOp<PointwiseOp>();
    bool isConstant =
        volume && llvm::none_of(volume.getInputs(), variesByPoint);
    bool isSquare = pointCount(rule) == dofCount(element);

    auto [known, isNew] = bases.try_emplace({element, rule, isConstant});
    OrthonormalBasis &basis = known->second;
    if (isNew) {
      basis = isConstant ? OrthonormalBasis{inverseMass(element, rule), {}}
                         : orthonormalBasis(element, rule);
      addNote(
          getOperation(), "mass",
          isConstant ? "the reference cell's inverse, because det J is constant"
          : isSquare
              ? "inverted by sweeps, with as many points as DoFs"
              : "conjugate gradients in each element; flops count one step");
    }

    BlockType type = op.getType();
    if (isConstant) {
      Algebra algebra(builder);
      Expr size = algebra.graph.read(
          volume)[cast<OpResult>(op.getVolume()).getResultNumber()];
      Value result = buildChain(builder, basis.toDofs, op.getBlock(), type);
      if (algebra.graph.asConstant(size) == 1.0)
        return result;
      return algebra.build(
          type, algebra.graph.mul(algebra.graph.div(algebra.number(1), size),
                                  algebra.of(result)));
    }
    Solver solver(builder, basis.toPoints, rule, op.getVolume());
    Value modes =
        buildChain(builder, basis.toDofs, op.getBlock(),
                   arrayType(type, dofShape(element)), /*transposed=*/true);
    double epsilon = single ? std::numeric_limits<float>::epsilon()
                            : std::numeric_limits<double>::epsilon();
    return buildChain(builder, basis.toDofs,
                      isSquare ? solver.precondition(modes)
                               : solver.iterate(modes, epsilon),
                      type);
  }

  /// With a constant volume, `toDofs` is the whole inverse.
  std::map<std::tuple<Element, Rule, bool>, OrthonormalBasis> bases;
};

} // namespace
