// Expressions along a ray, as series in its parameter t > 0.

#ifndef NEKC_ALGEBRA_SERIES_H
#define NEKC_ALGEBRA_SERIES_H

#include "algebra/Graph.h"

#include "llvm/ADT/DenseSet.h"

#include <functional>

namespace nekc::algebra {

/// An operation as `Graph::apply` builds it, but with `Moving`, `BySign` and
/// `OffPole` spelled out in the others.
Expr applyPlain(Graph &graph, Op op, llvm::ArrayRef<Expr> operands);

/// The path on which each leaf under `Moving` is its value + slope * t.
struct Ray {
  std::function<double(unsigned)> slopeOf;
  /// Nodes that are known to be zero at t = 0.
  llvm::DenseSet<Expr> zeros;
  /// How many orders of t a series keeps after its first.
  int depth = 0;
};

/// What an expression tends to as t falls to 0, less any part that diverges.
struct Limit {
  Expr value = 0;
  /// The condition that the series began with the terms that it was taken to.
  Expr isRegular = 0;
  /// The condition that the ray takes no root of a negative number.
  Expr isDefined = 0;
};

/// Expands nodes along one ray, each once. The coefficients are plain.
class Expansion {
public:
  /// coefficient * t^(exponent + order).
  struct Term {
    /// What is known of the power only at run time; often the constant 0.
    Expr exponent = 0;
    double order = 0;
    Expr coefficient = 0;
  };

  /// No coefficient is the constant 0. Terms without an exponent come first,
  /// and those of one exponent ascend.
  using Series = llvm::SmallVector<Term, 3>;

  Expansion(Graph &graph, Ray ray)
      : graph(graph), ray(std::move(ray)), zero(graph.constant(0)),
        one(graph.constant(1)) {}

  /// Must come before any question about the root. `mayVisit` is told of the
  /// nodes as they are built, and gives up by returning false.
  bool expand(Expr root, llvm::function_ref<bool(size_t)> mayVisit);

  Limit limitOf(Expr root);

  /// A value with the sign of the root's change, for small t.
  Expr signOfChange(Expr root);

private:
  Series seriesOf(Expr expr);

  Series constant(Expr value) const;
  Series normalized(Series terms);
  Series sum(Series a, const Series &b);
  Series product(const Series &a, const Series &b);
  Series quotient(Series a, Series b);
  Series power(Op op, llvm::ArrayRef<Series> operands);
  Series compose(Op op, llvm::ArrayRef<Series> operands);
  Series taylor(Graph &scratch, Expr function, llvm::ArrayRef<Expr> centre,
                llvm::ArrayRef<Series> steps, unsigned position = 0);
  /// op(first, a_k, b_k) for the coefficients of each power.
  Series choose(Op op, Expr first, const Series &a, const Series &b);
  Series shifted(const Series &series, Expr exponent, double order);

  bool isConstant(const Term &term) const {
    return term.exponent == zero && term.order == 0;
  }
  Expr powerOf(const Term &term);
  bool isPositive(Expr exponent) const;
  Expr whereItStays(const Term &term);
  Expr finitePart(const Series &series);
  Expr firstNonZero(const Series &series);
  void require(Expr &all, Expr condition);

  Graph &graph;
  Ray ray;
  Expr zero, one;
  llvm::DenseMap<Expr, Series> known;
  /// What each node's own operation has assumed, and the one being expanded.
  llvm::DenseMap<Expr, Limit> assumptions;
  Limit assumed;
  /// Those that some function's argument needs to be positive.
  llvm::DenseSet<Expr> positiveExponents;
};

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_SERIES_H
