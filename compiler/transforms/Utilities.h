// Small things that several passes do.

#ifndef NEKC_TRANSFORMS_UTILITIES_H
#define NEKC_TRANSFORMS_UTILITIES_H

#include "dialect/Pointwise.h"

namespace nekc::nir {

/// Marks a kernel whose last sweeps would lose digits if they were multiplied
/// into the tables before them.
inline constexpr llvm::StringLiteral kKeepsOrderAttr = "nir.keeps_order";

/// Erases operations that have no effects and no users.
void eraseDeadOperations(mlir::Operation *root);

/// The operations of one kind, so that they can be replaced in turn.
template <typename Op>
llvm::SmallVector<Op> collect(mlir::Operation *root) {
  llvm::SmallVector<Op> found;
  root->walk([&](Op op) { found.push_back(op); });
  return found;
}

/// An operation's operands, and what its regions use from outside.
llvm::SetVector<mlir::Value> valuesUsedBy(mlir::Operation *op);

/// A sum of one or more terms, which are of any types with the result's
/// extents.
mlir::Value buildSum(mlir::ImplicitLocOpBuilder &builder, mlir::Type type,
                     mlir::ValueRange terms);

/// Checks a pass option against its alternatives.
mlir::LogicalResult checkChoice(mlir::Operation *op, llvm::StringRef option,
                                llvm::StringRef value,
                                llvm::ArrayRef<llvm::StringRef> choices);

/// The same, for the option `algorithm` that several passes take.
mlir::LogicalResult checkAlgorithm(mlir::Operation *op, llvm::StringRef value);

} // namespace nekc::nir

#endif // NEKC_TRANSFORMS_UTILITIES_H
