// The element library's tables and sweeps, as IR.

#ifndef NEKC_DIALECT_TABLES_H
#define NEKC_DIALECT_TABLES_H

#include "dialect/Nir.h"

namespace nekc::nir {

mlir::Value buildTable(mlir::ImplicitLocOpBuilder &builder, const Table &table);

/// The entries of a matrix or vector, the latter as one column, if constant.
std::optional<Table> getConstantTable(mlir::Value table);

/// A vector laid along one direction of a block of point values.
mlir::Value buildPointTable(mlir::ImplicitLocOpBuilder &builder,
                            mlir::Value vector, BlockType points, int direction,
                            bool areWeights = false);
mlir::Value buildPointTable(mlir::ImplicitLocOpBuilder &builder,
                            llvm::ArrayRef<double> values, BlockType points,
                            int direction, bool areWeights = false);

/// The factors of a rule's weights: one per direction from the slowest, or one
/// in all if the rule is no product.
std::vector<std::vector<double>> weightFactors(const Rule &rule);
llvm::SmallVector<mlir::Value> buildWeights(mlir::ImplicitLocOpBuilder &builder,
                                            const Rule &rule, BlockType points);

/// A constant that fills a shape in row-major order.
mlir::Value buildPointTable(mlir::ImplicitLocOpBuilder &builder,
                            llvm::ArrayRef<double> values,
                            llvm::ArrayRef<int64_t> shape);

mlir::Value buildSweep(mlir::ImplicitLocOpBuilder &builder, mlir::Value table,
                       const Lines &lines, mlir::Value input, mlir::Type result,
                       bool transposed = false);

/// Applies a chain, or its transpose, to a block. An empty one gives `input`.
mlir::Value buildChain(mlir::ImplicitLocOpBuilder &builder,
                       llvm::ArrayRef<Sweep> chain, mlir::Value input,
                       BlockType result, bool transposed = false);

} // namespace nekc::nir

#endif // NEKC_DIALECT_TABLES_H
