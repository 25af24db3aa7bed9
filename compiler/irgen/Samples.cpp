// The points at which libnek checks an element's det J.

#include "irgen/Samples.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

namespace nekc {

/// libnek bounds the polynomial by its Bernstein coefficients, which lose about
/// a bit for each point in each direction.
static constexpr int kMostPointsInAllDirections = 45;

JacobianSamples jacobianSamples(const Program &program, const Block &block) {
  auto varies = [&](algebra::Expr expr) {
    const algebra::Node &node = program.graph[expr];
    return node.op == algebra::Op::Leaf &&
           program.leaves[node.leaf].kind == Leaf::Kind::Coordinate;
  };
  if (llvm::none_of(program.graph.reachable(block.jacobianDeterminant), varies))
    return {};

  // They include the vertices, where cells fold first.
  Rule exact = {block.shape, PointFamily::Lobatto}, coarse = exact;
  const bool isSimplex = block.shape == Shape::Tri || block.shape == Shape::Tet;
  for (int direction : llvm::seq(program.dim)) {
    int degree = block.geometry.degrees[direction];
    coarse.counts[direction] = std::min(2 * degree + 1, degree + 4);
    // One more than the degree of det J, and at least one point inside.
    exact.counts[direction] =
        isSimplex ? program.dim * (degree - 1) + 1
                  : std::max(program.dim * degree, 2 * degree + 1);
  }
  const bool isExact = program.dim * std::ranges::max(exact.counts) <=
                       kMostPointsInAllDirections;
  return {isExact ? exact : coarse, isExact};
}

} // namespace nekc
