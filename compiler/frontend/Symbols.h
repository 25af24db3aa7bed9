// Scalar expressions in the user's terms: physical derivatives, test functions.

#ifndef NEKC_FRONTEND_SYMBOLS_H
#define NEKC_FRONTEND_SYMBOLS_H

#include "algebra/Calculus.h"
#include "element/Cell.h"
#include "frontend/Tensor.h"

#include <map>

namespace nekc::frontend {

using algebra::Dependence;

/// What a leaf stands for before the pull-back to the reference cell.
struct Symbol {
  enum class Kind : uint8_t {
    /// Input function or field `index`.
    Function,
    /// Output function `index`.
    Test,
    /// x.
    Coordinate,
    /// h.
    Diameter,
    /// Param `index`.
    Param,
  };

  Kind kind = Kind::Function;
  int index = 0;
  int component = 0;
  /// For functions: kValue, the x to differentiate in, or a secondDerivative.
  int direction = kValue;

  bool isFunction() const {
    return kind == Kind::Function || kind == Kind::Test;
  }
  auto operator<=>(const Symbol &) const = default;
};

/// What is known of an expression.
struct Facts {
  /// On the test functions.
  Dependence dependence = Dependence::Free;
  /// Whether it has no infinite or undefined constant, and no division by zero.
  bool isFinite = true;
  /// Whether it is made of constants and params alone.
  bool isUniform = true;
};

/// A graph over symbols.
class Symbols {
public:
  Graph graph;

  Expr leaf(const Symbol &symbol);

  /// A tensor whose entries are the components of one symbol.
  Tensor components(Symbol::Kind kind, int index, llvm::ArrayRef<int> extents);

  Symbol operator[](unsigned leaf) const { return symbols[leaf]; }

  /// The leaves that the roots use, in the order of their symbols.
  std::map<Symbol, unsigned> usedBy(llvm::ArrayRef<Expr> roots) const;

  /// In constant time per node of the graph, however often it is asked.
  Facts factsOf(Expr expr);

private:
  Facts deduce(Expr expr) const;

  std::vector<Symbol> symbols;
  std::map<Symbol, unsigned> leaves;
  std::vector<Facts> facts;
};

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_SYMBOLS_H
