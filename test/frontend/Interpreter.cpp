// Evaluates checked programs plainly, on a few elements.

#include "Interpreter.h"

#include "element/Face.h"

#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>

#include <cmath>

namespace nekc {
namespace {

Numbers interpolant(const Element &element, const Numbers &coefficients,
                    const std::vector<Point> &points, int direction = kValue) {
  Table basis = tabulate(element, points, direction);
  Numbers values(points.size());
  for (int q = 0; q < basis.rows; ++q)
    for (int i = 0; i < basis.columns; ++i)
      values[q] += basis(q, i) * coefficients[i];
  return values;
}

/// A cell, and one of its faces.
using CellFace = std::pair<const MeshCell *, int>;

class Interpreter {
public:
  Interpreter(const Program &program, const Operator &op, const Mesh &mesh)
      : program(program), op(op), mesh(mesh) {}

  double run() {
    for (const Operator::Part &part : op.parts)
      for (const MeshCell &cell : mesh.cells)
        if (cell.block == part.block && isSelected(cell, part.selection))
          for (const Integral &integral : part.integrals)
            runIntegral(cell, integral, part.stage);
    return total;
  }

private:
  const Block &blockOf(const MeshCell &cell) const {
    return program.blocks[cell.block];
  }
  int faceCount(const MeshCell &cell) const {
    return static_cast<int>(faces(blockOf(cell).shape).size());
  }

  std::vector<int> verticesOf(CellFace face) const {
    std::vector<int> numbers;
    for (int vertex : faces(blockOf(*face.first).shape)[face.second])
      numbers.push_back(face.first->vertices[vertex]);
    return numbers;
  }

  std::optional<CellFace> neighbourOf(CellFace face) const {
    for (const MeshCell &cell : mesh.cells)
      for (int other : llvm::seq(faceCount(cell)))
        if (&cell != face.first &&
            std::ranges::is_permutation(verticesOf({&cell, other}),
                                        verticesOf(face)))
          return CellFace(&cell, other);
    return std::nullopt;
  }

  int sideIn(int faceSet, CellFace face) const {
    const FaceSet &set = program.faceSets[faceSet];
    std::optional<CellFace> other = neighbourOf(face);
    std::vector<int> vertices = verticesOf(face);
    if ((set.vertices != 0 && set.vertices != std::ssize(vertices)) ||
        other.has_value() != (set.kind == FaceSet::Kind::Interior) ||
        (other && !llvm::is_contained(set.neighbours, other->first->block)) ||
        (set.kind == FaceSet::Kind::Tagged &&
         !std::ranges::is_permutation(mesh.tags.at(set.tag), vertices)))
      return 0;
    return other && other->first < face.first ? -1 : 1;
  }

  bool isSelected(const MeshCell &cell, std::optional<int> selection) const {
    return !selection ||
           llvm::any_of(llvm::seq(faceCount(cell)), [&](int face) {
             return sideIn(*selection, {&cell, face}) != 0;
           });
  }

  /// What names a point from both sides: its vertices' weights, by number.
  static std::map<int, int64_t> nameOf(const Table &weights, int point,
                                       llvm::ArrayRef<int> vertices) {
    std::map<int, int64_t> name;
    for (auto [column, vertex] : llvm::enumerate(vertices))
      name[vertex] =
          std::llround(weights(point, static_cast<int>(column)) * 1e7);
    return name;
  }

  /// NaN where the neighbour has written nothing, so that leaks show.
  Numbers trace(const Leaf &leaf, CellFace face, int count) const {
    std::optional<CellFace> source = face;
    if (leaf.kind == Leaf::Kind::NeighbourTrace)
      source = neighbourOf(face);
    else
      EXPECT_FALSE(program.exchanges[leaf.index].isFixed);
    Numbers values(count, std::nan(""));
    auto found = source ? traces.find({*source, leaf.index, leaf.component})
                        : traces.end();
    if (!source || found == traces.end())
      return values;
    if (found->second.size() == 1)
      return Numbers(count, found->second.front());
    Table weights = vertexWeights(program.exchanges[leaf.index].rule);
    std::map<std::map<int, int64_t>, double> byName;
    for (int q : llvm::seq(count))
      byName[nameOf(weights, q, verticesOf(*source))] = found->second.at(q);
    for (int q : llvm::seq(count))
      values[q] = byName.at(nameOf(weights, q, verticesOf(face)));
    return values;
  }

