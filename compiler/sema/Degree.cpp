// Degrees are counted in the collapsed coordinates eta, where every basis
// function and each of its derivatives is a polynomial, even on pyramids.

#include "sema/Degree.h"

#include "element/Face.h"

#include <cmath>

namespace nekc::frontend {
namespace {

/// Far beyond any rule, and far from overflowing.
constexpr int kSaturated = 1 << 14;

/// What a function that is no polynomial adds to the degree of its inputs.
constexpr int kNonPolynomialExtra = 2;

Triple operator+(Triple a, const Triple &b) {
  for (size_t i = 0; i < a.size(); ++i)
    a[i] = std::min(a[i] + b[i], kSaturated);
  return a;
}

Triple larger(Triple a, const Triple &b) {
  for (size_t i = 0; i < a.size(); ++i)
    a[i] = std::max(a[i], b[i]);
  return a;
}

/// Of the derivative in xi_direction, which is d/d eta_direction divided by
/// (1 - eta_o) / 2 for each o that this direction collapses along, plus the
/// like for the directions that collapse along it.
Triple derivativeDegrees(Shape shape, Triple degrees, int direction) {
  int dim = dimension(shape);
  for (int i = 0; i < dim; ++i)
    if (i == direction || collapses(shape, direction, i))
      degrees[i] = std::max(degrees[i] - 1, 0);
  if (shape == Shape::Pyr)
    return degrees;
  // In a polynomial of xi, each eta_inner comes with a factor 1 - eta_outer.
  for (int inner = 0; inner < dim; ++inner)
    for (int outer = inner + 1; outer < dim; ++outer)
      if (collapses(shape, inner, outer))
        degrees[inner] = std::min(degrees[inner], degrees[outer]);
  return degrees;
}

Triple determinantDegrees(const Discretisation &block) {
  const Element &geometry = block.geometry;
  if (block.affine)
    return {};
  // The terms of higher degree cancel on a pyramid with a bilinear base.
  if (geometry.shape == Shape::Pyr && geometry.degrees == Triple{1, 1, 1})
    return {1, 1, 0};
  Triple degrees = {};
  for (int column = 0; column < dimension(geometry.shape); ++column)
    degrees = degrees + derivativeDegrees(geometry.shape,
                                          collapsedDegrees(geometry), column);
  return degrees;
}

/// Of n times the measure, on a face with so many vertices.
int scaledNormalDegree(const Discretisation &block, size_t vertexCount) {
  if (block.affine)
    return 0;
  // It is the cross product of the face's tangents.
  int degree = std::ranges::max(block.geometry.degrees);
  return std::array{0, degree - 1, 2 * degree - 2,
                    2 * degree - 1}[vertexCount - 1];
}

bool usesInverseJacobian(const Context &context, Expr integrand) {
  return llvm::any_of(
      llvm::make_first_range(context.symbols.usedBy(integrand)),
      [](const Symbol &symbol) { return symbol.direction != kValue; });
}

struct Estimate {
  Triple degrees = {};
  /// The highest among the symbols that it uses.
  Triple ofSymbols = {};
};

class Estimator {
public:
  Estimator(const Context &context, const Discretisation &block, bool isOnFace)
      : context(context), graph(context.symbols.graph), block(block),
        dim(dimension(block.geometry.shape)), isOnFace(isOnFace) {}

  Estimate operator()(Expr expr, llvm::ArrayRef<Estimate> operands) const {
    const algebra::Node &node = graph[expr];
    if (node.op == Op::Leaf) {
      Triple degrees = ofSymbol(context.symbols[node.leaf]);
      // A neighbour may be turned any way.
      if (isOnFace)
        degrees.fill(std::ranges::max(degrees));
      return {degrees, degrees};
    }
    Estimate highest;
    for (const Estimate &operand : operands)
      highest = {larger(highest.degrees, operand.degrees),
                 larger(highest.ofSymbols, operand.ofSymbols)};
    return {ofOperation(node, operands, highest), highest.ofSymbols};
  }

private:
  Triple ofSymbol(const Symbol &symbol) const {
    if (symbol.kind == Symbol::Kind::Coordinate)
      return collapsedDegrees(block.geometry);
    if (!symbol.isFunction())
      return {};
    Triple degrees =
        collapsedDegrees(context.functions.at(symbol.index).element);
    if (symbol.direction != kValue)
      degrees = ofGradient(degrees);
    // A pyramid's first derivatives have lost the factor that a second divides
    // by.
    if (isSecondDerivative(symbol.direction) &&
        block.geometry.shape != Shape::Pyr)
      degrees = ofGradient(degrees);
    return degrees;
  }

