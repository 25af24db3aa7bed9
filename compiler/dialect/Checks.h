// Checks that the verifiers share.

#ifndef NEKC_DIALECT_CHECKS_H
#define NEKC_DIALECT_CHECKS_H

#include "dialect/Nir.h"

namespace nekc::nir {

/// Whether the extents are fixed, and hold from 1 to `most` entries.
bool hasEntriesUpTo(llvm::ArrayRef<int64_t> extents, int64_t most);

/// What is not a block counts as one field.
int64_t fieldCount(mlir::Type type);

/// Whether repeating `operand` along its extents of 1 fills `result`.
bool broadcastsTo(mlir::Type operand, mlir::Type result);

/// Whether `index + line * step` is in [0, size) for all indices and lines.
bool liesWithin(llvm::ArrayRef<int> indices, int64_t lines, int64_t step,
                int64_t size);

/// `a` and `b` have as many fields, and all blocks of `op` the same elements.
mlir::LogicalResult verifySameFields(mlir::Operation *op, mlir::Type a,
                                     mlir::Type b);

/// All of `values` have the fields and entries of `type`.
mlir::LogicalResult verifyLike(mlir::Operation *op, mlir::Type type,
                               mlir::ValueRange values);

mlir::LogicalResult verifyCount(mlir::Operation *op, llvm::StringRef what,
                                size_t count, int64_t expected);

} // namespace nekc::nir

#endif // NEKC_DIALECT_CHECKS_H
