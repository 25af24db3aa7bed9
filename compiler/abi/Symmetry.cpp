// The rotational periods across which an operator's `dS` terms are right.
//
// An element takes its neighbour's traces as they are. Across a rotation that
// is right if turning an element, with its vectors, changes neither the traces
// that it writes nor its flux. Functions with `dim` components count as
// vectors. Nothing is known of others with several, so those change at random.

#include "abi/Symmetry.h"

#include "algebra/Fingerprint.h"
#include "nek_module.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>

namespace nekc {
namespace {

using algebra::Expr;
using Stage = Operator::Part::Stage;

/// By exchange and component.
using Traces = std::map<std::pair<int, int>, Expr>;

/// What a rotation does to the value of x. Its derivatives always turn.
enum class Position : uint8_t { Stays, Turns };

/// Copies expressions as they are after a rotation about a coordinate axis.
class Rotation {
public:
  /// Neighbours' traces that are among the `positions` become the element's.
  Rotation(const Program &program, int axis, Position position,
           const Traces &positions)
      : program(program), axis(axis), position(position), positions(positions) {
  }

  bool keepsTraces(const Integral &integral) {
    return llvm::all_of(integral.terms, [&](const Term &term) {
      return positions.contains({term.function, term.component}) ||
             fingerprints.of(copy(term.value, false)) ==
                 fingerprints.of(copy(term.value, true));
    });
  }

  bool keepsFlux(const Integral &integral) {
    return fingerprints.of(integrand(integral, false)) ==
           fingerprints.of(integrand(integral, true));
  }

private:
  /// A leaf's copy; the others stand for test functions, and for anything.
  enum class Role : uint8_t { Leaf, Test, Unknown };

  Expr variable(Role role, const Leaf &leaf = {}) {
    return graph.leaf(ids.try_emplace({role, leaf}, ids.size()).first->second);
  }

  /// The cosine and sine are rational in the tangent t of half the angle.
  Expr turnVector(Role role, Leaf leaf) {
    Expr own = variable(role, leaf);
    if (leaf.component == axis)
      return own;
    const bool isFirst = leaf.component == (axis + 1) % 3;
    leaf.component = (axis + (isFirst ? 2 : 1)) % 3;
    Expr other = variable(role, leaf), t = variable(Role::Unknown);
    Expr one = graph.constant(1), square = graph.mul(t, t);
    Expr kept = graph.mul(graph.sub(one, square), own);
    Expr mixed =
        graph.mul(graph.mul(graph.constant(isFirst ? -2 : 2), t), other);
    return graph.div(graph.add(kept, mixed), graph.add(one, square));
  }

  Expr turn(Role role, const Leaf &leaf) {
    if (leaf.kind == Leaf::Kind::Function) {
      const int components = program.functions[leaf.index].components;
      if (components > 1)
        return components == program.dim ? turnVector(role, leaf)
                                         : variable(Role::Unknown, leaf);
    }
    const bool isVector =
        leaf.kind == Leaf::Kind::Vertex ||
        (leaf.kind == Leaf::Kind::Coordinate &&
         (leaf.direction != kValue || position == Position::Turns));
    return isVector ? turnVector(role, leaf) : variable(role, leaf);
  }

  Expr copyLeaf(const Leaf &leaf, bool isTurned) {
    if (leaf.kind == Leaf::Kind::NeighbourTrace)
      if (auto own = positions.find({leaf.index, leaf.component});
          own != positions.end())
        return copy(own->second, isTurned);
    return isTurned ? turn(Role::Leaf, leaf) : variable(Role::Leaf, leaf);
  }

  Expr copy(Expr root, bool isTurned) {
    llvm::DenseMap<Expr, Expr> &known = copies[isTurned ? 1 : 0];
    auto isKnown = [&](Expr expr) { return known.contains(expr); };
    for (Expr expr : program.graph.reachable(root, isKnown)) {
      if (isKnown(expr))
        continue;
      const algebra::Node &node = program.graph[expr];
      llvm::SmallVector<Expr, 3> operands;
      for (Expr operand : node.operands)
        operands.push_back(known.at(operand));
      Expr result = node.op == algebra::Op::Constant
                        ? graph.constant(node.value)
                    : node.op == algebra::Op::Leaf
                        ? copyLeaf(program.leaves[node.leaf], isTurned)
                        : graph.apply(node.op, operands);
      known[expr] = result;
    }
    return known.at(root);
  }

