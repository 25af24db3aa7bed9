// The elements on which operators are checked and timed.

#include "harness/Mesh.h"

#include <cmath>
#include <map>
#include <numeric>

namespace nekc::harness {

static double dot(const Point &a, const Point &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

static Point randomPoint(Random &random) {
  return {random.uniform(), random.uniform(), random.uniform()};
}

Mesh looseElements(const Element &geometry, bool affine, int64_t count,
                   Random &random) {
  // x_k = centre_k + size (xi_k + skew a_k . xi + bend sin(b_k . xi + c_k)).
  // The Jacobian is diagonally dominant, so no element is tangled.
  constexpr double kSize = 0.2, kSkew = 0.2;
  const double bend = affine ? 0 : 0.06;
  const int dim = dimension(geometry.shape);
  const std::vector<Point> reference = nodes(geometry);

  Mesh mesh{count, std::vector<double>(count * reference.size() * dim)};
  for (int64_t element = 0; element < count; ++element) {
    double *x = &mesh.coordinates[element * reference.size() * dim];
    for (int k = 0; k < dim; ++k) {
      Point a = randomPoint(random), b = randomPoint(random);
      double c = 3 * random.uniform(), centre = 0.5 + 0.1 * random.uniform();
      double size = k == 0 && element % 2 == 1 ? -kSize : kSize;
      for (size_t node = 0; node < reference.size(); ++node) {
        const Point &xi = reference[node];
        x[node * dim + k] = centre + size * (xi[k] + kSkew * dot(a, xi) +
                                             bend * std::sin(dot(b, xi) + c));
      }
    }
  }
  return mesh;
}

Grid::Grid(Shape shape, int64_t n) : shape(shape), dim(dimension(shape)), n(n) {
  for (int d = 0; d < dim; ++d) {
    boxes *= n;
    vertexCount *= n + 1;
  }
}

int64_t Grid::vertexOf(int64_t box, unsigned corner) const {
  int64_t vertex = 0, stride = 1;
  for (int d = 0; d < dim; ++d, box /= n, stride *= n + 1)
    vertex += (box % n + (corner >> d & 1)) * stride;
  return vertex;
}

/// The directions in which the cell is a simplex.
static std::vector<int> simplexDirections(Shape shape) {
  std::vector<int> directions;
  const int last = dimension(shape) - 1;
  for (int d = 0; d < last; ++d)
    if (collapses(shape, d, last))
      directions.push_back(d);
  directions.push_back(last);
  return directions;
}

int Grid::cellsPerBox() const {
  int orders = 1;
  for (int k = 2; k <= std::ssize(simplexDirections(shape)); ++k)
    orders *= k;
  return orders;
}

std::vector<Point> Grid::nodesInBox(const Element &element) const {
  // Kuhn's triangulation: a cell for each order of the coordinates' sizes.
  const std::vector<Point> reference = nodes(element);
  const std::vector<int> directions = simplexDirections(shape);
  std::vector<int> order = directions;
  std::vector<Point> all;
  do {
    for (const Point &xi : reference) {
      Point &place = all.emplace_back();
      for (int d = 0; d < dim; ++d)
        place[d] = (1 + xi[d]) / 2;
      double sum = 0;
      for (size_t k = directions.size(); k-- > 0;) {
        sum += (1 + xi[directions[k]]) / 2;
        place[order[k]] = sum;
      }
    }
  } while (std::ranges::next_permutation(order).found);
  return all;
}

Mesh Grid::mesh(const Element &geometry, bool affine, Random &random) const {
  std::vector<Point> corners(vertexCount);
  for (int64_t vertex = 0; vertex < vertexCount; ++vertex) {
    Point &x = corners[vertex];
    bool moves = !affine;
    int64_t rest = vertex;
    for (int d = 0; d < dim; ++d, rest /= n + 1) {
      int64_t step = rest % (n + 1);
      x[d] = static_cast<double>(step);
      moves = moves && step > 0 && step < n;
    }
    for (int d = 0; d < dim; ++d)
      x[d] = (x[d] + (moves ? 0.15 * random.uniform() : 0)) /
             static_cast<double>(n);
  }

  const std::vector<Point> places = nodesInBox(geometry);
  Mesh mesh{boxes * cellsPerBox(),
            std::vector<double>(boxes * places.size() * dim)};
  for (int64_t box = 0; box < boxes; ++box) {
    for (unsigned corner = 0; corner < 1U << dim; ++corner) {
      const Point &vertex = corners[vertexOf(box, corner)];
      double *x = &mesh.coordinates[box * places.size() * dim];
      for (const Point &place : places) {
        double weight = 1;
        for (int d = 0; d < dim; ++d)
          weight *= corner >> d & 1 ? place[d] : 1 - place[d];
        for (int d = 0; d < dim; ++d)
          *x++ += weight * vertex[d];
      }
    }
  }
  return mesh;
}

namespace {

/// A node as its box's neighbours see it too: the corner from which it is less
/// than a box away in each positive direction, and which such offset it has.
struct Anchor {
  unsigned corner = 0;
  int offset = 0;
};

struct Anchors {
  std::vector<Anchor> byNode;
  int offsets = 0;
};

} // namespace

static Anchors anchor(const std::vector<Point> &places) {
  constexpr int kSteps = 1 << 24;
  std::map<Triple, int> offsets;
  Anchors anchors;
  for (const Point &place : places) {
    Triple offset = {};
    unsigned corner = 0;
    for (size_t d = 0; d < place.size(); ++d) {
      auto steps = static_cast<int>(std::lround(place[d] * kSteps));
      corner |= steps / kSteps << d;
      offset[d] = steps % kSteps;
    }
    auto entry = offsets.try_emplace(offset, std::ssize(offsets)).first;
    anchors.byNode.push_back({corner, entry->second});
  }
  anchors.offsets = static_cast<int>(offsets.size());
  return anchors;
}

int Grid::dofsPerBox(const Element &element) const {
  return anchor(nodesInBox(element)).offsets;
}

Numbering Grid::number(const Element &element) const {
  const Anchors anchors = anchor(nodesInBox(element));
  std::vector<int32_t> numbers(vertexCount * anchors.offsets, -1);
  Numbering numbering;
  std::vector<int32_t> &map = numbering.byBlock.emplace_back();
  map.reserve(boxes * anchors.byNode.size());
  for (int64_t box = 0; box < boxes; ++box) {
    for (auto [corner, offset] : anchors.byNode) {
      int32_t &dof = numbers[vertexOf(box, corner) * anchors.offsets + offset];
      if (dof < 0)
        dof = static_cast<int32_t>(numbering.size++);
      map.push_back(dof);
    }
  }
  return numbering;
}

} // namespace nekc::harness
