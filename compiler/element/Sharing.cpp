// What neighbouring cells share: vertices, edges, faces, and the DoFs in them.

#include "element/Sharing.h"

#include "element/Basis.h"
#include "element/Face.h"
#include "element/Memo.h"

#include <algorithm>
#include <numeric>

using namespace nekc;
using namespace nekc::precise;

/// Listed nodes may have lost their last digits on the way through a file.
static constexpr double kTolerance = 1e-10;

static Point operator-(const Point &a, const Point &b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

static double dot(const Point &a, const Point &b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

static Entity intersect(const Entity &a, const Entity &b) {
  Entity common;
  std::ranges::set_intersection(a, b, std::back_inserter(common));
  return common;
}

std::vector<Entity> nekc::edges(Shape shape) {
  std::set<Entity> found;
  for (const Entity &a : faces(shape))
    for (const Entity &b : faces(shape))
      if (Entity common = intersect(a, b); a != b && common.size() == 2)
        found.insert(common);
  return {found.begin(), found.end()};
}

std::vector<Entity> nekc::entities(Shape shape) {
  std::vector<Entity> all(vertices(shape).size());
  for (int vertex = 0; vertex < std::ssize(all); ++vertex)
    all[vertex] = {vertex};
  std::ranges::copy(edges(shape), std::back_inserter(all));
  std::ranges::copy(faces(shape), std::back_inserter(all));
  return all;
}

//===----------------------------------------------------------------------===//
// Turns
//===----------------------------------------------------------------------===//

namespace {

/// The affine map that takes vertex 0 of a solid and its three neighbours where
/// a permutation of the vertices does.
struct Turn {
  Turn(Shape shape, std::span<const int> images) {
    std::vector<Point> corners = vertices(shape);
    origin = corners[images[0]];
    for (int d = 0; d < 3; ++d)
      axes[d] = corners[images[neighbourOfOrigin(shape, d)]] - origin;
  }

  bool isProper() const {
    double determinant = 0;
    for (int d = 0; d < 3; ++d)
      determinant +=
          axes[0][d] * ((axes[1][(d + 1) % 3] * axes[2][(d + 2) % 3]) -
                        (axes[1][(d + 2) % 3] * axes[2][(d + 1) % 3]));
    return determinant > 0;
  }

  /// For each point, the one that it lands on, or else their number.
  std::vector<int> permute(const std::vector<Point> &points) const {
    std::vector<int> result;
    for (const Point &xi : points) {
      Point image = origin;
      for (int d = 0; d < 3; ++d)
        for (int k = 0; k < 3; ++k)
          image[k] += (1 + xi[d]) / 2 * axes[d][k];
      auto found = std::ranges::find_if(points, [&](const Point &other) {
        return dot(other - image, other - image) <= kTolerance * kTolerance;
      });
      result.push_back(static_cast<int>(found - points.begin()));
    }
    return result;
  }

  Point origin;
  std::array<Point, 3> axes;
};

} // namespace

std::vector<std::vector<int>> nekc::turns(const Element &element) {
  if (facesWith(element.shape, 3).empty())
    return {};
  std::vector<Point> corners = vertices(element.shape);
  std::vector<Point> all = nodes(element);
  std::vector<int> images(corners.size());
  std::iota(images.begin(), images.end(), 0);
  std::vector<std::vector<int>> result;
  do {
    Turn turn(element.shape, images);
    if (!turn.isProper() || turn.permute(corners) != images)
      continue;
    std::vector<int> moved = turn.permute(all);
    if (std::ranges::max(moved) < std::ssize(all))
      result.push_back(std::move(moved));
  } while (std::ranges::next_permutation(images).found);
  return result;
}

//===----------------------------------------------------------------------===//
// Where DoFs lie
//===----------------------------------------------------------------------===//

namespace {

struct Dof {
  int number = 0;
  /// Of a Lagrange element.
  Point node = {};
  /// Of a modified mode: the degrees of the factors that vanish at both ends.
  /// These run from the entity's first vertex to its second, and to its third.
  Triple degrees = {};
};

using DofsByEntity = std::map<Entity, std::vector<Dof>>;

/// The smallest entity that all of some faces have in common.
class Meet {
public:
  void add(const Entity &face) {
    entity = entity.empty() ? face : intersect(entity, face);
  }

  /// Empty for the cell's interior.
  Entity entity;
};

} // namespace

static DofsByEntity locateNodes(const Element &element) {
  Shape shape = element.shape;
  std::vector<Point> corners = vertices(shape), all = nodes(element);
  std::vector<Meet> meets(all.size());
  for (int face = 0; face < std::ssize(faces(shape)); ++face) {
    const Entity &own = faces(shape)[face];
    Point normal = faceNormal(shape, face);
    for (size_t dof = 0; dof < all.size(); ++dof)
      if (std::abs(dot(all[dof] - corners[own[0]], normal)) <= kTolerance)
        meets[dof].add(own);
  }
  DofsByEntity result;
  for (int dof = 0; dof < std::ssize(all); ++dof)
    result[meets[dof].entity].push_back({.number = dof, .node = all[dof]});
  return result;
}

/// A face is where one eta is -1 or 1. This gives its direction and that value.
static std::pair<int, Real> sideOfCube(Shape shape, const Entity &face) {
  std::vector<Point> corners = vertices(shape);
  Coordinates middle = {};
  for (int vertex : face)
    for (int d = 0; d < 3; ++d)
      middle[d] += corners[vertex][d] / Real(face.size());
  Coordinates eta = toCollapsed(shape, middle);
  const Real *side =
      std::ranges::max_element(eta, {}, [](Real x) { return std::abs(x); });
  return {static_cast<int>(side - eta.data()), std::round(*side)};
}

static DofsByEntity locateModes(const Element &element) {
  ProductBasis basis(element);
  auto factor = [&](size_t dof, int d) -> const Factor & {
    return basis.factors[d][basis.modes[dof][d]];
  };
  std::vector<Meet> meets(basis.modes.size());
  for (const Entity &face : faces(element.shape)) {
    auto [d, side] = sideOfCube(element.shape, face);
    for (size_t dof = 0; dof < meets.size(); ++dof)
      if ((side < 0 ? factor(dof, d).highPower : factor(dof, d).lowPower) == 0)
        meets[dof].add(face);
  }
  DofsByEntity result;
  for (int number = 0; number < std::ssize(meets); ++number) {
    Dof dof = {.number = number};
    for (int d = 0, found = 0; d < dimension(element.shape); ++d)
      if (const Factor &f = factor(number, d); f.lowPower && f.highPower)
        dof.degrees[found++] = f.degree();
    result[meets[number].entity].push_back(dof);
  }
  return result;
}

static std::span<const Dof> dofsInside(const Element &element, Entity entity) {
  static Memo<Element, DofsByEntity> memo;
  const DofsByEntity &all = memo.get(element, [&] {
    return element.family == Family::Modified ? locateModes(element)
                                              : locateNodes(element);
  });
  std::ranges::sort(entity);
  auto found = all.find(entity);
  return found == all.end() ? std::span<const Dof>() : found->second;
}

std::optional<std::string> nekc::whyDiscontinuous(const Element &element) {
  if (element.family == Family::Modified)
    return std::nullopt;
  if (element.family != Family::Lagrange)
    return "its DoFs belong to whole elements";
  Element standard = {element.shape, element.family, element.degrees};
  for (const Entity &entity : entities(element.shape)) {
    size_t count = dofsInside(element, entity).size();
    if (entity.size() == 1 && count != 1)
      return "it has no node at some vertex";
    if (count != dofsInside(standard, entity).size())
      return "its nodes on some edge or face do not determine it there";
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Layouts
//===----------------------------------------------------------------------===//

double Layouts::snap(double value) {
  auto near = known.lower_bound(value - kTolerance);
  if (near != known.end() && *near <= value + kTolerance)
    return *near;
  known.insert(value);
  return value;
}

SharedDofs Layouts::find(const Element &element, const Entity &entity) {
  std::vector<Point> corners = vertices(element.shape);
  size_t size = entity.size();
  // Where the entity's i-th lowest vertex is in the given order.
  std::array<int, 4> place = {0, 1, 2, 3};
  std::ranges::sort(std::span(place).first(size), {},
                    [&](int i) { return entity[i]; });

  // A node is known by its offset from the first vertex, along two edges.
  auto labelNode = [&](const Dof &dof) -> std::pair<Label, int> {
    const Point &origin = corners[entity[0]];
    Point offset = dof.node - origin;
    Point a = size > 1 ? corners[entity[1]] - origin : Point{};
    Point b = size > 2 ? corners[entity[2]] - origin : Point{};
    double aa = size > 1 ? dot(a, a) : 1, bb = size > 2 ? dot(b, b) : 1;
    double ab = dot(a, b), gram = (aa * bb) - (ab * ab);
    return {{0, snap(((dot(offset, b) * aa) - (dot(offset, a) * ab)) / gram),
             snap(((dot(offset, a) * bb) - (dot(offset, b) * ab)) / gram), 0},
            1};
  };
  // A mode is known by its degrees, and by the vertex where a triangle
  // collapses. A factor that runs backwards has the parity of its degree.
  auto labelMode = [&](const Dof &dof) -> std::pair<Label, int> {
    int p = dof.degrees[0], q = dof.degrees[1];
    int flips = (place[1] < place[0] ? p : 0) +
                (size == 4 && place[2] < place[0] ? q : 0);
    if (size == 4 && (place[0] ^ place[1]) == 2)
      std::swap(p, q);
    return {{1, double(q), double(p), size == 3 ? place[2] : 0.0},
            flips % 2 ? -1 : 1};
  };

  std::map<Label, std::pair<int, int>> sorted;
  for (const Dof &dof : dofsInside(element, entity)) {
    auto [label, sign] =
        element.family == Family::Modified ? labelMode(dof) : labelNode(dof);
    // Every family's DoF at a vertex is the value there.
    sorted[size > 1 ? label : Label{}] = {dof.number, sign};
  }

  SharedDofs result;
  std::vector<Label> labels;
  for (const auto &[label, dof] : sorted) {
    labels.push_back(label);
    result.dofs.push_back(dof.first);
    result.signs.push_back(dof.second);
  }
  std::vector<int> rim;
  if (size > 2)
    for (const Entity &side : faces(size == 3 ? Shape::Tri : Shape::Quad))
      rim.push_back(find(element, {entity[side[0]], entity[side[1]]}).layout);
  int fresh = static_cast<int>(numbers.size());
  result.layout = numbers.try_emplace({rim, labels}, fresh).first->second;
  return result;
}
