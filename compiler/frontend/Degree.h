// The estimate of an integrand's degree that chooses an `auto` rule.

#ifndef NEKC_FRONTEND_DEGREE_H
#define NEKC_FRONTEND_DEGREE_H

#include "frontend/Context.h"

namespace nekc::frontend {

/// Bounds the degrees of integrand * det J in the collapsed coordinates eta.
/// The bound holds wherever that is a polynomial without the inverse of a
/// varying J; docs/language.md gives the choices made elsewhere.
Triple estimateDegrees(const Context &context, const Discretisation &block,
                       Expr integrand);

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_DEGREE_H
