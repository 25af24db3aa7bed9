// What the two sides of a face hand each other: as few values as can be found.

#ifndef NEKC_FORMS_TRACES_H
#define NEKC_FORMS_TRACES_H

#include "sema/Context.h"

namespace nekc::frontend {

/// Rewrites the roots so that they reach the symbols that `isExchanged` accepts
/// only through `Trace` symbols of this kind. Returns those traces' components,
/// as their writer computes them from its own side.
std::optional<std::vector<Expr>>
extractTraces(Context &context, std::vector<Expr> &roots, TraceKind kind,
              llvm::function_ref<bool(const Symbol &)> isExchanged,
              const Place &place);

} // namespace nekc::frontend

#endif // NEKC_FORMS_TRACES_H
