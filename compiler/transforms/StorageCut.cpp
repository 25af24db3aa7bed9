#include "transforms/StorageCut.h"

#include "algebra/Calculus.h"
#include "algebra/Fingerprint.h"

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
    if (single && !isModerate(result.uniform))
      result = {varies, graph.constant(1), expr};
    labels[expr] = result;
  }
}

bool CutPlanner::isModerate(Expr factor) const {
  double size = std::abs(graph.asConstant(factor).value_or(0));
  return size >= 0x1p-8 && size <= 0x1p8;
}

/// Such a condition drops the faces that an integral is not over. Its branch is
/// taken on the others, so it hides no NaN.
bool CutPlanner::isFaceMask(Expr condition) const {
  return graph[condition].op == Fn::NotEqual &&
         llvm::any_of(graph[condition].operands, [&](Expr operand) {
           return graph[operand].op == Fn::Leaf && has(operand, Varies::BySide);
         });
}

bool CutPlanner::isChoice(Expr expr) const {
  return algebra::has(graph[expr].op, algebra::kChoice) &&
         !isFaceMask(graph[expr].operands[0]);
}

bool CutPlanner::alwaysReach(ArrayRef<Expr> roots, Expr leaf) const {
  auto reaches = [&](Expr expr, ArrayRef<bool> operands) {
    if (graph[expr].op == Fn::AtLimit)
      return operands[2];
    if (isChoice(expr))
      return operands[1] && operands[2];
    return expr == leaf || llvm::is_contained(operands, true);
  };
  return llvm::is_contained(algebra::propagate<bool>(graph, roots, reaches),
                            true);
}

CutPlanner::Label CutPlanner::factorizeProduct(Expr expr, Varies varies) {
  algebra::Node node = graph[expr];
  Label a = labels.at(node.operands[0]), b = labels.at(node.operands[1]);
  if (!isModerate(a.uniform) && !isModerate(b.uniform))
    for (auto [factor, operand] :
         llvm::zip_equal(std::array{&a, &b}, node.operands))
      if (factor->varies != Varies::None)
        *factor = {varies, graph.constant(1), operand};
  return {varies, graph.apply(node.op, {a.uniform, b.uniform}),
          graph.apply(node.op, {a.rest, b.rest})};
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
  switch (node.op) {
  case Fn::Neg:
    return {varies, graph.neg(a.uniform), a.rest};
  case Fn::Mul:
  case Fn::Div:
    return factorizeProduct(expr, varies);
  case Fn::Add:
  case Fn::Sub:
    if (a.uniform == b.uniform)
      return {varies, a.uniform, graph.apply(node.op, {a.rest, b.rest})};
    if (a.rest == b.rest)
      return {varies, graph.apply(node.op, {a.uniform, b.uniform}), a.rest};
    return whole;
  case Fn::Select:
    // Outside its branch, an infinite param would multiply the zero.
    a = labels.at(node.operands[1]);
    if (!graph.isZero(node.operands[2]) ||
        !(isModerate(a.uniform) || isFaceMask(node.operands[0])))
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

/// Rounding x before it is compared would move a boundary far from the origin.
/// So such a condition becomes a number, which can be stored.
std::vector<Expr> CutPlanner::withStorableConditions(ArrayRef<Expr> roots) {
  label(roots);
  return algebra::substitute(
      graph, roots, [&](Expr expr) -> std::optional<Expr> {
        if (!single || !algebra::isCondition(graph[expr].op) ||
            has(expr, Varies::ByInput) || !has(expr, Varies::ByPosition))
          return std::nullopt;
        Expr zero = graph.constant(0);
        return graph.apply(Fn::NotEqual,
                           {graph.select(expr, graph.constant(1), zero), zero});
      });
}

StorageCut CutPlanner::cutAsWritten(ArrayRef<Expr> written, int64_t points) {
  std::vector<Expr> roots = withStorableConditions(written);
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

  // What stands in a branch may be NaN where that is not taken, and so stands
  // for nothing else.
  DenseSet<Expr> certain(
      llvm::from_range,
      graph.reachable(roots, [&](Expr expr) { return isChoice(expr); }));
  std::map<std::pair<bool, uint64_t>, Expr> distinct;
  DenseSet<Expr> listed;
  for (auto [expr, rest, fingerprint] :
       llvm::zip_equal(frontier, rests, algebra::fingerprints(graph, rests))) {
    auto [entry, isNew] = distinct.try_emplace(
        certain.contains(expr) ? std::pair(true, fingerprint)
                               : std::pair(false, uint64_t{rest}),
        rest);
    bool isPerPoint = has(rest, Varies::ByData);
    auto &stored = isPerPoint ? cut.perPoint : cut.perElement;
    if (isNew && listed.insert(rest).second)
      stored.push_back(rest);
    Expr factor = labels.at(expr).uniform;
    cut.crossings[expr] = {factor, entry->second};
    // A value of the element is scaled once, for all its points.
    if (graph.asConstant(factor) != 1.0)
      cut.cost += isPerPoint ? 1 : 1 / static_cast<double>(points);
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

  label(roots);
  Expr zero = graph.constant(0);
  SmallVector<Expr> sums(roots.size(), zero);
  for (unsigned leaf : llvm::filter_to_vector(graph.leavesOf(roots), isInput)) {
    // Where no branch that is taken reads an input, that may be NaN.
    bool isCertain = alwaysReach(roots, graph.leaf(leaf));
    for (auto [sum, coefficient] : llvm::zip_equal(
             sums, algebra::partialDerivatives(graph, roots, leaf))) {
      Expr input = graph.leaf(leaf);
      if (!isCertain)
        input = graph.select(graph.apply(Fn::Equal, {coefficient, zero}), zero,
                             input);
      sum = graph.add(sum, graph.mul(coefficient, input));
    }
  }
  return cutAsWritten(sums, points);
}
