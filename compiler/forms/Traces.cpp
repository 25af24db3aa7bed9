// Both sides know n, the area and the params; call what is made of those
// *common*. An *atom* is a largest piece that one side can compute alone, short
// of sums and common factors. The flux reads each side through *uses*: sums of
// atoms with common coefficients, such as sigma u - grad(u).n / 2. Either a use
// is exchanged, or all its atoms are, so the fewest values are a smallest
// vertex cover of the graph that joins uses to their atoms.

#include "forms/Traces.h"

#include "forms/VertexCover.h"

#include "llvm/ADT/DenseSet.h"

namespace nekc::frontend {
namespace {

/// The factors by which expressions are recognised as multiples. Others never
/// get inside a sum unless the user writes them there.
constexpr std::array kRatios = {1.0, -1.0, 2.0, -2.0, 0.5, -0.5};

/// A node with more uses than this is not followed through further sums.
constexpr size_t kMostUsesInANode = 16;

/// The `index` of the `Trace` symbols that stand for atoms inside uses.
constexpr int kAtomIndex = kTraceKinds;

/// What an expression depends on, besides what is common; a set of these.
enum Need : uint8_t { kOwn = 1, kOther = 2, kExchanged = 4 };

/// Numbers expressions, with one number for those that are multiples.
class Multiples {
public:
  explicit Multiples(Symbols &symbols) : symbols(symbols) {}

  struct Multiple {
    int index = 0;
    double ratio = 1;
  };

  /// expr = ratio * distinct[index].
  Multiple insert(Expr expr) {
    for (double ratio : kRatios)
      if (auto found = indices.find(symbols.fingerprints.of(expr, 1 / ratio));
          found != indices.end())
        return {found->second, ratio};
    auto index = static_cast<int>(distinct.size());
    indices[symbols.fingerprints.of(expr)] = index;
    distinct.push_back(expr);
    return {index};
  }

  std::vector<Expr> distinct;

private:
  Symbols &symbols;
  llvm::DenseMap<uint64_t, int> indices;
};

/// factor * sum, with a common factor and a sum of atoms.
struct Use {
  Expr factor = 0;
  Expr sum = 0;
};

/// The part of a node that is linear in atoms: its uses, by side and by a
/// further factor that is not common, but is free of what is exchanged.
using Uses = std::map<std::pair<Side, Expr>, Use>;

class Extractor {
public:
  Extractor(Context &context, TraceKind kind, const Place &place)
      : context(context), symbols(context.symbols), graph(context.graph()),
        kind(kind), place(place), atoms(symbols), components(symbols) {}

  /// Returns the new roots; nothing if that is too much work.
  std::optional<std::vector<Expr>>
  run(llvm::ArrayRef<Expr> roots,
      llvm::function_ref<bool(const Symbol &)> isExchanged) {
    findNeeds(roots, isExchanged);
    order = graph.reachable(
        roots, [&](Expr expr) { return !isMoving(expr) || isAtom(expr); });
    llvm::erase_if(order, [&](Expr expr) { return !isMoving(expr); });
    findAtoms();
    read.insert_range(roots);
    for (Expr expr : order) {
      if (!atomOf.contains(expr))
        findUses(expr);
      if (!context.spend(1 + uses.lookup(expr).size(), place))
        return std::nullopt;
    }
    if (!chooseAtoms())
      return std::nullopt;
    return rebuild(roots);
  }

  /// Over the plus side's symbols.
  std::vector<Expr> traces() {
    return symbols.replace(components.distinct,
                           [&](Symbol symbol) -> std::optional<Expr> {
                             if (symbol.kind != Symbol::Kind::Trace)
                               return std::nullopt;
                             return atoms.distinct[symbol.component];
                           });
  }

private:
  void findNeeds(llvm::ArrayRef<Expr> roots,
                 llvm::function_ref<bool(const Symbol &)> isExchanged) {
    for (Expr expr : graph.reachable(roots)) {
      unsigned need = 0;
      for (Expr operand : graph[expr].operands)
        need |= needs.at(operand);
      if (graph[expr].op == Op::Leaf) {
        Symbol symbol = symbols[graph[expr].leaf];
        need = needOf(symbol) | (isExchanged(symbol) ? kExchanged : 0U);
      }
      needs[expr] = need;
    }
  }

  static unsigned needOf(const Symbol &symbol) {
    if (symbol.isSharedBySides() || symbol.kind == Symbol::Kind::Normal)
      return 0;
    if (symbol.kind == Symbol::Kind::Trace || symbol.side == Side::None)
      return kOwn | kOther;
    return symbol.side == Side::Plus ? kOwn : kOther;
  }

  bool isMoving(Expr expr) const { return (needs.at(expr) & kExchanged) != 0; }
  bool isCommon(Expr expr) const { return needs.at(expr) == 0; }

