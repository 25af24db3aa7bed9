// The file's declarations by name, and what each one's text reaches.

#include "frontend/Names.h"

#include "frontend/Limits.h"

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

  for (const Declaration &declaration : all) {
    llvm::SmallBitVector found(functions().size());
    if (declaration.isFunction())
      found.set(indexOf(declaration));
    else if (declaration.value)
      collect(*declaration.value, declaration, found);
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

void Names::collect(const Expression &expression, const Declaration &owner,
                    llvm::SmallBitVector &functions) const {
  for (const Expression &operand : expression.operands)
    collect(operand, owner, functions);
  llvm::StringRef name = expression.token.text;
  if (expression.kind != Expression::Kind::Atom || findParameter(owner, name))
    return;
  if (const Declaration *named = findBefore(name, owner))
    functions |= reached.at(named);
}

std::vector<int> Names::functionsReached(const Declaration &declaration,
                                         TokenKind kind) const {
  std::vector<int> found;
  for (unsigned index : reached.at(&declaration).set_bits())
    if (functions()[index]->kind == kind)
      found.push_back(static_cast<int>(index));
  return found;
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
