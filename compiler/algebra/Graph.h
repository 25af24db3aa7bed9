// Scalar expressions, shared in one graph.

#ifndef NEKC_ALGEBRA_GRAPH_H
#define NEKC_ALGEBRA_GRAPH_H

#include "algebra/Op.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <tuple>
#include <vector>

namespace nekc::algebra {

/// A node of a graph. Operands have lower numbers than their users.
using Expr = unsigned;

/// How easily an expression of finite leaves becomes infinite.
struct Growth {
  static constexpr uint8_t kMostDegree = 255;

  /// Its degree in the leaves, up to `kMostDegree`, which an exponential has.
  uint8_t degree = 0;
  bool hasPole = false;

  /// Whether it overflows for leaves of an ordinary size.
  bool isSteep() const { return degree >= 8; }
};

struct Node {
  Op op = Op::Constant;
  llvm::SmallVector<Expr, 3> operands;
  /// Of a constant.
  double value = 0;
  /// Of a leaf. Its meaning belongs to the graph's owner.
  unsigned leaf = 0;
  Growth growth = {};
};

/// Builds each distinct expression once, folding constants, zeros and ones.
/// Products are not regrouped, except to merge an exact constant factor, and
/// the operands of commutative operations are in ascending order.
class Graph {
public:
  Expr constant(double value);
  Expr leaf(unsigned id);
  Expr apply(Op op, llvm::ArrayRef<Expr> operands);

  Expr neg(Expr a) { return apply(Op::Neg, {a}); }
  Expr add(Expr a, Expr b) { return apply(Op::Add, {a, b}); }
  Expr sub(Expr a, Expr b) { return apply(Op::Sub, {a, b}); }
  Expr mul(Expr a, Expr b) { return apply(Op::Mul, {a, b}); }
  Expr div(Expr a, Expr b) { return apply(Op::Div, {a, b}); }
  Expr select(Expr condition, Expr a, Expr b) {
    return apply(Op::Select, {condition, a, b});
  }

  /// Valid until the next node is built.
  const Node &operator[](Expr expr) const { return nodes[expr]; }
  size_t size() const { return nodes.size(); }

  std::optional<double> asConstant(Expr expr) const;
  bool isZero(Expr expr) const { return asConstant(expr) == 0.0; }

  /// The roots and all that they use, in ascending order: operands first.
  /// `isOpaque` is asked once per node whether to leave out its operands.
  std::vector<Expr>
  reachable(llvm::ArrayRef<Expr> roots,
            llvm::function_ref<bool(Expr)> isOpaque = nullptr) const;

private:
  Expr intern(Node node);
  Growth growthOf(const Node &node) const;

  std::vector<Node> nodes;
  /// By operation, and the operands, the value's bits or the leaf's id.
  llvm::DenseMap<std::tuple<Op, uint64_t, Expr>, Expr> known;
};

/// The roots with each node for which `replacement` gives a value replaced.
/// It is asked once per node, and not about what only replaced nodes use.
std::vector<Expr>
substitute(Graph &graph, llvm::ArrayRef<Expr> roots,
           llvm::function_ref<std::optional<Expr>(Expr)> replacement);

/// The roots' values.
std::vector<double> evaluate(const Graph &graph, llvm::ArrayRef<Expr> roots,
                             llvm::function_ref<double(unsigned)> leafValue);

/// Computes `visit(expr, results of its operands)` for all that the roots use,
/// operands first, and returns the roots' results. `visit` may build nodes.
template <typename Result, typename Visit>
std::vector<Result> propagate(const Graph &graph, llvm::ArrayRef<Expr> roots,
                              Visit visit) {
  llvm::DenseMap<Expr, Result> results;
  llvm::SmallVector<Result, 3> operands;
  for (Expr expr : graph.reachable(roots)) {
    operands.clear();
    for (Expr operand : graph[expr].operands)
      operands.push_back(results.at(operand));
    results.try_emplace(expr, visit(expr, llvm::ArrayRef<Result>(operands)));
  }
  std::vector<Result> ofRoots;
  ofRoots.reserve(roots.size());
  for (Expr root : roots)
    ofRoots.push_back(results.at(root));
  return ofRoots;
}

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_GRAPH_H
