// Pairs of elements that share a face.

#include "TwoElements.h"

#include "element/Face.h"

#include "llvm/ADT/Sequence.h"

#include <numeric>

namespace nekc {
namespace {

Point along(Point from, double factor, const Point &a, const Point &b = {}) {
  for (int d : llvm::seq(3))
    from[d] += factor * (a[d] - b[d]);
  return from;
}

double dot(const Point &a, const Point &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Point skewed(const Point &xi) {
  return {0.5 + dot({-1.1, 0.3, 0.2}, xi), 0.2 + dot({0.1, 0.8, -0.3}, xi),
          dot({0.25, 0.15, 0.7}, xi)};
}

/// A point's coordinates along a face's edges from its first vertex, and then
/// its depth below the face.
Point inFaceFrame(Shape shape, int face, const Point &xi) {
  std::vector<Point> corners = vertices(shape);
  const std::vector<int> &own = faces(shape)[face];
  auto fromFirst = [&](const Point &p) {
    return along({}, 1, p, corners[own[0]]);
  };
  Point a = dimension(shape) > 1 ? fromFirst(corners[own[1]]) : Point{0, 1, 0};
  Point b = dimension(shape) > 2 ? fromFirst(corners[own[2]]) : Point{0, 0, 1};
  Point p = fromFirst(xi);
  double gram = dot(a, a) * dot(b, b) - dot(a, b) * dot(a, b);
  return {(dot(p, a) * dot(b, b) - dot(p, b) * dot(a, b)) / gram,
          (dot(p, b) * dot(a, a) - dot(p, a) * dot(a, b)) / gram,
          -dot(p, faceNormal(shape, face))};
}

/// Vertex i of the second cell's face is the first cell's vertex `onto[i]`.
Mesh glue(Shape first, int firstFace, Shape second, int secondFace,
          const std::vector<int> &onto) {
  auto map = [=](const Point &xi) {
    std::vector<Point> corners = vertices(first);
    Point frame = inFaceFrame(second, secondFace, xi);
    Point p =
        along(corners[onto[0]], 0.7 * frame[2], faceNormal(first, firstFace));
    for (int d : llvm::seq(dimension(first) - 1))
      p = along(p, frame[d], corners[onto[d + 1]], corners[onto[0]]);
    return skewed(p);
  };
  Mesh mesh = {{{0, {0, 1, 2, 3, 4, 5, 6, 7}, skewed, {}},
                {1, {8, 9, 10, 11, 12, 13, 14, 15}, map, {}}}};
  for (auto [own, number] : llvm::zip_equal(faces(second)[secondFace], onto))
    mesh.cells[1].vertices[own] = number;
  mesh.tags["shared"] = {onto.begin(), onto.end()};
  return mesh;
}

} // namespace

std::function<Point(const Point &)> affineMap(Shape shape,
                                              std::vector<Point> corners) {
  return [shape, corners = std::move(corners)](const Point &xi) {
    Point x = corners[0];
    for (int d : llvm::seq(dimension(shape)))
      x = along(x, (xi[d] + 1) / 2, corners[neighbourOfOrigin(shape, d)],
                corners[0]);
    return x;
  };
}

std::vector<Mesh> gluings(Shape first, Shape second, size_t vertexCount) {
  std::vector<int> ofFirst = facesWith(first, vertexCount);
  std::vector<int> ofSecond = facesWith(second, vertexCount);
  std::vector<Mesh> meshes;
  if (ofFirst.empty() || ofSecond.empty())
    return meshes;
  std::vector<int> order = {0, 1, 2, 3};
  order.resize(vertexCount);
  do {
    // A quadrilateral's opposite vertices stay opposite.
    if (vertexCount == 4 && order[0] + order[3] != 3)
      continue;
    int firstFace = ofFirst[meshes.size() % ofFirst.size()];
    int secondFace = ofSecond[(meshes.size() + 1) % ofSecond.size()];
    std::vector<int> onto = order;
    for (int &vertex : onto)
      vertex = faces(first)[firstFace][vertex];
    meshes.push_back(glue(first, firstFace, second, secondFace, onto));
  } while (std::ranges::next_permutation(order).found);
  return meshes;
}

void bend(Mesh &mesh) {
  for (MeshCell &cell : mesh.cells)
    cell.map = [straight = cell.map](const Point &xi) {
      Point x = straight(xi);
      return along(x, 0.02,
                   {x[1] * x[1] + x[0] * x[2], x[0] * x[0], x[0] * x[1]});
    };
}

} // namespace nekc
