// Forward and reverse differentiation, and the tests for linearity.

#include "algebra/Calculus.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/ErrorHandling.h"

#include <numbers>

namespace nekc::algebra {
namespace {

/// The derivative of one operation, given those of its operands.
class ChainRule {
public:
  ChainRule(Graph &graph, Expr result)
      : graph(graph), result(result), op(graph[result].op),
        a(graph[result].operands.front()), b(graph[result].operands.back()),
        zero(graph.constant(0)), one(graph.constant(1)) {}

  Expr apply(llvm::ArrayRef<Expr> derivatives) {
    auto isZero = [&](Expr expr) { return expr == zero; };
    if (isCondition(op) || llvm::all_of(derivatives, isZero))
      return zero;
    Expr da = derivatives.front();
    Expr db = derivatives.back();
    switch (op) {
    case Op::Neg:
    case Op::Add:
    case Op::Sub:
      return graph.apply(op, derivatives);
    case Op::Mul:
      return graph.add(graph.mul(da, b), graph.mul(a, db));
    case Op::Div:
      return graph.div(graph.sub(da, graph.mul(result, db)), b);
    case Op::Pow:
      return power(da, db);
    case Op::Min:
      return graph.select(graph.apply(Op::LessEqual, {a, b}), da, db);
    case Op::Max:
      return graph.select(graph.apply(Op::LessEqual, {b, a}), da, db);
    case Op::Atan2:
      return graph.div(graph.sub(graph.mul(b, da), graph.mul(a, db)),
                       graph.add(square(a), square(b)));
    case Op::Select:
      return graph.select(a, derivatives[1], derivatives[2]);
    default:
      return graph.mul(slope(), da);
    }
  }

private:
  Expr square(Expr x) { return graph.mul(x, x); }
  Expr root(Expr x) { return graph.apply(Op::Sqrt, {x}); }
  Expr over(double numerator, Expr x) {
    return graph.div(graph.constant(numerator), x);
  }
  /// `value`, except where `x` is zero.
  Expr unlessZero(Expr x, Expr value) {
    return graph.select(graph.apply(Op::Equal, {x, zero}), zero, value);
  }

  /// d a^b = b a^(b - 1) da + a^b log(a) db.
  Expr power(Expr da, Expr db) {
    Expr lowered = graph.apply(Op::Pow, {a, graph.sub(b, one)});
    Expr isPole = graph.apply(Op::And, {graph.apply(Op::Equal, {a, zero}),
                                        graph.apply(Op::Less, {b, one})});
    Expr byBase =
        graph.mul(graph.select(isPole, zero, graph.mul(b, lowered)), da);
    if (db == zero)
      return byBase;
    Expr byExponent = graph.mul(result, graph.apply(Op::Log, {a}));
    return graph.add(byBase, graph.mul(unlessZero(a, byExponent), db));
  }

  /// f'(a), for a function of one argument.
  Expr slope() {
    switch (op) {
    case Op::Abs:
      return unlessZero(a, graph.select(graph.apply(Op::Less, {a, zero}),
                                        graph.neg(one), one));
    case Op::Sqrt:
      return unlessZero(a, over(0.5, result));
    case Op::Cbrt:
      return unlessZero(a, over(1.0 / 3, square(result)));
    case Op::Exp:
      return result;
    case Op::Expm1:
      return graph.apply(Op::Exp, {a});
    case Op::Log:
      return over(1, a);
    case Op::Log1p:
      return over(1, graph.add(one, a));
    case Op::Log2:
      return over(std::numbers::log2e, a);
    case Op::Log10:
      return over(std::numbers::log10e, a);
    case Op::Erf:
      return graph.mul(graph.constant(2 * std::numbers::inv_sqrtpi),
                       graph.apply(Op::Exp, {graph.neg(square(a))}));
    case Op::Floor:
    case Op::Ceil:
      return zero;
    case Op::Sin:
      return graph.apply(Op::Cos, {a});
    case Op::Cos:
      return graph.neg(graph.apply(Op::Sin, {a}));
    case Op::Tan:
      return graph.add(one, square(result));
    case Op::Asin:
      return over(1, root(graph.sub(one, square(a))));
    case Op::Acos:
      return over(-1, root(graph.sub(one, square(a))));
    case Op::Atan:
      return over(1, graph.add(one, square(a)));
    case Op::Sinh:
      return graph.apply(Op::Cosh, {a});
    case Op::Cosh:
      return graph.apply(Op::Sinh, {a});
    case Op::Tanh:
      return graph.sub(one, square(result));
    case Op::Asinh:
      return over(1, root(graph.add(square(a), one)));
    case Op::Acosh:
      return over(1, root(graph.sub(square(a), one)));
    case Op::Atanh:
      return over(1, graph.sub(one, square(a)));
    default:
      llvm_unreachable("not a function of one argument");
    }
  }

