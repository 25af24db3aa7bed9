// From integrands to terms, still over symbols and with directions in x.

#include "forms/Splitting.h"

#include "algebra/Kinks.h"

#include "llvm/Support/xxhash.h"

namespace nekc::frontend {
namespace {

bool isOnDiagonal(const Term &term, const Operator &op) {
  auto position = llvm::find(op.outputs, term.function) - op.outputs.begin();
  return term.trialFunction == op.columns[position] &&
         term.trialComponent == term.component;
}

std::optional<std::vector<Term>> splitByOutput(Context &context, Expr integrand,
                                               const Place &place) {
  auto isOutput = [&](unsigned id) {
    Symbol symbol = context.symbols[id];
    return symbol.kind == Symbol::Kind::Test && symbol.side != Side::Minus;
  };
  auto partials = context.gradient(integrand, isOutput, place);
  if (!partials)
    return std::nullopt;
  std::vector<Term> terms;
  for (auto [id, value] : *partials) {
    Symbol output = context.symbols[id];
    terms.push_back({output.index, output.component, output.direction, value});
  }
  return terms;
}

std::optional<std::vector<Term>> splitByInput(Context &context,
                                              llvm::ArrayRef<Term> terms,
                                              const Operator &op,
                                              const Place &place) {
  std::vector<Expr> values = valuesOf(terms);
  std::vector<Term> pairs;
  for (auto [input, id] : context.symbols.usedBy(values)) {
    if (input.kind != Symbol::Kind::Function || input.side == Side::Minus ||
        !llvm::is_contained(op.columns, input.index))
      continue;
    if (!context.spendOnTraversal(values, place) ||
        !context.spend(terms.size(), place))
      return std::nullopt;
    std::vector<Expr> partials =
        partialDerivatives(context.graph(), values, id);
    for (auto [term, partial] : llvm::zip_equal(terms, partials)) {
      Term pair = {term.function, term.component,  term.direction, partial,
                   input.index,   input.component, input.direction};
      if (!context.graph().isZero(partial) &&
          (op.kind == Operator::Kind::Matrix || isOnDiagonal(pair, op)))
        pairs.push_back(pair);
    }
  }
  return pairs;
}

} // namespace

std::optional<Expr> withLimits(Context &context, Expr integrand,
                               const Place &place) {
  // Only the functions that move are counted, so no other text changes a slope.
  std::set<int> moving;
  for (Expr expr : context.graph().reachable(integrand))
    if (const algebra::Node &node = context.graph()[expr];
        node.op == Op::Moving &&
        context.graph()[node.operands[0]].op == Op::Leaf)
      moving.insert(
          context.symbols[context.graph()[node.operands[0]].leaf].index);
  // From 1 to 2.
  auto slopeOf = [&](unsigned leaf) {
    Symbol symbol = context.symbols[leaf];
    std::string identity = llvm::formatv(
        "{0} {1} {2} {3} {4}", symbol.isFunction(),
        std::distance(moving.begin(), moving.find(symbol.index)),
        symbol.component, symbol.direction, static_cast<int>(symbol.side));
    return 1 + static_cast<uint16_t>(llvm::xxh3_64bits(identity)) / 65536.0;
  };
  return resolveKinks(
      context.graph(), context.symbols.fingerprints, integrand, slopeOf,
      [&](size_t count) { return context.spend(count, place); });
}

std::optional<std::vector<Term>> split(Context &context, Expr integrand,
                                       const Operator &op, const Place &place) {
  std::optional<std::vector<Term>> terms =
      splitByOutput(context, integrand, place);
  if (terms && op.kind != Operator::Kind::Form)
    terms = splitByInput(context, *terms, op, place);
  if (!terms)
    return std::nullopt;
  for (const Term &term : *terms)
    if (!context.symbols.factsOf(term.value).isFinite) {
      context.error(place, "a coefficient of this form has no finite value");
      return std::nullopt;
    }
  return terms;
}

std::vector<Expr> valuesOf(llvm::ArrayRef<Term> terms) {
  std::vector<Expr> values;
  for (const Term &term : terms)
    values.push_back(term.value);
  return values;
}

void setValues(llvm::MutableArrayRef<Term> terms, llvm::ArrayRef<Expr> values) {
  for (auto [term, value] : llvm::zip_equal(terms, values))
    term.value = value;
}

} // namespace nekc::frontend