  Numbers coordinate(const MeshCell &cell, int component,
                     const std::vector<Point> &points,
                     int direction = kValue) const {
    const Element &geometry = blockOf(cell).geometry;
    Numbers values;
    for (const Point &node : nodes(geometry))
      values.push_back(cell.map(node)[component]);
    return interpolant(geometry, values, points, direction);
  }

  Numbers coefficients(const MeshCell &cell, const Leaf &leaf) const {
    const Function &function = program.functions[leaf.index];
    const Element &element = blockOf(cell).elements[function.space].value();
    std::vector<Point> positions(dofCount(element));
    if (element.family == Family::Lagrange)
      for (int d : llvm::seq(program.dim))
        for (auto [position, x] :
             llvm::zip_equal(positions, coordinate(cell, d, nodes(element))))
          position[d] = x;
    return cell.coefficients(function, leaf.component, positions);
  }

  /// A leaf's values at the points.
  Numbers sample(const MeshCell &cell, const Leaf &leaf,
                 const Rule &rule) const {
    const Block &block = blockOf(cell);
    std::vector<Point> points = referencePoints(rule);
    auto everywhere = [&](double value) {
      return Numbers(points.size(), value);
    };
    switch (leaf.kind) {
    case Leaf::Kind::Weight:
      return pointWeights(rule);
    case Leaf::Kind::Vertex:
      return everywhere(
          cell.map(vertices(block.shape)[leaf.index])[leaf.component]);
    case Leaf::Kind::Param: {
      const Param &param = program.params[leaf.index];
      return everywhere((mesh.params.contains(param.name)
                             ? mesh.params.at(param.name)
                             : param.defaults)[leaf.component]);
    }
    case Leaf::Kind::Side:
      return everywhere(sideIn(leaf.index, {&cell, rule.face.value()}));
    case Leaf::Kind::OwnTrace:
    case Leaf::Kind::NeighbourTrace:
      return trace(leaf, {&cell, rule.face.value()}, pointCount(rule));
    case Leaf::Kind::Coordinate:
      return coordinate(cell, leaf.component, points, leaf.direction);
    case Leaf::Kind::Function:
      break;
    }
    return interpolant(
        block.elements[program.functions[leaf.index].space].value(),
        coefficients(cell, leaf), points, leaf.direction);
  }

  void runIntegral(const MeshCell &cell, const Integral &integral,
                   Operator::Part::Stage stage) {
    std::map<Leaf, Numbers> samples;
    auto at = [&](const Leaf &leaf, int q) {
      auto [entry, isNew] = samples.try_emplace(leaf);
      if (isNew)
        entry->second = sample(cell, leaf, integral.rule);
      return entry->second[q];
    };
    for (int q : llvm::seq(pointCount(integral.rule))) {
      Numbers values =
          evaluate(program.graph, valuesOf(integral),
                   [&](unsigned id) { return at(program.leaves[id], q); });
      for (auto [term, value] : llvm::zip_equal(integral.terms, values)) {
        if (stage != Operator::Part::Stage::Output) {
          CellFace face = {&cell, integral.rule.face.value()};
          traces[{face, term.function, term.component}].push_back(value);
          continue;
        }
        // Most faces are masked, and tabulating is slow.
        if (value == 0)
          continue;
        Leaf test = {Leaf::Kind::Function, term.function, term.component,
                     term.direction};
        Leaf trial = {Leaf::Kind::Function, term.trialFunction,
                      term.trialComponent, term.trialDirection};
        total += (op.isNumber ? 1 : at(test, q)) * value *
                 (op.kind == Operator::Kind::Form ? 1 : at(trial, q));
      }
    }
  }

  const Program &program;
  const Operator &op;
  const Mesh &mesh;
  /// By the writer's face, the exchange and the component.
  std::map<std::tuple<CellFace, int, int>, Numbers> traces;
  double total = 0;
};

} // namespace

std::vector<algebra::Expr> valuesOf(const Integral &integral) {
  std::vector<algebra::Expr> values;
  values.reserve(integral.terms.size());
  for (const Term &term : integral.terms)
    values.push_back(term.value);
  return values;
}

double valueOf(const Program &program, const Operator &op, const Mesh &mesh) {
  return Interpreter(program, op, mesh).run();
}

} // namespace nekc
