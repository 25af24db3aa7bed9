// Differentiation, and the questions about linearity that go with it.

#ifndef NEKC_ALGEBRA_CALCULUS_H
#define NEKC_ALGEBRA_CALCULUS_H

#include "algebra/Graph.h"

namespace nekc::algebra {

/// The roots' derivatives by the chain rule, given those of the leaves.
/// They are linear in the latter. A `select` becomes a select of derivatives,
/// so nothing leaks from the branch not taken, and what has saturated has slope
/// zero. At kinks they hold `BySign` and `OffPole`, as Kinks.h describes.
std::vector<Expr>
differentiate(Graph &graph, llvm::ArrayRef<Expr> roots,
              llvm::function_ref<Expr(unsigned)> leafDerivative);

/// The roots' partial derivatives in one leaf.
std::vector<Expr> partialDerivatives(Graph &graph, llvm::ArrayRef<Expr> roots,
                                     unsigned leaf);

/// One root's partial derivatives in many leaves, by forward or by reverse
/// differentiation, whichever gives fewer operations. `mayVisit` is told of the
/// nodes that each pass will visit, and gives up by returning false.
std::optional<std::vector<Expr>>
gradient(Graph &graph, Expr root, llvm::ArrayRef<unsigned> leaves,
         llvm::function_ref<bool(size_t)> mayVisit);

/// How an expression depends on some variables.
enum class Dependence : uint8_t { Zero, Free, Linear, Other };

/// That of an operation's result, given its operands'.
Dependence dependence(Op op, llvm::ArrayRef<Dependence> operands);

/// Whether each root is a sum of variables times coefficients that are free of
/// variables. Zero is such a sum; other constants are not.
bool isLinear(const Graph &graph, llvm::ArrayRef<Expr> roots,
              llvm::function_ref<bool(unsigned)> isVariable);

/// Whether each root is such a sum plus something that is free of variables.
bool isAffine(const Graph &graph, llvm::ArrayRef<Expr> roots,
              llvm::function_ref<bool(unsigned)> isVariable);

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_CALCULUS_H
