// Derivatives at the points where abs, sign, min, max, roots and powers have
// none.
//
// There a derivative is the mean of its limits along a line through the point,
// from the two sides, less any part that diverges. So a smooth function has its
// true derivatives however it is spelled: max(w, 0) + min(w, 0) has slope 1 and
// norm(g)^2 / 2 the identity for its Hessian, while abs has slope 0.
//
// The limit is taken once, of the last derivative. A limit that was taken of an
// earlier one would be a constant, with nothing left to differentiate.

#ifndef NEKC_ALGEBRA_KINKS_H
#define NEKC_ALGEBRA_KINKS_H

#include "algebra/Fingerprint.h"

namespace nekc::algebra {

/// The roots, ready to be differentiated in the leaves that `moves` accepts.
/// Those that reach a kink get a `Moving` for each differentiation.
std::vector<Expr> markMoving(Graph &graph, llvm::ArrayRef<Expr> roots,
                             llvm::function_ref<bool(unsigned)> moves);

/// The root without `Moving`, `BySign` and `OffPole`, and with its limits at
/// the kinks. `slopeOf` gives the line's direction, which should be generic.
/// `mayVisit` is told of the work, and gives up by returning false.
std::optional<Expr> resolveKinks(Graph &graph, Fingerprints &fingerprints,
                                 Expr root,
                                 llvm::function_ref<double(unsigned)> slopeOf,
                                 llvm::function_ref<bool(size_t)> mayVisit);

} // namespace nekc::algebra

#endif // NEKC_ALGEBRA_KINKS_H
