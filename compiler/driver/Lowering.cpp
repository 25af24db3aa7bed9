// Runs the MLIR part of a compilation.

#include "driver/Lowering.h"

#include "driver/Abi.h"
#include "driver/Errors.h"
#include "driver/Pipeline.h"
#include "irgen/IRGen.h"

#include "mlir/IR/AsmState.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/Timing.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/SourceMgr.h"

#include <mutex>

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;

namespace nekc {

static void registerPassesOnce() {
  static std::once_flag registered;
  std::call_once(registered, registerPasses);
}

static Level lastLevel(Emit emit) {
  switch (emit) {
  case Emit::SyntaxTree:
  case Emit::Forms:
    return Level::Forms;
  case Emit::Blocks:
    return Level::Blocks;
  case Emit::Elements:
    return Level::Elements;
  case Emit::Sweeps:
    return Level::Sweeps;
  case Emit::Loops:
    return Level::Loops;
  default:
    return Level::LLVM;
  }
}

static Error parsePasses(mlir::OpPassManager &passes, StringRef text) {
  registerPassesOnce();
  // The passes run on the module, whether or not the text says so.
  text = text.trim();
  if (text.ends_with(")") && text.consume_front("builtin.module("))
    text = text.drop_back();

  std::string message;
  llvm::raw_string_ostream out(message);
  if (mlir::succeeded(mlir::parsePassPipeline(text, passes, out)))
    return Error::success();
  return createStringError("invalid --pass-pipeline:\n" +
                           StringRef(message).rtrim());
}

/// Of a module that is only for CUDA, the CPU gets just the geometry's kernels.
static bool compilesOperators(const CompileOptions &options,
                              const PipelineOptions &pipeline) {
  return pipeline.gpu || options.forCpu;
}

static Error addPasses(mlir::OpPassManager &passes,
                       const CompileOptions &options,
                       const PipelineOptions &pipeline) {
  if (options.passPipeline && compilesOperators(options, pipeline))
    return parsePasses(passes, *options.passPipeline);
  buildPipeline(passes, pipeline, lastLevel(options.emit));
  return Error::success();
}

static void eraseUnneededKernels(mlir::ModuleOp module,
                                 const CompileOptions &options,
                                 const PipelineOptions &pipeline) {
  for (mlir::Operation &op : llvm::make_early_inc_range(module.getOps()))
    if (std::optional<nir::KernelInfo> kernel = nir::getKernelInfo(&op))
      if (belongsToOperator(*kernel) ? !compilesOperators(options, pipeline)
                                     : pipeline.gpu.has_value())
        op.erase();
}

static Error runPipeline(mlir::ModuleOp module, const CompileOptions &options,
                         const PipelineOptions &pipeline,
                         mlir::TimingScope &timing) {
  auto passes = mlir::PassManager::on<mlir::ModuleOp>(
      module.getContext(), mlir::PassManager::Nesting::Implicit);
  if (Error error = addPasses(passes, options, pipeline))
    return error;
  if (options.useMlirFlags &&
      mlir::failed(mlir::applyPassManagerCLOptions(passes)))
    return reportedError();
  passes.enableTiming(timing);
  return mlir::failed(passes.run(module)) ? reportedError() : Error::success();
}

static Error takeResults(mlir::ModuleOp module, StringRef prefix, Emit emit,
                         Lowered &lowered) {
  lowered.kernels = nir::collectKernels(module);
  if (emit <= Emit::LLVMDialect) {
    llvm::raw_string_ostream out(lowered.text);
    module.print(out);
    return Error::success();
  }
  lowered.context = std::make_unique<llvm::LLVMContext>();
  // The module's name reaches the object, so it must not be a path.
  lowered.module =
      mlir::translateModuleToLLVMIR(module, *lowered.context, prefix);
  return lowered.module ? Error::success() : reportedError();
}

Expected<std::vector<Lowered>> lower(const Program *program, StringRef prefix,
                                     const CompileOptions &options,
                                     const Targets &targets,
                                     llvm::raw_ostream &diagnostics) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry);
  // Users wrote the source, not the IR.
  context.printOpOnDiagnostic(false);

  llvm::SourceMgr sources;
  if (!program) {
    auto file = llvm::MemoryBuffer::getFile(options.source.path);
    if (!file)
      return createStringError("cannot read `" + options.source.path +
                               "`: " + file.getError().message());
    sources.AddNewSourceBuffer(std::move(*file), llvm::SMLoc());
  }
  mlir::SourceMgrDiagnosticHandler handler(sources, &context, diagnostics);

  mlir::DefaultTimingManager timing;
  if (options.useMlirFlags)
    mlir::applyDefaultTimingManagerCLOptions(timing);
  mlir::TimingScope total = timing.getRootScope();

  mlir::TimingScope reading = total.nest(program ? "Generate IR" : "Parse");
  mlir::OwningOpRef<mlir::ModuleOp> source =
      program ? generateIR(context, *program, prefix)
              : mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  reading.stop();
  if (!source)
    return reportedError();

  std::vector<Lowered> results;
  for (const PipelineOptions &pipeline : choosePipelines(options, targets)) {
    mlir::OwningOpRef<mlir::ModuleOp> module = source->clone();
    if (program)
      eraseUnneededKernels(*module, options, pipeline);
    if (Error error = runPipeline(*module, options, pipeline, total))
      return error;
    mlir::TimingScope output = total.nest("Output");
    if (Error error =
            takeResults(*module, prefix, options.emit, results.emplace_back()))
      return error;
  }
  return results;
}

Expected<std::string> describePipeline(const CompileOptions &options) {
  Expected<Targets> targets = findTargets(options);
  if (!targets)
    return targets.takeError();
  const std::vector<PipelineOptions> all = choosePipelines(options, *targets);
  const PipelineOptions &pipeline =
      *llvm::find_if(all, [&](const PipelineOptions &candidate) {
        return compilesOperators(options, candidate);
      });
  mlir::OpPassManager passes(mlir::ModuleOp::getOperationName(),
                             mlir::OpPassManager::Nesting::Implicit);
  if (Error error = addPasses(passes, options, pipeline))
    return error;
  std::string text;
  llvm::raw_string_ostream out(text);
  passes.printAsTextualPipeline(out);
  return text;
}

Error parseMlirFlags(llvm::ArrayRef<std::string> flags,
                     llvm::raw_ostream &diagnostics) {
  // Some of the flags take the names of passes.
  registerPassesOnce();
  mlir::registerAsmPrinterCLOptions();
  mlir::registerMLIRContextCLOptions();
  mlir::registerPassManagerCLOptions();
  mlir::registerDefaultTimingManagerCLOptions();

  std::vector<const char *> arguments = {"nekc"};
  for (const std::string &flag : flags)
    arguments.push_back(flag.c_str());
  if (!llvm::cl::ParseCommandLineOptions(static_cast<int>(arguments.size()),
                                         arguments.data(), "", &diagnostics))
    return createStringError("invalid --mlir- option");
  return Error::success();
}

} // namespace nekc
