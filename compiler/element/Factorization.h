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
/// Other indices are 0.
std::vector<Triple> columnModes(const ModeSet &modes, int direction);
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
/// Lagrange elements with flat DoFs another basis of the same space.
/// For `Points` it is that of the segment, square or cube.
ModeSet productModes(const Element &element);

/// From an element's DoFs to the coefficients of its product basis; empty where
/// they are the same. On tensor cells the result is an array.
Chain toProductModes(const Element &element);

/// The factors of the product basis in one direction at the rule's points, or
/// their derivatives in eta.
Table factorTable(const Element &element, const Rule &rule, int direction,
                  bool differentiated = false);

/// From the DoFs to the values or a derivative at the points of any rule. The
/// chain is never empty, starts from `dofShape` and ends in `pointShape`.
/// Between arrays on a tensor cell it is one sweep along each axis: the one
/// across the rule's face, if it has one, and then the first direction first.
Chain toPoints(const Evaluation &evaluation, const Rule &rule);

/// The same map as one table, points by DoFs.
Table tabulate(const Evaluation &evaluation, const Rule &rule);

/// For array DoFs on a tensor cell under a product rule, or on a face: one
/// sweep along each axis, first direction first, from pairs of DoFs to the
/// points. In each direction the pair of test DoF i and trial DoF j has the
/// index i * (trial DoFs) + j, and the entry test(q, i) * trial(q, j).
std::optional<Chain> pairChain(const Evaluation &test, const Evaluation &trial,
                               const Rule &rule);

/// For two evaluations in one element: chains from `dofShape` to `pointShape`,
/// at least one, whose sum has the entries a(q, i) * b(q, i). They are one
/// dense sweep where the DoFs are not products, or where that is cheaper.
std::vector<Chain> diagonalChains(const Evaluation &a, const Evaluation &b,
                                  const Rule &rule);

} // namespace nekc

#endif // NEKC_ELEMENT_FACTORIZATION_H
