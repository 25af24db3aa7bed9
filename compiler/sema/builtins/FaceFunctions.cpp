// The built-ins that take values from the two sides of an interior face.

#include "sema/builtins/Builtins.h"

namespace nekc::frontend {
namespace {

/// `combine` makes an entry from those of the plus and the minus side.
Builtin ofSides(llvm::StringRef name, Expr (*combine)(Graph &, Expr, Expr)) {
  auto evaluate = [combine](const Call &call) -> Value {
    Context &context = call.context;
    const Tensor *tensor = context.expectTensor(call[0]);
    if (!tensor || !context.spendOnTraversal(tensor->entries, call.range))
      return Invalid();
    for (auto [symbol, leaf] : context.symbols.usedBy(tensor->entries))
      if (symbol.side != Side::None) {
        context
            .error(call[0].range,
                   "`{0}` applied to a value that already has its side",
                   call.name)
            .hint("`plus`, `minus`, `avg` and `jump` do not nest");
        return Invalid();
      }
    std::vector<Expr> plus = context.symbols.onPlusSide(tensor->entries);
    std::vector<Expr> minus = context.symbols.swapSides(plus);
    return Tensor::generate(tensor->extents, [&](int i) {
      return combine(call.graph(), plus[i], minus[i]);
    });
  };
  return {name, {{1, 1}}, evaluate};
}

} // namespace

Builtins faceFunctions() {
  return {
      ofSides("plus", [](Graph &, Expr plus, Expr) { return plus; }),
      ofSides("minus", [](Graph &, Expr, Expr minus) { return minus; }),
      ofSides("avg",
              [](Graph &graph, Expr plus, Expr minus) {
                return graph.div(graph.add(plus, minus), graph.constant(2));
              }),
      ofSides("jump", [](Graph &graph, Expr plus,
                         Expr minus) { return graph.sub(plus, minus); }),
  };
}

} // namespace nekc::frontend
