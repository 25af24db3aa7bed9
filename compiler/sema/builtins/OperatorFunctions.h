// Operators with their inputs and outputs: what forms and built-ins turn into.

#ifndef NEKC_SEMA_BUILTINS_OPERATORFUNCTIONS_H
#define NEKC_SEMA_BUILTINS_OPERATORFUNCTIONS_H

#include "sema/Context.h"

namespace nekc::frontend {

/// Of an operand that holds an operation, or a form whose text reaches `ports`.
std::optional<Operation> asOperation(Context &context, const Operand &operand,
                                     const Ports &ports);

/// sum_i values[i] * t[i], with t the function "value" in a space, which then
/// is the only output.
Expr testAgainstValue(Context &context, const Tensor &values, int space,
                      const Element &element, Ports &ports);

} // namespace nekc::frontend

#endif // NEKC_SEMA_BUILTINS_OPERATORFUNCTIONS_H
