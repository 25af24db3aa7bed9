// Where Lagrange elements have their nodes.

#ifndef NEKC_ELEMENT_NODES_H
#define NEKC_ELEMENT_NODES_H

#include "element/Element.h"
#include "element/Precise.h"

namespace nekc::precise {

/// The nodes on [-1, 1], ascending and exactly symmetric.
Vector lineNodes(NodeSet set, int degree);

/// The nodes in xi, in lattice order.
std::vector<Coordinates> cellNodes(const Element &element);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_NODES_H
