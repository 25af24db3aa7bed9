// Pointwise regions as expression graphs, on which passes do their algebra.

#ifndef NEKC_DIALECT_POINTWISE_H
#define NEKC_DIALECT_POINTWISE_H

#include "algebra/Graph.h"
#include "dialect/Nir.h"

namespace nekc::nir {

/// Whether an operation may stand in a pointwise region.
bool isScalarOperation(mlir::Operation *op);

/// The cost of a pointwise operation at one point.
int64_t costPerPoint(PointwiseOp op);

/// A graph whose leaves are the operands of pointwise operations.
class PointwiseGraph : public algebra::Graph {
public:
  using Expr = algebra::Expr;

  /// The leaf that stands for a value.
  Expr operand(mlir::Value value);
  mlir::Value valueOf(unsigned leaf) const { return operands[leaf]; }

  /// The results of `op`, given expressions for its operands.
  llvm::SmallVector<Expr> read(PointwiseOp op, llvm::ArrayRef<Expr> inputs);
  llvm::SmallVector<Expr> read(PointwiseOp op);

  /// The leaves that the roots use, in the order of their creation.
  llvm::SmallVector<unsigned> leavesOf(llvm::ArrayRef<Expr> roots) const;

  /// An operation with one result of `type` per root, and only the operands
  /// that they use.
  PointwiseOp build(mlir::OpBuilder &builder, mlir::Location location,
                    mlir::Type type, llvm::ArrayRef<Expr> roots) const;

private:
  llvm::SmallVector<mlir::Value> operands;
  llvm::DenseMap<mlir::Value, unsigned> leafIds;
};

} // namespace nekc::nir

#endif // NEKC_DIALECT_POINTWISE_H
