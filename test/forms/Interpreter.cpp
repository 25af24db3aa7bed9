// The value of a form on a few cells, from the dense evaluation of `nekc
// check`.

#include "Interpreter.h"

#include "oracle/Dense.h"

#include "llvm/ADT/Sequence.h"

#include <numeric>

namespace nekc {
namespace {

using harness::Sample;

/// The operator's fields, and all functions that it is paired with.
std::set<int> functionsOf(const Program &program, const Operator &op) {
  std::set<int> functions(op.inputs.begin(), op.inputs.end());
  functions.insert(op.columns.begin(), op.columns.end());
  if (!op.isNumber)
    functions.insert(op.outputs.begin(), op.outputs.end());
  for (const Operator::Part &part : op.parts)
    for (const Integral &integral : part.integrals)
      for (algebra::Expr expr : program.graph.reachable(valuesOf(integral)))
        if (program.graph[expr].op == algebra::Op::Leaf)
          if (const Leaf &leaf = program.leaves[program.graph[expr].leaf];
              leaf.kind == Leaf::Kind::Function)
            functions.insert(leaf.index);
  return functions;
}

Numbers coefficientsOf(const Program &program, const MeshCell &cell, int index,
                       int component) {
  const Block &block = program.blocks[cell.block];
  const Function &function = program.functions[index];
  const std::optional<Element> &element = block.elements[function.space];
  if (!element)
    return {};
  std::vector<Point> positions(dofCount(*element));
  if (element->family == Family::Lagrange) {
    const Table basis = tabulate(block.geometry, nodes(*element));
    for (auto [node, xi] : llvm::enumerate(nodes(block.geometry))) {
      const Point x = cell.map(xi);
      for (int dof : llvm::seq(basis.rows))
        for (int d : llvm::seq(program.dim))
          positions[dof][d] += basis(dof, static_cast<int>(node)) * x[d];
    }
  }
  return cell.coefficients(function, component, positions);
}

void addCell(const Block &block, const MeshCell &cell, harness::Mesh &mesh) {
  const size_t start = mesh.vertices.size();
  const std::vector<int> places = harness::vertexPlaces(block.geometry);
  mesh.vertices.resize(start + places.size());
  for (auto [place, number] : llvm::zip_first(places, cell.vertices))
    mesh.vertices[start + place] = number;
  for (const Point &xi : nodes(block.geometry)) {
    const Point x = cell.map(xi);
    mesh.coordinates.insert(mesh.coordinates.end(), x.begin(),
                            x.begin() + dimension(block.shape));
  }
  ++mesh.elements;
}

Sample sampleOf(const Program &program, const Operator &op, const Mesh &mesh) {
  Sample sample;
  sample.meshes.resize(program.blocks.size());
  for (const MeshCell &cell : mesh.cells)
    addCell(program.blocks[cell.block], cell, sample.meshes[cell.block]);
  for (size_t space : llvm::seq(program.spaces.size()))
    sample.numberings.push_back(layOut(program, sample.meshes, space));

  sample.functions.resize(program.functions.size());
  for (int index : functionsOf(program, op))
    for (int component : llvm::seq(program.functions[index].components))
      for (const MeshCell &cell : mesh.cells)
        llvm::append_range(sample.functions[index],
                           coefficientsOf(program, cell, index, component));
  for (const Param &param : program.params)
    sample.params.push_back(mesh.params.contains(param.name)
                                ? mesh.params.at(param.name)
                                : param.defaults);
  for (const auto &[tag, face] : mesh.tags)
    sample.tags[tag] = {
        harness::faceKey(std::vector<int64_t>(face.begin(), face.end()))};
  return sample;
}

/// What each entry of the operator's result is multiplied with.
Numbers partnersOf(const Program &program, const Operator &op, const Mesh &mesh,
                   const Sample &sample) {
  Numbers partners;
  if (op.isNumber)
    return {1};
  if (op.kind == Operator::Kind::Form) {
    for (int output : op.outputs)
      llvm::append_range(partners, sample.functions[output]);
    return partners;
  }
  for (const MeshCell &cell : mesh.cells) {
    auto onCell = [&](llvm::ArrayRef<int> functions) {
      Numbers values;
      for (int index : functions)
        for (int component : llvm::seq(program.functions[index].components))
          llvm::append_range(values,
                             coefficientsOf(program, cell, index, component));
      return values;
    };
    const Numbers columns = onCell(op.columns);
    for (double row : onCell(op.outputs))
      for (double column : columns)
        partners.push_back(row * column);
  }
  return partners;
}

} // namespace

std::vector<algebra::Expr> valuesOf(const Integral &integral) {
  std::vector<algebra::Expr> values;
  values.reserve(integral.terms.size());
  for (const Term &term : integral.terms)
    values.push_back(term.value);
  return values;
}

double valueOf(const Program &program, const Operator &op, const Mesh &mesh) {
  Operator plain = op;
  plain.inverseMass = Operator::InverseMass::None;
  if (op.kind == Operator::Kind::Diagonal)
    plain.kind = Operator::Kind::Matrix;
  const Sample sample = sampleOf(program, op, mesh);
  const Numbers y = harness::DenseEvaluator(program).apply(plain, sample).y;
  const Numbers partners = partnersOf(program, op, mesh, sample);
  return std::inner_product(y.begin(), y.end(), partners.begin(), 0.0);
}

} // namespace nekc
