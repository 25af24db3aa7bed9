// The built-ins that make operators: `interpolate`, and those that derive one
// operator from another. All work in physical space, and keep each rule.

#include "sema/builtins/OperatorFunctions.h"

#include "algebra/Kinks.h"
#include "sema/Discretisation.h"
#include "sema/Integrals.h"
#include "sema/builtins/Builtins.h"
#include "syntax/Limits.h"

namespace nekc::frontend {
namespace {

using Role = Function::Role;
using InverseMass = Operator::InverseMass;

//===----------------------------------------------------------------------===//
// Arguments
//===----------------------------------------------------------------------===//

/// The index of the function that the operand is, with all its components.
std::optional<int> wholeFunction(Context &context, const Operand &operand) {
  const auto *tensor = operand.as<Tensor>();
  if (!tensor || context.graph()[tensor->entries.front()].op != Op::Leaf)
    return std::nullopt;
  Symbol first = context.symbols[context.graph()[tensor->entries.front()].leaf];
  if (!first.isFunction() ||
      tensor->extents != context.functions.at(first.index).extents)
    return std::nullopt;
  Tensor whole =
      context.symbols.components(first.kind, first.index, tensor->extents);
  return whole.entries == tensor->entries ? std::optional(first.index)
                                          : std::nullopt;
}

std::optional<int> expectField(Context &context, const Operand &operand) {
  std::optional<int> index = wholeFunction(context, operand);
  if (!index) {
    context.mismatch(operand, "the name of a field");
    return std::nullopt;
  }
  const LocalFunction &function = context.functions.at(*index);
  if (function.role == Role::Field)
    return index;
  context.error(operand.range, "expected a field, but `{0}` is a {1} function",
                function.name, function.role == Role::Test ? "test" : "trial");
  return std::nullopt;
}

/// Whether the operand, which is function `index`, can stand for `replaced`.
bool canReplace(Context &context, const Operand &operand, int index,
                int replaced) {
  const LocalFunction &given = context.functions.at(index);
  const LocalFunction &wanted = context.functions.at(replaced);
  if (given.extents == wanted.extents)
    return true;
  context.error(operand.range, "`{0}` is {1}, but `{2}` is {3}", given.name,
                describeTensor(given.extents), wanted.name,
                describeTensor(wanted.extents));
  return false;
}

/// The first argument, which must be an operator that can be applied.
std::optional<Operation> expectOperator(const Call &call) {
  const auto *operation = call[0].as<Operation>();
  if (operation ? operation->kind != Operator::Kind::Form
                : !call[0].as<Form>()) {
    call.context.mismatch(call[0], "a form, an interpolation or an adjoint");
    return std::nullopt;
  }
  std::optional<Ports> ports = call.portsOfFirst();
  if (!ports ||
      !call.context.spendOnTraversal(scalarsOf(call[0].value), call[0].range))
    return std::nullopt;
  return asOperation(call.context, call[0], *ports);
}

/// The first argument, which must map inputs linearly to outputs.
std::optional<Operation> expectLinearOperator(const Call &call) {
  std::optional<Operation> operation = expectOperator(call);
  if (!operation)
    return std::nullopt;
  Context &context = call.context;
  auto refuse = [&](llvm::StringRef reason) -> Diagnostic & {
    return context.error(call[0].range,
                         "`{0}` needs a linear operator, but this one {1}",
                         call.name, reason);
  };
  auto isInput = [&](unsigned leaf) {
    return operation->ports.isInput(context.symbols[leaf]);
  };
  llvm::SmallVector<Expr> integrands = scalarsOf(operation->form);
  if (operation->ports.inputs.empty())
    refuse("has no trial function");
  else if (operation->ports.outputs.empty() && operation->form.parts.empty())
    refuse("is not on every block")
        .hint("name the same blocks here too, with `on`");
  else if (operation->ports.outputs.empty())
    refuse("has no test function");
  else if (isLinear(call.graph(), integrands, isInput))
    return operation;
  else if (isAffine(call.graph(), integrands, isInput))
    refuse("is affine: it has a term without a trial function")
        .hint("make that term an operator of its own");
  else
    refuse("is nonlinear in its trial functions")
        .hint("write it with a field, and linearise it with "
              "`derivative(form, field, trial)`");
  return std::nullopt;
}

/// The form with each symbol replaced.
Form renamed(Context &context, Form form,
             llvm::function_ref<Symbol(Symbol)> rename) {
  auto replacement = [&](Symbol symbol) {
    return context.valueOf(rename(symbol));
  };
  for (Form::Part &part : form.parts)
    part.integrand =
        context.symbols.replace(part.integrand, replacement).front();
  return form;
}

//===----------------------------------------------------------------------===//
// Built-ins
//===----------------------------------------------------------------------===//

Value interpolate(const Call &call) {
  Context &context = call.context;
  const Tensor *values = context.expectTensor(call[0]);
  const auto *space = context.expect<Space>(call[1], "a space");
  const Discretisation *block = context.block(call.range);
  if (!values || !space || !block)
    return Invalid();
  llvm::Expected<Element> element = elementOn(*block, *space);
  if (!element)
    return context.fail(call[1].range, "{0}", toString(element.takeError()));
  if (space->basis && element->family != Family::Lagrange) {
    context.error(call[1].range, "this space has no nodes to interpolate at")
        .hint("`lagrange` spaces and `points` have nodes");
    return Invalid();
  }
  std::optional<Ports> ports = call.portsOfFirst();
  if (!ports || !context.spendOnTraversal(values->entries, call.range))
    return Invalid();
  if (!ports->outputs.empty())
    return context.fail(call.range,
                        "an interpolation cannot use test functions");

  Tensor weighted = *values;
  if (space->basis) {
    int share = context.synthetic({"share", Role::Field, space->index, 1, true},
                                  *element);
    weighted = entrywise(
        call.graph(), Op::Mul, weighted,
        context.symbols.components(Symbol::Kind::Function, share, {}));
  }
  Form form = {
      {{space->basis ? Sampling{nodesRule(*element)} : *block->points,
        testAgainstValue(context, weighted, space->index, *element, *ports)}}};
  if (!canSample(context, form, call[0].range))
    return Invalid();
  return Operation{form, *ports, call.name, Operator::Kind::Form,
                   /*isIntegral=*/false};
}

/// sum_s (d integrand / d s) * along(s), over the symbols s that move.
std::optional<Expr> byPartials(Context &context, Expr integrand,
                               llvm::function_ref<Expr(unsigned)> along,
                               const Place &place) {
  Graph &graph = context.graph();
  auto partials = context.gradient(
      integrand, [&](unsigned leaf) { return !graph.isZero(along(leaf)); },
      place);
  if (!partials)
    return std::nullopt;
  Expr sum = graph.constant(0);
  for (auto [leaf, partial] : *partials)
    sum = graph.add(sum, graph.mul(partial, along(leaf)));
  return sum;
}

Value derivative(const Call &call) {
  Context &context = call.context;
  const auto *form = context.expect<Form>(call[0], "a form");
  std::optional<int> field = expectField(context, call[1]);
  std::optional<int> direction = wholeFunction(context, call[2]);
  if (!direction)
    return context.mismatch(
        call[2], "the name of a trial function, a test function or a field");
  if (!form || !field || !canReplace(context, call[2], *direction, *field))
    return Invalid();

  bool isTest = context.functions.at(*direction).role == Role::Test;
  auto along = [&](unsigned leaf) {
    Symbol symbol = context.symbols[leaf];
    if (symbol.kind != Symbol::Kind::Function || symbol.index != *field)
      return call.graph().constant(0);
    symbol.kind = isTest ? Symbol::Kind::Test : Symbol::Kind::Function;
    symbol.index = *direction;
    return context.valueOf(symbol);
  };
  Form result = *form;
  for (Form::Part &part : result.parts) {
    if (!context.spendOnTraversal(part.integrand, call.range))
      return Invalid();
    if (isTest && context.symbols.factsOf(part.integrand).dependence ==
                      Dependence::Linear) {
      context.error(call[2].range, "the form already has a test function")
          .hint("for its Jacobian, the direction is a trial function");
      return Invalid();
    }
    part.integrand =
        markMoving(call.graph(), part.integrand, [&](unsigned leaf) {
          return !call.graph().isZero(along(leaf));
        }).front();
    // A test function will be split off, which needs each partial derivative;
    // any other direction needs only their sum.
    std::optional<Expr> slope =
        isTest ? byPartials(context, part.integrand, along, call.range)
               : differentiate(call.graph(), part.integrand, along).front();
    if (!slope)
      return Invalid();
    part.integrand = *slope;
  }
  return canSample(context, result, call[2].range) ? Value(result) : Invalid();
}

Value action(const Call &call) {
  Context &context = call.context;
  std::optional<Operation> operation = expectOperator(call);
  if (!operation)
    return Invalid();
  if (operation->form.inverseMass == InverseMass::Inputs) {
    context
        .error(call[0].range, "this adjoint solves with the mass matrix on its "
                              "input, and `action` cannot do so on a field")
        .hint("apply the adjoint to the field's values");
    return Invalid();
  }
  llvm::ArrayRef<Operand> given = call.arguments.drop_front();
  const std::vector<int> &inputs = operation->ports.inputs;
  if (given.size() != inputs.size())
    return context.fail(call.range,
                        "`action` needs a field for each input: {0}, not {1}",
                        counted(inputs.size(), "field"), given.size());
  llvm::DenseMap<int, int> fields;
  for (auto [input, operand] : llvm::zip_equal(inputs, given))
    if (std::optional<int> field = expectField(context, operand);
        field && canReplace(context, operand, *field, input))
      fields[input] = *field;
  if (fields.size() < inputs.size())
    return Invalid();

  operation->form = renamed(context, operation->form, [&](Symbol symbol) {
    if (operation->ports.isInput(symbol))
      symbol.index = fields.at(symbol.index);
    return symbol;
  });
  operation->ports.inputs.clear();
  if (!canSample(context, operation->form, call.range))
    return Invalid();
  return call[0].as<Form>() ? Value(operation->form) : *operation;
}

Value adjoint(const Call &call) {
  std::optional<Operation> operation = expectLinearOperator(call);
  if (!operation)
    return Invalid();
  operation->form = renamed(call.context, operation->form, [&](Symbol symbol) {
    if (symbol.kind == Symbol::Kind::Test)
      symbol.kind = Symbol::Kind::Function;
    else if (operation->ports.isInput(symbol))
      symbol.kind = Symbol::Kind::Test;
    return symbol;
  });
  std::swap(operation->ports.inputs, operation->ports.outputs);
  // The mass matrix is symmetric.
  InverseMass &side = operation->form.inverseMass;
  side = static_cast<InverseMass>(-static_cast<int>(side));
  operation->maker = call.name;
  return *operation;
}

/// Whether an operator is made of integrals and nothing else.
bool isPlainIntegral(const Call &call, const Operation &operation) {
  if (operation.isIntegral && !operation.form.hasInverseMass())
    return true;
  call.context.error(call[0].range, "`{0}` needs integrals, not {1}", call.name,
                     operation.isIntegral ? "a solve with the mass matrix"
                                          : "an interpolation");
  return false;
}

Value inverseMass(const Call &call) {
  std::optional<Operation> operation = expectOperator(call);
  if (!operation || !isPlainIntegral(call, *operation))
    return Invalid();
  if (operation->ports.outputs.empty())
    return call.context.fail(
        call[0].range, "`inverse_mass` needs a form with a test function");
  operation->form.inverseMass = InverseMass::Outputs;
  return call[0].as<Form>() ? Value(operation->form) : *operation;
}

bool isSquare(const Call &call, const Operation &operation) {
  Context &context = call.context;
  const Ports &ports = operation.ports;
  auto refuse = [&](const std::string &reason) {
    context.error(call[0].range, "`diagonal` needs a square operator, but {0}",
                  reason);
    return false;
  };
  if (ports.inputs.size() != ports.outputs.size())
    return refuse(llvm::formatv("this one has {0} and {1}",
                                counted(ports.inputs.size(), "input"),
                                counted(ports.outputs.size(), "output")));
  for (auto [input, output] : llvm::zip_equal(ports.inputs, ports.outputs)) {
    const LocalFunction &a = context.functions.at(input);
    const LocalFunction &b = context.functions.at(output);
    if (a.space != b.space || a.components != b.components)
      return refuse(llvm::formatv("`{0}` and `{1}` differ in their {2}", a.name,
                                  b.name,
                                  a.space != b.space ? "space" : "components"));
  }
  return true;
}

bool isSmallEnough(const Call &call, const Ports &ports) {
  struct Size {
    int64_t total = 0;
    int64_t ofComponent = 0;
  };
  auto sizeOf = [&](llvm::ArrayRef<int> functions) {
    Size size;
    for (int index : functions) {
      const LocalFunction &function = call.context.functions.at(index);
      int64_t count = dofCount(function.element);
      size = {size.total + count * function.components,
              std::max(size.ofComponent, count)};
    }
    return size;
  };
  auto fits = [&](int64_t rows, int64_t columns, int64_t limit,
                  llvm::StringRef what) {
    if (rows <= limit / columns)
      return true;
    call.context
        .error(call.range, "{0} of {1} by {2} has more than {3:N} entries",
               what, rows, columns, limit)
        .hint("apply the operator without its matrix, or lower the degree");
    return false;
  };
  Size rows = sizeOf(ports.outputs);
  Size columns = sizeOf(ports.inputs);
  return fits(rows.total, columns.total, kMaxMatrixEntries,
              "an element matrix") &&
         fits(rows.ofComponent, columns.ofComponent, kMaxComponentMatrixEntries,
              "one component's element matrix");
}

bool hasElementMatrices(const Call &call, const Operation &operation) {
  if (std::ranges::none_of(operation.form.parts, &Form::Part::isInterior))
    return isSmallEnough(call, operation.ports);
  call.context
      .error(call[0].range, "`matrix` gives each element's own matrix, but "
                            "`dS` couples an element to its neighbours")
      .hint("apply the operator without its matrix, or take its `diagonal`");
  return false;
}

/// A built-in that gives entries of a linear operator's matrix.
Builtin assembly(llvm::StringRef name, Operator::Kind kind,
                 bool (*accepts)(const Call &, const Operation &)) {
  return {name, {{1, 1}}, [kind, accepts](const Call &call) -> Value {
            std::optional<Operation> operation = expectLinearOperator(call);
            if (!operation || !isPlainIntegral(call, *operation) ||
                !accepts(call, *operation))
              return Invalid();
            operation->kind = kind;
            operation->maker = call.name;
            return *operation;
          }};
}

} // namespace

std::optional<Operation> asOperation(Context &context, const Operand &operand,
                                     const Ports &ports) {
  if (const auto *operation = operand.as<Operation>())
    return *operation;
  const Form &form = *operand.as<Form>();
  for (const Form::Part &part : form.parts)
    if (!ports.outputs.empty() &&
        context.symbols.factsOf(part.integrand).dependence ==
            Dependence::Free) {
      context.error(operand.range, "a term of this form has no test function");
      return std::nullopt;
    }
  return Operation{form, ports};
}

Expr testAgainstValue(Context &context, const Tensor &values, int space,
                      const Element &element, Ports &ports) {
  int output = context.synthetic(
      {"value", Role::Test, space, static_cast<int>(values.entries.size())},
      element);
  context.functions[output].extents = values.extents;
  ports.outputs = {output};
  Tensor test =
      context.symbols.components(Symbol::Kind::Test, output, values.extents);
  return contract(context.graph(), values, test, values.rank()).entries.front();
}

Builtins operatorFunctions() {
  return {
      {"interpolate", {{2, 2}}, interpolate},
      {"derivative", {{3, 3}}, derivative},
      {"action", {{1, Builtin::kAnyNumber}}, action},
      {"adjoint", {{1, 1}}, adjoint},
      assembly("diagonal", Operator::Kind::Diagonal, isSquare),
      assembly("matrix", Operator::Kind::Matrix, hasElementMatrices),
      {"inverse_mass", {{1, 1}}, inverseMass},
  };
}

} // namespace nekc::frontend
