#include "transforms/Utilities.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace nekc;

void nir::eraseDeadOperations(Operation *root) {
  root->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op != root && isOpTriviallyDead(op))
      op->erase();
  });
}

SetVector<Value> nir::valuesUsedBy(Operation *op) {
  SetVector<Value> values(llvm::from_range, op->getOperands());
  if (isa<IterateOp>(op))
    getUsedValuesDefinedAbove(op->getRegions(), values);
  return values;
}

Value nir::buildSum(ImplicitLocOpBuilder &builder, Type type,
                    ValueRange terms) {
  if (terms.size() == 1 && terms[0].getType() == type)
    return terms[0];
  return AddOp::create(builder, type, terms);
}

LogicalResult nir::checkChoice(Operation *op, StringRef option, StringRef value,
                               ArrayRef<StringRef> choices) {
  if (llvm::is_contained(choices, value))
    return success();
  return emitError(op->getLoc())
         << "unknown " << option << " '" << value << "'; choose from "
         << llvm::join(choices, ", ");
}

LogicalResult nir::checkAlgorithm(Operation *op, StringRef value) {
  return checkChoice(op, "algorithm", value, {"auto", "points", "modes"});
}
