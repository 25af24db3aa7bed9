// Evaluates the file for each block, and joins the results into one program.

#include "frontend/Checker.h"

#include "frontend/BlockKeys.h"
#include "frontend/Discretisation.h"
#include "frontend/Limits.h"
#include "frontend/PullBack.h"

namespace nekc::frontend {
namespace {

/// What the blocks' evaluations add up to.
struct Assembly {
  Assembly(const Names &names, const Sources &sources)
      : names(names), sources(sources) {}

  const Names &names;
  const Sources &sources;
  Program program;
  /// The selected operators' positions in the program.
  llvm::DenseMap<const Declaration *, size_t> selected;

  struct Sighting {
    Signature signature;
    llvm::StringRef block;
  };
  /// From the first block that gave one.
  llvm::DenseMap<const Declaration *, Sighting> signatures;
};

Function::Role roleOf(const Declaration &function) {
  if (function.kind == TokenKind::Field)
    return Function::Role::Field;
  return function.kind == TokenKind::Test ? Function::Role::Test
                                          : Function::Role::Trial;
}

/// What two signatures differ in, for messages; null if they do not.
const char *difference(const Signature &a, const Signature &b) {
  if (a.space.has_value() != b.space.has_value() ||
      (a.space && a.space->index != b.space->index))
    return "space";
  if (a.extents != b.extents)
    return "components";
  return a.defaults != b.defaults ? "default" : nullptr;
}

class BlockChecker {
public:
  BlockChecker(Assembly &assembly, const Declaration &declaration,
               Diagnostics &diagnostics)
      : assembly(assembly), names(assembly.names), program(assembly.program),
        declaration(declaration), context(diagnostics),
        evaluator(names, declaration, context) {}

  /// Returns whether it is worth going on to the next block.
  bool run() {
    std::optional<Block> keys = evaluateKeys(declaration, evaluator, context);
    if (!keys || !hasCommonDimension(keys->shape))
      return !context.isAbandoned();
    checkBlockConsts();

    Block &block = program.blocks.emplace_back(std::move(*keys));
    block.position = assembly.sources.positionOf(declaration.name);
    PullBack pullBack(program, block, context);
    block.jacobianDeterminant = pullBack.jacobianDeterminant();
    block.elements = {Element{block.shape, Family::Lagrange, {}},
                      existingElement({kPointsSpace, std::nullopt})};

    for (const Declaration &next : names.declarations()) {
      if (context.isAbandoned())
        return false;
      if (next.kind == TokenKind::Const &&
          !evaluator.blockConst(next.name.text))
        evaluator.valueOf(next);
      else if (next.kind == TokenKind::Space)
        block.elements.push_back(checkSpace(next));
      else if (next.isFunction() || next.kind == TokenKind::Param)
        checkInput(next);
      else if (assembly.selected.contains(&next) && evaluator.covers(next))
        checkOperator(next, pullBack);
    }
    return !context.isAbandoned();
  }

private:
  bool hasCommonDimension(Shape shape) {
    if (program.blocks.empty())
      program.dim = dimension(shape);
    if (program.dim == dimension(shape))
      return true;
    context.error(declaration.name.range(),
                  "block `{0}` has dimension {1}, but block `{2}` has {3}",
                  declaration.name.text, dimension(shape),
                  program.blocks.front().name, program.dim);
    return false;
  }

  /// A misspelt const would otherwise silently leave the file's in force.
  void checkBlockConsts() {
    std::vector<const Declaration *> own;
    for (const Declaration &entry : declaration.entries) {
      if (entry.kind != TokenKind::Const)
        continue;
      const Declaration *namesake = names.find(entry.name.text);
      if (!namesake)
        own.push_back(&entry);
      else if (namesake->kind == TokenKind::Const)
        evaluator.valueOf(entry);
      else
        context.error(entry.name.range(), "a block can replace only a const")
            .note(namesake->name.range(), "`{0}` is declared with {1}",
                  entry.name.text, describe(namesake->kind));
    }
    for (const Declaration *entry : own)
      if (!evaluator.wasEvaluated(*entry) && !context.hasFailed())
        context.error(entry->name.range(),
                      "`{0}` replaces no const of the file, and the block does "
                      "not use it{1}",
                      entry->name.text,
                      didYouMean(entry->name.text, constNames()));
  }

  std::vector<llvm::StringRef> constNames() const {
    std::vector<llvm::StringRef> found;
    for (const Declaration &other : names.declarations())
      if (other.kind == TokenKind::Const)
        found.push_back(other.name.text);
    return found;
  }

  std::optional<Element> existingElement(const Space &space) {
    return llvm::expectedToOptional(elementOn(*context.discretisation, space));
  }

  std::optional<Element> checkSpace(const Declaration &space) {
    Value value = evaluator.valueOf(space);
    const auto *found = std::get_if<Space>(&value);
    return found ? existingElement(*found) : std::nullopt;
  }

  /// Whether earlier blocks gave the declaration the same signature.
  bool agrees(const Declaration &declared, const Signature &signature) {
    auto [first, isNew] = assembly.signatures.try_emplace(
        &declared, Assembly::Sighting{signature, declaration.name.text});
    const char *how = difference(first->second.signature, signature);
    if (how)
      context.error(declared.name.range(),
                    "all blocks must agree on the {0} of `{1}`, but `{2}` and "
                    "`{3}` do not",
                    how, declared.name.text, first->second.block,
                    declaration.name.text);
    return how == nullptr;
  }

