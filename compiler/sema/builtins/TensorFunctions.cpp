// The built-in functions of vectors, matrices and higher tensors.

#include "sema/Arithmetic.h"
#include "sema/builtins/Builtins.h"
#include "syntax/Limits.h"

namespace nekc::frontend {
namespace {

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

Place operandsOf(const Call &call) {
  return {call.range.Start, {call[0].range, call[1].range}};
}

Invalid misfit(const Call &call, llvm::StringRef requirement) {
  call.context
      .error(operandsOf(call), "`{0}` applied to {1}", call.name,
             describe(call[0].value, call[1].value))
      .hint("it needs {0}", requirement);
  return {};
}

Value dot(const Call &call, const Tensor &a, const Tensor &b) {
  if (a.isScalar() && b.isScalar())
    return contract(call.graph(), a, b, 0);
  if (a.isScalar() || b.isScalar() || a.extents.back() != b.extents.front())
    return misfit(call, "the first's last extent to be the second's first");
  return checkedContraction(call.context, a, b, 1, operandsOf(call));
}

Value inner(const Call &call, const Tensor &a, const Tensor &b) {
  if (a.extents != b.extents)
    return misfit(call, "two tensors of one shape");
  return checkedContraction(call.context, a, b, a.rank(), operandsOf(call));
}

Value outer(const Call &call, const Tensor &a, const Tensor &b) {
  return checkedContraction(call.context, a, b, 0, operandsOf(call));
}

Value cross(const Call &call, const Tensor &a, const Tensor &b) {
  if (a.extents != b.extents ||
      (a.extents != Extents{2} && a.extents != Extents{3}))
    return misfit(call, "two vectors of length 3, or two of length 2");
  return axialPart(call.graph(), contract(call.graph(), a, b, 0));
}

Builtin product(llvm::StringRef name,
                Value (*apply)(const Call &, const Tensor &, const Tensor &)) {
  return {name, {{2, 2}}, [apply](const Call &call) -> Value {
            const Tensor *a = call.context.expectTensor(call[0]);
            const Tensor *b = call.context.expectTensor(call[1]);
            return a && b ? apply(call, *a, *b) : Invalid();
          }};
}

//===----------------------------------------------------------------------===//
// Functions of a square matrix
//===----------------------------------------------------------------------===//

Tensor divided(Graph &graph, const Tensor &a, double divisor) {
  return entrywise(graph, Op::Div, a, Tensor::scalar(graph.constant(divisor)));
}

Value sym(const Call &call, const Tensor &a) {
  Graph &graph = call.graph();
  return divided(graph, entrywise(graph, Op::Add, a, transpose(a)), 2);
}

Value skew(const Call &call, const Tensor &a) {
  Graph &graph = call.graph();
  return divided(graph, entrywise(graph, Op::Sub, a, transpose(a)), 2);
}

Value dev(const Call &call, const Tensor &a) {
  Graph &graph = call.graph();
  int n = a.extents[0];
  Tensor mean = divided(graph, trace(graph, a), n);
  return entrywise(graph, Op::Sub, a,
                   entrywise(graph, Op::Mul, identity(graph, n), mean));
}

Value tr(const Call &call, const Tensor &a) { return trace(call.graph(), a); }

/// Whether `count` expansions by cofactors are within the limits.
bool mayExpand(const Call &call, const Tensor &a, size_t count) {
  if (a.extents[0] > kMaxInverseSize) {
    call.context.error(call[0].range,
                       "`{0}` takes a matrix of at most {1}x{1}, not {2}",
                       call.name, kMaxInverseSize, describe(call[0].value));
    return false;
  }
  for (int n = 2; n <= a.extents[0]; ++n)
    count *= n;
  return call.context.spend(count, call.range);
}

Value det(const Call &call, const Tensor &a) {
  if (!mayExpand(call, a, 1))
    return Invalid();
  return Tensor::scalar(determinant(call.graph(), a));
}

Value inv(const Call &call, const Tensor &a) {
  if (!mayExpand(call, a, a.extents[0] + 1))
    return Invalid();
  if (call.graph().isZero(determinant(call.graph(), a)))
    return call.context.fail(call[0].range, "this matrix is singular");
  return inverse(call.graph(), a);
}

Builtin ofSquareMatrix(llvm::StringRef name,
                       Value (*apply)(const Call &, const Tensor &)) {
  return {name, {{1, 1}}, [apply](const Call &call) -> Value {
            const auto *a = call[0].as<Tensor>();
            if (!a || !a->isSquare())
              return call.context.mismatch(call[0], "a square matrix");
            return apply(call, *a);
          }};
}

//===----------------------------------------------------------------------===//
// Others
//===----------------------------------------------------------------------===//

Value transposed(const Call &call) {
  const auto *a = call[0].as<Tensor>();
  if (!a || a->rank() != 2)
    return call.context.mismatch(call[0], "a matrix");
  return transpose(*a);
}

Value norm(const Call &call) {
  const Tensor *a = call.context.expectTensor(call[0]);
  if (!a)
    return Invalid();
  Graph &graph = call.graph();
  if (a->entries.size() == 1)
    return Tensor::scalar(graph.apply(Op::Abs, a->entries));
  return Tensor::scalar(
      graph.apply(Op::Sqrt, contract(graph, *a, *a, a->rank()).entries));
}

} // namespace

Builtins tensorFunctions() {
  return {
      product("dot", dot),
      product("inner", inner),
      product("outer", outer),
      product("cross", cross),
      ofSquareMatrix("sym", sym),
      ofSquareMatrix("skew", skew),
      ofSquareMatrix("dev", dev),
      ofSquareMatrix("tr", tr),
      ofSquareMatrix("det", det),
      ofSquareMatrix("inv", inv),
      {"transpose", {{1, 1}}, transposed},
      {"norm", {{1, 1}}, norm},
  };
}

} // namespace nekc::frontend
