// The built-in functions of scalars, and `select`.

#include "sema/builtins/Builtins.h"

#include <numbers>

namespace nekc::frontend {
namespace {

Value applyOperation(Op op, const Call &call) {
  llvm::SmallVector<Expr> scalars;
  for (const Operand &argument : call.arguments)
    if (std::optional<Expr> scalar = call.context.expectScalar(argument))
      scalars.push_back(*scalar);
  if (scalars.size() < call.arguments.size())
    return Invalid();
  if (scalars.size() == 1)
    return Tensor::scalar(call.graph().apply(op, scalars));
  Expr result = scalars.front();
  for (Expr next : llvm::drop_begin(scalars))
    result = call.graph().apply(op, {result, next});
  return Tensor::scalar(result);
}

Value sign(const Call &call) {
  std::optional<Expr> a = call.context.expectScalar(call[0]);
  if (!a)
    return Invalid();
  Graph &graph = call.graph();
  return Tensor::scalar(
      graph.apply(Op::BySign, {*a, graph.constant(1), graph.constant(-1)}));
}

/// The evaluator itself decides a condition that is known when compiling.
Value select(const Call &call) {
  Context &context = call.context;
  const auto *condition = context.expect<Condition>(call[0], "a condition");
  if (!condition)
    return Invalid();
  const auto *a = call[1].as<Tensor>();
  const auto *b = call[2].as<Tensor>();
  if (!a || !b || a->extents != b->extents) {
    context
        .error({call.range.Start, {call[1].range, call[2].range}},
               "`select` applied to {0}",
               describe(call[1].value, call[2].value))
        .hint(
            "at run time it chooses between scalars, or tensors of one shape");
    return Invalid();
  }
  return Tensor::generate(a->extents, [&](int i) {
    return call.graph().select(condition->expr, a->entries[i], b->entries[i]);
  });
}

Value pi(const Call &call) {
  return Tensor::scalar(call.graph().constant(std::numbers::pi));
}

} // namespace

Builtins scalarFunctions() {
  Builtins all = {{"pi", std::nullopt, pi},
                  {"sign", {{1, 1}}, sign},
                  {"select", {{3, 3}}, select}};
  for (const algebra::OpInfo &info : algebra::allOps()) {
    if (info.name.empty())
      continue;
    size_t most =
        algebra::isCommutative(info.op) ? Builtin::kAnyNumber : info.arity;
    all.push_back({info.name,
                   {{info.arity, most}},
                   std::bind_front(applyOperation, info.op)});
  }
  return all;
}

} // namespace nekc::frontend
