// The faces of the reference cells, and rules on them.
//
// Two neighbours must find the same points on the face that they share, however
// it is turned. So a rule on a face is symmetric, and `counts[0]` is its one
// number: the points in each direction, or of a `Symmetric` rule in all. On a
// triangle, `Gauss` is the collapsed rule from each vertex in turn. Weights are
// those of the face's own reference cell, and a point's is 1.

#ifndef NEKC_ELEMENT_FACE_H
#define NEKC_ELEMENT_FACE_H

#include "element/Quadrature.h"

namespace nekc {

/// The vertices of each face, ascending, which is its own lattice order.
const std::vector<std::vector<int>> &faces(Shape shape);

/// The faces with so many vertices.
std::vector<int> facesWith(Shape shape, size_t vertexCount);

/// Points outward. Its length is the face's measure in the cell over that of
/// its own reference cell, so that n ds = det J J^-T normal, up to det's sign.
Point faceNormal(Shape shape, int face);

/// The rule with the fewest points that is exact to a degree: in each
/// direction, or on a triangle in total. `family` is `Gauss` or `Lobatto`, and
/// a triangle does not heed it.
Rule faceRule(Shape shape, int face, int degree,
              PointFamily family = PointFamily::Gauss);

/// Points by the face's vertices: each point as a mean of those.
Table vertexWeights(const Rule &rule);

} // namespace nekc

#endif // NEKC_ELEMENT_FACE_H
