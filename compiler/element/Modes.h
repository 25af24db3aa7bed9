// Orthonormal modes in place of quadrature points.
//
// A rule with n points has n functions that are orthonormal under its weights.
// In that basis the rule's inner product is a plain sum, whether or not the
// rule is exact, and hierarchical bases have few nonzero coefficients.

#ifndef NEKC_ELEMENT_MODES_H
#define NEKC_ELEMENT_MODES_H

#include "element/Element.h"

namespace nekc {

/// Whether `toOrthonormalModes` serves this evaluation under this rule. It
/// serves no faces, `Nodes` or `Points`, and `Gmsh` and `Listed` nodes only on
/// triangles, tetrahedra and pyramids.
bool canUseModes(const Rule &rule, const Evaluation &evaluation);

/// One chain per evaluation, from DoFs to coefficients, all with one result
/// shape, such that for any two of them
///   sum_q w_q f(q) g(q) = sum_i chain_f(f)_i chain_g(g)_i.
/// Modes on which all vanish are left out. Chains that can share their first
/// sweeps have equal ones. On tensor cells a chain starts with one sweep per
/// direction, first direction first. `uses` says how often each chain is
/// applied, if not once.
const std::vector<Chain> &
toOrthonormalModes(const Rule &rule, std::span<const Evaluation> evaluations,
                   const std::vector<int> &uses = {});

} // namespace nekc

#endif // NEKC_ELEMENT_MODES_H
