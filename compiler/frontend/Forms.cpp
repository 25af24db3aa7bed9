// Integrals, and the arithmetic of forms.

#include "frontend/Forms.h"

#include "frontend/Builtins.h"
#include "frontend/Degree.h"
#include "frontend/Discretisation.h"
#include "frontend/RuleChoice.h"

namespace nekc::frontend {
namespace {

bool usesPoints(const Context &context, Expr integrand) {
  return llvm::any_of(llvm::make_first_range(context.symbols.usedBy(integrand)),
                      [&](const Symbol &symbol) {
                        return symbol.isFunction() &&
                               context.functions.at(symbol.index).space ==
                                   kPointsSpace;
                      });
}

std::optional<Sampling> automaticSampling(Context &context,
                                          const Discretisation &block,
                                          Expr integrand, const Place &place) {
  Triple degrees = estimateDegrees(context, block, integrand);
  if (std::ranges::max(degrees) <= kMaxRuleDegree)
    return Sampling{
        cheapestRule(context, block.geometry.shape, degrees, integrand)};
  context
      .error(place,
             "an exact rule for this integrand needs more than {0} points per "
             "direction",
             kMaxPointsPerDirection)
      .hint("choose one, such as `dx(gauss(10))`");
  return std::nullopt;
}

Diagnostic &reportPoints(Context &context, const Place &place) {
  return context.error(place, "a function in `points` has values only at the "
                              "points of the block's rule");
}

std::optional<Sampling> cellSampling(Context &context,
                                     const Quadrature &quadrature,
                                     Expr integrand, const Place &place) {
  const Discretisation &block = *context.discretisation;
  if (quadrature.kind == Quadrature::Kind::Auto)
    return automaticSampling(context, block, integrand, place);
  Shape shape = block.geometry.shape;
  std::optional<Sampling> sampling = samplingOn(context, shape, quadrature);
  if (sampling && quadrature.kind == Quadrature::Kind::Degree &&
      !usesPoints(context, integrand)) {
    Triple degrees = {};
    std::fill_n(degrees.begin(), dimension(shape), quadrature.numbers.front());
    sampling->rule = cheapestRule(context, shape, degrees, integrand);
  }
  return sampling;
}

} // namespace

std::optional<Rule> massRule(Context &context, int index, const Place &place) {
  const LocalFunction &function = context.functions.at(index);
  if (function.space == kPointsSpace) {
    context
        .error(place,
               "`inverse_mass` needs a space with a basis, but `{0}` is "
               "in `points`",
               function.name)
        .hint("`interpolate(expr, points)` gives values at the points");
    return std::nullopt;
  }
  const Quadrature &quadrature = context.discretisation->quadrature;
  const Element &element = function.element;
  if (quadrature.kind != Quadrature::Kind::Auto) {
    std::optional<Sampling> product =
        samplingOn(context, element.shape, quadrature);
    if (!product)
      return std::nullopt;
    for (auto [count, degree] :
         llvm::zip_equal(product->rule.counts, element.degrees))
      if (degree > 0 && count <= degree) {
        context
            .error(place,
                   "the mass matrix of `{0}` is singular under the block's "
                   "rule, which has {1} in a direction of degree {2}",
                   function.name, counted(count, "point"), degree)
            .note(quadrature.origin, "it needs at least {0}", degree + 1);
        return std::nullopt;
      }
  }
  // Another component stands for the trial function.
  Expr trial = context.symbols.leaf({Symbol::Kind::Function, index, 1});
  Expr test = context.symbols.leaf({Symbol::Kind::Test, index, 0});
  std::optional<Sampling> sampling = cellSampling(
      context, quadrature, context.graph().mul(trial, test), place);
  return sampling ? std::optional(sampling->rule) : std::nullopt;
}

Value integrate(Context &context, const Operand &integrand,
                const Operand &measure) {
  const auto *tensor = integrand.as<Tensor>();
  if (!tensor || !tensor->isScalar())
    return context.mismatch(integrand, "a scalar to integrate");
  Expr scalar = tensor->entries.front();
  const Discretisation *block = context.block(measure.range);
  if (!block || !context.spendOnTraversal(scalar, integrand.range))
    return Invalid();

  Quadrature quadrature =
      measure.as<Measure>()->quadrature.value_or(block->quadrature);
  bool isAutomatic = quadrature.kind == Quadrature::Kind::Auto;
  std::optional<Sampling> sampling =
      cellSampling(context, quadrature, scalar, integrand.range);
  if (!sampling)
    return Invalid();
  if (block->points && (isAutomatic || sampling->rule != block->points->rule) &&
      usesPoints(context, scalar)) {
    reportPoints(context,
                 {measure.range.Start, {integrand.range, measure.range}})
        .hint("integrate with plain `dx`");
    return Invalid();
  }
  return Form{{{*sampling, scalar}}};
}

bool canSample(Context &context, const Form &form, const Place &place) {
  for (const Form::Part &part : form.parts)
    if (usesPoints(context, part.integrand) &&
        part.sampling.rule != context.discretisation->points->rule) {
      reportPoints(context, place);
      return false;
    }
  return true;
}

Value withRule(Context &context, const Operand &rule) {
  const auto *quadrature = context.expect<Quadrature>(
      rule, "a rule such as `gauss(4)` or `degree(6)`");
  return quadrature ? Value(Measure{*quadrature}) : Invalid();
}

Form combine(Graph &graph, Op op, Form a, const Form &b) {
  if (!a.hasInverseMass())
    a.inverseMass = b.inverseMass;
  for (const Form::Part &part : b.parts) {
    auto *same =
        std::ranges::find(a.parts, part.sampling, &Form::Part::sampling);
    if (same == a.parts.end())
      same =
          &a.parts.emplace_back(Form::Part{part.sampling, graph.constant(0)});
    same->integrand = graph.apply(op, {same->integrand, part.integrand});
  }
  return a;
}

Value scale(Context &context, Op op, Form form, const Operand &factor) {
  std::optional<Expr> scalar = context.expectScalar(factor);
  if (!scalar)
    return Invalid();
  if (!context.symbols.factsOf(*scalar).isUniform) {
    context
        .error(factor.range, "a form can be scaled only by consts and params")
        .hint("move this into the integrand, before `dx`");
    return Invalid();
  }
  for (Form::Part &part : form.parts)
    part.integrand = context.graph().apply(op, {part.integrand, *scalar});
  return form;
}

Builtins formFunctions() {
  return {
      constantBuiltin("dx", Measure()),
      unsupportedBuiltin("ds", "an integral over the boundary"),
      unsupportedBuiltin("dS", "an integral over interior faces"),
  };
}

} // namespace nekc::frontend
