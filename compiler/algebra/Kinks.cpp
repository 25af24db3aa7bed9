// A *jump* is a BySign, and a *pole* an OffPole, whose first operand moves.
//
// The side of a jump is found at run time, from the first term of its operand's
// series that is not zero. A pole needs the order at which its operand
// vanishes, so its limit is worked out when compiling, for each centre.

#include "algebra/Kinks.h"

#include "algebra/Centres.h"
#include "algebra/Series.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

#include <cmath>
#include <map>

namespace nekc::algebra {
namespace {

/// Series are not made longer for more differentiations than these.
constexpr int kMostOrders = 4;

/// The operands at whose zero or tie the operation is not smooth.
llvm::ArrayRef<Expr> kinkOperands(const Graph &graph, const Node &node) {
  llvm::ArrayRef<Expr> operands = node.operands;
  if (node.op == Op::Min || node.op == Op::Max)
    return operands;
  bool hasKink =
      llvm::is_contained({Op::Abs, Op::Sqrt, Op::Cbrt, Op::BySign, Op::OffPole},
                         node.op) ||
      (node.op == Op::Pow && graph.asConstant(operands[1]).value_or(0) >= 0);
  return operands.take_front(hasKink ? 1 : 0);
}

/// Whether it has no infinite or undefined constant, and no division by zero.
bool mayBeFinite(const Graph &graph, Expr root) {
  return llvm::all_of(graph.reachable(root), [&](Expr expr) {
    const Node &node = graph[expr];
    return std::isfinite(node.value) &&
           (node.op != Op::Div || !graph.isZero(node.operands[1]));
  });
}

/// What a node has in it.
struct Contents {
  /// The most `Moving`s around a leaf.
  int order = 0;
  bool hasKink = false;
  bool hasJump = false;
  bool hasPole = false;

  bool isContinuous() const { return !hasJump && !hasPole; }
};

class Resolver {
public:
  Resolver(Graph &graph, Fingerprints &fingerprints,
           llvm::function_ref<double(unsigned)> slopeOf,
           llvm::function_ref<bool(size_t)> mayVisit)
      : graph(graph), slopeOf(slopeOf), mayVisit(mayVisit),
        zero(graph.constant(0)), fingerprints(fingerprints) {}

  std::optional<Expr> resolve(Expr root) {
    for (Expr expr : graph.reachable(root))
      findContents(expr);
    order = std::min(contents.at(root).order, kMostOrders);

    llvm::DenseMap<Expr, Expr> results;
    for (Expr expr : graph.reachable(
             root, [&](Expr expr) { return !commutesWithLimit(expr); })) {
      results[expr] =
          commutesWithLimit(expr) ? rebuild(expr, results) : limitOf(expr);
      if (hasGivenUp)
        return std::nullopt;
    }
    return results.at(root);
  }

private:
  bool moves(Expr expr) const { return contents.at(expr).order > 0; }

  bool isJump(Expr expr) const {
    return graph[expr].op == Op::BySign && moves(graph[expr].operands[0]);
  }

  void findContents(Expr expr) {
    const Node &node = graph[expr];
    Contents found;
    for (Expr operand : node.operands) {
      Contents inner = contents.at(operand);
      found = {std::max(found.order, inner.order),
               found.hasKink || inner.hasKink, found.hasJump || inner.hasJump,
               found.hasPole || inner.hasPole};
    }
    found.order += node.op == Op::Moving;
    if (llvm::any_of(kinkOperands(graph, node),
                     [&](Expr operand) { return moves(operand); })) {
      found.hasKink = true;
      found.hasJump |= node.op == Op::BySign;
      found.hasPole |= node.op == Op::OffPole;
    }
    contents[expr] = found;
  }

