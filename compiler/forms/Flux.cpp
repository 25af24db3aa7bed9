// An integral over interior faces, as each element computes its own side of it.

#include "forms/Flux.h"

#include "forms/Splitting.h"
#include "forms/Traces.h"

namespace nekc::frontend {
namespace {

Expr isPlusSide(Symbols &symbols) {
  Expr orientation = symbols.leaf({Symbol::Kind::Orientation});
  return symbols.graph.apply(Op::Less,
                             {symbols.graph.constant(0), orientation});
}

/// The terms of an element on either side. Most fluxes are the same for both.
std::optional<std::vector<Term>> ownTerms(Context &context, Expr integrand,
                                          const Operator &op,
                                          const Place &place) {
  Symbols &symbols = context.symbols;
  auto areEqual = [&](Expr a, Expr b) {
    return symbols.fingerprints.of(a) == symbols.fingerprints.of(b);
  };
  std::optional<std::vector<Term>> asPlus =
      split(context, integrand, op, place);
  Expr swapped = symbols.swapSides(integrand).front();
  if (!asPlus || areEqual(integrand, swapped))
    return asPlus;
  std::optional<std::vector<Term>> asMinus = split(context, swapped, op, place);
  if (!asMinus)
    return std::nullopt;

  Expr zero = context.graph().constant(0);
  std::map<std::array<int, 6>, std::pair<Term, Expr>> pairs;
  for (const Term &term : *asPlus)
    pairs[indicesOf(term)] = {term, zero};
  for (Term term : *asMinus) {
    Expr value = std::exchange(term.value, zero);
    pairs.try_emplace(indicesOf(term), term, zero).first->second.second = value;
  }
  std::vector<Term> terms;
  for (auto [term, ofMinus] : llvm::make_second_range(pairs)) {
    if (!areEqual(term.value, ofMinus))
      term.value =
          context.graph().select(isPlusSide(symbols), term.value, ofMinus);
    terms.push_back(term);
  }
  return terms;
}

/// A bare x is the true plus side's: those of a periodic pair differ.
std::vector<Expr> withSidesForX(Symbols &symbols, llvm::ArrayRef<Expr> roots) {
  return symbols.replace(roots, [&](Symbol symbol) -> std::optional<Expr> {
    if (symbol.kind != Symbol::Kind::Coordinate || symbol.side != Side::None)
      return std::nullopt;
    symbol.side = Side::Plus;
    Expr own = symbols.leaf(symbol);
    Expr other = symbols.swapSides(own).front();
    return symbols.graph.select(isPlusSide(symbols), own, other);
  });
}

bool isConstantOnFace(const Context &context, Expr expr, bool isFlat) {
  return llvm::all_of(llvm::make_first_range(context.symbols.usedBy(expr)),
                      [&](const Symbol &symbol) {
                        if (symbol.isFunction())
                          return context.functions.at(symbol.index).space ==
                                 kElementSpace;
                        return symbol.kind != Symbol::Kind::Coordinate &&
                               (isFlat || symbol.kind != Symbol::Kind::Normal);
                      });
}

/// The values whose sum stands for a trace. A float would round away all of a
/// cell that is far from the origin, so positions travel as two.
llvm::SmallVector<Expr, 2> piecesOf(Context &context, Expr trace) {
  bool hasPosition = false;
  bool hasFunction = false;
  for (auto [symbol, leaf] : context.symbols.usedBy(trace)) {
    hasPosition |= symbol.kind == Symbol::Kind::Coordinate;
    hasFunction |= symbol.isFunction();
  }
  if (!context.sources.isSinglePrecision() || !hasPosition || hasFunction)
    return {trace};
  // In f64, which the set-up uses, this leaves the first 23 bits.
  Graph &graph = context.graph();
  Expr large = graph.mul(graph.constant(0x1p30), trace);
  Expr leading = graph.sub(graph.add(trace, large), large);
  return {leading, graph.sub(trace, leading)};
}

} // namespace

std::optional<Flux> fluxOf(Context &context, Expr integrand, const Operator &op,
                           bool isFlat, const Place &place) {
  Symbols &symbols = context.symbols;
  std::optional<Expr> resolved = withLimits(context, integrand, place);
  std::optional<std::vector<Term>> terms =
      resolved ? ownTerms(context, *resolved, op, place) : std::nullopt;
  if (!terms)
    return std::nullopt;
  std::vector<Expr> values = withSidesForX(symbols, valuesOf(*terms));

  // Without an input, it is the fields that change from one call to the next.
  auto isMoving = [&](const Symbol &symbol) {
    return symbol.kind == Symbol::Kind::Function &&
           (op.inputs.empty() || llvm::is_contained(op.inputs, symbol.index));
  };
  auto isNeighbours = [](const Symbol &symbol) {
    return symbol.side == Side::Minus && symbol.kind != Symbol::Kind::Trace;
  };
  auto moving = extractTraces(context, values, kMoving, isMoving, place);
  auto fixed = extractTraces(context, values, kFixed, isNeighbours, place);
  if (!moving || !fixed)
    return std::nullopt;

  Flux flux = {std::move(*terms)};
  flux.traces[kMoving] = std::move(*moving);
  std::vector<Expr> sorted;
  for (Expr trace : *fixed) {
    if (!context.spendOnTraversal(trace, place))
      return std::nullopt;
    TraceKind kind =
        isConstantOnFace(context, trace, isFlat) ? kFixedPerFace : kFixed;
    Expr &sum = sorted.emplace_back(context.graph().constant(0));
    for (Expr piece : piecesOf(context, trace)) {
      auto component = static_cast<int>(flux.traces[kind].size());
      flux.traces[kind].push_back(piece);
      sum = context.graph().add(sum,
                                symbols.leaf({Symbol::Kind::Trace, kind,
                                              component, kValue, Side::Minus}));
    }
  }
  setValues(flux.terms,
            symbols.replace(values, [&](Symbol symbol) -> std::optional<Expr> {
              if (symbol.kind == Symbol::Kind::Trace && symbol.index == kFixed)
                return sorted[symbol.component];
              return std::nullopt;
            }));
  return flux;
}

} // namespace nekc::frontend
