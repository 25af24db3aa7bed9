// The faces of the reference cells, and rules on them.

#include "element/FacePoints.h"

#include "element/Collapse.h"
#include "element/Nodes.h"

#include <algorithm>
#include <utility>

using namespace nekc;
using namespace nekc::precise;

const std::vector<std::vector<int>> &nekc::faces(Shape shape) {
  // By shape. Opposite faces follow each other.
  static const std::array<std::vector<std::vector<int>>, 7> kFaces = {{
      {{0}, {1}},
      {{0, 2}, {1, 3}, {0, 1}, {2, 3}},
      {{0, 2}, {0, 1}, {1, 2}},
      {{0, 2, 4, 6},
       {1, 3, 5, 7},
       {0, 1, 4, 5},
       {2, 3, 6, 7},
       {0, 1, 2, 3},
       {4, 5, 6, 7}},
      {{0, 2, 3}, {0, 1, 3}, {0, 1, 2}, {1, 2, 3}},
      {{0, 2, 4, 5}, {1, 3, 4, 5}, {0, 1, 4}, {2, 3, 5}, {0, 1, 2, 3}},
      {{0, 2, 4}, {1, 3, 4}, {0, 1, 4}, {2, 3, 4}, {0, 1, 2, 3}},
  }};
  return kFaces[static_cast<size_t>(shape)];
}

std::vector<int> nekc::facesWith(Shape shape, size_t vertexCount) {
  std::vector<int> found;
  for (int face = 0; face < std::ssize(faces(shape)); ++face)
    if (faces(shape)[face].size() == vertexCount)
      found.push_back(face);
  return found;
}

Point nekc::faceNormal(Shape shape, int face) {
  std::vector<Point> corners = vertices(shape);
  const std::vector<int> &own = faces(shape)[face];
  auto halfEdge = [&](int vertex) {
    Point edge = {};
    for (int d = 0; d < 3; ++d)
      edge[d] = (corners[vertex][d] - corners[own[0]][d]) / 2;
    return edge;
  };
  // The cell's missing directions stand in for the face's missing tangents.
  int dim = dimension(shape);
  Point a = dim > 1 ? halfEdge(own[1]) : Point{0, 1, 0};
  Point b = dim > 2 ? halfEdge(own[2]) : Point{0, 0, 1};
  Point normal = {};
  for (int d = 0; d < 3; ++d)
    normal[d] =
        (a[(d + 1) % 3] * b[(d + 2) % 3]) - (a[(d + 2) % 3] * b[(d + 1) % 3]);

  double inward = 0;
  for (int vertex = 0; vertex < std::ssize(corners); ++vertex)
    for (int d = 0; d < 3; ++d)
      inward += normal[d] * halfEdge(vertex)[d];
  for (double &entry : normal)
    entry = (inward > 0 ? -entry : entry) + 0.0;
  return normal;
}

static size_t vertexCount(const Rule &rule) {
  return faces(rule.shape)[rule.face.value()].size();
}

/// The rule on the face's own reference cell. A point has a segment's midpoint.
static Rule ownRule(const Rule &rule) {
  int count = rule.counts[0];
  if (vertexCount(rule) <= 2)
    return {Shape::Seg, rule.family, {count, 0, 0}};
  return {vertexCount(rule) == 3 ? Shape::Tri : Shape::Quad,
          rule.family,
          {count, rule.family == PointFamily::Symmetric ? 0 : count, 0}};
}

/// How often the own rule is turned to make it symmetric.
static int turnsOf(const Rule &rule) {
  return vertexCount(rule) == 3 && rule.family == PointFamily::Gauss ? 3 : 1;
}

