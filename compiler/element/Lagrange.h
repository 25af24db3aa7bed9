// From an element's product basis to its own.

#ifndef NEKC_ELEMENT_LAGRANGE_H
#define NEKC_ELEMENT_LAGRANGE_H

#include "element/Element.h"
#include "element/Precise.h"

namespace nekc::precise {

/// Whether the element's DoFs differ from its product basis' coefficients, by
/// more than their order.
inline bool needsVandermonde(const Element &element) {
  return element.family == Family::Lagrange &&
         (!isTensor(element.shape) || element.nodes == NodeSet::Listed);
}

/// Whether the element's nodes are not listed in lattice order.
inline bool hasOwnOrder(const Element &element) {
  return element.nodes == NodeSet::Gmsh || element.nodes == NodeSet::Listed;
}

/// The same element with `Gmsh` nodes put in lattice order.
inline Element inLatticeOrder(Element element) {
  if (element.nodes == NodeSet::Gmsh)
    element.nodes = NodeSet::Equispaced;
  return element;
}

/// Modes by nodes, for a Lagrange triangle, tetrahedron or pyramid, or `Listed`
/// nodes. Those need not be unisolvent: entries are then huge or not finite.
const Matrix &inverseVandermonde(const Element &element);

/// `tabulate` in extended precision.
Matrix tabulateDofs(const Element &element, std::span<const Coordinates> points,
                    int direction = kValue);

/// The same at the points of a rule, where a derivative may be collocated.
Matrix denseTable(const Evaluation &evaluation, const Rule &rule);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_LAGRANGE_H