  /// Of a node that needs one side only; else None.
  Side sideOf(Expr expr) const {
    unsigned sides = needs.at(expr) & (kOwn | kOther);
    if (sides == kOwn)
      return Side::Plus;
    return sides == kOther ? Side::Minus : Side::None;
  }

  static bool isSum(Op op) {
    return op == Op::Add || op == Op::Sub || op == Op::Neg;
  }

  /// The factor or divisor of a moving node, if it has one that does not move.
  std::optional<Expr> coefficientOf(Expr expr) const {
    const algebra::Node &node = graph[expr];
    if (node.op == Op::Mul && !isMoving(node.operands[0]))
      return node.operands[0];
    if ((node.op == Op::Mul || node.op == Op::Div) &&
        !isMoving(node.operands[1]))
      return node.operands[1];
    return std::nullopt;
  }

  bool isAtom(Expr expr) const {
    Op op = graph[expr].op;
    if (sideOf(expr) == Side::None || isCondition(op) || isSum(op))
      return false;
    std::optional<Expr> coefficient = coefficientOf(expr);
    return !coefficient || !isCommon(*coefficient);
  }

  Expr atomSymbol(int index) {
    return symbols.leaf({Symbol::Kind::Trace, kAtomIndex, index});
  }

  void findAtoms() {
    std::vector<Expr> found;
    llvm::copy_if(order, std::back_inserter(found),
                  [&](Expr expr) { return isAtom(expr); });
    for (auto [atom, swapped] :
         llvm::zip_equal(found, symbols.swapSides(found))) {
      Side side = sideOf(atom);
      Multiples::Multiple entry =
          atoms.insert(side == Side::Plus ? atom : swapped);
      atomOf[atom] = entry;
      uses[atom][{side, graph.constant(1)}] = {graph.constant(entry.ratio),
                                               atomSymbol(entry.index)};
    }
  }

  /// a / b, if it is a simple number.
  std::optional<Expr> ratioOf(Expr a, Expr b) {
    for (double ratio : kRatios)
      if (symbols.fingerprints.of(a) == symbols.fingerprints.of(b, ratio))
        return graph.constant(ratio);
    return std::nullopt;
  }

  /// Keeps what the two share outside the sum, so that n_i s is a use of s.
  Use add(Use a, Use b) {
    if (std::optional<Expr> ratio = ratioOf(b.sum, a.sum))
      return {graph.add(a.factor, graph.mul(*ratio, b.factor)), a.sum};
    if (std::optional<Expr> ratio = ratioOf(b.factor, a.factor))
      return {a.factor, graph.add(a.sum, graph.mul(*ratio, b.sum))};
    Expr first = graph.mul(a.factor, a.sum);
    Expr sum = graph.add(first, graph.mul(b.factor, b.sum));
    return {graph.constant(1), sum};
  }

  /// Missing where the node is not linear in its moving operands.
  std::optional<Uses> linearUses(Expr expr) {
    algebra::Node node = graph[expr];
    std::optional<Expr> coefficient = coefficientOf(expr);
    if (!coefficient && !isSum(node.op))
      return std::nullopt;
    Uses result;
    for (auto [position, operand] : llvm::enumerate(node.operands))
      for (auto [constKey, use] : uses.lookup(operand)) {
        std::pair key = constKey;
        if (coefficient) {
          Expr &scaled = isCommon(*coefficient) ? use.factor : key.second;
          scaled = graph.apply(node.op, {scaled, *coefficient});
        } else if (node.op == Op::Neg || (node.op == Op::Sub && position > 0)) {
          use.factor = graph.neg(use.factor);
        }
        if (auto [known, isNew] = result.try_emplace(key, use); !isNew)
          known->second = add(known->second, use);
      }
    if (result.size() > kMostUsesInANode)
      return std::nullopt;
    return result;
  }

  void findUses(Expr expr) {
    if (std::optional<Uses> linear = linearUses(expr))
      uses[expr] = std::move(*linear);
    else
      read.insert_range(graph[expr].operands);
  }

  /// A use's sum, as the side that has its atoms sees it.
  Expr asWritten(Side side, Expr sum) {
    return side == Side::Plus ? sum : symbols.swapSides(sum).front();
  }

  bool chooseAtoms() {
    Multiples sums(symbols);
    for (Expr expr : order)
      if (read.contains(expr))
        for (auto [key, use] : uses.lookup(expr)) {
          if (!context.spendOnTraversal(use.sum, place))
            return false;
          sums.insert(asWritten(key.first, use.sum));
        }
    std::vector<std::vector<int>> usesOfAtom(atoms.distinct.size());
    for (auto [index, sum] : llvm::enumerate(sums.distinct))
      for (auto [symbol, leaf] : symbols.usedBy(sum))
        if (symbol.kind == Symbol::Kind::Trace)
          usesOfAtom[symbol.component].push_back(static_cast<int>(index));
    std::optional<std::vector<bool>> cover = leftOfSmallestCover(
        usesOfAtom, static_cast<int>(sums.distinct.size()),
        [&](size_t count) { return context.spend(count, place); });
    if (cover)
      isChosen = std::move(*cover);
    return cover.has_value();
  }

