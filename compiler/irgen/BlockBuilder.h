// Builds operations on blocks, and works out their types and attributes.

#ifndef NEKC_IRGEN_BLOCKBUILDER_H
#define NEKC_IRGEN_BLOCKBUILDER_H

#include "dialect/Pointwise.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace nekc {

/// The front end's kernels and those of `IRGenerator` both come from this.
class BlockBuilder : public mlir::ImplicitLocOpBuilder {
public:
  /// Starts the body of `function`, for any number of elements of one shape.
  BlockBuilder(mlir::func::FuncOp function, Shape shape, bool deformed);

  /// One value an element, of the fields <name>_<first>, <name>_<first + 1>...
  nir::BlockType namedType(llvm::StringRef name, int first = 0, int count = 1);

  mlir::ValueRange evaluate(mlir::Value dofs, const Element &element,
                            llvm::ArrayRef<int> directions, const Rule &rule,
                            bool collocated = false);
  mlir::Value integrate(nir::BlockType type, mlir::ValueRange values,
                        const Element &element, llvm::ArrayRef<int> directions,
                        const Rule &rule, bool collocated = false);
  mlir::Value inverseMass(mlir::Value dofs, const Element &element,
                          mlir::Value volume);
  mlir::ValueRange pointwise(const nir::PointwiseGraph &graph, mlir::Type type,
                             llvm::ArrayRef<algebra::Expr> roots);

  /// Of any number of terms.
  mlir::Value sum(mlir::Type type, mlir::ValueRange terms);

  /// The weight of a point, as an expression.
  algebra::Expr weight(nir::PointwiseGraph &graph, const Rule &rule);

private:
  Shape shape;
  bool deformed;
};

} // namespace nekc

#endif // NEKC_IRGEN_BLOCKBUILDER_H
