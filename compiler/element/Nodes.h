// Where Lagrange elements have their nodes, and rules their points.

#ifndef NEKC_ELEMENT_NODES_H
#define NEKC_ELEMENT_NODES_H

#include "element/Element.h"
#include "element/Precise.h"

namespace nekc::precise {

/// The nodes on [-1, 1], ascending and exactly symmetric. `Listed` nodes
/// have none of their own, and take the default ones.
Vector lineNodes(NodeSet set, int degree);

/// The nodes in xi, in the order of the DoFs.
std::vector<Coordinates> cellNodes(const Element &element);

/// `referencePoints` in extended precision.
std::vector<Coordinates> cellPoints(const Rule &rule);

/// The weights of all the points of a rule in a cell.
Vector exactWeights(const Rule &rule);

} // namespace nekc::precise

#endif // NEKC_ELEMENT_NODES_H
