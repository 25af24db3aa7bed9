// Evaluating expressions.

#include "sema/Evaluator.h"

#include "sema/Arithmetic.h"
#include "sema/Integrals.h"
#include "syntax/Limits.h"

#include "llvm/Support/SaveAndRestore.h"

namespace nekc::frontend {
namespace {

using Kind = Expression::Kind;

llvm::StringRef calleeOf(const Expression &call) {
  return textOf(call.operands.front().range);
}

llvm::ArrayRef<Expression> argumentsOf(const Expression &call) {
  return llvm::ArrayRef(call.operands).drop_front();
}

std::string describe(Builtin::Arity arity) {
  if (arity.most == Builtin::kAnyNumber)
    return "at least " + counted(arity.fewest, "argument");
  std::string most = counted(arity.most, "argument");
  return arity.fewest == arity.most
             ? most
             : llvm::formatv("{0} to {1}", arity.fewest, most).str();
}

} // namespace

Operand Evaluator::evaluate(const Expression &expression, const Scope &scope) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  if (depth > kMaxEvaluationDepth && !context.isAbandoned()) {
    context.error(expression.range,
                  "expressions are nested more than {0:N} deep through `let`s "
                  "and `def`s",
                  kMaxEvaluationDepth);
    context.abandon();
  }
  if (context.isAbandoned())
    return {Invalid(), expression.range};
  Value value = evaluateKind(expression, scope);
  if (!context.spend(std::max<size_t>(scalarsOf(value).size(), 1),
                     expression.range))
    value = Invalid();
  return {std::move(value), expression.range};
}

/// Evaluates them all, so that each reports its own errors.
std::optional<std::vector<Operand>>
Evaluator::evaluateAll(llvm::ArrayRef<Expression> expressions,
                       const Scope &scope) {
  std::vector<Operand> operands;
  for (const Expression &expression : expressions)
    operands.push_back(evaluate(expression, scope));
  if (std::ranges::any_of(operands, &Operand::isInvalid))
    return std::nullopt;
  return operands;
}

Value Evaluator::evaluateKind(const Expression &expression,
                              const Scope &scope) {
  if (expression.kind == Kind::Atom)
    return evaluateAtom(expression.token, scope);
  if (expression.kind == Kind::Chain)
    return evaluateChain(expression, scope);
  if (expression.kind == Kind::Call)
    return evaluateCall(expression, scope);

  std::optional<std::vector<Operand>> operands =
      evaluateAll(expression.operands, scope);
  if (!operands)
    return Invalid();
  if (expression.kind == Kind::Unary)
    return applyUnary(context, expression.token, operands->front());
  if (expression.kind == Kind::Index)
    return applyIndices(context, operands->front(),
                        llvm::ArrayRef(*operands).drop_front());
  assert(expression.kind == Kind::List && "calls take their named arguments");
  return stack(context, *operands, expression.range);
}

Value Evaluator::evaluateAtom(const Token &token, const Scope &scope) {
  if (token.kind == TokenKind::Number)
    return Tensor::scalar(context.graph().constant(token.number()));
  return token.kind == TokenKind::String ? FileName{token}
                                         : lookUp(token, scope);
}

std::optional<bool> Evaluator::knownTruth(const Operand &operand) const {
  if (const auto *condition = operand.as<Condition>())
    if (std::optional<double> truth =
            context.knownValue(condition->expr, operand.range))
      return *truth != 0;
  return std::nullopt;
}

Value Evaluator::evaluateChain(const Expression &chain, const Scope &scope) {
  Operand left = evaluate(chain.operands.front(), scope);
  for (auto [op, next] :
       llvm::zip_equal(chain.operators, llvm::drop_begin(chain.operands))) {
    // What cannot matter need not make sense: `dim > 2 and x[2] > 0`.
    if (op.isKeyword() && knownTruth(left) == (op.kind == TokenKind::Or))
      break;
    Operand right = evaluate(next, scope);
    Place place(op.range().Start, {left.range, right.range});
    left.value =
        left.isInvalid() || right.isInvalid()
            ? Invalid()
            : checked(applyBinary(context, left, op, right), place, op.text);
    left.range.End = right.range.End;
  }
  return left.value;
}

Value Evaluator::evaluateCall(const Expression &call, const Scope &scope) {
  Operand callee = evaluate(call.operands.front(), scope);
  if (const auto *builtin = callee.as<const Builtin *>())
    return callBuiltin(**builtin, call, scope);
  if (const auto *def = callee.as<const Declaration *>())
    return callDef(**def, call, scope);
  if (const auto *measure = callee.as<Measure>();
      measure && !measure->quadrature)
    return callMeasure(*measure, call, scope);
  if (callee.isInvalid())
    return Invalid();
  Diagnostic &error =
      context.error(callee.range, "cannot call {0}", describe(callee.value));
  if (llvm::is_contained({"\"+\"", "\"-\""},
                         textOf(call.operands.back().range)))
    error.hint("a face's sides are `plus(u)` and `minus(u)`");
  else if (const auto *tensor = callee.as<Tensor>())
    error.hint(tensor->isScalar() ? "a product is written with `*`"
                                  : "an index is written in square brackets");
  return Invalid();
}

