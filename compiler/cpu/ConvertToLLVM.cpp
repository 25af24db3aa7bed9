// Converts the upstream dialects of a schedule to the LLVM dialect.

#include "cpu/Passes.h"
#include "schedule/ToLLVM.h"

#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace nekc::cpu {
#define GEN_PASS_DEF_CONVERTTOLLVM
#include "cpu/Passes.h.inc"
} // namespace nekc::cpu

using namespace mlir;
using namespace nekc;

/// Upstream would spell `expm1` as `exp(x) - 1`, and lose its digits.
static LogicalResult callLibm(ModuleOp module) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalOp<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                      math::ErfOp, math::ExpM1Op, math::Log1pOp>();
  SmallVector<Operation *> calls;
  module.walk([&](Operation *op) {
    if (target.isIllegal(op))
      calls.push_back(op);
  });
  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return applyPartialConversion(calls, target, std::move(patterns));
}

namespace {

struct ConvertToLLVMPass : cpu::impl::ConvertToLLVMBase<ConvertToLLVMPass> {
  void runOnOperation() override {
    LLVMTypeConverter converter(&getContext());
    LLVMConversionTarget target(getContext());
    if (failed(callLibm(getOperation())) ||
        failed(schedule::convertToLLVM(getOperation(), converter, target,
                                       &getContext())))
      signalPassFailure();
  }
};

} // namespace
