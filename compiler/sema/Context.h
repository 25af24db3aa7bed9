// The state of one evaluation of the file, and the checks that all parts share.

#ifndef NEKC_SEMA_CONTEXT_H
#define NEKC_SEMA_CONTEXT_H

#include "sema/BlockConstants.h"
#include "sema/Value.h"
#include "syntax/Sources.h"

namespace nekc::frontend {

/// What integrals need to know of their block.
struct Discretisation {
  Element geometry;
  bool affine = false;
  Quadrature quadrature;
  /// That of the space `points`, where the block has one.
  std::optional<Sampling> points;
};

/// A function, as it is on one block.
struct LocalFunction : Function {
  Extents extents;
  Element element;
};

/// The file is evaluated once per block, each time with a fresh context.
///
/// A function that returns nothing, null or `Invalid` has reported why, unless
/// it was given something invalid.
class Context {
public:
  /// `allFunctions` starts with the declared ones; synthetic ones follow.
  Context(Diagnostics &diagnostics, Sources &sources,
          BlockConstants &blockConstants, std::vector<Function> &allFunctions,
          int declaredCount)
      : sources(sources), blockConstants(blockConstants),
        diagnostics(diagnostics), allFunctions(allFunctions),
        declaredCount(declaredCount) {}

  Sources &sources;
  BlockConstants &blockConstants;

  Symbols symbols;
  Graph &graph() { return symbols.graph; }

  /// Each is missing while the block's keys are being evaluated.
  std::optional<Shape> shape;
  std::optional<Discretisation> discretisation;

  /// Those that have symbols, by index.
  std::map<int, LocalFunction> functions;

  /// The index of a function that no declaration names; the same on all blocks.
  int synthetic(const Function &function, const Element &element);

  /// Whether expressions must hold on other blocks too, so that nothing is
  /// folded that is particular to this one.
  bool isAcrossBlocks = false;

  /// This block's values of the `BlockConstant` symbols that it has used.
  std::map<int, double> ownConstants;

  /// The value of a const or a `select`, which may differ between blocks.
  Value blockDependent(Value value, Occurrence occurrence, Range text);

  /// The number that an expression is on this block, if it is one.
  std::optional<double> knownValue(Expr expr, const Place &place);

  /// The symbol's leaf, or zero for a derivative of a constant function.
  Expr valueOf(const Symbol &symbol);

  /// The root's partial derivatives in the leaves that it uses and `isWanted`
  /// accepts, in the order of their symbols.
  std::optional<std::vector<std::pair<unsigned, Expr>>>
  gradient(Expr root, llvm::function_ref<bool(unsigned)> isWanted,
           const Place &place);

  /// The calls of `def`s that are being evaluated, outermost first.
  struct CallSite {
    llvm::StringRef callee;
    Range range;
    Occurrence occurrence = 0;
  };
  std::vector<CallSite> calls;

  /// Of text that is being evaluated.
  Occurrence occurrenceOf(Range text) const;

  /// Reports an error, with notes on the calls that led to it.
  template <typename... Arguments>
  Diagnostic &error(const Place &place, const char *format,
                    const Arguments &...arguments) {
    return withCalls(diagnostics.error(place, format, arguments...));
  }

  template <typename... Arguments>
  Invalid fail(const Place &place, const char *format,
               const Arguments &...arguments) {
    error(place, format, arguments...);
    return {};
  }

  /// Says that the operand is not `what`.
  Invalid mismatch(const Operand &operand, llvm::StringRef what);

  template <typename T>
  const T *expect(const Operand &operand, llvm::StringRef what) {
    const T *value = operand.as<T>();
    if (!value)
      mismatch(operand, what);
    return value;
  }

  const Tensor *expectTensor(const Operand &operand) {
    return expect<Tensor>(operand, "a scalar or a tensor");
  }
  std::optional<Expr> expectScalar(const Operand &operand);

  /// The numbers in a value that must be known when compiling.
  std::optional<std::vector<double>> expectConstant(const Operand &operand,
                                                    llvm::StringRef what);
  std::optional<int> expectInteger(const Operand &operand, llvm::StringRef what,
                                   int lowest, int highest);

  std::optional<int> dim(Range use);
  const Discretisation *block(Range use);

  /// Whether a tensor of these extents is within the limits.
  bool allows(llvm::ArrayRef<int> extents, const Place &place);

  /// Counts work that is about to be done; false once there has been too much.
  bool spend(size_t count, const Place &place);
  bool spendOnTraversal(llvm::ArrayRef<Expr> roots, const Place &place);

  /// Abandons the evaluation if the graph has grown too large.
  void limitSize(const Graph &grown, const Place &place);

  bool hasFailed() const { return hasReported; }

  /// Ends the evaluation: from now on everything is invalid.
  void abandon() { wasAbandoned = true; }
  bool isAbandoned() const { return wasAbandoned || diagnostics.isFull(); }

private:
  Diagnostic &withCalls(Diagnostic &error);

  Diagnostics &diagnostics;
  std::vector<Function> &allFunctions;
  int declaredCount;
  size_t steps = 0;
  bool hasReported = false;
  bool wasAbandoned = false;
};

} // namespace nekc::frontend

#endif // NEKC_SEMA_CONTEXT_H
