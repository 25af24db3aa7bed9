// From an element's product basis to its own.

#include "element/Lagrange.h"

#include "element/Basis.h"
#include "element/Factorization.h"
#include "element/Gmsh.h"
#include "element/Memo.h"
#include "element/Nodes.h"
#include "element/Product.h"

#include <algorithm>
#include <map>

using namespace nekc;
using namespace nekc::precise;

namespace {

/// A node and its mirror images, each with the sign that functions of some
/// parity have there.
using Orbit = std::map<int, int>;

/// The reflections eta_d -> -eta_d that map an element's nodes to each other.
/// Its modes are even or odd under each, so the Vandermonde matrix falls into
/// one block per parity. That makes a pyramid's inverse 16 times cheaper.
class Mirrors {
public:
  explicit Mirrors(const Element &element);

  int parityCount() const { return 1 << images.size(); }
  /// Bit d is set if the mode is odd in eta_d.
  int parity(Triple mode) const {
    return ((mode[0] % 2) + (2 * (mode[1] % 2))) % parityCount();
  }
  /// Those on which functions of this parity need not vanish.
  std::vector<Orbit> orbits(int parity) const;

private:
  /// By reflection and node.
  std::vector<std::vector<int>> images;
};

} // namespace

Mirrors::Mirrors(const Element &element)
    : images(element.shape == Shape::Pyr ? 2 : 1) {
  std::vector<Triple> indices = lattice(element.shape, element.degrees);
  std::map<Triple, int> positions =
      latticePositions(element.shape, element.degrees);
  for (int d = 0; d < std::ssize(images); ++d) {
    for (Triple index : indices) {
      Triple image = index;
      image[d] = element.degrees[d] - index[d];
      for (int outer = 0; outer < 3; ++outer)
        if (collapses(element.shape, d, outer))
          image[d] -= index[outer];
      images[d].push_back(positions.at(image));
    }
  }
}

std::vector<Orbit> Mirrors::orbits(int parity) const {
  std::vector<Orbit> result;
  for (int node = 0; node < std::ssize(images[0]); ++node) {
    Orbit orbit = {{node, 1}};
    bool vanishes = false;
    for (int d = 0; d < std::ssize(images); ++d) {
      bool odd = ((parity >> d) & 1) != 0;
      vanishes |= odd && images[d][node] == node;
      for (auto [member, sign] : Orbit(orbit))
        orbit.emplace(images[d][member], odd ? -sign : sign);
    }
    if (!vanishes && orbit.begin()->first == node)
      result.push_back(std::move(orbit));
  }
  return result;
}

static Matrix invertByParity(const Element &element) {
  std::vector<Coordinates> nodes = cellNodes(element);
  std::vector<Triple> indices = modeIndices(productModes(element));
  int count = static_cast<int>(nodes.size());
  Mirrors mirrors(element);
  Matrix result(count, count);
  for (int parity = 0; parity < mirrors.parityCount(); ++parity) {
    std::vector<int> modes;
    for (int mode = 0; mode < count; ++mode)
      if (mirrors.parity(indices[mode]) == parity)
        modes.push_back(mode);
    if (modes.empty())
      continue;
    ProductBasis basis(element);
    basis.keep(modes);

    std::vector<Orbit> orbits = mirrors.orbits(parity);
    std::vector<Coordinates> firstNodes;
    firstNodes.reserve(orbits.size());
    for (const Orbit &orbit : orbits)
      firstNodes.push_back(nodes[orbit.begin()->first]);
    Matrix block = withoutNoise(inverse(basis.tabulate(firstNodes, kValue)));
    for (int row = 0; row < block.rows; ++row)
      for (int column = 0; column < block.columns; ++column)
        for (auto [node, sign] : orbits[column])
          result(modes[row], node) =
              sign * block(row, column) / Real(orbits[column].size());
  }
  return result;
}

static Matrix toGmshColumns(const Element &element, const Matrix &matrix) {
  return columnsOf(matrix, gmshOrder(element.shape, element.degrees[0]));
}

static Matrix invertVandermonde(const Element &element) {
  if (element.nodes == NodeSet::Listed)
    return withoutNoise(
        inverse(ProductBasis(element).tabulate(cellNodes(element), kValue)));
  if (element.nodes == NodeSet::Gmsh)
    return toGmshColumns(element, invertByParity(inLatticeOrder(element)));
  return invertByParity(element);
}

const Matrix &precise::inverseVandermonde(const Element &element) {
  static Memo<Element, Matrix> memo;
  return memo.get(element, [&] { return invertVandermonde(element); });
}

static Matrix tabulateLagrangePrism(const Element &prism,
                                    std::span<const Coordinates> points,
                                    int direction) {
  std::vector<Coordinates> across;
  std::vector<Coordinates> along;
  for (const Coordinates &xi : points) {
    across.push_back({xi[0], xi[2], 0});
    along.push_back({xi[1], 0, 0});
  }
  Matrix triangle =
      tabulateDofs(triangleOf(prism), across, triangleDirection(direction));
  Matrix segment =
      tabulateDofs(segmentOf(prism, 1), along, segmentDirection(direction, 1));
  std::vector<PrismLine> lines = prismLines(prism.degrees);
  Matrix result(triangle.rows, triangle.columns * segment.columns);
  for (int row = 0; row < result.rows; ++row)
    for (int t = 0; t < triangle.columns; ++t)
      for (int s = 0; s < segment.columns; ++s)
        result(row, lines[t][s]) = triangle(row, t) * segment(row, s);
  return result;
}

/// Makes the rows of points that are nodes, up to rounding, exact unit vectors.
static void snapToNodes(const Element &element,
                        std::span<const Coordinates> points, Matrix &values) {
  const std::vector<Coordinates> nodes = cellNodes(element);
  for (int row = 0; row < values.rows; ++row) {
    auto found = std::ranges::find_if(nodes, [&](const Coordinates &node) {
      return std::ranges::equal(node, points[row], [](Real a, Real b) {
        return difference(a, b) == 0;
      });
    });
    if (found != nodes.end())
      for (int column = 0; column < values.columns; ++column)
        values(row, column) = column == found - nodes.begin() ? 1 : 0;
  }
}

Matrix precise::tabulateDofs(const Element &element,
                             std::span<const Coordinates> points,
                             int direction) {
  if (element.nodes == NodeSet::Gmsh)
    return toGmshColumns(
        element, tabulateDofs(inLatticeOrder(element), points, direction));
  if (!needsVandermonde(element))
    return ProductBasis(element).tabulate(points, direction);
  if (element.shape == Shape::Prism && element.nodes != NodeSet::Listed)
    return tabulateLagrangePrism(element, points, direction);
  Matrix result =
      withoutNoise(multiply(ProductBasis(element).tabulate(points, direction),
                            inverseVandermonde(element)));
  if (direction == kValue)
    snapToNodes(element, points, result);
  return result;
}