  /// The value of a sum of atoms that a side has written.
  Expr traceOf(Side side, Expr sum) {
    if (symbols.fingerprints.vanishes(sum))
      return graph.constant(0);
    auto [index, ratio] = components.insert(sum);
    Expr trace = symbols.leaf({Symbol::Kind::Trace, kind, index, kValue, side});
    return graph.mul(graph.constant(ratio), trace);
  }

  /// What the atoms that are not exchanged themselves add to a node.
  Expr remainderOf(Expr expr) {
    auto withoutChosen = [&](Symbol symbol) -> std::optional<Expr> {
      if (symbol.kind == Symbol::Kind::Trace && isChosen[symbol.component])
        return graph.constant(0);
      return std::nullopt;
    };
    Expr total = graph.constant(0);
    for (auto [key, use] : uses.lookup(expr)) {
      auto [side, outer] = key;
      Expr rest = symbols.replace(use.sum, withoutChosen).front();
      Expr trace = traceOf(side, asWritten(side, rest));
      total = graph.add(total, graph.mul(graph.mul(outer, use.factor), trace));
    }
    return total;
  }

  /// The flux keeps its shape as written, less the atoms that are not chosen.
  /// Those come back in as a trace wherever a sum ends.
  std::vector<Expr> rebuild(llvm::ArrayRef<Expr> roots) {
    llvm::DenseMap<Expr, Expr> partial;
    llvm::DenseMap<Expr, Expr> whole;
    for (Expr expr : order) {
      Expr result = graph.constant(0);
      if (auto atom = atomOf.find(expr); atom == atomOf.end()) {
        const auto &built = uses.contains(expr) ? partial : whole;
        llvm::SmallVector<Expr, 3> operands;
        for (Expr operand : graph[expr].operands)
          operands.push_back(built.lookup_or(operand, operand));
        result = graph.apply(graph[expr].op, operands);
      } else if (auto [index, ratio] = atom->second; isChosen[index]) {
        Expr trace = traceOf(sideOf(expr), atomSymbol(index));
        result = graph.mul(graph.constant(ratio), trace);
      }
      partial[expr] = result;
      if (read.contains(expr))
        whole[expr] =
            uses.contains(expr) ? graph.add(result, remainderOf(expr)) : result;
    }
    std::vector<Expr> results;
    for (Expr root : roots)
      results.push_back(whole.lookup_or(root, root));
    return results;
  }

  Context &context;
  Symbols &symbols;
  Graph &graph;
  TraceKind kind;
  const Place &place;

  llvm::DenseMap<Expr, unsigned> needs;
  /// The moving nodes from the atoms up, operands first.
  std::vector<Expr> order;
  /// Over the plus side's symbols.
  Multiples atoms;
  llvm::DenseMap<Expr, Multiples::Multiple> atomOf;
  /// Of the atoms, and of the nodes that are linear in their moving operands.
  llvm::DenseMap<Expr, Uses> uses;
  /// The roots, and the operands of all other nodes.
  llvm::DenseSet<Expr> read;
  /// By atom: whether it is exchanged itself.
  std::vector<bool> isChosen;
  /// Sums of atoms.
  Multiples components;
};

} // namespace

std::optional<std::vector<Expr>>
extractTraces(Context &context, std::vector<Expr> &roots, TraceKind kind,
              llvm::function_ref<bool(const Symbol &)> isExchanged,
              const Place &place) {
  if (!context.spendOnTraversal(roots, place))
    return std::nullopt;
  Extractor extractor(context, kind, place);
  std::optional<std::vector<Expr>> combined = extractor.run(roots, isExchanged);
  if (!combined)
    return std::nullopt;
  std::vector<Expr> traces = extractor.traces();

  // Exchanging the symbols themselves takes no arithmetic, and may be no more.
  Symbols &symbols = context.symbols;
  Multiples leaves(symbols);
  std::vector<Expr> plain =
      symbols.replace(roots, [&](Symbol symbol) -> std::optional<Expr> {
        if (!isExchanged(symbol))
          return std::nullopt;
        Side side = std::exchange(symbol.side, Side::Plus);
        int index = leaves.insert(symbols.leaf(symbol)).index;
        return symbols.leaf({Symbol::Kind::Trace, kind, index, kValue, side});
      });
  bool isPlain = leaves.distinct.size() <= traces.size();
  roots = isPlain ? plain : *combined;
  return isPlain ? leaves.distinct : traces;
}

} // namespace nekc::frontend
