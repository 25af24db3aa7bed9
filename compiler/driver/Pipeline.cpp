#include "driver/Pipeline.h"

#include "cpu/Passes.h"
#include "gpu/Passes.h"
#include "transforms/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace nekc;

void nekc::registerDialects(DialectRegistry &registry) {
  registry
      .insert<arith::ArithDialect, bufferization::BufferizationDialect,
              cf::ControlFlowDialect, func::FuncDialect, gpu::GPUDialect,
              NVVM::NVVMDialect, LLVM::LLVMDialect, math::MathDialect,
              memref::MemRefDialect, nir::NirDialect, scf::SCFDialect,
              tensor::TensorDialect, ub::UBDialect, vector::VectorDialect>();
  registerBuiltinDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
}

void nekc::registerPasses() {
  nir::registerTransformsPasses();
  cpu::registerCpuPasses();
  cuda::registerGpuPasses();
  registerCSEPass();
  registerCanonicalizerPass();
}

/// The flops that a kernel does in the time that memory delivers one value. A
/// core does two a byte; an H100 could do eleven, and sweeps reach about half.
static double flopsPerValue(const PipelineOptions &options) {
  if (!options.gpu)
    return 16;
  // Without tensor cores for it, a GPU has few units for f64.
  return options.singlePrecision || options.gpu->hasFp64TensorCores ? 40 : 8;
}

/// Sparse matrices suit a GPU while one thread holds them, or while they are
/// small enough to go to tensor cores as dense ones.
static int maxSparseDofs(const PipelineOptions &options) {
  if (!options.gpu)
    return 0;
  return options.gpu->hasFp64TensorCores && !options.singlePrecision ? 84 : 35;
}

static void addBlockPasses(OpPassManager &passes,
                           const PipelineOptions &options) {
  OpPassManager &function = passes.nest<func::FuncOp>();
  function.addPass(nir::createExpandShorthand());
  function.addPass(nir::createExpandInverseMass({options.singlePrecision}));
  if (options.optimize || options.algorithm != "auto")
    function.addPass(nir::createChooseAlgorithm(
        {options.algorithm, maxSparseDofs(options)}));
  function.addPass(nir::createExpandEvaluations());

  // Coordinates stay f64, so f32 needs a set-up kernel; the GPU always has one.
  std::string cut = options.cut;
  if (!options.optimize && cut == "auto") {
    if (!options.singlePrecision && !options.gpu)
      return;
    cut = "written";
  }
  function.addPass(createCSEPass());
  if (options.optimize)
    function.addPass(nir::createShareCoefficients());
  function.addPass(nir::createFusePointwise());
  passes.addPass(nir::createSplitSetup({cut, flopsPerValue(options),
                                        options.gpu.has_value(),
                                        options.singlePrecision}));
}

static void addGpuPasses(OpPassManager &passes, const PipelineOptions &options,
                         const GpuOptions &gpu, Level last) {
  bool single = options.singlePrecision, plain = !options.optimize;
  passes.addPass(cuda::createChooseSchedule(
      {single, plain, gpu.sharedBytes, gpu.hasFp64TensorCores, gpu.schedule,
       gpu.elementsPerBlock}));
  if (last >= Level::Loops)
    passes.addPass(cuda::createLowerToGpu(
        {single, plain, gpu.sharedBytes, gpu.hasFp64TensorCores}));
  if (last >= Level::LLVM)
    passes.addPass(cuda::createConvertToNVVM({gpu.architecture}));
}

static void addSweepPasses(OpPassManager &function,
                           const PipelineOptions &options) {
  function.addPass(nir::createLowerToSweeps());
  if (options.optimize) {
    function.addPass(createCSEPass());
    function.addPass(nir::createSimplifySweeps());
    function.addPass(nir::createFoldSweeps());
    function.addPass(createCSEPass());
  }
}

void nekc::buildPipeline(OpPassManager &passes, const PipelineOptions &options,
                         Level last) {
  if (last >= Level::Blocks) {
    addBlockPasses(passes, options);
    bool isPlain = !options.optimize && options.algorithm == "auto";
    passes.addNestedPass<func::FuncOp>(
        nir::createExpandAssembly({isPlain ? "points" : options.algorithm}));
  }
  if (last >= Level::Elements)
    passes.addNestedPass<func::FuncOp>(nir::createLowerToElements());
  if (last >= Level::Sweeps)
    addSweepPasses(passes.nest<func::FuncOp>(), options);
  if (last >= Level::Sweeps && options.gpu)
    return addGpuPasses(passes, options, *options.gpu, last);
  if (last >= Level::Loops)
    passes.addPass(cpu::createLowerToLoops({options.width, !options.optimize,
                                            options.singlePrecision,
                                            options.wideFactors}));
  if (last >= Level::LLVM)
    passes.addPass(cpu::createConvertToLLVM());
}
