// Where the arguments of roots and powers vanish.

#ifndef NEKC_ALGEBRA_CENTRES_H
#define NEKC_ALGEBRA_CENTRES_H

#include "algebra/Graph.h"

#include <set>

namespace nekc::algebra {

/// Values that are zero together, such as the components under a norm.
using Centre = std::set<Expr>;

/// The centre of each pole in an expression, and last that of all its roots and
/// powers at once. Each costs code, so only those are sought that floating
/// point meets exactly: zeros of what is linear in the moving leaves.
std::vector<Centre> centresOf(Graph &graph, Expr root);

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_CENTRES_H