  Graph &graph;
  Expr result;
  Op op;
  Expr a;
  Expr b;
  Expr zero;
  Expr one;
};

/// Reverse differentiation: carries d root / d node down to the leaves.
class Adjoints {
public:
  Adjoints(Graph &graph, Expr root, llvm::ArrayRef<unsigned> leaves)
      : graph(graph), zero(graph.constant(0)) {
    for (unsigned leaf : leaves)
      active.insert(graph.leaf(leaf));
    std::vector<Expr> order = graph.reachable(root);
    auto isActive = [&](Expr expr) { return active.contains(expr); };
    for (Expr expr : order)
      if (!isCondition(graph[expr].op) &&
          llvm::any_of(graph[expr].operands, isActive))
        active.insert(expr);
    add(root, graph.constant(1));
    for (Expr expr : llvm::reverse(order))
      if (of(expr) != zero && graph[expr].op != Op::Leaf)
        passDown(expr);
  }

  Expr of(Expr expr) const { return adjoints.lookup_or(expr, zero); }

  /// The sweep stops at these, since below them a zero would multiply what may
  /// be NaN in the branch not taken.
  std::vector<Expr> choices;

private:
  void add(Expr expr, Expr contribution) {
    if (active.contains(expr))
      adjoints[expr] = graph.add(of(expr), contribution);
  }

  void passDown(Expr expr) {
    Node node = graph[expr];
    if (llvm::is_contained({Op::Select, Op::Min, Op::Max}, node.op)) {
      choices.push_back(expr);
      return;
    }
    if (node.op == Op::Div) {
      Expr quotient = graph.div(of(expr), node.operands[1]);
      add(node.operands[0], quotient);
      add(node.operands[1], graph.neg(graph.mul(quotient, expr)));
      return;
    }
    // The chain rule is linear, and scalars commute.
    for (auto [position, operand] : llvm::enumerate(node.operands)) {
      if (!active.contains(operand))
        continue;
      llvm::SmallVector<Expr, 2> seed(node.operands.size(), zero);
      seed[position] = of(expr);
      add(operand, ChainRule(graph, expr).apply(seed));
    }
  }

