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
  /// Both chains are Q. The preconditioner's may round worse, if it is cheaper.
  Solver(ImplicitLocOpBuilder &builder, const Chain &toPoints,
         const Chain &roughlyToPoints, const Rule &rule, Value volume)
      : Algebra(builder), toPoints(toPoints), roughlyToPoints(roughlyToPoints) {
    Expr weight = number(1);
    for (Value factor : buildWeights(builder, rule, blockType(volume)))
      weight = graph.mul(weight, of(factor));
    measures = graph.build(
        builder, builder.getLoc(), volume.getType(),
        {graph.mul(weight, of(volume)), graph.div(weight, of(volume))});
  }

  /// Where Q is square.
  Value invert(Value modes) {
    return project(toPoints, modes, measures.getResult(1));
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
  Value project(const Chain &chain, Value modes, Value measure) {
    BlockType points = blockType(measure);
    Value values = buildChain(builder, chain, modes, points);
    return buildChain(builder, chain,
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
    Value z = project(roughlyToPoints, r, measures.getResult(1));
    Value rz = dot(r, z);
    p = plus(z, of(build(scalar, quotientIf(isLive, rz, previous))), p);
    Value q = project(toPoints, p, measures.getResult(0));
    Value alpha = build(scalar, quotientIf(isLive, rz, dot(p, q)));
    x = plus(x, of(alpha), p);
    r = plus(r, graph.neg(of(alpha)), q);
    Expr isAbove = graph.apply(Fn::Less, {of(goal), of(dot(r, r))});
    return {build(scalar, graph.select(isAbove, of(isLive), number(0))), x, r,
            p, rz};
  }

  const Chain &toPoints, &roughlyToPoints;
  /// w J and w / J.
  PointwiseOp measures;
};

/// The integrals whose sum a value is; nothing if it is anything else.
std::optional<SmallVector<IntegrateOp>> integralsOf(Value value) {
  auto sum = value.getDefiningOp<AddOp>();
  SmallVector<IntegrateOp> integrals;
  for (Value term : sum ? ValueRange(sum.getBlocks()) : ValueRange(value))
    if (!integrals.emplace_back(term.getDefiningOp<IntegrateOp>()))
      return std::nullopt;
  return integrals;
}

struct ExpandInverseMassPass
    : nir::impl::ExpandInverseMassBase<ExpandInverseMassPass> {
  using Base::Base;

  void runOnOperation() override {
    bases.clear();
    for (InverseMassOp op : collect<InverseMassOp>(getOperation())) {
      ImplicitLocOpBuilder builder(op.getLoc(), op);
      Element element = op.getElement().getValue();
      op.replaceAllUsesWith(
          single && isIllConditioned(element)
              ? solveInOtherBasis(builder, op)
              : solve(builder, element, op.getBlock(), op.getVolume()));
    }
    eraseDeadOperations(getOperation());
  }

  /// Integrals against an ill-conditioned basis have lost their digits before
  /// any solve. So they are taken against another, and the result is converted.
  Value solveInOtherBasis(ImplicitLocOpBuilder &builder, InverseMassOp op) {
    getOperation()->setAttr(kKeepsOrderAttr, builder.getUnitAttr());
    Element element = op.getElement().getValue();
    std::optional<SmallVector<IntegrateOp>> integrals =
        integralsOf(op.getBlock());
    std::optional<Element> other = wellConditioned(element);
    if (!other)
      return solveInModes(builder, element, op.getVolume(), op.getType(),
                          [&](const Chain &toDofs, BlockType modes) {
                            return integrals
                                       ? integrateModes(builder, *integrals,
                                                        op.getVolume(), modes)
                                       : buildChain(builder, toDofs,
                                                    op.getBlock(), modes, true);
                          });

    BlockType type = dofType(op.getType(), *other);
    Chain convert = changeOfBasis(*other, element);
    SmallVector<Value> terms;
    if (!integrals)
      terms.push_back(buildChain(builder, convert, op.getBlock(), type,
                                 /*transposed=*/true));
    for (IntegrateOp integral :
         integrals.value_or(SmallVector<IntegrateOp>())) {
      auto copy = cast<IntegrateOp>(builder.clone(*integral));
      copy.setElementAttr(builder.getAttr<ElementAttr>(*other));
      copy.getResult().setType(type);
      terms.push_back(copy);
    }
    return buildChain(
        builder, convert,
        solve(builder, *other, buildSum(builder, type, terms), op.getVolume()),
        op.getType());
  }

  /// The integrals against the orthonormal basis, by dense tables.
  static Value integrateModes(ImplicitLocOpBuilder &builder,
                              ArrayRef<IntegrateOp> integrals, Value volume,
                              BlockType modes) {
    SmallVector<Value> terms;
    for (IntegrateOp op : integrals)
      for (auto [direction, values] :
           llvm::zip_equal(op.getDirections(), op.getValues()))
        terms.push_back(buildChain(
            builder,
            orthonormalToPoints(
                {op.getElement().getValue(), direction, op.getCollocated()},
                getRule(blockType(volume)).value(), ruleOf(op)),
            values, modes, /*transposed=*/true));
    return buildSum(builder, modes, terms);
  }

  Value solve(ImplicitLocOpBuilder &builder, const Element &element,
              Value right, Value volume) {
    BlockType type = blockType(right);
    if (!isConstant(volume))
      return solveInModes(builder, element, volume, type,
                          [&](const Chain &toDofs, BlockType modes) {
                            return buildChain(builder, toDofs, right, modes,
                                              /*transposed=*/true);
                          });
    const Chain &inverse = basisOf(element, volume, /*isInverse=*/true).toDofs;
    return overVolume(builder, buildChain(builder, inverse, right, type),
                      volume);
  }

  /// `rightSide` gives the right-hand side in the orthonormal basis.
  Value solveInModes(ImplicitLocOpBuilder &builder, const Element &element,
                     Value volume, BlockType type,
                     function_ref<Value(const Chain &, BlockType)> rightSide) {
    const OrthonormalBasis &basis =
        basisOf(element, volume, /*isInverse=*/false);
    Value modes = rightSide(basis.toDofs, arrayType(type, dofShape(element)));
    if (isConstant(volume))
      return buildChain(builder, basis.toDofs,
                        overVolume(builder, modes, volume), type);
    Rule rule = getRule(blockType(volume)).value();
    // The sum-factorised chain passes through the element's own basis.
    Chain toPoints = single && isIllConditioned(element)
                         ? orthonormalToPoints({element, kValue}, rule, rule)
                         : basis.toPoints;
    Solver solver(builder, toPoints, basis.toPoints, rule, volume);
    double epsilon = single ? std::numeric_limits<float>::epsilon()
                            : std::numeric_limits<double>::epsilon();
    return buildChain(builder, basis.toDofs,
                      pointCount(rule) == dofCount(element)
                          ? solver.invert(modes)
                          : solver.iterate(modes, epsilon),
                      type);
  }

  static bool isConstant(Value volume) {
    auto op = volume.getDefiningOp<PointwiseOp>();
    return op && llvm::none_of(op.getInputs(), variesByPoint);
  }

  /// For a constant volume.
  static Value overVolume(ImplicitLocOpBuilder &builder, Value block,
                          Value volume) {
    Algebra algebra(builder);
    Expr size = algebra.graph.read(
        volume.getDefiningOp<PointwiseOp>())[cast<OpResult>(volume)
                                                 .getResultNumber()];
    if (algebra.graph.asConstant(size) == 1.0)
      return block;
    return algebra.build(
        block.getType(),
        algebra.graph.mul(algebra.graph.div(algebra.number(1), size),
                          algebra.of(block)));
  }

  /// With `isInverse`, `toDofs` is the reference cell's whole inverse.
  const OrthonormalBasis &basisOf(const Element &element, Value volume,
                                  bool isInverse) {
    Rule rule = getRule(blockType(volume)).value();
    auto [known, isNew] = bases.try_emplace({element, rule, isInverse});
    if (!isNew)
      return known->second;
    addNote(getOperation(), "mass",
            isConstant(volume)
                ? "the reference cell's inverse, because det J is constant"
            : pointCount(rule) == dofCount(element)
                ? "inverted by sweeps, with as many points as DoFs"
                : "conjugate gradients in each element; flops count one step");
    return known->second =
               isInverse ? OrthonormalBasis{inverseMass(element, rule), {}}
                         : orthonormalBasis(element, rule);
  }

  std::map<std::tuple<Element, Rule, bool>, OrthonormalBasis> bases;
};

} // namespace
