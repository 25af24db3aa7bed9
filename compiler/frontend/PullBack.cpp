// From integrands in physical space to terms on the reference cell.

#include "frontend/PullBack.h"

namespace nekc::frontend {
namespace {

bool hasConstantJacobian(const Block &block) {
  // Only a simplex of degree 1 has so few nodes.
  return block.affine || dofCount(block.geometry) == dimension(block.shape) + 1;
}

} // namespace

PullBack::PullBack(Program &program, const Block &block, Context &context)
    : program(program), graph(program.graph), block(block), context(context),
      dim(dimension(block.shape)) {
  for (auto [id, known] : llvm::enumerate(program.leaves))
    leafIds.emplace(known, id);
  Tensor jacobian = Tensor::matrix(
      dim, dim, [&](int i, int j) { return jacobianEntry(i, j); });
  det = determinant(graph, jacobian);
  inverseJacobian = inverse(graph, jacobian);
}

//===----------------------------------------------------------------------===//
// Geometry
//===----------------------------------------------------------------------===//

Expr PullBack::leaf(const Leaf &leaf) {
  auto [entry, isNew] = leafIds.try_emplace(leaf, program.leaves.size());
  if (isNew)
    program.leaves.push_back(leaf);
  return graph.leaf(entry->second);
}

Expr PullBack::edge(int from, int to, int component) {
  Expr start = leaf({Leaf::Kind::Vertex, from, component});
  return graph.sub(leaf({Leaf::Kind::Vertex, to, component}), start);
}

Expr PullBack::jacobianEntry(int component, int direction) {
  if (!hasConstantJacobian(block))
    return leaf({Leaf::Kind::Coordinate, 0, component, direction});
  // The reference cell's edges have length 2.
  Expr along = edge(0, neighbourOfOrigin(block.shape, direction), component);
  return graph.div(along, graph.constant(2));
}

Expr PullBack::diameter() {
  std::optional<Expr> longest;
  auto count = static_cast<int>(vertices(block.shape).size());
  for (int to = 1; to < count; ++to)
    for (int from = 0; from < to; ++from) {
      Tensor d =
          Tensor::generate(dim, [&](int i) { return edge(from, to, i); });
      Expr square = contract(graph, d, d, 1).entries.front();
      longest = graph.apply(Op::Max, {longest.value_or(square), square});
    }
  return graph.apply(Op::Sqrt, *longest);
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

Expr PullBack::translate(const Symbol &symbol) {
  auto ofKind = [&](Leaf::Kind kind, int direction = kValue) {
    return leaf({kind, symbol.index, symbol.component, direction});
  };
  switch (symbol.kind) {
  case Symbol::Kind::Coordinate:
    return ofKind(Leaf::Kind::Coordinate);
  case Symbol::Kind::Diameter:
    return diameter();
  case Symbol::Kind::Param:
    return ofKind(Leaf::Kind::Param);
  case Symbol::Kind::Function: {
    if (symbol.direction == kValue)
      return ofKind(Leaf::Kind::Function);
    Tensor inXi = Tensor::generate(
        dim, [&](int k) { return ofKind(Leaf::Kind::Function, k); });
    Tensor column = transpose(inverseJacobian).slice(symbol.direction);
    return contract(graph, inXi, column, 1).entries.front();
  }
  case Symbol::Kind::Test:
    break;
  }
  llvm_unreachable("test functions are split off first");
}

std::vector<Expr> PullBack::translate(llvm::ArrayRef<Expr> roots) {
  const Graph &source = context.graph();
  auto visit = [&](Expr expr, llvm::ArrayRef<Expr> operands) {
    const algebra::Node &node = source[expr];
    if (node.op == Op::Constant)
      return graph.constant(node.value);
    if (node.op == Op::Leaf)
      return translate(context.symbols[node.leaf]);
    return graph.apply(node.op, operands);
  };
  return algebra::propagate<Expr>(source, roots, visit);
}

//===----------------------------------------------------------------------===//
// Terms
//===----------------------------------------------------------------------===//

std::optional<PullBack::Coefficients>
PullBack::split(Expr integrand, std::optional<int> output, Range range) {
  if (output)
    return Coefficients{{{Symbol::Kind::Test, *output}, integrand}};
  if (context.symbols.factsOf(integrand).dependence == Dependence::Free) {
    context.error(range, "a term of this form has no test function");
    return std::nullopt;
  }
  Coefficients coefficients;
  for (auto [symbol, id] : context.symbols.usedBy(integrand)) {
    if (symbol.kind != Symbol::Kind::Test)
      continue;
    if (!context.spendOnTraversal(integrand, range))
      return std::nullopt;
    Expr coefficient = partialDerivatives(context.graph(), integrand, id)[0];
    if (!context.symbols.factsOf(coefficient).isFinite) {
      context.error(range, "a coefficient of this form has no finite value");
      return std::nullopt;
    }
    coefficients.emplace(symbol, coefficient);
  }
  return coefficients;
}

/// Splitting in physical space first applies the inverse Jacobian once to each
/// finished flux: f_j dv/dx_j = (dxi_k/dx_j f_j) dv/dxi_k.
std::vector<Term> PullBack::termsOf(const Coefficients &coefficients) {
  std::vector<Expr> translated =
      translate(llvm::to_vector(llvm::make_second_range(coefficients)));
  Coefficients inXi;
  for (auto [symbol, value] :
       llvm::zip_equal(llvm::make_first_range(coefficients), translated)) {
    if (symbol.direction == kValue) {
      inXi.emplace(symbol, value);
      continue;
    }
    Symbol reference = symbol;
    for (reference.direction = 0; reference.direction < dim;
         ++reference.direction) {
      Expr metric = inverseJacobian.at(reference.direction, symbol.direction);
      Expr &sum = inXi.try_emplace(reference, graph.constant(0)).first->second;
      sum = graph.add(sum, graph.mul(metric, value));
    }
  }
  std::vector<Term> terms;
  for (auto [symbol, value] : inXi)
    if (!graph.isZero(value))
      terms.push_back(
          {symbol.index, symbol.component, symbol.direction, value});
  return terms;
}

std::optional<std::vector<Integral>>
PullBack::integralsOf(const Form &form, std::optional<int> output,
                      Range range) {
  Expr weight = leaf({Leaf::Kind::Weight});
  Expr volume = graph.apply(Op::Abs, det);
  std::vector<Integral> integrals;
  for (const Form::Part &part : form.parts) {
    std::optional<Coefficients> coefficients =
        split(part.integrand, output, range);
    if (!coefficients)
      return std::nullopt;
    std::vector<Term> terms = termsOf(*coefficients);
    for (Term &term : terms)
      term.value = graph.mul(weight, graph.mul(volume, term.value));
    if (!terms.empty())
      integrals.push_back(
          {part.sampling.rule, part.sampling.collocated, std::move(terms)});
  }
  return integrals;
}

std::vector<Integral> PullBack::integralsOf(const Interpolation &interpolation,
                                            int output) {
  Coefficients coefficients;
  for (auto [component, value] : llvm::enumerate(interpolation.values.entries))
    coefficients.emplace(
        Symbol{Symbol::Kind::Test, output, static_cast<int>(component)}, value);
  std::vector<Term> terms = termsOf(coefficients);
  if (terms.empty())
    return {};
  const Sampling &sampling = interpolation.sampling;
  return {{sampling.rule, sampling.collocated, std::move(terms)}};
}

} // namespace nekc::frontend
