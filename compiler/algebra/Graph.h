// Scalar expressions, shared in one graph.

#ifndef NEKC_ALGEBRA_GRAPH_H
#define NEKC_ALGEBRA_GRAPH_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>
#include <vector>

namespace nekc::algebra {

// clang-format off
enum class Op : uint8_t {
  Constant, Leaf,
  Neg, Add, Sub, Mul, Div, Pow, Min, Max, Atan2,
  Abs, Sqrt, Cbrt, Exp, Expm1, Log, Log1p, Log2, Log10, Erf, Floor, Ceil,
  Sin, Cos, Tan, Asin, Acos, Atan, Sinh, Cosh, Tanh, Asinh, Acosh, Atanh,
  Less, LessEqual, Equal, NotEqual, And, Or, Not,
  Select,
};
// clang-format on

/// Whether the result is a truth value. A constant condition is 0 or 1, and
/// never survives as an operand.
bool isCondition(Op op);

/// A node of a graph. Operands have lower numbers than their users.
using Expr = unsigned;

struct Node {
  Op op = Op::Constant;
  llvm::SmallVector<Expr, 3> operands;
  /// Of a constant.
  double value = 0;
  /// Of a leaf. Its meaning belongs to the graph's owner.
  unsigned leaf = 0;
};

/// Builds each distinct expression once, folding constants, zeros and ones.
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

  /// Valid until the next node is built.
  const Node &operator[](Expr expr) const { return nodes[expr]; }
  size_t size() const { return nodes.size(); }

  std::optional<double> asConstant(Expr expr) const;
  bool isZero(Expr expr) const { return asConstant(expr) == 0.0; }

  /// The roots and all that they use, operands first.
  std::vector<Expr> reachable(llvm::ArrayRef<Expr> roots) const;

private:
  std::vector<Node> nodes;
};

/// The roots with each node for which `replacement` gives a value replaced.
std::vector<Expr>
substitute(Graph &graph, llvm::ArrayRef<Expr> roots,
           llvm::function_ref<std::optional<Expr>(Expr)> replacement);

/// The roots' values.
std::vector<double> evaluate(const Graph &graph, llvm::ArrayRef<Expr> roots,
                             llvm::function_ref<double(unsigned)> leafValue);

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_GRAPH_H
