// Checks each element's coordinates on their own.

#include "geometry/ElementChecks.h"

#include "base/Descriptor.h"
#include "base/Error.h"
#include "geometry/Determinant.h"
#include "geometry/GeometryKernel.h"
#include "geometry/NodeOrder.h"
#include "geometry/Vector.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace nek {

namespace {

constexpr int64_t kChunk = GeometryKernel::kChunk;

/// How far a vertex may be from its affine position, in edge lengths along each
/// edge. Mesh generators place vertices to far fewer digits than a double has.
constexpr double kAffineTolerance = 1e-8;

using Matrix = std::array<Vector, 3>;

double determinant(const Matrix &m) { return dot(m[0], cross(m[1], m[2])); }

/// The checks on one element.
class ElementCheck {
public:
  ElementCheck(const nek_block &block, int64_t dim, const double *coordinates,
               int64_t number)
      : block(block), dim(dim), number(number),
        nodes(view(coordinates + number * block.n_nodes * dim,
                   block.n_nodes * dim)) {}

  void checkFinite() const {
    if (!std::ranges::all_of(nodes, [](double x) { return std::isfinite(x); }))
      reject("has a coordinate that is not finite");
  }

  CellForm checkJacobian(Determinant &determinant,
                         std::span<const double> samples) const {
    const Determinant::Signs signs =
        determinant.signsOf(samples, determinantNoise());
    if (!signs.isFinite)
      reject("is too large: its Jacobian determinant overflows");
    if (signs.positive && signs.negative)
      reject("is tangled: its Jacobian determinant changes sign; check the "
             "order of its nodes, whose first direction runs fastest");
    if (signs.vanishesInside)
      reject("is degenerate: its Jacobian determinant vanishes");
    if (!signs.vanishesOnRim)
      return {signs.negative};
    return {signs.negative,
            signs.zeroFaces > collapsedFaces() ? Pinch::Face : Pinch::Edge};
  }

  /// The edges at vertex 0 fix the affine map; other vertices must follow it.
  void checkAffine() const {
    Matrix edges = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    for (int64_t vertex = 1; vertex < block.n_nodes; ++vertex) {
      Vector steps = referenceSteps(vertex);
      if (std::ranges::count(steps, 0.0) == 2)
        edges[std::ranges::max_element(steps) - steps.begin()] = offset(vertex);
    }
    for (int64_t vertex = 1; vertex < block.n_nodes; ++vertex) {
      Vector steps = referenceSteps(vertex), error = offset(vertex);
      for (int64_t edge = 0; edge < dim; ++edge)
        for (int64_t k = 0; k < dim; ++k)
          error[k] -= steps[edge] * edges[edge][k];
      if (!isNegligible(error, edges))
        reject("is not an affine image of the reference ", block.shape,
               ": vertex ", vertex, " is ",
               std::hypot(error[0], error[1], error[2]),
               " away from where the edges at vertex 0 put it; use `geometry = "
               "lagrange(1)`, or check that the vertices are in lattice order");
    }
  }

private:
  template <typename... Parts>
  [[noreturn]] void reject(const Parts &...parts) const {
    fail(NEK_ERROR_GEOMETRY, "element ", number, " of block `", block.name,
         "` ", parts..., nodeOrderHint(block, dim, nodes.data()));
  }

  int64_t collapsedFaces() const {
    return std::ranges::count_if(
        view(block.faces, block.n_faces), [&](const nek_face &face) {
          return placeCount(block, dim, nodes.data(), face) < dim;
        });
  }

  Vector offset(int64_t node) const {
    Vector result = {};
    for (int64_t k = 0; k < dim; ++k)
      result[k] = nodes[node * dim + k] - nodes[k];
    return result;
  }

  /// From reference vertex 0, in edges; these have length 2.
  Vector referenceSteps(int64_t vertex) const {
    const double *reference = block.affine_vertices;
    Vector result = {};
    for (int64_t k = 0; k < dim; ++k)
      result[k] = (reference[vertex * dim + k] - reference[k]) / 2;
    return result;
  }

  /// How much rounding the coordinates can change det J: the sum over the axes
  /// of the error along one times the half-widths along the others.
  double determinantNoise() const {
    Vector error = {}, half = {1, 1, 1};
    for (int64_t k = 0; k < dim; ++k) {
      double low = nodes[k], high = nodes[k];
      for (int64_t node = 1; node < block.n_nodes; ++node) {
        low = std::min(low, nodes[node * dim + k]);
        high = std::max(high, nodes[node * dim + k]);
      }
      error[k] = kRounding * std::max(-low, high);
      half[k] = (high - low) / 2;
    }
    return error[0] * half[1] * half[2] + half[0] * error[1] * half[2] +
           half[0] * half[1] * error[2];
  }

  /// Whether a displacement is rounding, or small along every edge. Measuring
  /// along the edges holds a thin cell to its thickness.
  bool isNegligible(const Vector &error, const Matrix &edges) const {
    auto largest = [](const auto &values) {
      auto [low, high] = std::ranges::minmax(values);
      return std::max(-low, high);
    };
    if (largest(error) <= 4 * kRounding * largest(nodes))
      return true;
    // Cramer's rule gives the displacement's component along each edge.
    double limit = kAffineTolerance * std::abs(determinant(edges));
    for (int64_t edge = 0; edge < dim; ++edge) {
      Matrix replaced = edges;
      replaced[edge] = error;
      if (std::abs(determinant(replaced)) > limit)
        return false;
    }
    return true;
  }

  const nek_block &block;
  int64_t dim;
  int64_t number;
  std::span<const double> nodes;
};

void checkRange(const nek_module &module, const nek_block &block,
                const double *coordinates, int64_t begin, int64_t end,
                std::span<CellForm> forms) {
  int64_t dim = module.dim, samples = block.n_samples;
  GeometryKernel jacobian(module, block.jacobian);
  Determinant determinant(block, dim);
  std::vector<double> determinants(std::min(kChunk, end - begin) * samples);
  for (int64_t first = begin; first < end; first += kChunk) {
    int64_t count = std::min(kChunk, end - first);
    for (int64_t e = 0; e < count; ++e)
      ElementCheck(block, dim, coordinates, first + e).checkFinite();
    jacobian.run(coordinates + first * block.n_nodes * dim, determinants.data(),
                 0, count);
    for (int64_t e = 0; e < count; ++e) {
      ElementCheck cell(block, dim, coordinates, first + e);
      forms[first + e] = cell.checkJacobian(
          determinant, view(determinants.data() + e * samples, samples));
      if (block.affine_vertices)
        cell.checkAffine();
    }
  }
}

} // namespace

std::vector<CellForm> checkElements(const nek_module &module, const Team &team,
                                    const nek_block &block,
                                    const double *coordinates,
                                    int64_t elements) {
  std::vector<CellForm> forms(elements);
  // In whole chunks, so that any number of threads finds the same fault.
  const int64_t work = block.n_nodes * module.dim + block.n_samples;
  team.divide(divideUp(elements, kChunk), kChunk * work,
              [&](int64_t begin, int64_t end) {
                checkRange(module, block, coordinates, begin * kChunk,
                           std::min(end * kChunk, elements), forms);
              });
  return forms;
}

} // namespace nek
