// Sum factorisation: evaluating an expansion one direction at a time.

#ifndef NEKC_ELEMENT_FACTORIZATION_H
#define NEKC_ELEMENT_FACTORIZATION_H

#include "element/Element.h"

namespace nekc {

/// The index set of a product basis. On tensor cells coefficients form an array
/// with the first direction fastest. On the others they are a flat list in
/// Nektar++'s order.
struct ModeSet {
  Shape shape = Shape::Seg;
  /// Degree plus one.
  Triple extents = {};
  /// Whether the modes at collapsed vertices and edges replace a factor by 1,
  /// as those of the modified basis do.
  bool joinsCollapsedModes = false;
};

int modeCount(const ModeSet &modes);

/// The indices (p, q, r) of the modes, in order.
std::vector<Triple> modeIndices(const ModeSet &modes);

/// The columns of the table of one direction: one per index p, pair (p, q) or
/// triple (p, q, r) that its factor depends on, in the order of the modes.
int tableColumns(const ModeSet &modes, int direction);

/// One step of an evaluation: where the table of `direction` is applied.
struct Stage {
  int direction = 0;
  Lines lines;
};

/// The steps from coefficients to an array of point values, first direction
/// fastest. They hold for any tables, and so for differentiated ones.
std::vector<Stage> stages(const ModeSet &modes, Triple pointCounts);

/// The product basis in which an element is evaluated: its own, or for
/// Lagrange elements on collapsed cells another basis of the same space.
/// For `Points` it is that of the segment, square or cube.
ModeSet productModes(const Element &element);

/// From an element's DoFs to the coefficients of its product basis; empty where
/// they are the same.
Chain toProductModes(const Element &element);

/// The factors of the product basis in one direction at the rule's points, or
/// their derivatives in eta.
Table factorTable(const Element &element, const Rule &rule, int direction,
                  bool differentiated = false);

/// From the DoFs of one Lagrange element to its values at the nodes of another
/// on the same cell. Input and result are arrays on tensor cells, else flat.
Chain toNodes(const Element &from, const Element &to);

} // namespace nekc

#endif // NEKC_ELEMENT_FACTORIZATION_H
