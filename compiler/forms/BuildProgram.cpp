// Evaluates the file for each block, and joins the results into one program.

#include "forms/BuildProgram.h"

#include "forms/InteriorFaces.h"
#include "sema/BlockKeys.h"
#include "sema/Discretisation.h"
#include "sema/builtins/OperatorFunctions.h"
#include "syntax/Limits.h"

#include "llvm/ADT/DenseSet.h"

#include <list>

namespace nekc::frontend {
namespace {

/// What the blocks' evaluations add up to.
struct Assembly {
  Assembly(const Names &names, Sources &sources)
      : names(names), sources(sources) {}

  const Names &names;
  Sources &sources;
  Program program;
  /// The selected operators' positions in the program.
  llvm::DenseMap<const Declaration *, size_t> selected;

  /// The operators that have had an integral on some block.
  llvm::DenseSet<const Declaration *> integrated;

  /// By the position of a diagonal: the operator that it is of.
  std::map<size_t, Operator> actions;
  /// By an operator's position.
  std::map<size_t, std::vector<InteriorForm>> interiors;
  BlockConstants blockConstants;

  struct Sighting {
    Signature signature;
    llvm::StringRef block;
  };
  /// From the first block that gave one.
  llvm::DenseMap<const Declaration *, Sighting> signatures;
};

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
        declaration(declaration),
        context(diagnostics, assembly.sources, assembly.blockConstants,
                program.functions, static_cast<int>(names.functions().size())),
        evaluator(names, declaration, context) {}

  /// Returns whether it is worth going on to the next block.
  bool run() {
    std::optional<Block> keys = evaluateKeys(declaration, evaluator, context);
    if (!keys || !hasCommonDimension(keys->shape))
      return !context.isAbandoned();
    checkBlockConsts();

    Block &block = program.blocks.emplace_back(std::move(*keys));
    block.position = assembly.sources.positionOf(declaration.name);
    writer.emplace(program, static_cast<int>(program.blocks.size()) - 1,
                   context);
    block.jacobianDeterminant = writer->pullBack.jacobianDeterminant();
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
        checkOperator(next);
    }
    return !context.isAbandoned();
  }

  bool hasInteriorFaces() const { return !withInteriorFaces.empty(); }

  /// Once all blocks have run, and it is known what differs between them.
  void collectInteriorFaces() {
    if (program.blocks.size() > 1) {
      context.isAcrossBlocks = true;
      evaluator.forgetValues();
    }
    for (const Declaration *declared : withInteriorFaces) {
      std::optional<Operation> operation = operationOf(*declared);
      if (!operation)
        continue;
      if (operation->ports.outputs.empty())
        testAsNumber(*operation);
      InteriorForm form = {&*writer, {}};
      std::ranges::copy_if(operation->form.parts,
                           std::back_inserter(form.integrals),
                           &Form::Part::isInterior);
      assembly.interiors[assembly.selected.at(declared)].push_back(
          std::move(form));
    }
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
    if (signature->space)
      program.functions[names.indexOf(input)] = functionOf(input, *signature);
    else
      program.params[names.indexOf(input)] = {
          input.name.text.str(),
          static_cast<int>(entryCount(signature->extents)),
          signature->defaults,
          {signature->extents.begin(), signature->extents.end()}};
  }

  /// Gives the operator its kind and ports, or checks them against those that
  /// earlier blocks gave it.
  bool adoptPorts(const Declaration &declared, const Operation &operation,
                  bool isNumber, Operator &op) {
    const Ports &ports = operation.ports;
    const LocalFunction &first = context.functions.at(ports.outputs.front());
    if (!agrees(declared,
                {Space{first.space, std::nullopt}, {first.components}}))
      return false;
    std::vector<int> &inputs =
        operation.kind == Operator::Kind::Form ? op.inputs : op.columns;
    if (op.outputs.empty()) {
      op.kind = operation.kind;
      op.isNumber = isNumber;
      op.outputs = ports.outputs;
      inputs = ports.inputs;
    }
    // A form without integrals is zero with an inverse mass or without.
    if (!operation.form.parts.empty()) {
      if (assembly.integrated.insert(&declared).second)
        op.inverseMass = operation.form.inverseMass;
      if (op.inverseMass != operation.form.inverseMass) {
        context.error(declared.name.range(),
                      "`{0}` has an `inverse_mass` on only some of its blocks",
                      declared.name.text);
        return false;
      }
    }
    if (op.kind == operation.kind && op.isNumber == isNumber &&
        op.outputs == ports.outputs && inputs == ports.inputs)
      return true;
    context
        .error(declared.name.range(),
               "all blocks must agree on what `{0}` reads and writes",
               declared.name.text)
        .hint("an operator is a form of value zero on the blocks that it is "
              "not on");
    return false;
  }

  std::optional<Operation> operationOf(const Declaration &declared) {
    Operand value = {evaluator.valueOf(declared), declared.value->range};
    if (value.isInvalid())
      return std::nullopt;
    std::optional<Ports> ports =
        evaluator.portsOf(names.reachOf(declared), value.range);
    return ports ? asOperation(context, value, *ports) : std::nullopt;
  }

  /// Gives each element its share of a form without test functions.
  void testAsNumber(Operation &operation) {
    Graph &graph = context.graph();
    Expr output = testAgainstValue(
        context, Tensor::scalar(graph.constant(1)), kElementSpace,
        *program.blocks[writer->block].elements[kElementSpace],
        operation.ports);
    for (Form::Part &part : operation.form.parts) {
      Expr share = output;
      if (part.isInterior()) {
        Expr plus = context.symbols.onPlusSide(output).front();
        Expr both = graph.add(plus, context.symbols.swapSides(plus).front());
        share = graph.div(both, graph.constant(2));
      }
      part.integrand = graph.mul(part.integrand, share);
    }
  }

