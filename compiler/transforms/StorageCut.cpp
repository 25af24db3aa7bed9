#include "transforms/StorageCut.h"

#include "algebra/Calculus.h"

#include <map>

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;
using algebra::Expr;
using Fn = algebra::Op;

void CutPlanner::label(ArrayRef<Expr> roots) {
  for (Expr expr : graph.reachable(roots)) {
    if (labels.contains(expr))
      continue;
    Varies varies = graph[expr].op == Fn::Leaf
                        ? classify(graph.valueOf(graph[expr].leaf))
                        : Varies::None;
    for (Expr operand : graph[expr].operands)
      varies |= labels.at(operand).varies;
    Label result = factorize(expr, varies);
    labels[expr] = result;
  }
}

/// Only such a factor may leave the branch that it stands in.
static bool isAlwaysFinite(const algebra::Graph &graph, Expr root) {
  return llvm::all_of(graph.reachable(root), [&](Expr expr) {
    const algebra::Node &node = graph[expr];
    if (node.op == Fn::Div)
      return graph.asConstant(node.operands[1]).value_or(0) != 0;
    if (node.op == Fn::Constant)
      return std::isfinite(node.value);
    return llvm::is_contained({Fn::Leaf, Fn::Neg, Fn::Add, Fn::Sub, Fn::Mul},
                              node.op);
  });
}

CutPlanner::Label CutPlanner::factorize(Expr expr, Varies varies) {
  Expr one = graph.constant(1);
  if (varies == Varies::None)
    return {varies, expr, one};
  Label whole = {varies, one, expr};
  algebra::Node node = graph[expr];
  if ((varies & Varies::ByInput) != Varies::None || node.operands.empty())
    return whole;

  Label a = labels.at(node.operands.front()),
        b = labels.at(node.operands.back());
  auto onUniform = [&] { return graph.apply(node.op, {a.uniform, b.uniform}); };
  auto onRest = [&] { return graph.apply(node.op, {a.rest, b.rest}); };
  switch (node.op) {
  case Fn::Neg:
    return {varies, graph.neg(a.uniform), a.rest};
  case Fn::Mul:
  case Fn::Div:
    return {varies, onUniform(), onRest()};
  case Fn::Add:
  case Fn::Sub:
    if (a.uniform == b.uniform)
      return {varies, a.uniform, onRest()};
    if (a.rest == b.rest)
      return {varies, onUniform(), a.rest};
    return whole;
  case Fn::Select:
    a = labels.at(node.operands[1]);
    if (!graph.isZero(node.operands[2]) || !isAlwaysFinite(graph, a.uniform))
      return whole;
    return {varies, a.uniform,
            graph.select(node.operands[0], a.rest, node.operands[2])};
  default:
    return whole;
  }
}

bool CutPlanner::isStorable(Expr expr) const {
  if (has(expr, Varies::ByInput) || algebra::isCondition(graph[expr].op))
    return false;
  // What varies by point only through tables is not worth storing per point.
  return has(expr, Varies::ByData) ||
         (has(expr, Varies::ByElement) && !has(expr, Varies::ByPoint));
}

StorageCut CutPlanner::cutAsWritten(ArrayRef<Expr> roots, int64_t points) {
  label(roots);
  StorageCut cut;
  cut.roots.assign(roots.begin(), roots.end());

  // Walk down from the roots to the highest nodes that can be stored.
  DenseSet<Expr> needed(llvm::from_range, roots);
  SmallVector<Expr> frontier, rests;
  std::vector<Expr> nodes = graph.reachable(roots);
  for (Expr expr : llvm::reverse(nodes)) {
    if (!needed.contains(expr))
      continue;
    if (isStorable(expr)) {
      frontier.push_back(expr);
      continue;
    }
    needed.insert_range(graph[expr].operands);
    if (graph[expr].op == Fn::Leaf)
      cut.operands.push_back(graph.valueOf(graph[expr].leaf));
    if (labels.at(expr).varies != Varies::None)
      cut.cost += cost(graph[expr].op);
  }
  std::ranges::reverse(frontier);
  for (Expr expr : frontier)
    rests.push_back(labels.at(expr).rest);
  label(rests);

  std::map<uint64_t, Expr> distinct;
  for (auto [expr, rest, fingerprint] :
       llvm::zip_equal(frontier, rests, algebra::fingerprints(graph, rests))) {
    auto [entry, isNew] = distinct.try_emplace(fingerprint, rest);
    if (isNew)
      (has(rest, Varies::ByData) ? cut.perPoint : cut.perElement)
          .push_back(rest);
    Expr factor = labels.at(expr).uniform;
    cut.crossings[expr] = {factor, entry->second};
    cut.cost += graph.asConstant(factor) != 1.0;
  }
  cut.cost += flopsPerValue * (static_cast<double>(cut.perPoint.size()) +
                               static_cast<double>(cut.perElement.size()) /
                                   static_cast<double>(points));
  return cut;
}

std::optional<StorageCut> CutPlanner::cutCoefficients(ArrayRef<Expr> roots,
                                                      int64_t points) {
  auto isInput = [&](unsigned leaf) {
    return classify(graph.valueOf(leaf)) == Varies::ByInput;
  };
  if (!algebra::isLinear(graph, roots, isInput))
    return std::nullopt;

  SmallVector<Expr> sums(roots.size(), graph.constant(0));
  for (unsigned leaf : llvm::filter_to_vector(graph.leavesOf(roots), isInput))
    for (auto [sum, coefficient] :
         llvm::zip_equal(sums, algebra::partialDerivatives(graph, roots, leaf)))
      sum = graph.add(sum, graph.mul(coefficient, graph.leaf(leaf)));
  return cutAsWritten(sums, points);
}
