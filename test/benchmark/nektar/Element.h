// One Nektar++ element, made from a map of its reference cell.
#ifndef NEKC_TEST_BENCHMARK_NEKTAR_ELEMENT_H
#define NEKC_TEST_BENCHMARK_NEKTAR_ELEMENT_H

#include <LocalRegions/Expansion.h>
#include <SpatialDomains/Geometry2D.h>
#include <SpatialDomains/SegGeom.h>

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace peer {

namespace lu = Nektar::LibUtilities;
namespace sd = Nektar::SpatialDomains;
namespace lr = Nektar::LocalRegions;

using Point = std::array<double, 3>;

class Element {
public:
  using Map = std::function<Point(const Point &)>;

  /// With `curved`, each edge gets a midpoint and each quadrilateral a centre.
  /// The expansion is in the modified basis, with Nektar++'s default rule.
  Element(lu::ShapeType shape, int degree, bool curved, Map map, int id);

  const lr::ExpansionSharedPtr &getExpansion() const { return expansion; }

private:
  template <typename T, typename... Args>
  T *make(Args &&...args);
  sd::PointGeom *makeNode(const Point &xi);
  sd::SegGeom *getOrMakeEdge(int from, int to);
  sd::Geometry2D *makeFace(const std::vector<int> &cycle, int id);

  int dim;
  bool curved;
  Map map;
  std::vector<Point> corners;
  /// Nektar++'s geometry objects hold raw pointers to their parts.
  std::vector<std::shared_ptr<void>> parts;
  int numNodes = 0;
  std::vector<sd::PointGeom *> vertices;
  std::map<std::pair<int, int>, sd::SegGeom *> edges;
  lr::ExpansionSharedPtr expansion;
};

} // namespace peer

#endif // NEKC_TEST_BENCHMARK_NEKTAR_ELEMENT_H
