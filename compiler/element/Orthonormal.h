// A basis of an element's space in which its reference mass matrix is the
// identity. Solving with a mass matrix is well conditioned there, whatever the
// element's own basis. The rule must make the mass matrix regular.

#ifndef NEKC_ELEMENT_ORTHONORMAL_H
#define NEKC_ELEMENT_ORTHONORMAL_H

#include "element/Element.h"

namespace nekc {

/// Both chains start from coefficients that have the element's `dofShape`.
struct OrthonormalBasis {
  Chain toDofs;
  Chain toPoints;
};

OrthonormalBasis orthonormalBasis(const Element &element, const Rule &rule);

/// The inverse of the reference cell's mass matrix.
Chain inverseMass(const Element &element, const Rule &rule);

} // namespace nekc

#endif // NEKC_ELEMENT_ORTHONORMAL_H
