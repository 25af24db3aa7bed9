// The ways to compute one block of an element matrix, or a diagonal.

#ifndef NEKC_TRANSFORMS_ASSEMBLY_H
#define NEKC_TRANSFORMS_ASSEMBLY_H

#include "dialect/Pointwise.h"

namespace nekc::nir {

/// sum_q coefficient(q) * test_i(q) * trial_j(q)
struct Product {
  mlir::Value coefficient;
  Rule rule;
  Evaluation test, trial;

  Product transposed() const { return {coefficient, rule, trial, test}; }
  bool operator==(const Product &) const = default;
};

/// A sum of products, all of one test element and one trial element.
struct MatrixBlock {
  std::vector<Product> products;
  /// Whether only the entries with i = j are wanted.
  bool isDiagonal = false;

  int rows() const { return dofCount(products[0].test.element); }
  int columns() const { return dofCount(products[0].trial.element); }
  MatrixBlock transposed() const;
  /// Whether the products are the same, in any order.
  bool operator==(const MatrixBlock &other) const;

  /// The flops of the loops over points, test and trial functions as written.
  int64_t naiveFlops() const;
};

/// A block's entries, in whatever order their algorithm gives.
struct Entries {
  static constexpr int kZero = -1;

  mlir::Value values;
  /// For a matrix: the index among the values of entry i * columns + j.
  std::vector<int> places = {};
};

struct Method {
  llvm::StringRef name;
  /// Roughly, in instructions.
  int64_t cost = 0;
  /// The block that it is given names the elements; a diagonal gets its type.
  std::function<Entries(mlir::ImplicitLocOpBuilder &, BlockType)> build;
};

/// For each pointwise function, its copy without the weights, once it is built.
using Unweighted = llvm::DenseMap<mlir::Operation *, PointwiseOp>;

// Each gives nothing where it does not apply, or its tables would be too large.
// The methods refer to `block`.
std::optional<Method> byReferenceTensors(const MatrixBlock &block,
                                         Unweighted &unweighted);
std::optional<Method> bySumFactorization(const MatrixBlock &block);
std::optional<Method> byQuadrature(const MatrixBlock &block);

} // namespace nekc::nir

#endif // NEKC_TRANSFORMS_ASSEMBLY_H
