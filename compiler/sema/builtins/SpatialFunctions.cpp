// The built-in names that refer to physical space: x, n, sizes and derivatives.

#include "algebra/Kinks.h"
#include "sema/builtins/Builtins.h"

namespace nekc::frontend {
namespace {

/// Differentiates symbols in one direction of physical space.
struct SymbolDerivative {
  Context &context;
  int direction;
  bool metSecondDerivative = false;
  bool metNormal = false;

  Expr operator()(unsigned leaf) {
    Symbol symbol = context.symbols[leaf];
    if (symbol.kind == Symbol::Kind::Coordinate)
      return context.graph().constant(symbol.component == direction ? 1 : 0);
    metNormal |= symbol.kind == Symbol::Kind::Normal;
    if (!symbol.isFunction())
      return context.graph().constant(0);
    if (isSecondDerivative(symbol.direction)) {
      metSecondDerivative = true;
      return context.graph().constant(0);
    }
    symbol.direction = symbol.direction == kValue
                           ? direction
                           : secondDerivative(symbol.direction, direction);
    return context.valueOf(symbol);
  }
};

/// The derivative's index comes last.
std::optional<Tensor> gradient(const Call &call, const Tensor &a, int dim) {
  Context &context = call.context;
  Extents extents = a.extents;
  extents.push_back(dim);
  if (!context.allows(extents, call.range))
    return std::nullopt;
  std::vector<Expr> entries =
      markMoving(call.graph(), a.entries, [&](unsigned leaf) {
        Symbol symbol = context.symbols[leaf];
        return symbol.kind == Symbol::Kind::Coordinate ||
               symbol.kind == Symbol::Kind::Function;
      });
  std::vector<std::vector<Expr>> byDirection;
  for (int direction = 0; direction < dim; ++direction) {
    if (!context.spendOnTraversal(entries, call.range))
      return std::nullopt;
    SymbolDerivative ofSymbol = {context, direction};
    byDirection.push_back(differentiate(call.graph(), entries, ofSymbol));
    if (ofSymbol.metNormal) {
      context
          .error(call.range, "`n` exists only on faces, and has no derivative")
          .hint("differentiate first, as in `dot(grad(u), n)`");
      return std::nullopt;
    }
    if (ofSymbol.metSecondDerivative) {
      context.error(call.range,
                    "a function can be differentiated at most twice");
      return std::nullopt;
    }
  }
  return Tensor::generate(extents,
                          [&](int i) { return byDirection[i % dim][i / dim]; });
}

Value grad(const Call &call, const Tensor &a, int dim) {
  std::optional<Tensor> g = gradient(call, a, dim);
  return g ? Value(*g) : Invalid();
}

Value div(const Call &call, const Tensor &a, int dim) {
  if (a.isScalar() || a.extents.back() != dim)
    return call.context.mismatch(
        call[0],
        llvm::formatv("a vector or tensor whose last extent is {0}", dim)
            .str());
  std::optional<Tensor> g = gradient(call, a, dim);
  return g ? Value(trace(call.graph(), *g)) : Invalid();
}

Value curl(const Call &call, const Tensor &a, int dim) {
  if (dim == 1)
    return call.context.fail(call.range, "there is no `curl` in one dimension");
  if (a.extents != Extents{dim} && !(a.isScalar() && dim == 2))
    return call.context.mismatch(call[0],
                                 dim == 2 ? "a scalar or a vector of length 2"
                                          : "a vector of length 3");
  std::optional<Tensor> g = gradient(call, a, dim);
  if (!g)
    return Invalid();
  if (a.isScalar())
    return Tensor{{2}, {g->entries[1], call.graph().neg(g->entries[0])}};
  return axialPart(call.graph(), transpose(*g));
}

Builtin derivative(llvm::StringRef name,
                   Value (*apply)(const Call &, const Tensor &, int)) {
  return {name, {{1, 1}}, [apply](const Call &call) -> Value {
            const Tensor *a = call.context.expectTensor(call[0]);
            std::optional<int> dim = call.context.dim(call.range);
            return a && dim ? apply(call, *a, *dim) : Invalid();
          }};
}

Builtin ofDimension(llvm::StringRef name, Tensor (*make)(Symbols &, int)) {
  return {name, std::nullopt, [make](const Call &call) -> Value {
            std::optional<int> dim = call.context.dim(call.range);
            return dim ? Value(make(call.context.symbols, *dim)) : Invalid();
          }};
}

template <Symbol::Kind Kind>
Tensor size(Symbols &symbols, int) {
  return symbols.components(Kind, 0, {});
}

} // namespace

Builtins spatialFunctions() {
  return {
      derivative("grad", grad),
      derivative("div", div),
      derivative("curl", curl),
      ofDimension("dim",
                  [](Symbols &symbols, int dim) {
                    return Tensor::scalar(symbols.graph.constant(dim));
                  }),
      ofDimension("I", [](Symbols &symbols,
                          int dim) { return identity(symbols.graph, dim); }),
      ofDimension("x",
                  [](Symbols &symbols, int dim) {
                    return symbols.components(Symbol::Kind::Coordinate, 0, dim);
                  }),
      ofDimension("h", size<Symbol::Kind::Diameter>),
      ofDimension("volume", size<Symbol::Kind::Volume>),
      ofDimension("area", size<Symbol::Kind::Area>),
      ofDimension("n",
                  [](Symbols &symbols, int dim) {
                    return symbols.components(Symbol::Kind::Normal, 0, dim);
                  }),
  };
}

} // namespace nekc::frontend