  Graph &graph;
  Expr zero;
  /// The nodes that move with the leaves.
  llvm::DenseSet<Expr> active;
  llvm::DenseMap<Expr, Expr> adjoints;
};

/// With more leaves, a forward pass for each is not worth trying.
constexpr size_t kMostForwardPasses = 32;

bool isFree(Dependence d) {
  return d == Dependence::Zero || d == Dependence::Free;
}

/// Of a sum, or of a choice between the two.
Dependence combine(Dependence a, Dependence b) {
  if (a == Dependence::Zero)
    return b;
  return b == Dependence::Zero || a == b ? a : Dependence::Other;
}

/// Whether each root is zero or linear, where what is free of variables counts
/// as `ofFree`.
bool isZeroOrLinear(const Graph &graph, llvm::ArrayRef<Expr> roots,
                    llvm::function_ref<bool(unsigned)> isVariable,
                    Dependence ofFree) {
  auto visit = [&](Expr expr, llvm::ArrayRef<Dependence> operands) {
    const Node &node = graph[expr];
    if (graph.isZero(expr))
      return Dependence::Zero;
    if (node.op == Op::Leaf && isVariable(node.leaf))
      return Dependence::Linear;
    Dependence result = dependence(node.op, operands);
    return result == Dependence::Free ? ofFree : result;
  };
  return llvm::all_of(propagate<Dependence>(graph, roots, visit),
                      [](Dependence d) {
                        return d == Dependence::Zero || d == Dependence::Linear;
                      });
}

} // namespace

Dependence dependence(Op op, llvm::ArrayRef<Dependence> operands) {
  if (llvm::all_of(operands, isFree))
    return Dependence::Free;
  Dependence a = operands.front();
  Dependence b = operands.back();
  switch (op) {
  case Op::Neg:
    return a;
  case Op::Add:
  case Op::Sub:
    return combine(a, b);
  case Op::Mul:
    if (isFree(a))
      return b;
    [[fallthrough]];
  case Op::Div:
    return isFree(b) ? a : Dependence::Other;
  case Op::Select:
    return isFree(a) ? combine(operands[1], operands[2]) : Dependence::Other;
  default:
    return Dependence::Other;
  }
}

std::vector<Expr>
differentiate(Graph &graph, llvm::ArrayRef<Expr> roots,
              llvm::function_ref<Expr(unsigned)> leafDerivative) {
  auto visit = [&](Expr expr, llvm::ArrayRef<Expr> derivatives) {
    if (graph[expr].op == Op::Constant)
      return graph.constant(0);
    if (graph[expr].op == Op::Leaf)
      return leafDerivative(graph[expr].leaf);
    return ChainRule(graph, expr).apply(derivatives);
  };
  return propagate<Expr>(graph, roots, visit);
}

std::vector<Expr> partialDerivatives(Graph &graph, llvm::ArrayRef<Expr> roots,
                                     unsigned leaf) {
  return differentiate(graph, roots, [&](unsigned other) {
    return graph.constant(other == leaf ? 1 : 0);
  });
}

std::optional<std::vector<Expr>>
gradient(Graph &graph, Expr root, llvm::ArrayRef<unsigned> leaves,
         llvm::function_ref<bool(size_t)> mayVisit) {
  auto sizeOf = [&](llvm::ArrayRef<Expr> roots) {
    return graph.reachable(roots).size();
  };
  size_t size = sizeOf(root);
  if (!mayVisit(size))
    return std::nullopt;
  Adjoints adjoints(graph, root, leaves);
  size_t belowChoices = sizeOf(adjoints.choices);
  std::vector<Expr> reverse;
  for (unsigned leaf : leaves) {
    if (!mayVisit(belowChoices))
      return std::nullopt;
    Expr sum = adjoints.of(graph.leaf(leaf));
    std::vector<Expr> slopes =
        partialDerivatives(graph, adjoints.choices, leaf);
    for (auto [choice, slope] : llvm::zip_equal(adjoints.choices, slopes))
      sum = graph.add(sum, graph.mul(adjoints.of(choice), slope));
    reverse.push_back(sum);
  }
  if (leaves.size() > kMostForwardPasses)
    return reverse;

  std::vector<Expr> forward;
  for (unsigned leaf : leaves) {
    if (!mayVisit(size))
      return std::nullopt;
    forward.push_back(partialDerivatives(graph, root, leaf).front());
  }
  return sizeOf(reverse) < sizeOf(forward) ? reverse : forward;
}

bool isLinear(const Graph &graph, llvm::ArrayRef<Expr> roots,
              llvm::function_ref<bool(unsigned)> isVariable) {
  return isZeroOrLinear(graph, roots, isVariable, Dependence::Free);
}

bool isAffine(const Graph &graph, llvm::ArrayRef<Expr> roots,
              llvm::function_ref<bool(unsigned)> isVariable) {
  return isZeroOrLinear(graph, roots, isVariable, Dependence::Zero);
}

} // namespace nekc::algebra
