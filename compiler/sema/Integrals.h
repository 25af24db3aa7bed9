// Integrals, and the arithmetic of forms.

#ifndef NEKC_SEMA_INTEGRALS_H
#define NEKC_SEMA_INTEGRALS_H

#include "sema/Context.h"

namespace nekc::frontend {

/// `integrand * measure`, where `measure` holds a Measure.
Value integrate(Context &context, const Operand &integrand,
                const Operand &measure);

/// The rule of a function's element mass matrix, which is regular under it.
std::optional<Rule> massRule(Context &context, int index, const Place &place);

/// Whether all in the form has values at the points that it needs.
bool canSample(Context &context, const Form &form, const Place &place);

/// `measure(rule)`.
Value withRule(Context &context, Measure measure, const Operand &rule);

/// `op` is Add or Sub.
Form combine(Graph &graph, Op op, Form a, const Form &b);

/// The form, with no interior faces beside these blocks.
Form withoutBlocks(Graph &graph, const Form &form, const std::set<int> &blocks);

/// `op` is Mul or Div.
Value scale(Context &context, Op op, Form form, const Operand &factor);

} // namespace nekc::frontend

#endif // NEKC_SEMA_INTEGRALS_H
