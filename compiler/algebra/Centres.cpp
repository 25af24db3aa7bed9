// Where the arguments of roots and powers vanish.

#include "algebra/Centres.h"

#include "llvm/ADT/STLExtras.h"

namespace nekc::algebra {
namespace {

/// Further poles in one product get a limit only where all of them meet.
constexpr size_t kMostSeparateCentres = 3;

/// Larger sets are no factors that someone wrote.
constexpr size_t kMostFactors = 256;

/// What is known of the zeros of one node.
struct Zeros {
  bool moves = false;
  /// Whether it is a sum of moving leaves with fixed factors, and a fixed term.
  bool isLinear = true;
  /// It vanishes where all of these do, to about this order. Empty if unknown.
  Centre factors = {};
  int order = 0;
};

class Finder {
public:
  Finder(Graph &graph, Expr root) : graph(graph) {
    for (Expr expr : graph.reachable(root))
      zeros[expr] = zerosOf(expr);
  }

  bool moves(Expr expr) const { return zeros.at(expr).moves; }

  /// Newton's method starts at the origin, so a centre must not miss that.
  Centre centreOf(Expr argument) {
    const Centre &factors = zeros.at(argument).factors;
    auto vanishes = [&](Expr expr) { return vanishesAtOrigin(expr); };
    if (!vanishes(argument) ||
        (!factors.empty() && llvm::all_of(factors, vanishes)))
      return factors;

    Centre leaves;
    Expr rest =
        substitute(graph, argument, [&](Expr expr) -> std::optional<Expr> {
          if (graph[expr].op != Op::Moving)
            return std::nullopt;
          leaves.merge(Centre(zeros.at(expr).factors));
          return graph.constant(0);
        }).front();
    // What does not move must be zero too, as eps in eps + inner(E, E).
    if (!graph.isZero(rest))
      leaves.insert(argument);
    return leaves;
  }

private:
  bool vanishesAtOrigin(Expr expr) const {
    return evaluate(graph, expr, [](unsigned) { return 0.0; }).front() == 0;
  }

  Zeros zerosOf(Expr expr) const {
    const Node &node = graph[expr];
    if (node.op == Op::Moving)
      return {true, true, zeros.at(node.operands[0]).factors, 1};
    if (llvm::none_of(node.operands, [&](Expr e) { return moves(e); }))
      return {false, true, node.op == Op::Constant ? Centre() : Centre{expr}};

    const Zeros &a = zeros.at(node.operands.front());
    const Zeros &b = zeros.at(node.operands.back());
    switch (node.op) {
    case Op::Neg:
      return a;
    case Op::Add:
    case Op::Sub:
      return a.isLinear && b.isLinear ? Zeros{true, true, {expr}, 1}
                                      : ofSum(a, b);
    case Op::Mul:
      return ofProduct(a, b);
    case Op::Div:
      return a.moves ? Zeros{true, a.isLinear && !b.moves, a.factors, a.order}
                     : Zeros{true, false};
    case Op::Abs:
    case Op::Sqrt:
    case Op::Cbrt:
    case Op::Pow:
      return {true, false, a.moves ? a.factors : Centre(),
              std::max(a.order, 2)};
    case Op::Min:
    case Op::Max:
      if (graph.isZero(node.operands[a.moves ? 1 : 0]))
        return {true, false, (a.moves ? a : b).factors, 2};
      [[fallthrough]];
    default:
      return {true, false};
    }
  }

  static Centre joined(Centre a, const Centre &b) {
    a.insert(b.begin(), b.end());
    return a.size() > kMostFactors ? Centre() : a;
  }

  /// Like a sum of squares, unless a term is linear.
  static Zeros ofSum(const Zeros &a, const Zeros &b) {
    for (const Zeros *term : {&a, &b})
      if (term->factors.empty() || term->order == 1)
        return {true, false};
    return {true, false, joined(a.factors, b.factors),
            std::max(a.order, b.order)};
  }

  /// The factor that vanishes faster, or both.
  static Zeros ofProduct(const Zeros &a, const Zeros &b) {
    if (!a.moves || !b.moves)
      return a.moves ? a : b;
    int first = a.factors.empty() ? 0 : a.order;
    int second = b.factors.empty() ? 0 : b.order;
    if (first == second)
      return {true, false, joined(a.factors, b.factors),
              std::min(2 * first, 4)};
    return {true, false, (first > second ? a : b).factors,
            std::max(first, second)};
  }

  Graph &graph;
  llvm::DenseMap<Expr, Zeros> zeros;
};

} // namespace

std::vector<Centre> centresOf(Graph &graph, Expr root) {
  Finder finder(graph, root);
  std::vector<Centre> centres;
  Centre joint;
  for (Expr expr : graph.reachable(root)) {
    Op op = graph[expr].op;
    if (!llvm::is_contained({Op::OffPole, Op::Sqrt, Op::Cbrt, Op::Pow}, op) ||
        !finder.moves(graph[expr].operands[0]))
      continue;
    Centre centre = finder.centreOf(graph[expr].operands[0]);
    joint.insert(centre.begin(), centre.end());
    if (op == Op::OffPole && !centre.empty() &&
        !llvm::is_contained(centres, centre))
      centres.push_back(std::move(centre));
  }
  if (centres.size() > kMostSeparateCentres)
    centres.clear();
  llvm::erase(centres, joint);
  if (!joint.empty())
    centres.push_back(std::move(joint));
  return centres;
}

} // namespace nekc::algebra
