// An integral over interior faces, as each element computes its own side of it.

#ifndef NEKC_FORMS_FLUX_H
#define NEKC_FORMS_FLUX_H

#include "sema/Context.h"

namespace nekc::frontend {

/// It is the same on every block. The element is the plus side.
struct Flux {
  /// These reach the neighbour, and the input, only through traces.
  std::vector<Term> terms;
  /// By TraceKind: the components that an element writes.
  std::array<std::vector<Expr>, kTraceKinds> traces = {};
};

/// `isFlat` says that n is constant on each face.
std::optional<Flux> fluxOf(Context &context, Expr integrand, const Operator &op,
                           bool isFlat, const Place &place);

} // namespace nekc::frontend

#endif // NEKC_FORMS_FLUX_H