  void checkOperator(const Declaration &declared) {
    std::optional<Operation> operation = operationOf(declared);
    if (!operation)
      return;
    bool isNumber = operation->ports.outputs.empty();
    if (isNumber)
      testAsNumber(*operation);
    size_t position = assembly.selected.at(&declared);
    Operator &op = program.operators[position];
    if (!adoptPorts(declared, *operation, isNumber, op))
      return;

    Range range = declared.value->range;
    writer->addParts(*operation, op, range);
    if (op.kind == Operator::Kind::Diagonal) {
      Operator &action = assembly.actions[position];
      action.inputs = op.columns;
      action.outputs = op.outputs;
      writer->addParts(*operation, action, range);
    }
    if (std::ranges::any_of(operation->form.parts, &Form::Part::isInterior))
      withInteriorFaces.push_back(&declared);
    context.limitSize(program.graph, range);
  }

  Assembly &assembly;
  const Names &names;
  Program &program;
  const Declaration &declaration;
  Context context;
  Evaluator evaluator;
  std::optional<BlockWriter> writer;
  std::vector<const Declaration *> withInteriorFaces;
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
    op.position = assembly.sources.positionOf(declaration->name);
  }
}

/// The operator `a`, if this is `diagonal(a)`, `matrix(a)` or `adjoint(a)` on
/// all blocks, or one of those around adjoints of `a`.
const Declaration *originOf(const Declaration &declared, const Names &names) {
  auto keepsConstraints = [&](const Expression &call) {
    if (call.kind != Expression::Kind::Call || call.operands.size() != 2)
      return false;
    llvm::StringRef callee = call.operands[0].token.text;
    return llvm::is_contained({"diagonal", "matrix", "adjoint"}, callee) &&
           !names.findBefore(callee, declared);
  };
  const Expression *inner = &*declared.value;
  if (!declared.names.empty() || !keepsConstraints(*inner))
    return nullptr;
  while (keepsConstraints(*inner))
    inner = &inner->operands[1];
  if (inner->kind != Expression::Kind::Atom)
    return nullptr;
  const Declaration *origin = names.findBefore(inner->token.text, declared);
  return llvm::is_contained(names.operators(), origin) ? origin : nullptr;
}

/// Links each diagonal, matrix and adjoint to the operator that it names. A
/// diagonal that names none gets a hidden one.
void linkActions(Assembly &assembly) {
  std::vector<Operator> &operators = assembly.program.operators;
  for (auto [declared, position] : assembly.selected) {
    const Declaration *origin = originOf(*declared, assembly.names);
    // `--only` may have left out an adjoint in between.
    while (origin && !assembly.selected.contains(origin))
      origin = originOf(*origin, assembly.names);
    if (origin)
      operators[position].action =
          static_cast<int>(assembly.selected.at(origin));
  }

  for (auto &[position, action] : assembly.actions) {
    if (operators[position].action >= 0)
      continue;
    action.name = operators[position].name + "_action";
    action.hidden = true;
    action.position = operators[position].position;
    const std::vector<InteriorForm> &interior = assembly.interiors[position];
    auto same = llvm::find_if(operators, [&](const Operator &op) {
      return op.hidden && op.inputs == action.inputs &&
             op.outputs == action.outputs && op.parts == action.parts &&
             assembly.interiors[&op - operators.data()] == interior;
    });
    operators[position].action = static_cast<int>(same - operators.begin());
    if (same != operators.end())
      continue;
    for (int n = 2; assembly.names.find(action.name); ++n)
      action.name = llvm::formatv("{0}_action{1}", operators[position].name, n);
    assembly.interiors[operators.size()] = interior;
    operators.push_back(std::move(action));
  }
}

/// Does what needs all the blocks.
void joinBlocks(Assembly &assembly) {
  linkActions(assembly);
  for (auto [position, op] : llvm::enumerate(assembly.program.operators)) {
    addInteriorFaces(assembly.program, op, assembly.interiors[position]);
    std::ranges::sort(op.parts, {}, [](const Operator::Part &part) {
      return std::tuple(part.stage, part.selection, part.block);
    });
  }
}

} // namespace

std::optional<Program> check(llvm::ArrayRef<Declaration> declarations,
                             llvm::ArrayRef<std::string> only, Sources &sources,
                             Diagnostics &diagnostics) {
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
  std::list<BlockChecker> checkers;
  for (const Declaration *block : names.blocks()) {
    diagnostics.beginPass(
        {block->name.range(), ("on block `" + block->name.text + "`").str()},
        block->range);
    if (!checkers.emplace_back(assembly, *block, diagnostics).run())
      break;
    if (!checkers.back().hasInteriorFaces())
      checkers.pop_back();
  }
  diagnostics.endPasses();
  if (names.operators().empty() && !diagnostics.hasErrors())
    diagnostics.error(sources.start(), "the file declares no operator");
  if (diagnostics.hasErrors())
    return std::nullopt;
  for (BlockChecker &checker : checkers)
    checker.collectInteriorFaces();
  if (!diagnostics.hasErrors())
    joinBlocks(assembly);
  if (diagnostics.hasErrors())
    return std::nullopt;
  return std::move(program);
}

} // namespace nekc::frontend
