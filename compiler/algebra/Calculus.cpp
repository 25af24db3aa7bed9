// Forward and reverse differentiation, and the tests for linearity.

#include "algebra/Calculus.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/ErrorHandling.h"

#include <numbers>

namespace nekc::algebra {
namespace {

/// Whether the operation can be finite at an infinite value of this operand.
bool saturates(const Graph &graph, const Node &node, unsigned position) {
  Growth growth = graph[node.operands[position]].growth;
  // These flatten faster than the slope of any pole grows.
  if (has(node.op, kFlattens))
    return growth.isSteep() || growth.hasPole;
  return growth.isSteep() &&
         (llvm::is_contained({Op::Atan, Op::Atan2, Op::Pow}, node.op) ||
          (node.op == Op::Div && position == 1));
}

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
    Expr derivative = unsaturated(derivatives);
    for (auto [position, ofOperand] : llvm::enumerate(derivatives))
      if (ofOperand != zero && saturates(graph, graph[result], position))
        derivative =
            graph.apply(Op::AtLimit, {isSaturatedBy(position == 0 ? a : b),
                                      zero, derivative});
    return derivative;
  }

private:
  Expr unsaturated(llvm::ArrayRef<Expr> derivatives) {
    Expr da = derivatives.front();
    Expr db = derivatives.back();
    switch (op) {
    case Op::Neg:
    case Op::Add:
    case Op::Sub:
      return graph.apply(op, derivatives);
    case Op::Moving:
      return da;
    case Op::Mul:
      return graph.add(timesChange(b, a, da), timesChange(a, b, db));
    case Op::Div:
      if (db == zero || !isSteep(b))
        return graph.div(graph.sub(da, graph.mul(result, db)), b);
      return graph.sub(scaled(Op::Div, da, b),
                       graph.mul(result, scaled(Op::Div, db, b)));
    case Op::Pow:
      return power(da, db);
    case Op::Min:
      return graph.apply(Op::BySign, {graph.sub(a, b), db, da});
    case Op::Max:
      return graph.apply(Op::BySign, {graph.sub(a, b), da, db});
    case Op::Atan2:
      return graph.div(graph.sub(graph.mul(b, da), graph.mul(a, db)),
                       graph.add(square(a), square(b)));
    case Op::Select:
    case Op::BySign:
    case Op::AtLimit:
      return graph.apply(op, {a, derivatives[1], db});
    case Op::OffPole:
      return offPole(db);
    default:
      if (!isSteep(a))
        return graph.mul(slope(), da);
      return op == Op::Log ? scaled(Op::Div, da, a)
                           : scaled(Op::Mul, da, slope());
    }
  }

  Expr square(Expr x) { return graph.mul(x, x); }
  Expr root(Expr x) { return graph.apply(Op::Sqrt, {x}); }
  Expr over(double numerator, Expr x) {
    return graph.div(graph.constant(numerator), x);
  }
  Expr offPole(Expr value) { return graph.apply(Op::OffPole, {a, value}); }
  bool isSteep(Expr x) const { return graph[x].growth.isSteep(); }

  /// Whether the result has stopped changing with the operand. It has if that
  /// has overflowed, and the result is finite all the same.
  Expr isSaturatedBy(Expr operand) {
    if (has(op, kFlattens))
      return graph.apply(Op::Equal, {slope(), zero});
    // In f32 this rounds to infinity, which serves as well.
    Expr largest = graph.constant(std::numeric_limits<double>::max());
    auto isFinite = [&](Expr x) {
      return graph.apply(Op::Less, {graph.apply(Op::Abs, {x}), largest});
    };
    return graph.apply(
        Op::And, {isFinite(result), graph.apply(Op::Not, {isFinite(operand)})});
  }

  /// x times or over a factor, which goes to the steepest parts of x first:
  /// (e / b) * 1000 * dw is finite where e * 1000 is not.
  Expr scaled(Op how, Expr x, Expr factor, int depth = 6) {
    Node node = graph[x];
    auto scale = [&](unsigned position) {
      Expr &operand = node.operands[position];
      operand = scaled(how, operand, factor, depth - 1);
    };
    if (depth > 0 && node.op == Op::AtLimit && node.operands[1] == zero) {
      scale(2);
      return graph.apply(node.op, node.operands);
    }
    if (depth == 0 || !isSteep(x) ||
        !llvm::is_contained({Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div},
                            node.op))
      return graph.apply(how, {x, factor});
    if (node.op == Op::Mul)
      scale(graph[node.operands[0]].growth.degree <
            graph[node.operands[1]].growth.degree);
    else if (node.op == Op::Div)
      scale(0);
    else
      llvm::for_each(llvm::seq<unsigned>(node.operands.size()), scale);
    return graph.apply(node.op, node.operands);
  }

  /// factor * dx. An exponential may need the factor to keep its slope finite.
  Expr timesChange(Expr factor, Expr x, Expr dx) {
    return has(graph[x].op, kExponential)
               ? scaled(Op::Mul, dx, factor, /*depth=*/1)
               : graph.mul(factor, dx);
  }

  /// d a^b = b a^(b - 1) da + a^b log(a) db.
  Expr power(Expr da, Expr db) {
    Expr slope = graph.mul(b, graph.apply(Op::Pow, {a, graph.sub(b, one)}));
    // Below the exponent 0, the power itself is infinite at 0.
    if (graph.asConstant(b).value_or(0) >= 0)
      slope =
          graph.select(graph.apply(Op::Less, {b, one}), offPole(slope), slope);
    Expr byBase =
        isSteep(a) ? scaled(Op::Mul, da, slope) : graph.mul(slope, da);
    if (db == zero)
      return byBase;
    Expr byExponent = graph.mul(result, graph.apply(Op::Log, {a}));
    return graph.add(byBase, graph.mul(offPole(byExponent), db));
  }

  /// f'(a), for a function of one argument.
  Expr slope() {
    // NOLINTBEGIN(bugprone-branch-clone): rows of the table may be alike.
    switch (op) {
#define NEKC_FUNCTION(Name, Traits, Spelling, Mlir, Value, Slope)              \
  case Op::Name:                                                               \
    return Slope;
#include "algebra/Ops.def"
    default:
      llvm_unreachable("not a function of one argument");
    }
    // NOLINTEND(bugprone-branch-clone)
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
  /// be NaN in the branch not taken, or may have overflowed.
  std::vector<Expr> choices;

private:
  void add(Expr expr, Expr contribution) {
    if (active.contains(expr))
      adjoints[expr] = graph.add(of(expr), contribution);
  }

  bool isChoice(const Node &node) const {
    for (auto [position, operand] : llvm::enumerate(node.operands))
      if (active.contains(operand) && saturates(graph, node, position))
        return true;
    return has(node.op, kChoice) ||
           llvm::is_contained({Op::Min, Op::Max, Op::OffPole}, node.op);
  }

  void passDown(Expr expr) {
    Node node = graph[expr];
    if (isChoice(node)) {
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
  case Op::Moving:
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
  case Op::OffPole:
    return isFree(a) ? b : Dependence::Other;
  case Op::Select:
  case Op::BySign:
  case Op::AtLimit:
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
