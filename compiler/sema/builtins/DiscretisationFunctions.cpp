// The built-in shapes, families, spaces, rules and layouts.

#include "program/Program.h"
#include "sema/Discretisation.h"
#include "sema/builtins/Builtins.h"
#include "syntax/Limits.h"

namespace nekc::frontend {
namespace {

std::optional<PerDirection> integers(const Call &call, llvm::StringRef what,
                                     int lowest, int highest) {
  PerDirection numbers;
  for (const Operand &argument : call.arguments) {
    std::optional<int> number =
        call.context.expectInteger(argument, what, lowest, highest);
    if (!number)
      return std::nullopt;
    numbers.push_back(*number);
  }
  return numbers;
}

/// The rows of a constant matrix, or null after an error.
const NodeList *listRows(const Operand &matrix, int dim, Context &context) {
  if (dim > static_cast<int>(Point().size())) {
    context.error(matrix.range, "a node has at most {0} coordinates, not {1}",
                  Point().size(), dim);
    return nullptr;
  }
  std::optional<std::vector<double>> numbers =
      context.expectConstant(matrix, "a node");
  if (!numbers)
    return nullptr;
  NodeList list = {"[...]", dim, std::vector<Point>(numbers->size() / dim)};
  for (size_t i = 0; i < numbers->size(); ++i)
    list.nodes[i / dim][i % dim] = (*numbers)[i];
  return context.sources.keepNodes(std::move(list));
}

Value withNodes(Basis basis, const Operand &nodes, Context &context) {
  const auto *word = nodes.as<Word>();
  const auto *function = nodes.as<const Builtin *>();
  const auto *file = nodes.as<FileName>();
  const auto *tensor = nodes.as<Tensor>();
  if (word && *word == Word::Equispaced)
    basis.nodes = NodeSet::Equispaced;
  else if (function && (*function)->name == "gauss")
    basis.nodes = NodeSet::Gauss;
  else if (word && *word == Word::Gmsh)
    basis.nodes = NodeSet::Gmsh;
  else if (file || (tensor && tensor->extents.size() == 2)) {
    basis.nodes = NodeSet::Listed;
    basis.list = file ? context.sources.readNodes(file->token)
                      : listRows(nodes, tensor->extents[1], context);
    if (!basis.list)
      return Invalid();
  } else
    return context.mismatch(
        nodes, "`equispaced`, `gauss`, `gmsh`, a matrix or a quoted file name");
  return basis;
}

Builtin family(llvm::StringRef name, Family family, llvm::StringRef key = {}) {
  auto evaluate = [family](const Call &call) -> Value {
    std::optional<PerDirection> degrees =
        integers(call, "a degree", 0, kMaxDegree);
    if (!degrees)
      return Invalid();
    Basis basis = {family, *degrees, NodeSet::Default, call.range};
    return call.named ? withNodes(basis, *call.named, call.context) : basis;
  };
  return {name, {{1, 3}}, evaluate, key};
}

Value rule(Quadrature::Kind kind, llvm::StringRef what, int lowest, int highest,
           const Call &call) {
  std::optional<PerDirection> numbers = integers(call, what, lowest, highest);
  return numbers ? Value(Quadrature{kind, *numbers, call.range}) : Invalid();
}

Builtin pointRule(llvm::StringRef name, Quadrature::Kind kind) {
  return {name,
          {{1, 3}},
          std::bind_front(rule, kind, "a number of points", 1,
                          kMaxPointsPerDirection)};
}

Value nektar(const Call &call) {
  const Basis *basis = basisOf(call[0]);
  if (call[0].as<Space>() && !basis)
    return call.context.fail(call[0].range,
                             "`nektar` needs a space with a degree");
  if (!basis)
    return call.context.mismatch(call[0], "a space");
  return Quadrature{Quadrature::Kind::Nektar, basis->degrees, call.range};
}

Value interleaved(const Call &call) {
  std::optional<PerDirection> width =
      integers(call, "the width of a layout", 1, kMaxInterleave);
  return width ? Value(Layout{width->front()}) : Invalid();
}

} // namespace

Builtins discretisationFunctions() {
  Basis constant = {Family::Lagrange, {0}, NodeSet::Default, {}};
  Builtins all = {
      family("modified", Family::Modified),
      family("orthogonal", Family::Orthogonal),
      family("lagrange", Family::Lagrange, "nodes"),
      constantBuiltin("equispaced", Word::Equispaced),
      constantBuiltin("gmsh", Word::Gmsh),
      constantBuiltin("affine", Word::Affine),
      constantBuiltin("element", Space{kElementSpace, constant}),
      constantBuiltin("points", Space{kPointsSpace, std::nullopt}),
      constantBuiltin("auto", Quadrature()),
      {"degree",
       {{1, 1}},
       std::bind_front(rule, Quadrature::Kind::Degree, "the degree of a rule",
                       0, kMaxRuleDegree)},
      pointRule("gauss", Quadrature::Kind::Gauss),
      pointRule("gll", Quadrature::Kind::Lobatto),
      {"nektar", {{1, 1}}, nektar},
      constantBuiltin("elementwise", Layout()),
      {"interleaved", {{1, 1}}, interleaved},
  };
  for (Shape shape : {Shape::Seg, Shape::Quad, Shape::Tri, Shape::Hex,
                      Shape::Tet, Shape::Prism, Shape::Pyr})
    all.push_back(constantBuiltin(name(shape), shape));
  return all;
}

} // namespace nekc::frontend
