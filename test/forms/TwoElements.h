// Pairs of elements that share a face.

#ifndef NEKC_TEST_FORMS_TWOELEMENTS_H
#define NEKC_TEST_FORMS_TWOELEMENTS_H

#include "Interpreter.h"

namespace nekc {

/// The affine map to a cell with these vertices, in lattice order.
std::function<Point(const Point &)> affineMap(Shape shape,
                                              std::vector<Point> corners);

/// Skewed cells of blocks 0 and 1 on faces with so many vertices, in each way
/// of laying the one face on the other; none if a shape has no such face. They
/// have no coefficients yet, and the face has the tag `shared`.
std::vector<Mesh> gluings(Shape first, Shape second, size_t vertexCount);

/// Curves the mesh by a quadratic map.
void bend(Mesh &mesh);

} // namespace nekc

#endif // NEKC_TEST_FORMS_TWOELEMENTS_H
