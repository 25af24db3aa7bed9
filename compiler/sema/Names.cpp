// The file's declarations by name, and what each one's text reaches.

#include "sema/Names.h"

namespace nekc::frontend {
namespace {

void reportRepeats(llvm::ArrayRef<Token> names, llvm::StringRef what,
                   Diagnostics &diagnostics) {
  llvm::StringMap<Range> first;
  for (const Token &name : names) {
    auto [earlier, isNew] = first.try_emplace(name.text, name.range());
    if (!isNew)
      diagnostics.error(name.range(), "`{0}` is {1} twice", name.text, what)
          .note(earlier->second, "the first is here");
  }
}

/// Of the declarations or entries that `isWanted` accepts.
template <typename Predicate>
std::vector<Token> nameTokens(llvm::ArrayRef<Declaration> declarations,
                              Predicate isWanted) {
  std::vector<Token> names;
  for (const Declaration &declaration : declarations)
    if (isWanted(declaration.kind))
      names.push_back(declaration.name);
  return names;
}

} // namespace

Reach &Reach::operator|=(const Reach &other) {
  functions |= other.functions;
  open |= other.open;
  applied |= other.applied;
  return *this;
}

Names::Names(llvm::ArrayRef<Declaration> declarations, Diagnostics &diagnostics)
    : all(declarations) {
  reportRepeats(nameTokens(all, [](TokenKind) { return true; }), "declared",
                diagnostics);
  for (const Declaration &declaration : all) {
    reportRepeats(declaration.names, "listed", diagnostics);
    if (declaration.kind == TokenKind::Def &&
        declaration.names.size() > kMaxParameters)
      diagnostics.error(declaration.name.range(),
                        "a def has at most {0} parameters", kMaxParameters);
    for (TokenKind kind : {TokenKind::Const, TokenKind::Name})
      reportRepeats(nameTokens(declaration.entries,
                               [&](TokenKind other) { return other == kind; }),
                    "set", diagnostics);
    byName.try_emplace(declaration.name.text, &declaration);
    enlist(declaration, diagnostics);
  }
  if (diagnostics.hasErrors())
    return;

  for (const Declaration *function : functions())
    trials.push_back(function->kind == TokenKind::Trial);
  for (const Declaration &declaration : all) {
    Reach found = {llvm::SmallBitVector(functions().size())};
    if (declaration.isFunction())
      found.functions.set(indexOf(declaration));
    else if (declaration.value)
      found |= reachOf(*declaration.value, declaration);
    // An argument is part of the text even where the def ignores it.
    found.open |= ~found.applied;
    reached[&declaration] = std::move(found);
  }
}

void Names::enlist(const Declaration &declaration, Diagnostics &diagnostics) {
  auto append = [&](ListId id, llvm::StringRef what) {
    List &list = lists[id];
    if (list.size() == kMaxDeclarationsOfAKind)
      diagnostics.error(declaration.name.range(),
                        "the file has more than {0} {1}",
                        kMaxDeclarationsOfAKind, what);
    indices[&declaration] = static_cast<int>(list.size());
    list.push_back(&declaration);
  };
  if (declaration.kind == TokenKind::Block)
    append(kBlocks, "blocks");
  else if (declaration.kind == TokenKind::Space)
    append(kSpaces, "spaces");
  else if (declaration.isFunction())
    append(kFunctions, "functions");
  else if (declaration.kind == TokenKind::Param)
    append(kParams, "params");
  else if (declaration.kind == TokenKind::Operator)
    append(kOperators, "operators");
}

const Declaration *Names::findBefore(llvm::StringRef name,
                                     const Declaration &user) const {
  const Declaration *found = find(name);
  return found && found < &user ? found : nullptr;
}

Reach Names::withoutTrials(Reach reach) const {
  reach.functions.reset(trials);
  return {reach.functions, {}, reach.open | reach.applied};
}

Reach Names::bind(const Reach &inner, llvm::ArrayRef<Expression> arguments,
                  const Declaration &owner) const {
  Reach outer = {inner.functions};
  for (auto [i, argument] :
       llvm::enumerate(arguments.take_front(kMaxParameters))) {
    if (inner.open[i])
      outer |= reachOf(argument, owner);
    else if (inner.applied[i])
      outer |= withoutTrials(reachOf(argument, owner));
  }
  return outer;
}

Reach Names::reachOf(const Expression &expression,
                     const Declaration &owner) const {
  Reach reach;
  if (expression.kind == Expression::Kind::Atom) {
    llvm::StringRef name = expression.token.text;
    if (std::optional<size_t> position = findParameter(owner, name))
      reach.open.set(*position);
    else if (const Declaration *named = findBefore(name, owner))
      reach.functions = reachOf(*named).functions;
    return reach;
  }
  llvm::ArrayRef<Expression> operands = expression.operands;
  if (expression.kind == Expression::Kind::Call &&
      operands.front().kind == Expression::Kind::Atom &&
      !findParameter(owner, operands.front().token.text)) {
    llvm::StringRef callee = operands.front().token.text;
    if (const Declaration *named = findBefore(callee, owner))
      return bind(reachOf(*named), operands.drop_front(), owner);
    // A tag may have the name of a function, and a rule has none in it.
    if (callee == "ds")
      return reach;
    if (callee == "action" && operands.size() > 1) {
      reach = withoutTrials(reachOf(operands[1], owner));
      operands = operands.drop_front(2);
    }
  }
  for (const Expression &operand : operands)
    reach |= reachOf(operand, owner);
  return reach;
}

std::optional<size_t> findParameter(const Declaration &declaration,
                                    llvm::StringRef name) {
  if (declaration.kind == TokenKind::Def)
    for (auto [position, parameter] : llvm::enumerate(declaration.names))
      if (parameter.text == name)
        return position;
  return std::nullopt;
}

std::vector<llvm::StringRef> namesOf(const Names::List &declarations) {
  std::vector<llvm::StringRef> names;
  for (const Declaration *declaration : declarations)
    names.push_back(declaration->name.text);
  return names;
}

} // namespace nekc::frontend
