// Evaluating names, and the declarations that they refer to.

#include "program/Program.h"
#include "sema/Discretisation.h"
#include "sema/Evaluator.h"
#include "sema/Integrals.h"
#include "sema/UflHints.h"
#include "syntax/Limits.h"

#include <utility>

namespace nekc::frontend {

Function functionOf(const Declaration &declaration,
                    const Signature &signature) {
  Function::Role role = Function::Role::Trial;
  if (declaration.kind != TokenKind::Trial)
    role = declaration.kind == TokenKind::Test ? Function::Role::Test
                                               : Function::Role::Field;
  return {declaration.name.text.str(), role, signature.space->index,
          static_cast<int>(entryCount(signature.extents))};
}

Evaluator::Evaluator(const Names &names, const Declaration &block,
                     Context &context)
    : names(names), block(block), context(context) {
  for (const Declaration &entry : block.entries)
    if (entry.kind == TokenKind::Const)
      blockConsts[entry.name.text] = &entry;
}

//===----------------------------------------------------------------------===//
// Names
//===----------------------------------------------------------------------===//

Value Evaluator::lookUp(const Token &name, const Scope &scope) {
  if (std::optional<size_t> position = findParameter(scope.owner, name.text))
    return scope.arguments[*position].value;
  if (const Declaration *declaration = resolve(name.text, scope)) {
    Value value = valueOf(*declaration, name.range());
    if (declaration->kind != TokenKind::Const || scope.entry)
      return value;
    // A const is one and the same wherever it is used.
    const Declaration *inFile = names.find(name.text);
    return context.blockDependent(std::move(value), llvm::hash_value(inFile),
                                  inFile->name.range());
  }
  const Builtin *builtin = findBuiltin(name.text);
  if (!builtin)
    return reportUnknown(name, scope);
  if (builtin->arity)
    return builtin;
  return builtin->evaluate({context, builtin->name, name.range()});
}

const Declaration *Evaluator::resolve(llvm::StringRef name,
                                      const Scope &scope) const {
  const Declaration *inFile = names.findBefore(name, scope.owner);
  const Declaration *inBlock = blockConst(name);
  // In `const P = P + 1`, the second P is the file's.
  if (!inBlock || inBlock == scope.entry)
    return inFile;
  bool replaces = inFile && inFile->kind == TokenKind::Const;
  return replaces || (scope.entry && inBlock < scope.entry) ? inBlock : inFile;
}

Invalid Evaluator::reportUnknown(const Token &name, const Scope &scope) {
  const Declaration *later = names.find(name.text);
  if (!later && scope.entry)
    later = blockConst(name.text);
  if (later == &scope.owner || (later && later == scope.entry))
    return context.fail(name.range(), "`{0}` is used in its own declaration",
                        name.text);
  if (later) {
    context
        .error(name.range(), "`{0}` is used before its declaration", name.text)
        .note(later->name.range(), "it is declared here");
    return {};
  }
  if (std::string hint = uflHint(name.text); !hint.empty())
    return context.fail(name.range(), "unknown name `{0}`{1}", name.text, hint);
  std::vector<llvm::StringRef> visible;
  llvm::append_range(
      visible, llvm::map_range(scope.owner.names, std::mem_fn(&Token::text)));
  for (const Declaration *earlier = names.declarations().begin();
       earlier != &scope.owner; ++earlier)
    visible.push_back(earlier->name.text);
  for (const Builtin &builtin : builtins())
    visible.push_back(builtin.name);
  return context.fail(name.range(), "unknown name `{0}`{1}", name.text,
                      didYouMean(name.text, visible));
}

//===----------------------------------------------------------------------===//
// Declarations
//===----------------------------------------------------------------------===//

Value Evaluator::valueOf(const Declaration &declaration, Range use) {
  if (declaration.kind == TokenKind::Block)
    return context.fail(use, "`{0}` is a block, and can stand only after `on`",
                        declaration.name.text);
  auto [known, isNew] = values.try_emplace(&declaration);
  if (known->second)
    return *known->second;
  if (!isNew)
    return context.fail(use, "`{0}` depends on itself, through a block's const",
                        declaration.name.text);
  // A declaration means the same whichever call comes to it first.
  std::vector<Context::CallSite> calls = std::exchange(context.calls, {});
  Value value = declare(declaration, use);
  context.calls = std::move(calls);
  values[&declaration] = value;
  return value;
}

Value Evaluator::declare(const Declaration &declaration, Range use) {
  if (declaration.kind == TokenKind::Def)
    return &declaration;
  if (declaration.isFunction())
    return declareFunction(declaration, use);
  if (declaration.kind == TokenKind::Param) {
    std::optional<Signature> signature = signatureOf(declaration);
    if (!signature)
      return Invalid();
    return context.symbols.components(
        Symbol::Kind::Param, names.indexOf(declaration), signature->extents);
  }
  if (declaration.kind == TokenKind::Operator && !covers(declaration))
    return Form();

  bool isEntry = names.find(declaration.name.text) != &declaration;
  Operand value =
      evaluate(*declaration.value,
               isEntry ? Scope{block, &declaration} : Scope{declaration});
  switch (declaration.kind) {
  case TokenKind::Const:
    return declareConst(value);
  case TokenKind::Space:
    return declareSpace(declaration, value);
  case TokenKind::Operator:
    return declareOperator(declaration, value);
  default:
    return value.value;
  }
}

Value Evaluator::declareConst(const Operand &value) {
  if (value.as<Form>() || value.as<Operation>())
    return context.fail(value.range, "a const cannot hold {0}; use `let`",
                        describe(value.value));
  return context.expectConstant(value, "a const") ? value.value : Invalid();
}

Value Evaluator::declareSpace(const Declaration &declaration,
                              const Operand &value) {
  const Token &name = declaration.name;
  if (name.text == "element" || name.text == "points")
    return context.fail(name.range(),
                        "`{0}` is a built-in space, which callers know by "
                        "that name; choose another",
                        name.text);
  const Basis *basis = basisOf(value);
  if (value.as<Space>() && !basis)
    return context.fail(value.range, "`points` cannot be declared again; "
                                     "`const` gives it another name");
  if (!basis)
    return context.mismatch(value, "a family with a degree, such as "
                                   "`lagrange(2)`");
  return Space{kPointsSpace + 1 + names.indexOf(declaration), *basis};
}

Value Evaluator::declareFunction(const Declaration &declaration, Range use) {
  std::optional<Signature> signature = signatureOf(declaration);
  const Discretisation *discretisation = context.block(use);
  if (!signature || !discretisation)
    return Invalid();
  const Space &space = *signature->space;
  llvm::Expected<Element> element = elementOn(*discretisation, space);
  if (!element) {
    context
        .error(space.basis ? space.basis->origin : declaration.value->range,
               "{0}", toString(element.takeError()))
        .note(use, "`{0}` needs it here", declaration.name.text);
    return Invalid();
  }
  int index = names.indexOf(declaration);
  context.functions[index] = {functionOf(declaration, *signature),
                              signature->extents, *element};
  bool isTest = declaration.kind == TokenKind::Test;
  return context.symbols.components(isTest ? Symbol::Kind::Test
                                           : Symbol::Kind::Function,
                                    index, signature->extents);
}

Value Evaluator::declareOperator(const Declaration &declaration,
                                 Operand value) {
  auto *operation = std::get_if<Operation>(&value.value);
  Form *form = operation ? &operation->form : std::get_if<Form>(&value.value);
  if (form && !declaration.names.empty() &&
      std::ranges::any_of(form->parts, &Form::Part::isInterior)) {
    if (!context.spend(names.blocks().size() * form->parts.size(), value.range))
      return Invalid();
    std::set<int> others;
    for (const Declaration *other : names.blocks())
      others.insert(names.indexOf(*other));
    for (const Token &name : declaration.names)
      if (const Declaration *named = names.find(name.text);
          named && named->kind == TokenKind::Block)
        others.erase(names.indexOf(*named));
    *form = withoutBlocks(context.graph(), *form, others);
  }
  if (form || value.isInvalid())
    return value.value;
  Diagnostic &error = context.error(
      value.range, "an operator is a form or an interpolation, not {0}",
      describe(value.value));
  if (value.as<Tensor>())
    error.hint("to integrate, multiply by `dx`");
  else if (value.as<Measure>())
    error.hint("the volume is `1 * dx`");
  return Invalid();
}

std::optional<Extents> Evaluator::extentsOf(const Declaration &declaration) {
  Extents extents;
  for (const Expression &expression : declaration.extents) {
    std::optional<int> extent = context.expectInteger(
        evaluate(expression, {declaration}), "an extent", 1, kMaxTensorEntries);
    if (!extent)
      return std::nullopt;
    extents.push_back(*extent);
  }
  if (!context.allows(extents, declaration.name.range()))
    return std::nullopt;
  return extents;
}

std::optional<Signature>
Evaluator::signatureOf(const Declaration &declaration) {
  std::optional<Extents> extents = extentsOf(declaration);
  if (!declaration.value)
    return extents ? std::optional(Signature{{}, *extents}) : std::nullopt;

  Operand value = evaluate(*declaration.value, {declaration});
  if (declaration.isFunction()) {
    const auto *space = context.expect<Space>(value, "a space");
    if (!space || !extents)
      return std::nullopt;
    return Signature{*space, *extents};
  }

  const Tensor *tensor = context.expectTensor(value);
  if (!tensor || !extents)
    return std::nullopt;
  if (!extents->empty() && *extents != tensor->extents) {
    context.mismatch(value, describeTensor(*extents));
    return std::nullopt;
  }
  auto defaults = context.expectConstant(value, "a param's default");
  if (!defaults)
    return std::nullopt;
  return Signature{{}, tensor->extents, *defaults};
}

std::optional<Ports> Evaluator::portsOf(const Reach &reach, Range use) {
  Ports ports;
  for (unsigned index : reach.functions.set_bits()) {
    const Declaration &function = *names.functions()[index];
    if (function.kind == TokenKind::Field)
      continue;
    // Even a function that has dropped out has its place in x or y.
    if (std::holds_alternative<Invalid>(valueOf(function, use)))
      return std::nullopt;
    (function.kind == TokenKind::Trial ? ports.inputs : ports.outputs)
        .push_back(static_cast<int>(index));
  }
  return ports;
}

bool Evaluator::covers(const Declaration &declaration) {
  bool isCovered = declaration.names.empty();
  for (const Token &name : declaration.names) {
    const Declaration *named = names.find(name.text);
    if (!named || named->kind != TokenKind::Block)
      context.error(name.range(), "there is no block `{0}`{1}", name.text,
                    didYouMean(name.text, namesOf(names.blocks())));
    else if (!names.findBefore(name.text, declaration))
      reportUnknown(name, {declaration});
    isCovered |= named == &block;
  }
  return isCovered;
}

} // namespace nekc::frontend
