// Merges the coefficients of matrices and diagonals that have the same terms.

#include "algebra/Fingerprint.h"
#include "transforms/Passes.h"
#include "transforms/Utilities.h"

#include <map>

namespace nekc::nir {
#define GEN_PASS_DEF_SHARECOEFFICIENTS
#include "transforms/Passes.h.inc"
} // namespace nekc::nir

using namespace mlir;
using namespace nekc;
using namespace nekc::nir;

namespace {

struct ShareCoefficientsPass
    : nir::impl::ShareCoefficientsBase<ShareCoefficientsPass> {
  void runOnOperation() override {
    for (PointwiseOp op : collect<PointwiseOp>(getOperation())) {
      if (llvm::none_of(op->getUsers(), llvm::IsaPred<DiagonalOp, MatrixOp>))
        continue;
      PointwiseGraph graph;
      SmallVector<algebra::Expr> roots = graph.read(op);
      std::map<uint64_t, Value> firsts;
      for (auto [result, fingerprint] : llvm::zip_equal(
               op.getOutputs(), algebra::fingerprints(graph, roots)))
        if (Value first = firsts.try_emplace(fingerprint, result).first->second;
            first != result && first.getType() == result.getType())
          result.replaceAllUsesWith(first);
    }
  }
};

} // namespace
