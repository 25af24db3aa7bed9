// What neighbouring cells share: vertices, edges, faces, and the DoFs in them.

#ifndef NEKC_ELEMENT_SHARING_H
#define NEKC_ELEMENT_SHARING_H

#include "element/Element.h"

#include <set>

namespace nekc {

/// A vertex, edge or face of a cell, as its vertices.
using Entity = std::vector<int>;

/// Those of a cell in three dimensions; in two, edges are faces.
std::vector<Entity> edges(Shape shape);

/// The vertices, the edges and the faces, each with ascending vertices.
std::vector<Entity> entities(Shape shape);

/// The rotations of a cell with triangular faces that map a Lagrange element's
/// nodes to each other, the identity first. Node i moves from `turn[i]`.
std::vector<std::vector<int>> turns(const Element &element);

/// Why no numbering makes the element's functions continuous, in a user's
/// words.
std::optional<std::string> whyDiscontinuous(const Element &element);

/// The DoFs inside an entity, as a neighbour must find them too.
struct SharedDofs {
  /// Where this is equal for two cells, their DoFs match one by one: each times
  /// its sign gives the same function on the entity. So do those of its edges.
  int layout = 0;
  std::vector<int> dofs;
  std::vector<int> signs;
};

/// Numbers the layouts that it meets. Elements must not be discontinuous.
class Layouts {
public:
  /// The entity's vertices may be in any lattice order, as both sides see them.
  SharedDofs find(const Element &element, const Entity &entity);

private:
  /// What a DoF is, to one who sees only the entity.
  using Label = std::array<double, 4>;

  /// The first number met that differs from this one only by rounding.
  double snap(double value);

  std::set<double> known;
  /// By the layouts of the edges, and the labels.
  std::map<std::pair<std::vector<int>, std::vector<Label>>, int> numbers;
};

} // namespace nekc

#endif // NEKC_ELEMENT_SHARING_H