  /// Whether the operation can be applied to the limits of its operands.
  bool commutesWithLimit(Expr expr) const {
    Contents whole = contents.at(expr);
    if (whole.isContinuous())
      return true;
    llvm::ArrayRef<Expr> x = graph[expr].operands;
    auto isContinuous = [&](Expr e) { return contents.at(e).isContinuous(); };
    // What moves may vanish, and cancel a pole.
    auto isFactor = [&](Expr e) {
      return whole.hasPole ? !moves(e) : isContinuous(e);
    };
    switch (graph[expr].op) {
    case Op::Neg:
    case Op::Add:
    case Op::Sub:
      return true;
    case Op::Mul:
      return isFactor(x[0]) || isFactor(x[1]);
    case Op::Div:
      return isFactor(x[1]);
    case Op::Select:
    case Op::AtLimit:
      return isContinuous(x[0]);
    case Op::OffPole:
      return !moves(x[0]);
    case Op::BySign:
      // To first order, a smooth operand changes its sign between the sides.
      return !moves(x[0]) || (order == 1 && !contents.at(x[0]).hasKink &&
                              llvm::all_of(x, isContinuous));
    default:
      return false;
    }
  }

  llvm::SmallVector<Expr, 3>
  operandsOf(Expr expr, const llvm::DenseMap<Expr, Expr> &results) const {
    return llvm::map_to_vector<3>(graph[expr].operands,
                                  [&](Expr e) { return results.at(e); });
  }

  Expr rebuild(Expr expr, const llvm::DenseMap<Expr, Expr> &results) {
    if (graph[expr].operands.empty())
      return expr;
    return applyPlain(graph, graph[expr].op, operandsOf(expr, results));
  }

  Expr mean(Expr a, Expr b) {
    // The sides mostly differ only in where they have their minus signs.
    if (fingerprints.of(a) == fingerprints.of(b))
      return a;
    if (fingerprints.of(a) == fingerprints.of(b, -1))
      return zero;
    return graph.div(graph.add(a, b), graph.constant(2));
  }

  //===--------------------------------------------------------------------===//
  // Limits
  //===--------------------------------------------------------------------===//

  Expansion &expand(Expr root, const Centre &centre, int side) {
    // Away from the poles, nothing divides by t.
    Ray ray = {[=, this](unsigned leaf) { return side * slopeOf(leaf); },
               {centre.begin(), centre.end()},
               centre.empty() ? order : order + 2};
    Expansion &expansion =
        expansions.try_emplace({centre, side}, graph, std::move(ray))
            .first->second;
    hasGivenUp = hasGivenUp || !expansion.expand(root, mayVisit);
    return expansion;
  }

  /// A value with the sign that a jump's first operand has on one side.
  Expr selectorOn(Expr selector, int side) {
    Expr value = onSide(selector, side);
    Expansion &expansion = expand(selector, {}, side);
    if (hasGivenUp)
      return zero;
    return graph.select(graph.apply(Op::Equal, {value, zero}),
                        expansion.signOfChange(selector), value);
  }

  /// The root with each jump taken to one side, and zero at each pole.
  Expr onSide(Expr root, int side) {
    llvm::DenseMap<Expr, Expr> &results = sides[side];
    for (Expr expr :
         graph.reachable(root, [&](Expr e) { return results.contains(e); })) {
      if (results.contains(expr))
        continue;
      Expr result = rebuild(expr, results);
      if (isJump(expr)) {
        llvm::SmallVector<Expr, 3> x = operandsOf(expr, results);
        x[0] = selectorOn(graph[expr].operands[0], side);
        result = applyPlain(graph, Op::BySign, x);
      }
      results[expr] = result;
    }
    return results.at(root);
  }

  /// The root's limit where the centre's values are zero, and else `otherwise`.
  Expr limitAt(Expr root, const Centre &centre, Expr otherwise) {
    // What is undefined there as it is written, such as g / norm(g), stays so.
    auto atCentre = [&](Expr expr) {
      return centre.contains(expr) ? std::optional(zero) : std::nullopt;
    };
    if (!mayBeFinite(graph, substitute(graph, root, atCentre).front()))
      return otherwise;

    Expansion &forward = expand(root, centre, 1);
    Expansion &backward = expand(root, centre, -1);
    if (hasGivenUp)
      return zero;
    Limit a = forward.limitOf(root);
    Limit b = backward.limitOf(root);
    Expr value = graph.select(
        a.isDefined, graph.select(b.isDefined, mean(a.value, b.value), a.value),
        b.value);

    Expr distance = zero;
    for (Expr expr : centre)
      distance = graph.add(distance, graph.apply(Op::Abs, {onSide(expr, 1)}));
    Expr holds = graph.apply(Op::Equal, {distance, zero});
    for (Expr condition : {a.isRegular, b.isRegular,
                           graph.apply(Op::Or, {a.isDefined, b.isDefined})})
      holds = graph.apply(Op::And, {holds, condition});
    Expr isUsable =
        graph.constant(mayBeFinite(graph, value) && mayBeFinite(graph, holds));
    return graph.apply(Op::AtLimit, {graph.apply(Op::And, {holds, isUsable}),
                                     value, otherwise});
  }

