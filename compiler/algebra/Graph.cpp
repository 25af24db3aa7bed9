// Building, simplifying and traversing the graph.

#include "algebra/Graph.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"

#include <bit>
#include <cassert>
#include <cmath>

namespace nekc::algebra {
namespace {

/// Integer powers up to this one become products.
constexpr double kMaxExpandedPower = 32;

/// Whether multiplying by the number, or by its reciprocal, rounds nothing.
bool isPowerOfTwo(double value) {
  int exponent = 0;
  return std::abs(std::frexp(value, &exponent)) == 0.5 &&
         std::isnormal(1 / value);
}

/// Finds a simpler expression for an operation whose operands are not all
/// constant. Each rule builds something smaller, so the recursion is shallow.
class Simplifier {
public:
  explicit Simplifier(Graph &graph) : graph(graph) {}

  std::optional<Expr> simplify(Op op, llvm::ArrayRef<Expr> operands) {
    Expr a = operands.front();
    Expr b = operands.back();
    switch (op) {
    case Op::Neg:
    case Op::Not:
      return operandOf(op, a);
    case Op::Add:
      return sum(a, b);
    case Op::Sub:
      return difference(a, b);
    case Op::Mul:
      return product(a, b);
    case Op::Div:
      return quotient(a, b);
    case Op::Pow:
      return power(a, b);
    case Op::Min:
    case Op::Max:
      return a == b ? std::optional(a) : std::nullopt;
    case Op::Abs:
      return magnitude(a);
    case Op::And:
    case Op::Or:
      return junction(op, a, b);
    case Op::Select:
      return choice(a, operands[1], operands[2]);
    case Op::AtLimit:
      if (graph.asConstant(a))
        return choice(a, operands[1], b);
      [[fallthrough]];
    case Op::BySign:
      return operands[1] == b ? std::optional(b) : std::nullopt;
    case Op::OffPole:
      if (graph.isZero(a) || graph.isZero(b))
        return graph.constant(0);
      return std::nullopt;
    default:
      return std::nullopt;
    }
  }

private:
  std::optional<Expr> operandOf(Op op, Expr expr) const {
    if (graph[expr].op != op)
      return std::nullopt;
    return graph[expr].operands.front();
  }

  std::optional<Expr> sum(Expr a, Expr b) {
    if (a == b)
      return graph.mul(graph.constant(2), a);
    for (auto [first, second] : {std::pair(a, b), std::pair(b, a)}) {
      if (graph.isZero(second))
        return first;
      if (auto negated = operandOf(Op::Neg, second))
        return graph.sub(first, *negated);
    }
    return std::nullopt;
  }

  std::optional<Expr> difference(Expr a, Expr b) {
    if (a == b)
      return graph.constant(0);
    if (graph.isZero(b))
      return a;
    if (graph.isZero(a))
      return graph.neg(b);
    if (auto negated = operandOf(Op::Neg, b))
      return graph.add(a, *negated);
    return std::nullopt;
  }

  std::optional<Expr> product(Expr a, Expr b) {
    if (auto factor = graph.asConstant(a))
      return multiple(*factor, b);
    if (auto factor = graph.asConstant(b))
      return multiple(*factor, a);
    // The square of a norm is smooth at zero, where the norm is not.
    if (auto radicand = operandOf(Op::Sqrt, a); radicand && a == b)
      return radicand;
    if (auto inside = operandOf(Op::Abs, a); inside && a == b)
      return graph.mul(*inside, *inside);
    // The same where a factor stands between the two.
    for (auto [norm, other] : {std::pair(a, b), std::pair(b, a)})
      if (graph[norm].op == Op::Sqrt || graph[norm].op == Op::Abs)
        if (std::optional<Expr> rest = withoutFactor(other, norm))
          return graph.mul(*rest, graph.mul(norm, norm));
    auto negatedA = operandOf(Op::Neg, a);
    auto negatedB = operandOf(Op::Neg, b);
    if (negatedA && negatedB)
      return graph.mul(*negatedA, *negatedB);
    return std::nullopt;
  }

