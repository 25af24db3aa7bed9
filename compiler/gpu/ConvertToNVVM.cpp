// Converts a GPU module to LLVM functions that call NVIDIA's intrinsics.

#include "gpu/Passes.h"
#include "gpu/WarpProduct.h"
#include "schedule/ToLLVM.h"
#include "transforms/Utilities.h"

#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

namespace nekc::cuda {
#define GEN_PASS_DEF_CONVERTTONVVM
#include "gpu/Passes.h.inc"
} // namespace nekc::cuda

using namespace mlir;
using namespace nekc;

/// A division in f64 is a subroutine. The approximation has over 18 bits, and
/// with e = 1 - x r the step r + r (e + e^2) triples them. The approximation
/// flushes subnormals, so x is first scaled towards 1.
static void refineReciprocal(arith::DivFOp op) {
  if (!op.getType().isF64() || !matchPattern(op.getLhs(), m_OneFloat()))
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  auto number = [&](double value) {
    return LLVM::ConstantOp::create(builder, builder.getF64FloatAttr(value));
  };
  auto isBelowOne = [&](Value value) {
    return LLVM::FCmpOp::create(builder, LLVM::FCmpPredicate::olt,
                                LLVM::FAbsOp::create(builder, value),
                                op.getLhs());
  };
  Value up = number(0x1p64), down = number(0x1p-64);
  Value scale =
      LLVM::SelectOp::create(builder, isBelowOne(op.getRhs()), up, down);
  Value x = LLVM::FMulOp::create(builder, op.getRhs(), scale);
  Value rough = LLVM::CallIntrinsicOp::create(
                    builder, x.getType(),
                    builder.getStringAttr("llvm.nvvm.rcp.approx.ftz.d"), x)
                    .getResult(0);
  Value error = LLVM::FMAOp::create(builder, LLVM::FNegOp::create(builder, x),
                                    rough, op.getLhs());
  Value refined = LLVM::FMAOp::create(
      builder, rough, LLVM::FMAOp::create(builder, error, error, error), rough);
  // For zero and infinity the approximation is right, and the step is not.
  Value scaled =
      LLVM::SelectOp::create(builder, isBelowOne(error), refined, rough);
  op.replaceAllUsesWith(
      LLVM::FMulOp::create(builder, scaled, scale).getResult());
  op.erase();
}

/// Nearly every kernel has one, and should not have to link libdevice for it.
static void inlineAbsoluteValue(math::AbsFOp op) {
  IRRewriter(op).replaceOpWithNewOp<LLVM::FAbsOp>(op, op.getOperand());
}

/// libdevice's is approximate in f32.
static void inlineSquareRoot(math::SqrtOp op) {
  IRRewriter(op).replaceOpWithNewOp<LLVM::SqrtOp>(op, op.getOperand());
}

namespace {

struct ConvertToNVVMPass : cuda::impl::ConvertToNVVMBase<ConvertToNVVMPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp top = getOperation();
    top.walk(refineReciprocal);
    top.walk(inlineAbsoluteValue);
    top.walk(inlineSquareRoot);
    if (architecture < 90)
      top.walk(cuda::splitForAmpere);

    LLVMTypeConverter converter(&getContext());
    configureGpuToNVVMTypeConverter(converter);
    for (gpu::GPUModuleOp module : nir::collect<gpu::GPUModuleOp>(top)) {
      LLVMConversionTarget target(getContext());
      target.addLegalDialect<NVVM::NVVMDialect>();
      target.addLegalOp<gpu::GPUModuleOp>();
      RewritePatternSet patterns(&getContext());
      // These outrank LLVM's intrinsics, so that functions go to libdevice.
      populateGpuToNVVMConversionPatterns(converter, patterns, /*benefit=*/10);
      if (failed(schedule::convertToLLVM(module, converter, target,
                                         std::move(patterns))))
        return signalPassFailure();

      top.getBody()->getOperations().splice(module->getIterator(),
                                            module.getBody()->getOperations());
      module.erase();
    }
    top.walk([](LLVM::LLVMFuncOp function) {
      function->removeAttr(gpu::GPUDialect::getKernelFuncAttrName());
    });
  }
};

} // namespace
