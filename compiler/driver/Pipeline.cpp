#include "driver/Pipeline.h"

#include "cpu/Passes.h"
#include "transforms/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace nekc;

void nekc::registerDialects(DialectRegistry &registry) {
  registry.insert<arith::ArithDialect, bufferization::BufferizationDialect,
                  cf::ControlFlowDialect, func::FuncDialect, LLVM::LLVMDialect,
                  math::MathDialect, memref::MemRefDialect, nir::NirDialect,
                  scf::SCFDialect, tensor::TensorDialect, ub::UBDialect,
                  vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
}

void nekc::registerPasses() {
  nir::registerTransformsPasses();
  cpu::registerCpuPasses();
  registerCSEPass();
  registerCanonicalizerPass();
}

static void addBlockPasses(OpPassManager &passes,
                           const PipelineOptions &options) {
  OpPassManager &function = passes.nest<func::FuncOp>();
  function.addPass(nir::createExpandShorthand());
  if (options.optimize || options.algorithm != "auto")
    function.addPass(nir::createChooseAlgorithm({options.algorithm}));
  function.addPass(nir::createExpandEvaluations());
  if (options.optimize || options.cut != "auto") {
    function.addPass(createCSEPass());
    function.addPass(nir::createFusePointwise());
    passes.addPass(nir::createSplitSetup({options.cut}));
  }
}

static void addSweepPasses(OpPassManager &function,
                           const PipelineOptions &options) {
  function.addPass(nir::createLowerToSweeps());
  if (options.optimize) {
    function.addPass(createCSEPass());
    function.addPass(nir::createSimplifySweeps());
  }
}

void nekc::buildPipeline(OpPassManager &passes, const PipelineOptions &options,
                         Level last) {
  if (last >= Level::Blocks)
    addBlockPasses(passes, options);
  if (last >= Level::Elements)
    passes.addNestedPass<func::FuncOp>(nir::createLowerToElements());
  if (last >= Level::Sweeps)
    addSweepPasses(passes.nest<func::FuncOp>(), options);
  if (last >= Level::Loops)
    passes.addPass(cpu::createLowerToLoops({options.width, !options.optimize, options.singlePrecision}));
  if (last >= Level::LLVM)
    passes.addPass(cpu::createConvertToLLVM());
}
