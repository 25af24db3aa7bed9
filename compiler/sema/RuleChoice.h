// Which rule serves an integral that asks only for a degree.

#ifndef NEKC_SEMA_RULECHOICE_H
#define NEKC_SEMA_RULECHOICE_H

#include "sema/Context.h"

namespace nekc::frontend {

/// The Gauss rule for these degrees in eta, or on a simplex a symmetric rule,
/// whichever makes the integrand cheaper to apply.
Rule cheapestRule(const Context &context, Shape shape, Triple degrees,
                  Expr integrand);

} // namespace nekc::frontend

#endif // NEKC_SEMA_RULECHOICE_H
