// Says how good a solution is.

#ifndef NEKC_EXAMPLES_CHECKS_H
#define NEKC_EXAMPLES_CHECKS_H

#include "Context.h"
#include "Report.h"

namespace example {

/// Prints the solution's size, and the root of the operator `squared_error`.
template <class Real>
void reportError(Context &context, const std::valarray<Real> &u) {
  reportCount("DoFs", u.size());
  report("L2 error", std::sqrt(context.integrate("squared_error", u)));
}

/// Prints the relative change of each of some integrals between two states.
template <class Real>
void reportChanges(Context &context, std::initializer_list<const char *> names,
                   const std::valarray<Real> &before,
                   const std::valarray<Real> &after) {
  for (const char *name : names)
    report(std::string("change of ") + name,
           context.integrate(name, after) / context.integrate(name, before) -
               1);
}

} // namespace example

#endif // NEKC_EXAMPLES_CHECKS_H