  Expr integrand(const Integral &integral, bool isTurned) {
    Expr sum = graph.constant(0);
    for (const Term &term : integral.terms) {
      Leaf leaf = {Leaf::Kind::Function, term.function, term.component,
                   term.direction};
      Expr test =
          isTurned ? turn(Role::Test, leaf) : variable(Role::Test, leaf);
      Expr value = copy(term.value, isTurned);
      sum = graph.add(sum, graph.mul(value, test));
    }
    return sum;
  }

  const Program &program;
  const int axis;
  const Position position;
  const Traces &positions;
  algebra::Graph graph;
  algebra::Fingerprints fingerprints =
      algebra::Fingerprints(graph, algebra::Equality::Rational);
  std::map<std::pair<Role, Leaf>, unsigned> ids;
  /// As they are, and turned.
  std::array<llvm::DenseMap<Expr, Expr>, 2> copies;
};

bool isOnInteriorFaces(const Program &program, const Operator::Part &part,
                       const Integral &integral) {
  return integral.rule.face &&
         (!part.selection ||
          program.faceSets[*part.selection].kind == FaceSet::Kind::Interior);
}

bool followsFromPosition(const Program &program, Expr value) {
  return llvm::all_of(program.graph.reachable(value), [&](Expr expr) {
    if (program.graph[expr].op != algebra::Op::Leaf)
      return true;
    const Leaf &leaf = program.leaves[program.graph[expr].leaf];
    return leaf.kind == Leaf::Kind::Param ||
           (leaf.kind == Leaf::Kind::Coordinate && leaf.direction == kValue);
  });
}

/// The exchanges that hold only functions of x, the same on all blocks.
Traces positionsOf(const Program &program, const Operator &op) {
  Traces traces;
  std::set<int> others;
  for (const Operator::Part &part : op.parts) {
    if (part.stage != Stage::FixedTraces)
      continue;
    for (const Integral &integral : part.integrals)
      for (const Term &term : integral.terms) {
        auto [first, isNew] =
            traces.try_emplace({term.function, term.component}, term.value);
        if (isNew ? !followsFromPosition(program, term.value)
                  : first->second != term.value)
          others.insert(term.function);
      }
  }
  std::erase_if(traces, [&](const auto &trace) {
    return others.contains(trace.first.first);
  });
  return traces;
}

/// The axes about which the operator is symmetric, as bits.
int64_t axesOf(const Program &program, const Operator &op, Position position) {
  const Traces positions =
      position == Position::Turns ? positionsOf(program, op) : Traces();
  // A diagonal lacks the couplings that make a vector's flux symmetric.
  const bool isDiagonal = op.kind == Operator::Kind::Diagonal && op.action >= 0;
  auto isSymmetric = [&](int axis) {
    Rotation rotation(program, axis, position, positions);
    for (const Operator::Part &part : op.parts)
      for (const Integral &integral : part.integrals)
        if (isOnInteriorFaces(program, part, integral) &&
            !(part.stage == Stage::Output
                  ? isDiagonal || rotation.keepsFlux(integral)
                  : rotation.keepsTraces(integral)))
          return false;
    return true;
  };
  int64_t axes = 0;
  for (int axis : llvm::seq(program.dim == 3 ? 0 : 2, 3))
    if (isSymmetric(axis))
      axes |= int64_t{1} << axis;
  if (isDiagonal)
    axes &= axesOf(program, program.operators[op.action], position);
  return axes;
}

} // namespace

Symmetries findSymmetries(const Program &program) {
  const int64_t allAxes = program.dim == 3 ? 0b111 : 0b100;
  Symmetries result;
  for (const Operator &op : program.operators) {
    if (program.dim == 1 || axesOf(program, op, Position::Stays) == allAxes) {
      result.rotations.push_back(NEK_ALL_ROTATIONS);
      continue;
    }
    // A flux such as dot(b(x), n) is symmetric only where x turns as well,
    // which fixes the axis.
    result.rotations.push_back(axesOf(program, op, Position::Turns));
    for (const auto &[trace, value] : positionsOf(program, op))
      result.positions.insert(trace.first);
  }
  return result;
}

} // namespace nekc