/// A tag is any name that does not stand for a rule, and is no parameter.
bool Evaluator::isTag(const Expression &argument, const Scope &scope) {
  const Token &name = argument.token;
  if (argument.kind != Kind::Atom || name.kind != TokenKind::Name ||
      findParameter(scope.owner, name.text))
    return false;
  const Declaration *named = resolve(name.text, scope);
  if (!named)
    return name.text != "auto";
  return (named->kind != TokenKind::Const && named->kind != TokenKind::Let) ||
         !std::holds_alternative<Quadrature>(valueOf(*named, name.range()));
}

Value Evaluator::callMeasure(Measure measure, const Expression &call,
                             const Scope &scope) {
  llvm::ArrayRef<Expression> given = argumentsOf(call);
  if (measure.kind == Domain::Kind::Boundary && measure.tag.empty()) {
    if (given.empty() || given.size() > 2)
      return context.fail(call.range, "`{0}` takes a tag, a rule, or both",
                          calleeOf(call));
    if (isTag(given.front(), scope))
      measure.tag = given.consume_front().token.text;
    else if (given.size() == 2)
      return context.fail(given.front().range,
                          "expected a tag, which is a name such as `wall`");
    if (given.empty())
      return measure;
  }
  auto rule = evaluateArguments(call, given, {1, 1}, scope);
  return rule ? withRule(context, measure, rule->front()) : Invalid();
}

std::optional<std::vector<Operand>>
Evaluator::evaluateArguments(const Expression &call,
                             llvm::ArrayRef<Expression> given,
                             Builtin::Arity arity, const Scope &scope) {
  for (const Expression &argument : given)
    if (argument.kind == Kind::Named) {
      context.error(argument.token.range(),
                    "`{0}` takes no argument named `{1}` here", calleeOf(call),
                    argument.token.text);
      return std::nullopt;
    }
  if (given.size() < arity.fewest || given.size() > arity.most) {
    context.error(call.range, "`{0}` takes {1}, not {2}", calleeOf(call),
                  describe(arity), given.size());
    return std::nullopt;
  }
  return evaluateAll(given, scope);
}

Value Evaluator::callBuiltin(const Builtin &builtin, const Expression &call,
                             const Scope &scope) {
  llvm::ArrayRef<Expression> given = argumentsOf(call);
  std::optional<Operand> named;
  if (!given.empty() && given.back().kind == Kind::Named &&
      given.back().token.text == builtin.key) {
    named = evaluate(given.back().operands.front(), scope);
    given = given.drop_back();
  }

  // Where the condition is known, the other branch is never looked at, and the
  // one that is chosen may be of any kind.
  std::vector<Operand> arguments;
  Builtin::Arity arity = *builtin.arity;
  auto isNamed = [](const Expression &e) { return e.kind == Kind::Named; };
  if (builtin.name == "select" && given.size() == 3 &&
      llvm::none_of(given, isNamed)) {
    arguments.push_back(evaluate(given.front(), scope));
    if (arguments.front().isInvalid())
      return Invalid();
    if (std::optional<bool> truth = knownTruth(arguments.front()))
      return context.blockDependent(
          evaluate(given[*truth ? 1 : 2], scope).value,
          context.occurrenceOf(call.range), call.range);
    given = given.drop_front();
    arity = {2, 2};
  }

  auto others = evaluateArguments(call, given, arity, scope);
  if (!others || (named && named->isInvalid()))
    return Invalid();
  llvm::append_range(arguments, *others);
  auto portsOfFirst = [&] { return portsOf(argumentsOf(call).front(), scope); };
  Call use = {context,
              builtin.name,
              call.range,
              arguments,
              named ? &*named : nullptr,
              portsOfFirst};
  return checked(builtin.evaluate(use), call.range, builtin.name);
}

std::optional<Ports> Evaluator::portsOf(const Expression &expression,
                                        const Scope &scope) {
  Reach reach = names.reachOf(expression, scope.owner);
  size_t length = textOf(expression.range).size();
  for (const Scope *inner = &scope; inner->caller; inner = inner->caller) {
    reach = names.bind(reach, argumentsOf(*inner->call), inner->caller->owner);
    length += textOf(inner->call->range).size();
  }
  if (!context.spend(length, expression.range))
    return std::nullopt;
  return portsOf(reach, expression.range);
}

Value Evaluator::callDef(const Declaration &def, const Expression &call,
                         const Scope &scope) {
  size_t count = def.names.size();
  auto arguments =
      evaluateArguments(call, argumentsOf(call), {count, count}, scope);
  if (!arguments)
    return Invalid();
  context.calls.push_back(
      {def.name.text, call.range, context.occurrenceOf(call.range)});
  Value result =
      evaluate(*def.value, {def, nullptr, *arguments, &call, &scope}).value;
  context.calls.pop_back();
  return result;
}

/// Refuses a result at the operation that spoils it, where the cause shows.
Value Evaluator::checked(Value result, const Place &place,
                         llvm::StringRef operation) {
  llvm::SmallVector<Expr> scalars = scalarsOf(result);
  if (!context.spend(scalars.size(), place))
    return Invalid();
  for (Expr scalar : scalars) {
    Facts facts = context.symbols.factsOf(scalar);
    if (!facts.isFinite)
      return context.fail(place, "this `{0}` has no finite value", operation);
    if (facts.dependence == Dependence::Other)
      return context.fail(
          place, "this `{0}` is not linear in the test functions", operation);
  }
  return result;
}

} // namespace nekc::frontend