  /// A product with one factor taken out, if that is among its last few.
  std::optional<Expr> withoutFactor(Expr product, Expr factor, int depth = 4) {
    if (product == factor)
      return graph.constant(1);
    if (depth == 0 || graph[product].op != Op::Mul)
      return std::nullopt;
    for (unsigned side : {0, 1})
      if (auto rest =
              withoutFactor(graph[product].operands[side], factor, depth - 1))
        return graph.mul(*rest, graph[product].operands[1 - side]);
    return std::nullopt;
  }

  std::optional<Expr> multiple(double factor, Expr a) {
    if (factor == 0)
      return graph.constant(0);
    if (factor == 1)
      return a;
    if (factor == -1)
      return graph.neg(a);
    if (auto negated = operandOf(Op::Neg, a))
      return graph.mul(graph.constant(-factor), *negated);
    if (graph[a].op != Op::Mul)
      return std::nullopt;
    for (unsigned side : {0, 1}) {
      auto inner = graph.asConstant(graph[a].operands[side]);
      Expr rest = graph[a].operands[1 - side];
      if (inner && (isPowerOfTwo(factor) || isPowerOfTwo(*inner)) &&
          std::isnormal(factor * *inner))
        return graph.mul(graph.constant(factor * *inner), rest);
    }
    return std::nullopt;
  }

  std::optional<Expr> quotient(Expr a, Expr b) {
    if (graph.isZero(a))
      return a;
    auto divisor = graph.asConstant(b);
    if (divisor && isPowerOfTwo(*divisor))
      return graph.mul(graph.constant(1 / *divisor), a);
    return std::nullopt;
  }

  std::optional<Expr> power(Expr base, Expr exponent) {
    if (graph.asConstant(base) == 1.0)
      return base;
    auto n = graph.asConstant(exponent);
    if (n == 0.5)
      return graph.apply(Op::Sqrt, {base});
    if (!n || *n != std::trunc(*n) || std::abs(*n) > kMaxExpandedPower)
      return std::nullopt;
    Expr one = graph.constant(1);
    Expr result = one;
    for (auto bits = static_cast<unsigned>(std::abs(*n)); bits; bits /= 2) {
      if (bits % 2 == 1)
        result = graph.mul(result, base);
      if (bits > 1)
        base = graph.mul(base, base);
    }
    return *n < 0 ? graph.div(one, result) : result;
  }

  std::optional<Expr> magnitude(Expr a) {
    if (graph[a].op == Op::Abs)
      return a;
    if (auto negated = operandOf(Op::Neg, a))
      return graph.apply(Op::Abs, {*negated});
    return std::nullopt;
  }

  std::optional<Expr> junction(Op op, Expr a, Expr b) const {
    if (a == b)
      return a;
    for (auto [first, second] : {std::pair(a, b), std::pair(b, a)})
      if (auto truth = graph.asConstant(first))
        return (*truth != 0) == (op == Op::And) ? second : first;
    return std::nullopt;
  }

  std::optional<Expr> choice(Expr condition, Expr a, Expr b) {
    if (auto truth = graph.asConstant(condition))
      return *truth != 0 ? a : b;
    if (a == b)
      return a;
    if (auto opposite = operandOf(Op::Not, condition))
      return graph.select(*opposite, b, a);
    return std::nullopt;
  }

