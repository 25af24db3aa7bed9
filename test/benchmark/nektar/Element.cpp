// Builds an element's vertices, edges and faces without a mesh file.
#include "Element.h"

#include <LocalRegions/HexExp.h>
#include <LocalRegions/PrismExp.h>
#include <LocalRegions/PyrExp.h>
#include <LocalRegions/QuadExp.h>
#include <LocalRegions/TetExp.h>
#include <LocalRegions/TriExp.h>
#include <SpatialDomains/MeshGraph.h>

using namespace peer;

namespace {
struct ReferenceCell {
  std::vector<Point> corners;
  /// Each face as a cycle of corners.
  std::vector<std::vector<int>> faces;
};
} // namespace

static const ReferenceCell &getReferenceCell(lu::ShapeType shape) {
  // clang-format off
  static const std::map<lu::ShapeType, ReferenceCell> cells = {
    {lu::Quad,  {{{-1,-1,0}, {1,-1,0}, {1,1,0}, {-1,1,0}}, {{0,1,2,3}}}},
    {lu::Tri,   {{{-1,-1,0}, {1,-1,0}, {-1,1,0}}, {{0,1,2}}}},
    {lu::Hex,   {{{-1,-1,-1}, {1,-1,-1}, {1,1,-1}, {-1,1,-1},
                  {-1,-1,1}, {1,-1,1}, {1,1,1}, {-1,1,1}},
                 {{0,1,2,3}, {0,1,5,4}, {1,2,6,5},
                  {3,2,6,7}, {0,3,7,4}, {4,5,6,7}}}},
    {lu::Tet,   {{{-1,-1,-1}, {1,-1,-1}, {-1,1,-1}, {-1,-1,1}},
                 {{0,1,2}, {0,1,3}, {1,2,3}, {0,2,3}}}},
    {lu::Prism, {{{-1,-1,-1}, {1,-1,-1}, {1,1,-1}, {-1,1,-1},
                  {-1,-1,1}, {-1,1,1}},
                 {{0,1,2,3}, {0,1,4}, {1,2,5,4}, {3,2,5}, {0,3,5,4}}}},
    {lu::Pyr,   {{{-1,-1,-1}, {1,-1,-1}, {1,1,-1}, {-1,1,-1}, {-1,-1,1}},
                 {{0,1,2,3}, {0,1,4}, {1,2,4}, {3,2,4}, {0,3,4}}}}};
  // clang-format on
  return cells.at(shape);
}

static Point lerp(const Point &a, const Point &b, double t) {
  return {a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1]),
          a[2] + t * (b[2] - a[2])};
}

template <typename To, std::size_t N, typename From>
static std::array<To *, N> toArray(const std::vector<From *> &from) {
  std::array<To *, N> to;
  for (std::size_t i = 0; i < N; ++i)
    to[i] = static_cast<To *>(from[i]);
  return to;
}

template <typename Expansion, typename Geometry>
static lr::ExpansionSharedPtr expand(Geometry *geometry, int degree) {
  const lu::BasisKeyVector keys =
      sd::MeshGraph::DefineBasisKeyFromExpansionType(geometry, sd::eModified,
                                                     degree + 1);
  if constexpr (std::is_base_of_v<sd::Geometry2D, Geometry>)
    return std::make_shared<Expansion>(keys[0], keys[1], geometry);
  else
    return std::make_shared<Expansion>(keys[0], keys[1], keys[2], geometry);
}

template <typename T, typename... Args>
T *Element::make(Args &&...args) {
  auto part = std::make_shared<T>(std::forward<Args>(args)...);
  parts.push_back(part);
  return part.get();
}

Element::Element(lu::ShapeType shape, int degree, bool curved, Map map, int id)
    : dim(lu::ShapeTypeDimMap[shape]), curved(curved), map(std::move(map)),
      corners(getReferenceCell(shape).corners) {
  for (const Point &corner : corners)
    vertices.push_back(makeNode(corner));

  std::vector<sd::Geometry2D *> faces;
  for (const std::vector<int> &cycle : getReferenceCell(shape).faces)
    faces.push_back(makeFace(cycle, dim == 2 ? id : int(faces.size())));

  if (shape == lu::Quad)
    expansion = expand<lr::QuadExp>(faces[0], degree);
  else if (shape == lu::Tri)
    expansion = expand<lr::TriExp>(faces[0], degree);
  else if (shape == lu::Hex)
    expansion = expand<lr::HexExp>(
        make<sd::HexGeom>(id, toArray<sd::QuadGeom, 6>(faces)), degree);
  else if (shape == lu::Tet)
    expansion = expand<lr::TetExp>(
        make<sd::TetGeom>(id, toArray<sd::TriGeom, 4>(faces)), degree);
  else if (shape == lu::Prism)
    expansion = expand<lr::PrismExp>(
        make<sd::PrismGeom>(id, toArray<sd::Geometry2D, 5>(faces)), degree);
  else
    expansion = expand<lr::PyrExp>(
        make<sd::PyrGeom>(id, toArray<sd::Geometry2D, 5>(faces)), degree);
}

sd::PointGeom *Element::makeNode(const Point &xi) {
  const Point x = map(xi);
  return make<sd::PointGeom>(dim, numNodes++, x[0], x[1], x[2]);
}

sd::SegGeom *Element::getOrMakeEdge(int from, int to) {
  if (from > to)
    std::swap(from, to);
  const int id = edges.size();
  sd::SegGeom *&edge = edges[{from, to}];
  if (edge)
    return edge;

  sd::CurveSharedPtr curve;
  if (curved) {
    curve = std::make_shared<sd::Curve>(id, lu::ePolyEvenlySpaced);
    for (double t : {0.0, 0.5, 1.0})
      curve->m_points.push_back(makeNode(lerp(corners[from], corners[to], t)));
  }
  edge = make<sd::SegGeom>(id, dim, std::array{vertices[from], vertices[to]},
                           curve);
  return edge;
}

sd::Geometry2D *Element::makeFace(const std::vector<int> &cycle, int id) {
  std::vector<sd::SegGeom *> sides;
  for (std::size_t i = 0; i < cycle.size(); ++i)
    sides.push_back(getOrMakeEdge(cycle[i], cycle[(i + 1) % cycle.size()]));
  if (cycle.size() == 3)
    return make<sd::TriGeom>(id, toArray<sd::SegGeom, 3>(sides));

  sd::CurveSharedPtr curve;
  if (curved) {
    curve = std::make_shared<sd::Curve>(id, lu::ePolyEvenlySpaced);
    for (double t : {0.0, 0.5, 1.0})
      for (double s : {0.0, 0.5, 1.0})
        curve->m_points.push_back(
            makeNode(lerp(lerp(corners[cycle[0]], corners[cycle[1]], s),
                          lerp(corners[cycle[3]], corners[cycle[2]], s), t)));
  }
  return make<sd::QuadGeom>(id, toArray<sd::SegGeom, 4>(sides), curve);
}