  /// On a skewed cell a derivative in x mixes all those in xi.
  Triple ofGradient(const Triple &ofFunction) const {
    Triple degrees = {};
    for (int direction = 0; direction < dim; ++direction)
      degrees = larger(degrees, derivativeDegrees(block.geometry.shape,
                                                  ofFunction, direction));
    return degrees;
  }

  Triple ofOperation(const algebra::Node &node,
                     llvm::ArrayRef<Estimate> operands,
                     const Estimate &highest) const {
    switch (node.op) {
    case Op::Neg:
    case Op::Add:
    case Op::Sub:
    case Op::Abs:
    case Op::Min:
    case Op::Max:
    case Op::Select:
    case Op::AtLimit:
    case Op::Moving:
      return highest.degrees;
    case Op::BySign:
    case Op::OffPole:
      // The first operand is a condition's.
      return larger(operands[0].ofSymbols,
                    larger(operands[1].degrees, operands.back().degrees));
    case Op::Mul:
      return operands[0].degrees + operands[1].degrees;
    case Op::Div:
      return operands[0].degrees + nonPolynomial(operands[1]);
    case Op::Pow:
      return ofPower(operands[0], node.operands[1], highest);
    default:
      return isCondition(node.op) ? highest.ofSymbols : nonPolynomial(highest);
    }
  }

  Triple ofPower(const Estimate &base, Expr exponent,
                 const Estimate &highest) const {
    std::optional<double> n = graph.asConstant(exponent);
    if (!n || *n < 0 || *n != std::trunc(*n))
      return nonPolynomial(highest);
    Triple degrees = base.degrees;
    for (int &degree : degrees)
      degree = static_cast<int>(std::min<double>(degree * *n, kSaturated));
    return degrees;
  }

  /// Counting from the symbols keeps nested functions from adding up.
  Triple nonPolynomial(const Estimate &argument) const {
    Triple degrees = argument.ofSymbols;
    if (degrees != Triple{})
      for (int direction = 0; direction < dim; ++direction)
        degrees[direction] += kNonPolynomialExtra;
    return degrees;
  }

  const Context &context;
  const Graph &graph;
  const Discretisation &block;
  int dim;
  bool isOnFace;
};

} // namespace

Triple estimateDegrees(const Context &context, const Discretisation &block,
                       Expr integrand) {
  std::vector<Estimate> estimates = algebra::propagate<Estimate>(
      context.symbols.graph, integrand,
      Estimator(context, block, /*isOnFace=*/false));
  Triple degrees = estimates.front().degrees + determinantDegrees(block);
  // 1 / J is no polynomial. On other shapes, det J has this degree already.
  if (int g = block.geometry.degrees[0];
      block.geometry.shape == Shape::Seg && g > 1 &&
      usesInverseJacobian(context, integrand))
    degrees[0] = std::max(degrees[0], g);
  return degrees;
}

int estimateDegreeOnFaces(const Context &context, const Discretisation &block,
                          Expr integrand) {
  std::vector<Estimate> estimates = algebra::propagate<Estimate>(
      context.symbols.graph, integrand,
      Estimator(context, block, /*isOnFace=*/true));
  return estimates.front().degrees.front();
}

int degreeWithMeasure(const Discretisation &block, size_t vertexCount,
                      int degree) {
  int ofMeasure = scaledNormalDegree(block, vertexCount);
  if (ofMeasure == 0)
    return degree;
  // The measure alone is a square root. Fewer points than these would cost the
  // order with which the faces approach a curved boundary.
  return std::max(degree + ofMeasure,
                  2 * std::ranges::max(block.geometry.degrees));
}

Rule measuringRule(const Discretisation &block, std::optional<int> face) {
  Shape shape = block.geometry.shape;
  if (!face)
    return gaussRule(shape, determinantDegrees(block));
  // Generous, since the two sides of a face may have different geometries.
  int degree = degreeWithMeasure(block, faces(shape)[*face].size(), 0);
  return faceRule(shape, *face, degree == 0 ? 0 : 2 * degree + 4);
}

} // namespace nekc::frontend