  Graph &graph;
};

} // namespace

Expr Graph::constant(double value) {
  // There is one zero, whatever its sign.
  return intern({Op::Constant, {}, value == 0 ? 0.0 : value, 0});
}

Expr Graph::leaf(unsigned id) { return intern({Op::Leaf, {}, 0, id}); }

Expr Graph::apply(Op op, llvm::ArrayRef<Expr> operands) {
  assert(!operands.empty() && operands.size() == arity(op));
  // `operands` may point into a node, which building would move.
  Node node = {op, llvm::SmallVector<Expr, 3>(operands), 0, 0};

  llvm::SmallVector<double, 3> values;
  for (Expr operand : node.operands)
    if (auto value = asConstant(operand))
      values.push_back(*value);
  if (values.size() == node.operands.size())
    return constant(compute(op, values));

  if (isCommutative(op))
    llvm::sort(node.operands);
  if (auto simpler = Simplifier(*this).simplify(op, node.operands))
    return *simpler;
  return intern(std::move(node));
}

Expr Graph::intern(Node node) {
  // A node sets only one of its value, its leaf and its operands.
  uint64_t bits = std::bit_cast<uint64_t>(node.value) | node.leaf;
  Expr first = node.operands.empty() ? 0 : node.operands.front();
  for (size_t i = 1; i < node.operands.size(); ++i)
    bits = bits << 32U | node.operands[i];
  auto [entry, isNew] = known.try_emplace({node.op, bits, first}, nodes.size());
  if (isNew) {
    node.growth = growthOf(node);
    nodes.push_back(std::move(node));
  }
  return entry->second;
}

Growth Graph::growthOf(const Node &node) const {
  if (node.operands.empty())
    return {node.op == Op::Leaf};
  if (isCondition(node.op) || has(node.op, kBounded))
    return {};
  Growth growth;
  for (Expr operand : node.operands) {
    growth.degree = std::max(growth.degree, nodes[operand].growth.degree);
    growth.hasPole |= nodes[operand].growth.hasPole;
  }
  Growth a = nodes[node.operands.front()].growth;
  Growth b = nodes[node.operands.back()].growth;
  auto ofDegree = [&](double degree, bool addsPole = false) {
    return Growth{static_cast<uint8_t>(
                      std::clamp<double>(degree, 0, Growth::kMostDegree)),
                  growth.hasPole || addsPole};
  };
  std::optional<double> n = asConstant(node.operands.back());
  if (node.op == Op::Mul)
    return ofDegree(a.degree + b.degree);
  // An exponential underflows as easily as it overflows.
  if (node.op == Op::Div)
    return ofDegree(b.degree == Growth::kMostDegree ? b.degree : a.degree, !n);
  if (node.op == Op::Pow && n && std::isfinite(*n))
    return ofDegree(std::ceil(a.degree * std::abs(*n)), *n < 0);
  if (node.op == Op::Pow || has(node.op, kExponential))
    return ofDegree(Growth::kMostDegree);
  return ofDegree(growth.degree, has(node.op, kHasPole));
}

std::optional<double> Graph::asConstant(Expr expr) const {
  if (nodes[expr].op != Op::Constant)
    return std::nullopt;
  return nodes[expr].value;
}

std::vector<Expr>
Graph::reachable(llvm::ArrayRef<Expr> roots,
                 llvm::function_ref<bool(Expr)> isOpaque) const {
  std::vector<Expr> found;
  llvm::DenseSet<Expr> seen;
  llvm::SmallVector<Expr> pending(llvm::reverse(roots));
  while (!pending.empty()) {
    Expr expr = pending.pop_back_val();
    if (!seen.insert(expr).second)
      continue;
    found.push_back(expr);
    if (!isOpaque || !isOpaque(expr))
      llvm::append_range(pending, llvm::reverse(nodes[expr].operands));
  }
  llvm::sort(found);
  return found;
}

std::vector<Expr>
substitute(Graph &graph, llvm::ArrayRef<Expr> roots,
           llvm::function_ref<std::optional<Expr>(Expr)> replacement) {
  llvm::DenseMap<Expr, Expr> results;
  std::vector<Expr> order = graph.reachable(roots, [&](Expr expr) {
    std::optional<Expr> result = replacement(expr);
    if (result)
      results[expr] = *result;
    return result.has_value();
  });
  for (Expr expr : order) {
    if (results.contains(expr))
      continue;
    llvm::SmallVector<Expr, 3> operands;
    for (Expr operand : graph[expr].operands)
      operands.push_back(results.at(operand));
    bool isUnchanged = operands == graph[expr].operands;
    results[expr] = isUnchanged ? expr : graph.apply(graph[expr].op, operands);
  }
  std::vector<Expr> ofRoots;
  ofRoots.reserve(roots.size());
  for (Expr root : roots)
    ofRoots.push_back(results.at(root));
  return ofRoots;
}

std::vector<double> evaluate(const Graph &graph, llvm::ArrayRef<Expr> roots,
                             llvm::function_ref<double(unsigned)> leafValue) {
  return propagate<double>(graph, roots,
                           [&](Expr expr, llvm::ArrayRef<double> operands) {
                             const Node &node = graph[expr];
                             if (node.op == Op::Constant)
                               return node.value;
                             if (node.op == Op::Leaf)
                               return leafValue(node.leaf);
                             return compute(node.op, operands);
                           });
}

} // namespace nekc::algebra
