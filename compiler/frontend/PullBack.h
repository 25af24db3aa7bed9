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

  /// Splits each integrand by output, and for a diagonal or a matrix by input.
  std::optional<std::vector<Integral>> integralsOf(const Operation &operation,
                                                   Range range);

  /// One for each space on the side of the operation's inverse mass.
  std::optional<std::vector<Mass>> massesOf(const Operation &operation,
                                            Range range);

private:
  /// Whether |det J| is constant and divided out of the mass and the terms.
  bool cancelsVolume(const Operation &operation) const;
  Expr volumeIn(const Operation &operation);

  /// A derivative in x, as a sum of factors times derivatives in xi.
  using Expansion = std::map<int, Expr>;

  /// These two give terms over symbols, with directions in x.
  std::optional<std::vector<Term>> splitByOutput(Expr integrand, Range range);
  std::optional<std::vector<Term>> splitByInput(llvm::ArrayRef<Term> terms,
                                                const Operation &operation,
                                                Range range);

  std::vector<Term> inXi(llvm::ArrayRef<Term> terms, int Term::*direction);
  const Expansion &expand(int direction);
  Expansion expandSecond(int i, int j);
  Expr derivativeOf(Leaf function, const Expansion &expansion);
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
  std::map<int, Expansion> expansions;
};

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_PULLBACK_H
