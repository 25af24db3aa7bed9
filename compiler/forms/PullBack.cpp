// From terms in physical space to terms on the reference cell.

#include "forms/PullBack.h"

#include "element/Face.h"
#include "forms/Splitting.h"
#include "sema/Degree.h"

namespace nekc::frontend {

bool hasConstantJacobian(const Block &block) {
  // Only a simplex of degree 1 has so few nodes.
  return block.affine || dofCount(block.geometry) == dimension(block.shape) + 1;
}

PullBack::PullBack(Program &program, int block, const Context &context)
    : program(program), graph(program.graph), blockIndex(block),
      context(context), dim(program.dim) {
  jacobian = Tensor::matrix(dim, dim,
                            [&](int i, int j) { return jacobianEntry(i, j); });
  det = determinant(graph, jacobian);
  inverseJacobian = inverse(graph, jacobian);
}

//===----------------------------------------------------------------------===//
// Geometry
//===----------------------------------------------------------------------===//

Expr PullBack::leaf(const Leaf &leaf) {
  // Other blocks add leaves too.
  for (size_t id = leafIds.size(); id < program.leaves.size(); ++id)
    leafIds.emplace(program.leaves[id], id);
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
  if (!hasConstantJacobian(block()))
    return leaf({Leaf::Kind::Coordinate, 0, component, direction});
  // The reference cell's edges have length 2.
  Expr along = edge(0, neighbourOfOrigin(block().shape, direction), component);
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
  if (hasConstantJacobian(block()))
    return expansion;
  Tensor curvature = Tensor::generate(dim, [&](int m) {
    return derivativeOf({Leaf::Kind::Coordinate, 0, m}, expansion);
  });
  Tensor correction = contract(graph, inverseJacobian, curvature, 1);
  for (int k = 0; k < dim; ++k)
    add(k, graph.neg(correction.entries[k]));
  return expansion;
}

/// At a pyramid's apex, x has the term c a b / l, with a = xi_1 + 1 - l and
/// b = xi_2 + 1 - l. Its pole in D x multiplies the change of du / dx along the
/// line to the base, which leaves
///   - (grad a grad b + grad b grad a) c . (d2u / dx2) (dx / dl).
/// The last product is free of that pole, so the plain expansions serve for it.
PullBack::Expansion PullBack::expandSecondAtApex(int i, int j) {
  auto vector = [&](Point entries) {
    return Tensor::generate(3,
                            [&](int k) { return graph.constant(entries[k]); });
  };
  Tensor a = contract(graph, vector({1, 0, 0.5}), inverseJacobian, 1);
  Tensor b = contract(graph, vector({0, 1, 0.5}), inverseJacobian, 1);
  Tensor line = contract(graph, jacobian, vector({1, 1, -2}), 1);
  Expr across = graph.add(graph.mul(a.entries[i], b.entries[j]),
                          graph.mul(b.entries[i], a.entries[j]));
  Expansion expansion = expand(secondDerivative(i, j), /*reachesApex=*/false);
  for (int m = 0; m < 3; ++m) {
    Expr twist = leaf({Leaf::Kind::Coordinate, 0, m, kApexResidue});
    for (int n = 0; n < 3; ++n) {
      Expr scale = graph.mul(across, graph.mul(twist, line.entries[n]));
      for (auto [direction, factor] : expand(secondDerivative(m, n), false))
        expansion[direction] =
            graph.sub(expansion.at(direction), graph.mul(scale, factor));
    }
  }
  return expansion;
}

bool PullBack::reachesTwistedApex(const Rule &rule) const {
  return rule.shape == Shape::Pyr && rule.family == PointFamily::Nodes &&
         !hasConstantJacobian(block());
}

const PullBack::Expansion &PullBack::expand(int direction, bool reachesApex) {
  auto [entry, isNew] = expansions.try_emplace({direction, reachesApex});
  Expansion &expansion = entry->second;
  if (!isNew)
    return expansion;
  if (direction == kValue) {
    expansion[kValue] = graph.constant(1);
  } else if (isSecondDerivative(direction)) {
    auto [i, j] = directionsOf(direction);
    expansion = reachesApex ? expandSecondAtApex(i, j) : expandSecond(i, j);
  } else {
    for (int k = 0; k < dim; ++k)
      expansion[k] = inverseJacobian.at(k, direction);
  }
  return expansion;
}

Expr PullBack::diameter() {
  std::optional<Expr> longest;
  auto count = static_cast<int>(vertices(block().shape).size());
  for (int to = 1; to < count; ++to)
    for (int from = 0; from < to; ++from) {
      Tensor d =
          Tensor::generate(dim, [&](int i) { return edge(from, to, i); });
      Expr square = contract(graph, d, d, 1).entries.front();
      longest = graph.apply(Op::Max, {longest.value_or(square), square});
    }
  return graph.apply(Op::Sqrt, *longest);
}

/// n ds = sign(det J) adj(J)^T times the reference normal.
PullBack::Face PullBack::faceOf(const Rule &rule) {
  Point reference = faceNormal(block().shape, rule.face.value());
  Tensor scaled =
      contract(graph,
               Tensor::generate(
                   dim, [&](int k) { return graph.constant(reference[k]); }),
               adjugate(graph, jacobian), 1);
  Expr area =
      graph.apply(Op::Sqrt, contract(graph, scaled, scaled, 1).entries.front());
  Expr one = graph.constant(1);
  Expr isMirrored = graph.apply(Op::Less, {det, graph.constant(0)});
  Expr sign = graph.select(isMirrored, graph.neg(one), one);
  return {
      entrywise(graph, Op::Mul, scaled, Tensor::scalar(graph.div(sign, area))),
      area};
}

Expr PullBack::measure(std::optional<int> face) {
  Rule rule = measuringRule(context.discretisation.value(), face);
  Expr density = face ? faceOf(rule).area : graph.apply(Op::Abs, det);
  if (hasConstantJacobian(block()))
    return graph.mul(graph.constant(llvm::sum_of(pointWeights(rule))), density);

  Expr weighted = graph.mul(leaf({Leaf::Kind::Weight}), density);
  std::vector<Integral> &known = program.blocks[blockIndex].measures;
  auto index = std::ranges::find(known, rule, &Integral::rule) - known.begin();
  if (index == std::ssize(known))
    known.push_back({rule, false, {{.value = weighted}}});
  return leaf({Leaf::Kind::Measure, static_cast<int>(index)});
}

Expr PullBack::volume(Operator::InverseMass inverseMass) {
  bool cancels = inverseMass == Operator::InverseMass::Outputs &&
                 hasConstantJacobian(block());
  return cancels ? graph.constant(1) : graph.apply(Op::Abs, det);
}

//===----------------------------------------------------------------------===//
// Expressions
//===----------------------------------------------------------------------===//

/// Whether this is a derivative of what is constant on this block.
bool PullBack::vanishes(int function, int direction) const {
  return direction != kValue &&
         context.functions.at(function).element.degrees == Triple{};
}

Expr PullBack::translate(const Symbol &symbol, const Site &site) {
  auto ofKind = [&](Leaf::Kind kind) {
    return Leaf{kind, symbol.index, symbol.component};
  };
  switch (symbol.kind) {
  case Symbol::Kind::Coordinate:
    return leaf(ofKind(Leaf::Kind::Coordinate));
  case Symbol::Kind::Diameter:
    return diameter();
  case Symbol::Kind::Volume:
    return measure(std::nullopt);
  case Symbol::Kind::Area:
    return measure(site.rule.face);
  case Symbol::Kind::Param:
    return leaf(ofKind(Leaf::Kind::Param));
  case Symbol::Kind::Function:
    if (vanishes(symbol.index, symbol.direction))
      return graph.constant(0);
    return derivativeOf(
        ofKind(Leaf::Kind::Function),
        expand(symbol.direction, reachesTwistedApex(site.rule)));
  case Symbol::Kind::Normal:
    return faceOf(site.rule).normal.entries[symbol.component];
  case Symbol::Kind::BlockConstant:
    return graph.constant(context.ownConstants.at(symbol.index));
  case Symbol::Kind::Orientation:
    return leaf({Leaf::Kind::Side, site.faceSet});
  case Symbol::Kind::Trace:
    return leaf({symbol.side == Side::Plus ? Leaf::Kind::OwnTrace
                                           : Leaf::Kind::NeighbourTrace,
                 site.exchanges[symbol.index], symbol.component});
  case Symbol::Kind::Test:
    break;
  }
  llvm_unreachable("test functions are split off first");
}

std::vector<Expr> PullBack::values(const Symbols &symbols,
                                   llvm::ArrayRef<Expr> roots,
                                   const Site &site) {
  return symbols.copyTo(graph, roots,
                        [&](Symbol symbol) { return translate(symbol, site); });
}

std::vector<Expr> PullBack::traces(const Symbols &symbols,
                                   llvm::ArrayRef<Expr> roots,
                                   const Site &site) {
  std::vector<Expr> plain = values(symbols, roots, site);
  if (hasConstantJacobian(block()))
    return plain;
  Expr area = faceOf(site.rule).area, zero = graph.constant(0);
  return substitute(graph, plain, [&](Expr expr) -> std::optional<Expr> {
    if (graph[expr].op != Op::Div)
      return std::nullopt;
    Expr divisor = graph[expr].operands[1];
    if (divisor != det && divisor != area)
      return std::nullopt;
    return graph.select(graph.apply(Op::Equal, {divisor, zero}), zero, expr);
  });
}

//===----------------------------------------------------------------------===//
// Terms
//===----------------------------------------------------------------------===//

/// Splitting in physical space first applies the inverse Jacobian once to each
/// finished flux: f_j dv/dx_j = (dxi_k/dx_j f_j) dv/dxi_k.
std::vector<Term> PullBack::inXi(llvm::ArrayRef<Term> terms, const Rule &rule,
                                 int Term::*function, int Term::*direction) {
  std::map<std::array<int, 6>, Term> sums;
  for (const Term &term : terms) {
    if (vanishes(term.*function, term.*direction))
      continue;
    for (auto [reference, factor] :
         expand(term.*direction, reachesTwistedApex(rule))) {
      Term part = term;
      part.*direction = reference;
      part.value = graph.mul(factor, term.value);
      auto [sum, isNew] = sums.try_emplace(indicesOf(part), part);
      if (!isNew)
        sum->second.value = graph.add(sum->second.value, part.value);
    }
  }
  std::vector<Term> result;
  for (const Term &term : llvm::make_second_range(sums))
    if (!graph.isZero(term.value))
      result.push_back(term);
  return result;
}

std::vector<Term> PullBack::sampled(const Symbols &symbols,
                                    llvm::ArrayRef<Term> terms,
                                    const Site &site) {
  std::vector<Term> inX = terms.vec();
  setValues(inX, values(symbols, valuesOf(terms), site));
  return inXi(inXi(inX, site.rule, &Term::trialFunction, &Term::trialDirection),
              site.rule, &Term::function, &Term::direction);
}

std::vector<Term> PullBack::integrated(const Symbols &symbols,
                                       llvm::ArrayRef<Term> terms,
                                       const Site &site,
                                       Operator::InverseMass inverseMass) {
  Expr weight = leaf({Leaf::Kind::Weight});
  Expr density = volume(inverseMass);
  Expr counts = graph.constant(1);
  if (site.rule.face) {
    Expr area = faceOf(site.rule).area;
    Expr size = graph.apply(Op::Abs, det);
    density = density == size ? area : graph.div(area, size);
    counts = graph.apply(Op::NotEqual, {leaf({Leaf::Kind::Side, site.faceSet}),
                                        graph.constant(0)});
  }
  std::vector<Term> weighted = sampled(symbols, terms, site);
  for (Term &term : weighted)
    term.value =
        graph.mul(weight, graph.select(counts, graph.mul(density, term.value),
                                       graph.constant(0)));
  return weighted;
}

} // namespace nekc::frontend
