// From an element's product basis to its own.

#ifndef NEKC_ELEMENT_LAGRANGE_H
#define NEKC_ELEMENT_LAGRANGE_H

#include "element/Element.h"
#include "element/Precise.h"

namespace nekc::precise {

/// Whether the element's DoFs differ from its product basis' coefficients.
inline bool needsVandermonde(const Element &element) {
  return element.family == Family::Lagrange && !isTensor(element.shape);
}

/// Modes by nodes, for a Lagrange triangle, tetrahedron or pyramid.
const Matrix &inverseVandermonde(const Element &element);

/// `tabulate` in extended precision.
Matrix tabulateDofs(const Element &element, std::span<const Coordinates> points,
                    int direction = kValue);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_LAGRANGE_H
