// The state of one evaluation of the file, and the checks that all parts share.

#include "sema/Context.h"

#include "syntax/Limits.h"

#include <charconv>
#include <cmath>

namespace nekc::frontend {

int Context::synthetic(const Function &function, const Element &element) {
  auto found = std::find(allFunctions.begin() + declaredCount,
                         allFunctions.end(), function);
  auto index = static_cast<int>(found - allFunctions.begin());
  if (found == allFunctions.end())
    allFunctions.push_back(function);
  functions.try_emplace(index, LocalFunction{function, {}, element});
  return index;
}

Occurrence Context::occurrenceOf(Range text) const {
  return llvm::hash_combine(calls.empty() ? 0 : calls.back().occurrence,
                            text.Start.getPointer(), text.End.getPointer());
}

Value Context::blockDependent(Value value, Occurrence occurrence, Range text) {
  auto *tensor = std::get_if<Tensor>(&value);
  if (!tensor)
    return value;
  for (auto [position, entry] : llvm::enumerate(tensor->entries)) {
    std::optional<double> number = knownValue(entry, text);
    if (!number)
      continue;
    entry = graph().constant(*number);
    if (!isAcrossBlocks) {
      blockConstants.note(occurrence, position, *number, text);
    } else if (auto index = blockConstants.indexOf(occurrence, position)) {
      ownConstants[*index] = *number;
      entry = symbols.leaf({Symbol::Kind::BlockConstant, *index});
    }
  }
  return value;
}

std::optional<double> Context::knownValue(Expr expr, const Place &place) {
  auto ownValue = [&](Symbol symbol) -> std::optional<Expr> {
    if (symbol.kind != Symbol::Kind::BlockConstant)
      return std::nullopt;
    return graph().constant(ownConstants.at(symbol.index));
  };
  if (isAcrossBlocks && symbols.factsOf(expr).isUniform &&
      spendOnTraversal(expr, place))
    expr = symbols.replace(expr, ownValue).front();
  return graph().asConstant(expr);
}

Expr Context::valueOf(const Symbol &symbol) {
  if (symbol.direction == kValue)
    return symbols.leaf(symbol);
  const LocalFunction &function = functions.at(symbol.index);
  bool isConstant = isAcrossBlocks ? function.space == kElementSpace
                                   : function.element.degrees == Triple{};
  return isConstant ? graph().constant(0) : symbols.leaf(symbol);
}

std::optional<std::vector<std::pair<unsigned, Expr>>>
Context::gradient(Expr root, llvm::function_ref<bool(unsigned)> isWanted,
                  const Place &place) {
  std::vector<unsigned> leaves;
  for (auto [symbol, leaf] : symbols.usedBy(root))
    if (isWanted(leaf))
      leaves.push_back(leaf);
  std::optional<std::vector<Expr>> partials = algebra::gradient(
      graph(), root, leaves, [&](size_t count) { return spend(count, place); });
  if (!partials)
    return std::nullopt;
  std::vector<std::pair<unsigned, Expr>> byLeaf;
  for (auto [leaf, partial] : llvm::zip_equal(leaves, *partials))
    byLeaf.emplace_back(leaf, partial);
  return byLeaf;
}

Diagnostic &Context::withCalls(Diagnostic &error) {
  // A `def` may meet the same error on each of very many calls.
  constexpr size_t kStepsPerError = 1000;
  steps += kStepsPerError;
  hasReported = true;

  constexpr size_t kInnermostShown = 3;
  llvm::SmallVector<CallSite> shown(
      llvm::reverse(llvm::ArrayRef(calls).take_back(kInnermostShown)));
  if (calls.size() > kInnermostShown)
    shown.push_back(calls.front());
  for (const CallSite &call : shown)
    error.note(call.range, "in call to `{0}` here", call.callee);
  return error;
}

Invalid Context::mismatch(const Operand &operand, llvm::StringRef what) {
  if (operand.isInvalid())
    return {};
  Diagnostic &reported = error(operand.range, "expected {0}, found {1}", what,
                               describe(operand.value));
  if (operand.as<Condition>())
    reported.hint("`select(condition, a, b)` chooses by a condition");
  return {};
}

std::optional<Expr> Context::expectScalar(const Operand &operand) {
  const auto *tensor = operand.as<Tensor>();
  if (tensor && tensor->isScalar())
    return tensor->entries.front();
  mismatch(operand, "a scalar");
  return std::nullopt;
}

std::optional<std::vector<double>>
Context::expectConstant(const Operand &operand, llvm::StringRef what) {
  std::vector<double> numbers;
  for (Expr scalar : scalarsOf(operand.value)) {
    std::optional<double> number = knownValue(scalar, operand.range);
    if (!number) {
      error(operand.range,
            "{0} must be known when compiling, but this depends on {1}", what,
            symbols.factsOf(scalar).isUniform ? "a param"
                                              : "a function or the geometry");
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers;
}

std::optional<int> Context::expectInteger(const Operand &operand,
                                          llvm::StringRef what, int lowest,
                                          int highest) {
  if (!expectScalar(operand))
    return std::nullopt;
  std::optional<std::vector<double>> numbers = expectConstant(operand, what);
  if (!numbers)
    return std::nullopt;
  double number = numbers->front();
  if (number == std::trunc(number) && number >= lowest && number <= highest)
    return static_cast<int>(number);
  std::array<char, 32> digits = {};
  std::to_chars(digits.data(), &digits.back(), number);
  error(operand.range, "{0} must be a whole number from {1} to {2}, not {3}",
        what, lowest, highest, digits.data());
  return std::nullopt;
}

std::optional<int> Context::dim(Range use) {
  if (shape)
    return dimension(*shape);
  error(use, "the block's shape cannot depend on `{0}`, which depends on it",
        textOf(use));
  return std::nullopt;
}

const Discretisation *Context::block(Range use) {
  if (discretisation)
    return &*discretisation;
  error(use, "the block's keys cannot depend on `{0}`, which depends on them",
        textOf(use));
  return nullptr;
}

bool Context::allows(llvm::ArrayRef<int> extents, const Place &place) {
  if (extents.size() > kMaxTensorRank) {
    error(place, "a tensor has at most {0} indices", kMaxTensorRank);
    return false;
  }
  // Each partial product is checked, so that none overflows.
  for (size_t rank = 1; rank <= extents.size(); ++rank)
    if (entryCount(extents.take_front(rank)) > kMaxTensorEntries) {
      error(place, "{0} has more than {1} entries", describeTensor(extents),
            kMaxTensorEntries);
      return false;
    }
  return true;
}

void Context::limitSize(const Graph &grown, const Place &place) {
  if (grown.size() <= kMaxGraphNodes || isAbandoned())
    return;
  error(place, "the file expands to more than {0:N} distinct operations",
        kMaxGraphNodes);
  abandon();
}

bool Context::spend(size_t count, const Place &place) {
  limitSize(graph(), place);
  steps += count;
  if (steps > kMaxSteps && !isAbandoned()) {
    if (!hasFailed()) {
      Diagnostic &reported = error(
          place, "the file takes more than {0:N} steps to expand", kMaxSteps);
      if (!calls.empty())
        reported.hint("a `def` is expanded on each call, a `let` only once");
    }
    abandon();
  }
  return !isAbandoned();
}

bool Context::spendOnTraversal(llvm::ArrayRef<Expr> roots, const Place &place) {
  return spend(graph().reachable(roots).size(), place);
}

} // namespace nekc::frontend
