// Tabulated rules with few points on triangles and tetrahedra.

#include "element/SimplexRules.h"

#include <algorithm>

using namespace nekc;
using namespace nekc::precise;

namespace {

/// Which permutations of the vertices map a rule to itself. `Rotation` turns a
/// tetrahedron about vertex 0.
enum class Symmetry : uint8_t { None, Rotation, Full };

/// A point and its images.
struct Orbit {
  /// Of each point, as a share of the cell's volume.
  Real weight = 0;
  /// The barycentric coordinates of the vertices after vertex 0.
  Coordinates at = {};
};

} // namespace

/// In barycentric coordinates, without repeats.
static std::vector<Vector> imagesOf(Vector point, Symmetry symmetry) {
  std::vector<Vector> images;
  if (symmetry == Symmetry::Full) {
    std::ranges::sort(point);
    do
      images.push_back(point);
    while (std::ranges::next_permutation(point).found);
    return images;
  }
  do {
    images.push_back(point);
    std::rotate(point.begin() + 1, point.begin() + 2, point.end());
  } while (symmetry == Symmetry::Rotation && point != images[0]);
  return images;
}

static Vector barycentric(std::span<const Real> others) {
  Real first = 1;
  for (Real other : others)
    first -= other;
  // Coordinates that are meant to be equal must have equal bits.
  for (Real other : others)
    if (difference(first, other) == 0)
      first = other;
  Vector point = {first};
  point.insert(point.end(), others.begin(), others.end());
  return point;
}

static SimplexRule expand(Shape shape, int degree, Symmetry symmetry,
                          std::initializer_list<Orbit> orbits) {
  int dim = dimension(shape);
  Real volume = shape == Shape::Tri ? 2 : 4.0L / 3;
  SimplexRule rule = {shape, degree};
  for (const auto &[weight, at] : orbits) {
    for (const Vector &image :
         imagesOf(barycentric(std::span(at).first(dim)), symmetry)) {
      Coordinates &xi = rule.points.emplace_back();
      for (int d = 0; d < dim; ++d)
        xi[d] = (2 * image[d + 1]) - 1;
      rule.weights.push_back(volume * weight);
    }
  }
  return rule;
}

std::span<const SimplexRule> precise::simplexRules() {
  static const std::vector<SimplexRule> kRules = {
#include "element/SimplexRules.inc"
  };
  return kRules;
}

const SimplexRule *precise::findSimplexRule(Shape shape, int pointCount) {
  for (const SimplexRule &rule : simplexRules())
    if (rule.shape == shape && std::ssize(rule.points) == pointCount)
      return &rule;
  return nullptr;
}
