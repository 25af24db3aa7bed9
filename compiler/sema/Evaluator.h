// The values of expressions and declarations, for one block.

#ifndef NEKC_SEMA_EVALUATOR_H
#define NEKC_SEMA_EVALUATOR_H

#include "sema/Names.h"
#include "sema/builtins/Builtins.h"

namespace nekc::frontend {

/// What callers see of a function, a param or an operator's result. It must be
/// the same on all blocks.
struct Signature {
  /// Missing for a param.
  std::optional<Space> space = {};
  Extents extents = {};
  std::vector<double> defaults = {};
};

Function functionOf(const Declaration &declaration, const Signature &signature);

/// Evaluates each declaration when it is first needed, and once. So what no
/// selected operator reaches is not checked.
///
/// Expressions are in Evaluator.cpp, and names in Declarations.cpp.
class Evaluator {
public:
  Evaluator(const Names &names, const Declaration &block, Context &context);

  /// Of one of the file's declarations, or of an entry of the block.
  Value valueOf(const Declaration &declaration, Range use);
  Value valueOf(const Declaration &declaration) {
    return valueOf(declaration, declaration.name.range());
  }
  bool wasEvaluated(const Declaration &declaration) const {
    return values.contains(&declaration);
  }

  /// Makes each declaration be evaluated afresh.
  void forgetValues() { values.clear(); }

  /// The block's const of this name, if it has one.
  const Declaration *blockConst(llvm::StringRef name) const {
    return blockConsts.lookup(name);
  }

  /// Of a function or a param.
  std::optional<Signature> signatureOf(const Declaration &declaration);

  /// The trial and test functions among those reached, which must exist.
  std::optional<Ports> portsOf(const Reach &reach, Range use);

  /// Whether an operator is on this block.
  bool covers(const Declaration &declaration);

private:
  /// Where an expression stands.
  struct Scope {
    /// One of the file's declarations.
    const Declaration &owner;
    /// Within the block.
    const Declaration *entry = nullptr;
    /// Within a def.
    llvm::ArrayRef<Operand> arguments = {};
    /// Within a def: the text of its call, and where that stands.
    const Expression *call = nullptr;
    const Scope *caller = nullptr;
  };

  Operand evaluate(const Expression &expression, const Scope &scope);
  std::optional<std::vector<Operand>>
  evaluateAll(llvm::ArrayRef<Expression> expressions, const Scope &scope);
  Value evaluateKind(const Expression &expression, const Scope &scope);
  Value evaluateAtom(const Token &token, const Scope &scope);
  Value evaluateChain(const Expression &chain, const Scope &scope);
  Value evaluateCall(const Expression &call, const Scope &scope);
  Value callBuiltin(const Builtin &builtin, const Expression &call,
                    const Scope &scope);
  Value callMeasure(Measure measure, const Expression &call,
                    const Scope &scope);
  bool isTag(const Expression &argument, const Scope &scope);
  Value callDef(const Declaration &def, const Expression &call,
                const Scope &scope);
  std::optional<std::vector<Operand>>
  evaluateArguments(const Expression &call, llvm::ArrayRef<Expression> given,
                    Builtin::Arity arity, const Scope &scope);
  std::optional<Ports> portsOf(const Expression &expression,
                               const Scope &scope);
  std::optional<bool> knownTruth(const Operand &operand) const;
  Value checked(Value result, const Place &place, llvm::StringRef operation);

  Value lookUp(const Token &name, const Scope &scope);
  const Declaration *resolve(llvm::StringRef name, const Scope &scope) const;
  Invalid reportUnknown(const Token &name, const Scope &scope);
  Value declare(const Declaration &declaration, Range use);
  Value declareConst(const Operand &value);
  Value declareSpace(const Declaration &declaration, const Operand &value);
  Value declareFunction(const Declaration &declaration, Range use);
  Value declareOperator(const Declaration &declaration, Operand value);
  std::optional<Extents> extentsOf(const Declaration &declaration);

  const Names &names;
  const Declaration &block;
  Context &context;
  llvm::StringMap<const Declaration *> blockConsts;
  /// Empty while the declaration is being evaluated.
  llvm::DenseMap<const Declaration *, std::optional<Value>> values;
  int depth = 0;
};

} // namespace nekc::frontend

#endif // NEKC_SEMA_EVALUATOR_H