Rule nekc::faceRule(Shape shape, int face, int degree, PointFamily family) {
  Rule rule = {shape, PointFamily::Gauss, {1, 0, 0}};
  rule.face = face;
  if (vertexCount(rule) == 1)
    return rule;
  rule.counts[0] = (std::max(degree, 0) / 2) + 1;
  if (vertexCount(rule) == 3) {
    if (std::optional<Rule> symmetric = symmetricRule(Shape::Tri, degree)) {
      rule.family = PointFamily::Symmetric;
      rule.counts = symmetric->counts;
    }
  } else if (family == PointFamily::Lobatto) {
    rule.family = family;
    ++rule.counts[0];
  }
  return rule;
}

std::optional<std::string> precise::whyInvalidOnFace(const Rule &rule) {
  if (rule.face < 0 || rule.face >= std::ssize(faces(rule.shape)))
    return "a `" + std::string(name(rule.shape)) + "` has faces 0 to " +
           std::to_string(faces(rule.shape).size() - 1);
  if (rule.family == PointFamily::Nodes ||
      (vertexCount(rule) == 3 && rule.family == PointFamily::Lobatto))
    return "the points on a face must be symmetric";
  if (vertexCount(rule) == 1 && rule.counts[0] != 1)
    return "the end of a segment is one point";
  return whyInvalid(ownRule(rule));
}

std::vector<int> precise::facePointShape(const Rule &rule) {
  if (!isTensor(rule.shape))
    return {turnsOf(rule) * pointCount(ownRule(rule))};
  Triple extents = {};
  for (int d = 0; d < dimension(rule.shape); ++d)
    extents[d] = static_cast<int>(faceGridLine(rule, d).size());
  return arrayShape(rule.shape, extents);
}

Vector precise::faceGridLine(const Rule &rule, int direction) {
  double side = faceNormal(rule.shape, rule.face.value())[direction];
  return side != 0 ? Vector{side} : lineRule(ownRule(rule), 0).points;
}

/// For each point, the weights of the face's vertices.
static std::vector<Vector> meansOf(const Rule &rule) {
  std::vector<Vector> means;
  for (int turn = 0; turn < turnsOf(rule); ++turn)
    for (const Coordinates &xi : cellPoints(ownRule(rule))) {
      Real s = (1 + xi[0]) / 2, t = (1 + xi[1]) / 2;
      std::array<Vector, 4> byCount = {
          {{1},
           {1 - s, s},
           {1 - s - t, s, t},
           {(1 - s) * (1 - t), s * (1 - t), (1 - s) * t, s * t}}};
      Vector &mean = means.emplace_back(byCount[vertexCount(rule) - 1]);
      std::rotate(mean.begin(), mean.begin() + turn, mean.end());
    }
  return means;
}

Table nekc::vertexWeights(const Rule &rule) {
  Table table(pointCount(rule), static_cast<int>(vertexCount(rule)));
  auto next = table.values.begin();
  for (const Vector &mean : meansOf(rule))
    next = std::ranges::copy(mean, next).out;
  return table;
}

std::vector<Coordinates> precise::facePoints(const Rule &rule) {
  std::vector<Point> corners = vertices(rule.shape);
  const std::vector<int> &own = faces(rule.shape)[rule.face.value()];
  std::vector<Coordinates> points;
  for (const Vector &mean : meansOf(rule)) {
    Coordinates &xi = points.emplace_back();
    for (int d = 0; d < 3; ++d) {
      // From one vertex, so that what is constant on the face stays exact.
      xi[d] = corners[own[0]][d];
      for (size_t vertex = 1; vertex < own.size(); ++vertex)
        xi[d] += mean[vertex] * (corners[own[vertex]][d] - corners[own[0]][d]);
    }
  }
  return points;
}

std::vector<double> precise::faceWeights(const Rule &rule) {
  if (vertexCount(rule) == 1)
    return {1};
  std::vector<double> weights;
  for (int turn = 0; turn < turnsOf(rule); ++turn)
    for (double weight : pointWeights(ownRule(rule)))
      weights.push_back(weight / turnsOf(rule));
  return weights;
}
