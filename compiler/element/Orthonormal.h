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

/// Whether the mass matrix in the element's own basis costs f32 its digits.
bool isIllConditioned(const Element &element);

/// A well-conditioned element with the same space. A modified pyramid has none.
std::optional<Element> wellConditioned(const Element &element);

/// From the DoFs of one element to those of another with the same space.
Chain changeOfBasis(const Element &from, const Element &to);

/// For flat DoFs: the functions of `orthonormalBasis(element, massRule)`, or
/// their derivatives, at the points of another rule.
Chain orthonormalToPoints(const Evaluation &evaluation, const Rule &massRule,
                          const Rule &rule);

} // namespace nekc

#endif // NEKC_ELEMENT_ORTHONORMAL_H
