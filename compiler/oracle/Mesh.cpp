// The elements on which operators are checked and timed.

#include "oracle/Mesh.h"

#include <cmath>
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

FaceKey faceKey(std::span<const int64_t> vertices) {
  FaceKey key = {-1, -1, -1, -1};
  std::ranges::copy(vertices, key.begin());
  std::ranges::sort(key, std::greater());
  return key;
}

std::vector<int> vertexPlaces(const Element &geometry) {
  std::vector<std::optional<int>> atVertices(vertices(geometry.shape).size());
  for (int vertex = 0; vertex < std::ssize(atVertices); ++vertex)
    atVertices[vertex] = nodeAtVertex(geometry, vertex);
  std::vector<int> places(atVertices.size());
  for (size_t vertex = 0; vertex < places.size(); ++vertex)
    for (std::optional<int> other : atVertices)
      places[vertex] += other < atVertices[vertex] ? 1 : 0;
  return places;
}

Mesh makeMesh(const Element &geometry, std::span<const double> points,
              std::span<const int64_t> cells) {
  const int dim = dimension(geometry.shape);
  Element linear = {geometry.shape};
  std::fill_n(linear.degrees.begin(), dim, 1);
  const Table weights = tabulate(linear, nodes(geometry));
  const std::vector<int> places = vertexPlaces(geometry);

  Mesh mesh = {std::ssize(cells) / weights.columns, {}};
  mesh.coordinates.resize(mesh.elements * weights.rows * dim);
  mesh.vertices.resize(cells.size());
  for (int64_t element = 0; element < mesh.elements; ++element) {
    double *x = &mesh.coordinates[element * weights.rows * dim];
    for (int vertex = 0; vertex < weights.columns; ++vertex) {
      const int64_t number = cells[element * weights.columns + vertex];
      mesh.vertices[element * weights.columns + places[vertex]] = number;
      for (int node = 0; node < weights.rows; ++node)
        if (const double weight = weights(node, vertex); weight != 0)
          for (int d = 0; d < dim; ++d)
            x[node * dim + d] += weight * points[number * dim + d];
    }
  }
  return mesh;
}

/// Bit d of a box's corner is direction d. This stands for its centre.
static constexpr unsigned kCentre = 8;

/// The corners of all cells of one box, as [cell][vertex].
static std::vector<unsigned> cutBox(Shape shape) {
  std::vector<unsigned> corners;
  if (shape == Shape::Pyr) {
    for (unsigned axis = 0; axis < 3; ++axis) {
      const unsigned a = 1U << (axis + 1) % 3, b = 1U << (axis + 2) % 3;
      for (unsigned side : {0U, 1U << axis})
        for (unsigned corner :
             {side, side | a, side | b, side | a | b, kCentre})
          corners.push_back(corner);
    }
    return corners;
  }

  // Kuhn's triangulation, in the directions in which the cell is a simplex: a
  // cell for each order of the coordinates' sizes.
  const int last = dimension(shape) - 1;
  std::vector<int> directions;
  for (int d = 0; d <= last; ++d)
    if (d == last || collapses(shape, d, last))
      directions.push_back(d);
  std::vector<int> order = directions;
  do {
    for (Triple index : lattice(shape, {1, std::min(last, 1), last / 2})) {
      Triple place = index;
      int sum = 0;
      for (size_t k = directions.size(); k-- > 0;)
        place[order[k]] = sum += index[directions[k]];
      corners.push_back(place[0] | place[1] << 1 | place[2] << 2);
    }
  } while (std::ranges::next_permutation(order).found);
  return corners;
}

int cellsPerBox(Shape shape) {
  return static_cast<int>(cutBox(shape).size() / vertices(shape).size());
}

int dofsPerBox(const Element &element) {
  int dofs = element.shape == Shape::Pyr ? 2 : 1;
  for (int d = 0; d < dimension(element.shape); ++d)
    dofs *= element.degrees[d];
  return dofs;
}

Mesh makeGrid(const Element &geometry, bool affine, int64_t n, Random &random) {
  const int dim = dimension(geometry.shape);
  const double step = 1 / static_cast<double>(n);
  int64_t boxes = 1, vertexCount = 1;
  for (int d = 0; d < dim; ++d) {
    boxes *= n;
    vertexCount *= n + 1;
  }

  std::vector<double> points;
  for (int64_t vertex = 0; vertex < vertexCount; ++vertex) {
    Point x = {};
    bool moves = !affine;
    for (int64_t d = 0, rest = vertex; d < dim; ++d, rest /= n + 1) {
      const int64_t index = rest % (n + 1);
      x[d] = static_cast<double>(index);
      moves = moves && index > 0 && index < n;
    }
    for (int d = 0; d < dim; ++d)
      points.push_back(step * (x[d] + (moves ? 0.15 * random.uniform() : 0)));
  }

  const std::vector<unsigned> corners = cutBox(geometry.shape);
  std::vector<int64_t> cells;
  cells.reserve(boxes * corners.size());
  for (int64_t box = 0; box < boxes; ++box) {
    std::array<int64_t, kCentre + 1> numbers = {};
    numbers[kCentre] = vertexCount + box;
    for (int64_t d = 0, rest = box, stride = 1; d < dim;
         ++d, rest /= n, stride *= n + 1) {
      for (unsigned corner = 0; corner < kCentre; ++corner)
        numbers[corner] += (rest % n + (corner >> d & 1)) * stride;
      points.push_back(step * (static_cast<double>(rest % n) + 0.5));
    }
    for (unsigned corner : corners)
      cells.push_back(numbers[corner]);
  }
  return makeMesh(geometry, points, cells);
}

} // namespace nekc::harness