  void checkInput(const Declaration &input) {
    std::optional<Signature> signature = evaluator.signatureOf(input);
    if (!signature || !agrees(input, *signature))
      return;
    std::string name = input.name.text.str();
    auto size = static_cast<int>(entryCount(signature->extents));
    if (signature->space)
      program.functions[names.indexOf(input)] = {name, roleOf(input),
                                                 signature->space->index, size};
    else
      program.params[names.indexOf(input)] = {name, size, signature->defaults};
  }

  /// The function that an operator without test functions writes.
  int syntheticOutput(Operator &op, const Signature &result) {
    if (op.outputs.empty()) {
      op.outputs = {static_cast<int>(program.functions.size())};
      program.functions.push_back(
          {"value", Function::Role::Test, result.space->index,
           static_cast<int>(entryCount(result.extents))});
    }
    return op.outputs.front();
  }

  /// Even a function that has dropped out has its place in x or y.
  bool spacesExist(llvm::ArrayRef<int> functions, Range use) {
    return llvm::all_of(functions, [&](int index) {
      return !std::holds_alternative<Invalid>(
          evaluator.valueOf(*names.functions()[index], use));
    });
  }

  std::optional<std::vector<Integral>> integralsOf(const Declaration &declared,
                                                   const Operand &value,
                                                   bool hasTests, Operator &op,
                                                   PullBack &pullBack) {
    const auto *interpolation = value.as<Interpolation>();
    if (interpolation && hasTests) {
      context.error(value.range, "an interpolation cannot use test functions");
      return std::nullopt;
    }
    std::optional<int> output;
    if (!hasTests) {
      Signature result = {Space{kElementSpace, std::nullopt}};
      if (interpolation)
        result = {Space{kPointsSpace, std::nullopt},
                  interpolation->values.extents};
      if (!agrees(declared, result))
        return std::nullopt;
      op.isNumber = !interpolation;
      output = syntheticOutput(op, result);
    }
    if (interpolation)
      return pullBack.integralsOf(*interpolation, *output);
    return pullBack.integralsOf(*value.as<Form>(), output, value.range);
  }

  void checkOperator(const Declaration &declared, PullBack &pullBack) {
    Operand value = {evaluator.valueOf(declared), declared.value->range};
    Operator &op = program.operators[assembly.selected.at(&declared)];
    std::vector<int> tests = names.functionsReached(declared, TokenKind::Test);
    if (value.isInvalid() || !spacesExist(op.inputs, value.range) ||
        !spacesExist(tests, value.range) ||
        !context.spendOnTraversal(scalarsOf(value.value), value.range))
      return;
    if (auto integrals =
            integralsOf(declared, value, !tests.empty(), op, pullBack))
      op.blocks.push_back({names.indexOf(declaration), std::move(*integrals)});
    context.limitSize(program.graph, value.range);
  }

  Assembly &assembly;
  const Names &names;
  Program &program;
  const Declaration &declaration;
  Context context;
  Evaluator evaluator;
};

void selectOperators(Assembly &assembly, llvm::ArrayRef<std::string> only,
                     Diagnostics &diagnostics) {
  const Names &names = assembly.names;
  std::vector<llvm::StringRef> all = namesOf(names.operators());
  for (const std::string &name : only)
    if (!llvm::is_contained(all, name))
      diagnostics.error({}, "--only: the file has no operator `{0}`{1}", name,
                        didYouMean(name, all));

  for (const Declaration *declaration : names.operators()) {
    if (!only.empty() && !llvm::is_contained(only, declaration->name.text))
      continue;
    assembly.selected[declaration] = assembly.program.operators.size();
    Operator &op = assembly.program.operators.emplace_back();
    op.name = declaration->name.text;
    op.inputs = names.functionsReached(*declaration, TokenKind::Trial);
    op.outputs = names.functionsReached(*declaration, TokenKind::Test);
    op.position = assembly.sources.positionOf(declaration->name);
  }
}

} // namespace

std::optional<Program> check(llvm::ArrayRef<Declaration> declarations,
                             llvm::ArrayRef<std::string> only,
                             const Sources &sources, Diagnostics &diagnostics) {
  Names names(declarations, diagnostics);
  if (diagnostics.hasErrors())
    return std::nullopt;

  Assembly assembly(names, sources);
  Program &program = assembly.program;
  program.spaces = {"element", "points"};
  for (llvm::StringRef name : namesOf(names.spaces()))
    program.spaces.push_back(name.str());
  program.functions.resize(names.functions().size());
  program.params.resize(names.params().size());
  selectOperators(assembly, only, diagnostics);

  if (names.blocks().empty())
    diagnostics.error(sources.start(), "the file declares no block")
        .hint("add one, such as {0}",
              "`block cells { shape = hex  geometry = affine }`");
  for (const Declaration *block : names.blocks()) {
    diagnostics.beginPass(
        {block->name.range(), ("on block `" + block->name.text + "`").str()},
        block->range);
    if (!BlockChecker(assembly, *block, diagnostics).run())
      break;
  }
  if (names.operators().empty() && !diagnostics.hasErrors())
    diagnostics.error(sources.start(), "the file declares no operator");
  if (diagnostics.hasErrors())
    return std::nullopt;
  return std::move(program);
}

} // namespace nekc::frontend
