// Tensors of scalar expressions, and their algebra.

#ifndef NEKC_SEMA_TENSOR_H
#define NEKC_SEMA_TENSOR_H

#include "algebra/Graph.h"

namespace nekc::frontend {

using algebra::Expr;
using algebra::Graph;
using algebra::Op;

using Extents = llvm::SmallVector<int, 2>;

/// The product of the extents.
int64_t entryCount(llvm::ArrayRef<int> extents);

struct Tensor {
  /// Empty for a scalar.
  Extents extents;
  /// Row-major.
  llvm::SmallVector<Expr, 3> entries;

  static Tensor scalar(Expr value) { return {{}, {value}}; }
  static Tensor generate(llvm::ArrayRef<int> extents,
                         llvm::function_ref<Expr(int)> entry);
  static Tensor matrix(int rows, int columns,
                       llvm::function_ref<Expr(int, int)> entry);

  size_t rank() const { return extents.size(); }
  bool isScalar() const { return extents.empty(); }
  bool isSquare() const { return rank() == 2 && extents[0] == extents[1]; }
  Expr at(int row, int column) const {
    return entries[row * extents[1] + column];
  }

  /// What remains when the first index is fixed.
  Tensor slice(int index) const;
};

// The operands' shapes must fit: callers check them.

Tensor identity(Graph &graph, int size);
Tensor transpose(const Tensor &matrix);

/// `op` on each pair of entries. A scalar `b` is paired with all of `a`'s.
Tensor entrywise(Graph &graph, Op op, const Tensor &a, const Tensor &b);

/// Sums over the last `axes` indices of `a` and the first of `b`. With none it
/// is the outer product.
Tensor contract(Graph &graph, const Tensor &a, const Tensor &b, size_t axes);
Extents contractedExtents(const Tensor &a, const Tensor &b, size_t axes);

/// Sums over the last two indices, which have one extent.
Tensor trace(Graph &graph, const Tensor &tensor);

/// (A12 - A21, A20 - A02, A01 - A10) of a 3x3 matrix; the last, of a 2x2 one.
Tensor axialPart(Graph &graph, const Tensor &matrix);

Expr determinant(Graph &graph, const Tensor &matrix);

/// The transposed matrix of cofactors.
Tensor adjugate(Graph &graph, const Tensor &matrix);

/// The cofactors times one reciprocal of the determinant.
Tensor inverse(Graph &graph, const Tensor &matrix);

} // namespace nekc::frontend

#endif // NEKC_SEMA_TENSOR_H
