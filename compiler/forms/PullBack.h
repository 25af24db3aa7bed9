// From terms in physical space to terms on the reference cell.

#ifndef NEKC_FORMS_PULLBACK_H
#define NEKC_FORMS_PULLBACK_H

#include "program/Program.h"
#include "sema/Context.h"

namespace nekc::frontend {

bool hasConstantJacobian(const Block &block);

/// Points in a cell or on a face, and what symbols refer to there.
struct Site {
  Rule rule;
  /// On a face: the set that it must be in to count.
  int faceSet = 0;
  /// By TraceKind.
  std::array<int, kTraceKinds> exchanges = {};
  /// As in Integral.
  bool isCapped = false;
};

/// Writes one block's expressions into the program's graph. They may be over
/// the symbols of any block's context.
class PullBack {
public:
  PullBack(Program &program, int block, const Context &context);

  Expr jacobianDeterminant() const { return det; }

  /// |det J|; or 1 where it is constant, and cancels against the mass matrix's.
  Expr volume(Operator::InverseMass inverseMass);

  std::vector<Expr> values(const Symbols &symbols, llvm::ArrayRef<Expr> roots,
                           const Site &site);

  /// Values on a face, which stay finite where it is collapsed. Such a face is
  /// in no integral, but its traces are still multiplied by zeros.
  std::vector<Expr> traces(const Symbols &symbols, llvm::ArrayRef<Expr> roots,
                           const Site &site);

  /// For a sum over the points without weights.
  std::vector<Term> sampled(const Symbols &symbols, llvm::ArrayRef<Term> terms,
                            const Site &site);

  std::vector<Term> integrated(const Symbols &symbols,
                               llvm::ArrayRef<Term> terms, const Site &site,
                               Operator::InverseMass inverseMass);

private:
  /// A derivative in x, as a sum of factors times derivatives in xi.
  using Expansion = std::map<int, Expr>;

  struct Face {
    Tensor normal;
    /// Its measure over that of its reference cell.
    Expr area = 0;
  };

  std::vector<Term> inXi(llvm::ArrayRef<Term> terms, const Rule &rule,
                         int Term::*function, int Term::*direction);
  bool vanishes(int function, int direction) const;
  bool reachesTwistedApex(const Rule &rule) const;
  const Expansion &expand(int direction, bool reachesApex);
  Expansion expandSecond(int i, int j);
  Expansion expandSecondAtApex(int i, int j);
  Expr derivativeOf(Leaf function, const Expansion &expansion);
  Expr translate(const Symbol &symbol, const Site &site);
  Expr leaf(const Leaf &leaf);
  Expr edge(int from, int to, int component);
  Expr jacobianEntry(int component, int direction);
  Expr diameter();
  /// That of the element, or of one of its faces.
  Expr measure(std::optional<int> face);
  Face faceOf(const Rule &rule);

  const Block &block() const { return program.blocks[blockIndex]; }

  Program &program;
  Graph &graph;
  int blockIndex;
  const Context &context;
  int dim;
  /// Of the first so many of the program's leaves.
  std::map<Leaf, unsigned> leafIds;
  Tensor jacobian;
  Expr det = 0;
  /// Entry (k, j) is d xi_k / d x_j.
  Tensor inverseJacobian;
  std::map<std::pair<int, bool>, Expansion> expansions;
};

} // namespace nekc::frontend

#endif // NEKC_FORMS_PULLBACK_H
