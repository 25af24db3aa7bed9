// Scalar expressions in the user's terms: physical derivatives, test functions.

#ifndef NEKC_SEMA_SYMBOLS_H
#define NEKC_SEMA_SYMBOLS_H

#include "algebra/Calculus.h"
#include "algebra/Fingerprint.h"
#include "element/Cell.h"
#include "sema/Tensor.h"

#include <map>

namespace nekc::frontend {

using algebra::Dependence;

/// Of an interior face. Once an integrand is split by element, that element is
/// the plus side, and its neighbour the minus side.
enum class Side : int8_t { Minus = -1, None, Plus };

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
    /// n. That of the minus side is written as the negative of the plus side's.
    Normal,
    /// Number `index` of those that differ between blocks.
    BlockConstant,
    /// Positive if the element is the plus side as the user means it.
    Orientation,
    /// A component of what elements exchange; `index` is a TraceKind.
    Trace,
    /// The measure of the element, and of the face.
    Volume,
    Area,
  };

  Kind kind = Kind::Function;
  int index = 0;
  int component = 0;
  /// For functions: kValue, the x to differentiate in, or a secondDerivative.
  int direction = kValue;
  Side side = Side::None;

  bool isFunction() const {
    return kind == Kind::Function || kind == Kind::Test;
  }
  bool isSharedBySides() const {
    return kind == Kind::Param || kind == Kind::Area;
  }
  auto operator<=>(const Symbol &) const = default;
};

/// Traces that follow the input; those that do not; and those that are moreover
/// constant on each face.
enum TraceKind : uint8_t { kMoving, kFixed, kFixedPerFace, kTraceKinds };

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
  algebra::Fingerprints fingerprints = algebra::Fingerprints(graph);

  Expr leaf(const Symbol &symbol);

  /// A tensor whose entries are the components of one symbol.
  Tensor components(Symbol::Kind kind, int index, llvm::ArrayRef<int> extents);

  Symbol operator[](unsigned leaf) const { return symbols[leaf]; }

  /// The leaves that the roots use, in the order of their symbols.
  std::map<Symbol, unsigned> usedBy(llvm::ArrayRef<Expr> roots) const;

  /// The roots with each symbol for which `replacement` gives a value replaced.
  std::vector<Expr>
  replace(llvm::ArrayRef<Expr> roots,
          llvm::function_ref<std::optional<Expr>(Symbol)> replacement);

  /// plus(roots), of roots that have no side.
  std::vector<Expr> onPlusSide(llvm::ArrayRef<Expr> roots);

  /// The roots as the other side of a face sees them.
  std::vector<Expr> swapSides(llvm::ArrayRef<Expr> roots);

  /// Builds the roots in another graph, with `valueOf` for their symbols.
  std::vector<Expr> copyTo(Graph &target, llvm::ArrayRef<Expr> roots,
                           llvm::function_ref<Expr(Symbol)> valueOf) const;

  /// In constant time per node of the graph, however often it is asked.
  Facts factsOf(Expr expr);

private:
  Facts deduce(Expr expr) const;

  std::vector<Symbol> symbols;
  std::map<Symbol, unsigned> leaves;
  std::vector<Facts> facts;
};

} // namespace nekc::frontend

#endif // NEKC_SEMA_SYMBOLS_H
