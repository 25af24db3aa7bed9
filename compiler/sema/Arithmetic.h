// The language's operators, applied to values.

#ifndef NEKC_SEMA_ARITHMETIC_H
#define NEKC_SEMA_ARITHMETIC_H

#include "sema/Context.h"

namespace nekc::frontend {

// The operands are valid.

Value applyUnary(Context &context, const Token &op, const Operand &operand);
Value applyBinary(Context &context, const Operand &left, const Token &op,
                  const Operand &right);

/// `tensor[indices]`.
Value applyIndices(Context &context, const Operand &tensor,
                   llvm::ArrayRef<Operand> indices);

/// `[items]`.
Value stack(Context &context, llvm::ArrayRef<Operand> items, Range range);

/// `contract`, within the limits on size and work.
Value checkedContraction(Context &context, const Tensor &a, const Tensor &b,
                         size_t axes, const Place &place);

} // namespace nekc::frontend

#endif // NEKC_SEMA_ARITHMETIC_H
