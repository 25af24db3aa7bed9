// The stages that give each kind of result.

#include "apply/Results.h"

#include "base/Error.h"
#include "stages/ConstraintStages.h"
#include "stages/DiagonalCorrection.h"
#include "stages/ElementMatrixStage.h"
#include "stages/FunctionStage.h"
#include "stages/NumberStages.h"
#include "stages/SparseMatrixStage.h"

namespace nek {

void addApplication(StageGraph &graph, const nek_operator &op) {
  const Operand &x = graph.x, &y = graph.y;
  switch (op.result) {
  case NEK_RESULT_FUNCTIONS:
    graph.add<FunctionStage>(x, y, FunctionStage::Signs::Kept);
    graph.add<PassOnStage>(x, y);
    break;
  case NEK_RESULT_NUMBER:
    graph.add<SumStage>(graph.add<TermStage>(x).sum, y);
    break;
  case NEK_RESULT_DIAGONAL:
    // An entry has the sign of its row, and that of its column.
    graph.add<FunctionStage>(x, y, FunctionStage::Signs::Squared);
    graph.add<UnitDiagonalStage>(y);
    graph.add<DiagonalCorrection>(y);
    break;
  case NEK_RESULT_MATRIX:
    graph.add<ElementMatrixStage>(x, y);
    break;
  default:
    fail(NEK_ERROR_UNSUPPORTED, "operator `", op.name,
         "` has a result of unknown kind ", op.result);
  }
}

void addAssembly(StageGraph &graph, const PatternTracker &sparsity) {
  graph.add<SparseMatrixStage>(graph.x, graph.y, sparsity);
  graph.add<UnitDiagonalStage>(graph.y, &sparsity);
}

int64_t outputSize(const State &state, const nek_operator &op) {
  if (writesMatrices(op))
    return matrixOffset(state, op, state.module.n_blocks);
  return writesFunctions(op) ? vectorSize(state, outputsOf(op)) : 1;
}

} // namespace nek
