// Which rule serves an integral that asks only for a degree.

#ifndef NEKC_FRONTEND_RULECHOICE_H
#define NEKC_FRONTEND_RULECHOICE_H

#include "frontend/Context.h"

namespace nekc::frontend {

/// The Gauss rule for these degrees in eta, or on a simplex a symmetric rule,
/// whichever makes the integrand cheaper to apply.
Rule cheapestRule(const Context &context, Shape shape, Triple degrees,
                  Expr integrand);

} // namespace nekc::frontend

#endif // NEKC_FRONTEND_RULECHOICE_H
