// The order in which Gmsh lists the nodes of complete Lagrange elements.

#ifndef NEKC_ELEMENT_GMSH_H
#define NEKC_ELEMENT_GMSH_H

#include "element/Cell.h"

namespace nekc {

/// For each of Gmsh's nodes, its position in the cell's `lattice`.
std::vector<int> gmshOrder(Shape shape, int degree);

} // namespace nekc

#endif // NEKC_ELEMENT_GMSH_H
