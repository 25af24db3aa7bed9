// From integrands in physical space to terms on the reference cell.

#include "frontend/PullBack.h"

#include "frontend/Forms.h"

namespace nekc::frontend {
namespace {

bool hasConstantJacobian(const Block &block) {
  // Only a simplex of degree 1 has so few nodes.
  return block.affine || dofCount(block.geometry) == dimension(block.shape) + 1;
}

std::vector<Expr> valuesOf(llvm::ArrayRef<Term> terms) {
  std::vector<Expr> values;
  for (const Term &term : terms)
    values.push_back(term.value);
  return values;
}

bool isOnDiagonal(const Term &term, const Ports &ports) {
  auto position =
      llvm::find(ports.outputs, term.function) - ports.outputs.begin();
  return term.trialFunction == ports.inputs[position] &&
         term.trialComponent == term.component;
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

Expr PullBack::derivativeOf(Leaf function, const Expansion &expansion) {
  Expr sum = graph.constant(0);
  for (auto [direction, factor] : expansion) {
    function.direction = direction;
    sum = graph.add(sum, graph.mul(leaf(function), factor));
  }
  return sum;
}

/// With K the inverse Jacobian and D f = K_ai K_bj d2f / dxi_a dxi_b,
/// d2u / dx_i dx_j = D u - (D x_m) K_km du / dxi_k.
PullBack::Expansion PullBack::expandSecond(int i, int j) {
  Expansion expansion;
  auto add = [&](int direction, Expr factor) {
    Expr &sum =
        expansion.try_emplace(direction, graph.constant(0)).first->second;
    sum = graph.add(sum, factor);
  };
  for (int a = 0; a < dim; ++a)
    for (int b = 0; b < dim; ++b)
      add(secondDerivative(a, b),
          graph.mul(inverseJacobian.at(a, i), inverseJacobian.at(b, j)));
  if (hasConstantJacobian(block))
    return expansion;
  Tensor curvature = Tensor::generate(dim, [&](int m) {
    return derivativeOf({Leaf::Kind::Coordinate, 0, m}, expansion);
  });
  Tensor correction = contract(graph, inverseJacobian, curvature, 1);
  for (int k = 0; k < dim; ++k)
    add(k, graph.neg(correction.entries[k]));
  return expansion;
}

const PullBack::Expansion &PullBack::expand(int direction) {
  auto [entry, isNew] = expansions.try_emplace(direction);
  Expansion &expansion = entry->second;
  if (!isNew)
    return expansion;
  if (direction == kValue) {
    expansion[kValue] = graph.constant(1);
  } else if (isSecondDerivative(direction)) {
    auto [i, j] = directionsOf(direction);
    expansion = expandSecond(i, j);
  } else {
    for (int k = 0; k < dim; ++k)
      expansion[k] = inverseJacobian.at(k, direction);
  }
  return expansion;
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
  auto ofKind = [&](Leaf::Kind kind) {
    return Leaf{kind, symbol.index, symbol.component};
  };
  switch (symbol.kind) {
  case Symbol::Kind::Coordinate:
    return leaf(ofKind(Leaf::Kind::Coordinate));
  case Symbol::Kind::Diameter:
    return diameter();
  case Symbol::Kind::Param:
    return leaf(ofKind(Leaf::Kind::Param));
  case Symbol::Kind::Function:
    return derivativeOf(ofKind(Leaf::Kind::Function), expand(symbol.direction));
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

std::optional<std::vector<Term>> PullBack::splitByOutput(Expr integrand,
                                                         Range range) {
  auto isOutput = [&](unsigned id) {
    return context.symbols[id].kind == Symbol::Kind::Test;
  };
  auto partials = context.gradient(integrand, isOutput, range);
  if (!partials)
    return std::nullopt;
  std::vector<Term> terms;
  for (auto [id, value] : *partials) {
    Symbol output = context.symbols[id];
    terms.push_back({output.index, output.component, output.direction, value});
  }
  return terms;
}

std::optional<std::vector<Term>>
PullBack::splitByInput(llvm::ArrayRef<Term> terms, const Operation &operation,
                       Range range) {
  std::vector<Expr> values = valuesOf(terms);
  std::vector<Term> pairs;
  for (auto [input, id] : context.symbols.usedBy(values)) {
    if (!operation.ports.isInput(input))
      continue;
    if (!context.spendOnTraversal(values, range) ||
        !context.spend(terms.size(), range))
      return std::nullopt;
    std::vector<Expr> partials =
        partialDerivatives(context.graph(), values, id);
    for (auto [term, partial] : llvm::zip_equal(terms, partials)) {
      Term pair = {term.function, term.component,  term.direction, partial,
                   input.index,   input.component, input.direction};
      if (!context.graph().isZero(partial) &&
          (operation.kind == Operator::Kind::Matrix ||
           isOnDiagonal(pair, operation.ports)))
        pairs.push_back(pair);
    }
  }
  return pairs;
}

/// Splitting in physical space first applies the inverse Jacobian once to each
/// finished flux: f_j dv/dx_j = (dxi_k/dx_j f_j) dv/dxi_k.
std::vector<Term> PullBack::inXi(llvm::ArrayRef<Term> terms,
                                 int Term::*direction) {
  std::map<std::array<int, 6>, Term> sums;
  for (const Term &term : terms)
    for (auto [reference, factor] : expand(term.*direction)) {
      Term part = term;
      part.*direction = reference;
      part.value = graph.mul(factor, term.value);
      auto [sum, isNew] = sums.try_emplace(
          {part.function, part.component, part.direction, part.trialFunction,
           part.trialComponent, part.trialDirection},
          part);
      if (!isNew)
        sum->second.value = graph.add(sum->second.value, part.value);
    }
  std::vector<Term> result;
  for (const Term &term : llvm::make_second_range(sums))
    if (!graph.isZero(term.value))
      result.push_back(term);
  return result;
}

bool PullBack::cancelsVolume(const Operation &operation) const {
  return operation.form.inverseMass == Operator::InverseMass::Outputs &&
         hasConstantJacobian(block);
}

Expr PullBack::volumeIn(const Operation &operation) {
  return cancelsVolume(operation) ? graph.constant(1)
                                  : graph.apply(Op::Abs, det);
}

std::optional<std::vector<Mass>> PullBack::massesOf(const Operation &operation,
                                                    Range range) {
  std::vector<Mass> masses;
  if (!operation.form.hasInverseMass())
    return masses;
  bool onInputs = operation.form.inverseMass == Operator::InverseMass::Inputs;
  for (int index :
       onInputs ? operation.ports.inputs : operation.ports.outputs) {
    int space = context.functions.at(index).space;
    if (std::ranges::count(masses, space, &Mass::space) > 0)
      continue;
    std::optional<Rule> rule = massRule(context, index, range);
    if (!rule)
      return std::nullopt;
    masses.push_back({space, *rule, volumeIn(operation)});
  }
  return masses;
}

std::optional<std::vector<Integral>>
PullBack::integralsOf(const Operation &operation, Range range) {
  Expr weight = leaf({Leaf::Kind::Weight});
  Expr volume = volumeIn(operation);
  std::vector<Integral> integrals;
  for (const Form::Part &part : operation.form.parts) {
    std::optional<std::vector<Term>> physical =
        splitByOutput(part.integrand, range);
    if (physical && operation.kind != Operator::Kind::Form)
      physical = splitByInput(*physical, operation, range);
    if (!physical)
      return std::nullopt;
    std::vector<Expr> values = valuesOf(*physical);
    for (Expr value : values)
      if (!context.symbols.factsOf(value).isFinite) {
        context.error(range, "a coefficient of this form has no finite value");
        return std::nullopt;
      }
    values = translate(values);
    for (auto [term, value] : llvm::zip_equal(*physical, values))
      term.value = value;

    std::vector<Term> terms =
        inXi(inXi(*physical, &Term::trialDirection), &Term::direction);
    if (operation.isIntegral)
      for (Term &term : terms)
        term.value = graph.mul(weight, graph.mul(volume, term.value));
    if (!terms.empty())
      integrals.push_back(
          {part.sampling.rule, part.sampling.collocated, std::move(terms)});
  }
  return integrals;
}

} // namespace nekc::frontend