  /// The root with each jump at one of its branches.
  Expr inBranch(Expr root, unsigned position) {
    auto copy = [&](Expr expr, llvm::ArrayRef<Expr> x) {
      if (isJump(expr))
        return x[position];
      return x.empty() ? expr : applyPlain(graph, graph[expr].op, x);
    };
    return propagate<Expr>(graph, root, copy).front();
  }

  Expr meanOfSides(Expr root) {
    llvm::SetVector<Expr> selectors;
    for (Expr expr : graph.reachable(root))
      if (isJump(expr))
        selectors.insert(graph[expr].operands[0]);
    // As for a power of max(a, 0): with one branch zero, the other is computed
    // once for both sides.
    if (selectors.size() == 1) {
      Expr ifPositive = inBranch(root, 1), ifNegative = inBranch(root, 2);
      if (ifPositive == zero || ifNegative == zero) {
        Expr one = graph.constant(1);
        auto signOn = [&](int side) {
          return applyPlain(
              graph, Op::BySign,
              {selectorOn(selectors[0], side), one, graph.neg(one)});
        };
        Expr forward = signOn(1);
        return applyPlain(
            graph, Op::BySign,
            {graph.add(forward, signOn(-1)), ifPositive, ifNegative});
      }
    }
    Expr forward = onSide(root, 1);
    return mean(forward, onSide(root, -1));
  }

  Expr limitOf(Expr root) {
    Expr result = meanOfSides(root);
    for (const Centre &centre : contents.at(root).hasPole
                                    ? centresOf(graph, root)
                                    : std::vector<Centre>())
      if (!hasGivenUp)
        result = limitAt(root, centre, result);
    return result;
  }

  Graph &graph;
  llvm::function_ref<double(unsigned)> slopeOf;
  llvm::function_ref<bool(size_t)> mayVisit;
  Expr zero;
  Fingerprints &fingerprints;
  bool hasGivenUp = false;
  /// How often the root has been differentiated.
  int order = 0;
  llvm::DenseMap<Expr, Contents> contents;
  std::map<int, llvm::DenseMap<Expr, Expr>> sides;
  std::map<std::pair<Centre, int>, Expansion> expansions;
};

} // namespace

std::vector<Expr> markMoving(Graph &graph, llvm::ArrayRef<Expr> roots,
                             llvm::function_ref<bool(unsigned)> moves) {
  std::vector<Expr> underKinks;
  llvm::DenseSet<Expr> marked;
  for (Expr expr : graph.reachable(roots)) {
    llvm::append_range(underKinks, kinkOperands(graph, graph[expr]));
    if (graph[expr].op == Op::Moving)
      marked.insert(graph[expr].operands[0]);
  }
  for (Expr expr : graph.reachable(underKinks))
    if (graph[expr].op == Op::Leaf && moves(graph[expr].leaf))
      marked.insert(expr);
  if (marked.empty())
    return roots;
  return substitute(graph, roots, [&](Expr expr) -> std::optional<Expr> {
    if (graph[expr].op != Op::Leaf || !marked.contains(expr))
      return std::nullopt;
    return graph.apply(Op::Moving, expr);
  });
}

std::optional<Expr> resolveKinks(Graph &graph, Fingerprints &fingerprints,
                                 Expr root,
                                 llvm::function_ref<double(unsigned)> slopeOf,
                                 llvm::function_ref<bool(size_t)> mayVisit) {
  return Resolver(graph, fingerprints, slopeOf, mayVisit).resolve(root);
}

} // namespace nekc::algebra
