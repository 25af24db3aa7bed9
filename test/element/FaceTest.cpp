// Faces and their rules, against the divergence theorem and their symmetries.

#include "Support.h"

#include "element/Face.h"

#include <algorithm>
#include <cmath>

using namespace nekc;

static constexpr Shape kCells[] = {Shape::Seg, Shape::Quad, Shape::Tri,
                                   Shape::Hex, Shape::Tet,  Shape::Prism,
                                   Shape::Pyr};

/// Of (offset + a . xi)^power, for a direction a that is no axis.
static double integral(const Rule &rule, int power) {
  std::vector<double> weights = pointWeights(rule);
  double sum = 0;
  for (size_t index = 0; const Point &xi : referencePoints(rule))
    sum += weights[index++] *
           std::pow(0.4 + (0.3 * xi[0]) - (0.2 * xi[1]) + (0.5 * xi[2]), power);
  return sum;
}

TEST(Face, RulesAndNormalsObeyTheDivergenceTheorem) {
  constexpr Point kSlopes = {0.3, -0.2, 0.5};
  for (Shape shape : kCells)
    for (int degree : {1, 2, 5, 8, 23})
      for (PointFamily family : {PointFamily::Gauss, PointFamily::Lobatto})
        for (int d = 0; d < dimension(shape); ++d) {
          double flux = 0;
          for (int face = 0; face < std::ssize(faces(shape)); ++face)
            flux += faceNormal(shape, face)[d] *
                    integral(faceRule(shape, face, degree, family), degree);
          double inside =
              degree * kSlopes[d] *
              integral(gaussRule(shape, {degree, degree, degree}), degree - 1);
          EXPECT_NEAR(flux, inside,
                      1e-13 * std::max(1.0, std::abs(inside)) * degree)
              << name(shape) << ", degree " << degree;
        }
}

static bool hasImage(const Table &points, int point,
                     const std::vector<int> &turn) {
  for (int other = 0; other < points.rows; ++other)
    if (std::ranges::all_of(progression(0, points.columns), [&](int vertex) {
          return std::abs(points(other, vertex) - points(point, turn[vertex])) <
                 1e-14;
        }))
      return true;
  return false;
}

TEST(Face, PointsAreTheSameFromEitherSide) {
  // Two that generate the symmetries of a triangle, and of a square.
  const std::vector<std::vector<int>> turns = {
      {1, 2, 0}, {1, 0, 2}, {1, 0, 3, 2}, {0, 2, 1, 3}};
  for (const std::vector<int> &turn : turns)
    for (int degree = 0; degree <= 23; ++degree) {
      Table points = vertexWeights(faceRule(
          Shape::Prism, facesWith(Shape::Prism, turn.size())[0], degree));
      for (int point = 0; point < points.rows; ++point)
        ASSERT_TRUE(hasImage(points, point, turn)) << "degree " << degree;
    }
}
