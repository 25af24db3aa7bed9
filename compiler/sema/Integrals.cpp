// Integrals, and the arithmetic of forms.

#include "sema/Integrals.h"

#include "element/Face.h"
#include "sema/Degree.h"
#include "sema/Discretisation.h"
#include "sema/RuleChoice.h"
#include "sema/builtins/Builtins.h"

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

Sampling automaticSampling(const Context &context, const Discretisation &block,
                           Expr integrand) {
  Triple degrees = estimateDegrees(context, block, integrand);
  bool isCapped = std::ranges::max(degrees) > kMaxRuleDegree;
  for (int &degree : degrees)
    degree = std::min(degree, kMaxRuleDegree);
  return {.rule =
              cheapestRule(context, block.geometry.shape, degrees, integrand),
          .isCapped = isCapped};
}

Diagnostic &reportPoints(Context &context, const Place &place) {
  return context.error(place, "a function in `points` has values only at the "
                              "points of the block's rule");
}

std::optional<Sampling>
cellSampling(Context &context, const Quadrature &quadrature, Expr integrand) {
  const Discretisation &block = *context.discretisation;
  if (quadrature.kind == Quadrature::Kind::Auto)
    return automaticSampling(context, block, integrand);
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

std::optional<Sampling>
faceSampling(Context &context, const Quadrature &quadrature, Expr integrand) {
  const Discretisation &block = *context.discretisation;
  Shape shape = block.geometry.shape;
  bool isAutomatic = quadrature.kind == Quadrature::Kind::Auto;
  PointFamily family = PointFamily::Gauss;
  int degree = 0;
  if (isAutomatic) {
    degree = estimateDegreeOnFaces(context, block, integrand);
  } else if (quadrature.kind == Quadrature::Kind::Degree) {
    degree = quadrature.numbers.front();
  } else if (auto inCell = samplingOn(context, shape, quadrature)) {
    family = inCell->rule.family;
    degree = 2 * std::ranges::max(inCell->rule.counts) -
             (family == PointFamily::Lobatto ? 3 : 1);
  } else {
    return std::nullopt;
  }
  Sampling sampling;
  for (auto [face, vertices] : llvm::enumerate(faces(shape))) {
    int total = isAutomatic ? degreeWithMeasure(block, vertices.size(), degree)
                            : degree;
    sampling.isCapped |= total > kMaxRuleDegree && vertices.size() > 1;
    sampling.faceRules.push_back(faceRule(shape, static_cast<int>(face),
                                          std::min(total, kMaxRuleDegree),
                                          family));
  }
  return sampling;
}

/// The name of a symbol that has two values on an interior face; else empty.
llvm::StringRef twoValuedName(const Context &context, const Symbol &symbol) {
  if (symbol.isFunction())
    return context.functions.at(symbol.index).name;
  if (symbol.kind == Symbol::Kind::Normal)
    return "n";
  if (symbol.kind == Symbol::Kind::Volume)
    return "volume";
  return symbol.kind == Symbol::Kind::Diameter ? "h" : "";
}

/// Whether a symbol has one value at each point of a domain.
bool hasOneValue(Context &context, const Symbol &symbol, Domain::Kind kind,
                 const Place &place) {
  bool isInterior = kind == Domain::Kind::Interior;
  llvm::StringRef name = twoValuedName(context, symbol);
  if (!isInterior && symbol.side != Side::None)
    context
        .error(place, "`plus`, `minus`, `avg` and `jump` have a meaning only "
                      "on interior faces")
        .hint("integrate over those with `dS`");
  else if (kind == Domain::Kind::Cell && (symbol.kind == Symbol::Kind::Normal ||
                                          symbol.kind == Symbol::Kind::Area))
    context
        .error(place, "`{0}` exists only on faces",
               name.empty() ? "area" : name)
        .hint("integrate over those with `ds` or `dS`");
  else if (kind != Domain::Kind::Cell && symbol.isFunction() &&
           context.functions.at(symbol.index).space == kPointsSpace)
    context.error(place, "`{0}` is in `points`, and has no values on faces",
                  name);
  else if (isInterior && symbol.side == Side::None && !name.empty())
    context.error(place, "`{0}` has two values on an interior face", name)
        .hint("put it inside `plus`, `minus`, `avg` or `jump`");
  else
    return true;
  return false;
}

bool hasValuesOn(Context &context, Expr integrand, Domain::Kind kind,
                 const Place &place) {
  return llvm::all_of(llvm::make_first_range(context.symbols.usedBy(integrand)),
                      [&](const Symbol &symbol) {
                        return hasOneValue(context, symbol, kind, place);
                      });
}

void accumulate(Graph &graph, Op op, Form &sum, const Form::Part &part) {
  auto *same = llvm::find_if(sum.parts, [&](const Form::Part &other) {
    return other.domain == part.domain && other.sampling == part.sampling;
  });
  if (same == sum.parts.end())
    same = &sum.parts.emplace_back(
        Form::Part{part.sampling, graph.constant(0), part.domain});
  same->integrand = graph.apply(op, {same->integrand, part.integrand});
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
  std::optional<Sampling> sampling =
      cellSampling(context, quadrature, context.graph().mul(trial, test));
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

  const Measure &over = *measure.as<Measure>();
  if (!hasValuesOn(context, scalar, over.kind, integrand.range))
    return Invalid();

  Quadrature quadrature = over.quadrature.value_or(block->quadrature);
  if (over.kind != Domain::Kind::Cell) {
    Domain domain = {over.kind, over.tag};
    if (over.kind == Domain::Kind::Interior) {
      domain.occurrence = context.occurrenceOf(measure.range);
      domain.written = measure.range.Start;
    }
    std::optional<Sampling> sampling =
        faceSampling(context, quadrature, scalar);
    return sampling ? Value(Form{{{*sampling, scalar, domain}}}) : Invalid();
  }
  bool isAutomatic = quadrature.kind == Quadrature::Kind::Auto;
  std::optional<Sampling> sampling = cellSampling(context, quadrature, scalar);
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
  for (const Form::Part &part : form.parts) {
    if (!hasValuesOn(context, part.integrand, part.domain.kind, place))
      return false;
    if (usesPoints(context, part.integrand) &&
        part.sampling.rule != context.discretisation->points->rule) {
      reportPoints(context, place);
      return false;
    }
  }
  return true;
}

Value withRule(Context &context, Measure measure, const Operand &rule) {
  bool takesTag = measure.kind == Domain::Kind::Boundary && measure.tag.empty();
  const auto *quadrature = context.expect<Quadrature>(
      rule, takesTag ? "a tag such as `wall`, or a rule such as `gauss(4)`"
                     : "a rule such as `gauss(4)` or `degree(6)`");
  if (!quadrature)
    return Invalid();
  measure.quadrature = *quadrature;
  return measure;
}

Form combine(Graph &graph, Op op, Form a, const Form &b) {
  if (!a.hasInverseMass())
    a.inverseMass = b.inverseMass;
  for (const Form::Part &part : b.parts)
    accumulate(graph, op, a, part);
  return a;
}

Form withoutBlocks(Graph &graph, const Form &form,
                   const std::set<int> &blocks) {
  Form result = {{}, form.inverseMass};
  for (Form::Part part : form.parts) {
    if (part.isInterior())
      part.domain.excluded.insert(blocks.begin(), blocks.end());
    accumulate(graph, Op::Add, result, part);
  }
  return result;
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
      constantBuiltin("ds", Measure{Domain::Kind::Boundary}),
      constantBuiltin("dS", Measure{Domain::Kind::Interior}),
  };
}

} // namespace nekc::frontend
