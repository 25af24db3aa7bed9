// From integrands to terms, still over symbols and with directions in x.

#ifndef NEKC_FORMS_SPLITTING_H
#define NEKC_FORMS_SPLITTING_H

#include "sema/Context.h"

namespace nekc::frontend {

/// The integrand with its derivatives' limits at kinks, which `split` needs.
std::optional<Expr> withLimits(Context &context, Expr integrand,
                               const Place &place);

/// Splits by output, and for a diagonal or a matrix by input. On an interior
/// face, these are the plus side's.
std::optional<std::vector<Term>> split(Context &context, Expr integrand,
                                       const Operator &op, const Place &place);

/// All that tells a term from others, but its value.
inline std::array<int, 6> indicesOf(const Term &term) {
  return {term.function,      term.component,      term.direction,
          term.trialFunction, term.trialComponent, term.trialDirection};
}

std::vector<Expr> valuesOf(llvm::ArrayRef<Term> terms);
void setValues(llvm::MutableArrayRef<Term> terms, llvm::ArrayRef<Expr> values);

} // namespace nekc::frontend

#endif // NEKC_FORMS_SPLITTING_H
