// Scalar expressions in the user's terms: physical derivatives, test functions.

#include "sema/Symbols.h"

#include <cmath>

namespace nekc::frontend {

Expr Symbols::leaf(const Symbol &symbol) {
  auto [entry, isNew] = leaves.try_emplace(symbol, symbols.size());
  if (isNew)
    symbols.push_back(symbol);
  return graph.leaf(entry->second);
}

Tensor Symbols::components(Symbol::Kind kind, int index,
                           llvm::ArrayRef<int> extents) {
  return Tensor::generate(
      extents, [&](int component) { return leaf({kind, index, component}); });
}

std::map<Symbol, unsigned> Symbols::usedBy(llvm::ArrayRef<Expr> roots) const {
  std::map<Symbol, unsigned> used;
  for (Expr expr : graph.reachable(roots))
    if (graph[expr].op == Op::Leaf)
      used.emplace(symbols[graph[expr].leaf], graph[expr].leaf);
  return used;
}

std::vector<Expr>
Symbols::replace(llvm::ArrayRef<Expr> roots,
                 llvm::function_ref<std::optional<Expr>(Symbol)> replacement) {
  return substitute(graph, roots, [&](Expr expr) {
    return graph[expr].op == Op::Leaf ? replacement(symbols[graph[expr].leaf])
                                      : std::nullopt;
  });
}

std::vector<Expr> Symbols::onPlusSide(llvm::ArrayRef<Expr> roots) {
  return replace(roots, [&](Symbol symbol) {
    if (!symbol.isSharedBySides())
      symbol.side = Side::Plus;
    return leaf(symbol);
  });
}

std::vector<Expr> Symbols::swapSides(llvm::ArrayRef<Expr> roots) {
  return replace(roots, [&](Symbol symbol) {
    if (symbol.kind == Symbol::Kind::Normal)
      return graph.neg(leaf(symbol));
    symbol.side = static_cast<Side>(-static_cast<int>(symbol.side));
    return leaf(symbol);
  });
}

std::vector<Expr>
Symbols::copyTo(Graph &target, llvm::ArrayRef<Expr> roots,
                llvm::function_ref<Expr(Symbol)> valueOf) const {
  auto visit = [&](Expr expr, llvm::ArrayRef<Expr> operands) {
    const algebra::Node &node = graph[expr];
    if (node.op == Op::Constant)
      return target.constant(node.value);
    if (node.op == Op::Leaf)
      return valueOf(symbols[node.leaf]);
    return target.apply(node.op, operands);
  };
  return algebra::propagate<Expr>(graph, roots, visit);
}

Facts Symbols::factsOf(Expr expr) {
  while (facts.size() <= expr)
    facts.push_back(deduce(facts.size()));
  return facts[expr];
}

Facts Symbols::deduce(Expr expr) const {
  const algebra::Node &node = graph[expr];
  if (node.op == Op::Constant)
    return {node.value == 0 ? Dependence::Zero : Dependence::Free,
            std::isfinite(node.value), true};
  if (node.op == Op::Leaf) {
    Symbol::Kind kind = symbols[node.leaf].kind;
    bool isOwnConstant = kind == Symbol::Kind::BlockConstant &&
                         symbols[node.leaf].side == Side::None;
    return {kind == Symbol::Kind::Test ? Dependence::Linear : Dependence::Free,
            true, kind == Symbol::Kind::Param || isOwnConstant};
  }
  Facts result;
  result.isFinite = node.op != Op::Div || !graph.isZero(node.operands[1]);
  llvm::SmallVector<Dependence, 3> dependences;
  for (Expr operand : node.operands) {
    dependences.push_back(facts[operand].dependence);
    result.isFinite &= facts[operand].isFinite;
    result.isUniform &= facts[operand].isUniform;
  }
  result.dependence = algebra::dependence(node.op, dependences);
  return result;
}

} // namespace nekc::frontend
