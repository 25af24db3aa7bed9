// From integrands in physical space to terms on the reference cell.

#ifndef NEKC_FRONTEND_PULLBACK_H
#define NEKC_FRONTEND_PULLBACK_H

#include "frontend/Context.h"
#include "frontend/Program.h"

namespace nekc::frontend {

/// Writes one block's expressions into the program's graph.
class PullBack {
public:
  PullBack(Program &program, const Block &block, Context &context);

  Expr jacobianDeterminant() const { return det; }

  /// Splits each integrand by test function. Those that have none are tested
  /// against `output` instead, if there is one.
  std::optional<std::vector<Integral>>
  integralsOf(const Form &form, std::optional<int> output, Range range);

  std::vector<Integral> integralsOf(const Interpolation &interpolation,
                                    int output);

private:
  /// What multiplies each test symbol, in physical space.
  using Coefficients = std::map<Symbol, Expr>;

  std::optional<Coefficients> split(Expr integrand, std::optional<int> output,
                                    Range range);
  std::vector<Term> termsOf(const Coefficients &coefficients);
  std::vector<Expr> translate(llvm::ArrayRef<Expr> roots);
  Expr translate(const Symbol &symbol);
  Expr leaf(const Leaf &leaf);
  Expr edge(int from, int to, int component);
  Expr jacobianEntry(int component, int direction);
  Expr diameter();

  Program &program;
  Graph &graph;
  const Block &block;
  Context &context;
  int dim;
  std::map<Leaf, unsigned> leafIds;
  Expr det = 0;
  /// Entry (k, j) is d xi_k / d x_j.
  Tensor inverseJacobian;
};

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_PULLBACK_H
