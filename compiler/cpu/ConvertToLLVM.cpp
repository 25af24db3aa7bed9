// Converts the upstream dialects of a schedule to the LLVM dialect.

#include "cpu/Passes.h"
#include "schedule/ToLLVM.h"

#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/Support/FormatVariadic.h"

namespace nekc::cpu {
#define GEN_PASS_DEF_CONVERTTOLLVM
#include "cpu/Passes.h.inc"
} // namespace nekc::cpu

using namespace mlir;
using namespace nekc;

/// Moves a function of a vector into one that is named as an intrinsic would
/// be, such as `lanewise.erf.v4f64`, so that a vector library can take its
/// place.
static void outline(Operation *op, VectorType type, SymbolTable &symbols) {
  Location location = op->getLoc();
  std::string name =
      llvm::formatv("lanewise.{0}.v{1}{2}", op->getName().stripDialect(),
                    type.getNumElements(), type.getElementType());
  OpBuilder builder(op);
  auto function = symbols.lookup<func::FuncOp>(name);
  if (!function) {
    function = func::FuncOp::create(location, name,
                                    builder.getFunctionType(type, type));
    function.setPrivate();
    function->setAttr("llvm.linkage", builder.getAttr<LLVM::LinkageAttr>(
                                          LLVM::Linkage::Internal));
    symbols.insert(function);
    auto body = OpBuilder::atBlockEnd(function.addEntryBlock());
    Operation *copy = body.clone(*op);
    copy->setOperands(function.getArguments());
    func::ReturnOp::create(body, location, copy->getResults());
  }
  op->replaceAllUsesWith(
      func::CallOp::create(builder, location, function, op->getOperands()));
  op->erase();
}

/// Upstream would spell `expm1` as `exp(x) - 1`, and lose its digits.
static LogicalResult callLibm(ModuleOp module) {
  ConversionTarget target(*module.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  target.addIllegalOp<math::AcoshOp, math::AsinhOp, math::AtanhOp, math::CbrtOp,
                      math::ErfOp, math::ExpM1Op, math::Log1pOp>();
  auto findCalls = [&] {
    SmallVector<Operation *> calls;
    module.walk([&](Operation *op) {
      if (target.isIllegal(op))
        calls.push_back(op);
    });
    return calls;
  };
  SymbolTable symbols(module);
  for (Operation *op : findCalls())
    if (auto type = dyn_cast<VectorType>(op->getResultTypes().front());
        type && type.getRank() == 1)
      outline(op, type, symbols);

  RewritePatternSet patterns(module.getContext());
  populateMathToLibmConversionPatterns(patterns);
  return applyPartialConversion(findCalls(), target, std::move(patterns));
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
