// Runs the MLIR part of a compilation.

#include "driver/Lowering.h"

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

static Error addPasses(mlir::OpPassManager &passes,
                       const CompileOptions &options, const Cpu &cpu) {
  if (options.passPipeline)
    return parsePasses(passes, *options.passPipeline);
  PipelineOptions pipeline;
  pipeline.optimize = options.optimize;
  pipeline.width = options.optimize ? cpu.width() : 1;
  pipeline.algorithm = options.algorithm;
  pipeline.cut = options.cut;
  buildPipeline(passes, pipeline, lastLevel(options.emit));
  return Error::success();
}

Expected<Lowered> lower(const Program *program, StringRef prefix,
                        const CompileOptions &options, const Cpu &cpu,
                        llvm::LLVMContext &llvmContext,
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
  auto passes = mlir::PassManager::on<mlir::ModuleOp>(
      &context, mlir::PassManager::Nesting::Implicit);
  if (Error error = addPasses(passes, options, cpu))
    return error;
  if (options.useMlirFlags) {
    mlir::applyDefaultTimingManagerCLOptions(timing);
    if (mlir::failed(mlir::applyPassManagerCLOptions(passes)))
      return reportedError();
  }
  mlir::TimingScope total = timing.getRootScope();
  passes.enableTiming(total);

  mlir::TimingScope reading = total.nest(program ? "Generate IR" : "Parse");
  mlir::OwningOpRef<mlir::ModuleOp> module =
      program ? generateIR(context, *program, prefix)
              : mlir::parseSourceFile<mlir::ModuleOp>(sources, &context);
  reading.stop();
  if (!module || mlir::failed(passes.run(*module)))
    return reportedError();

  mlir::TimingScope output = total.nest("Output");
  Lowered lowered;
  lowered.kernels = nir::collectKernels(*module);
  if (options.emit <= Emit::LLVMDialect) {
    llvm::raw_string_ostream out(lowered.text);
    module->print(out);
    return lowered;
  }
  // The module's name reaches the object, so it must not be a path.
  lowered.module = mlir::translateModuleToLLVMIR(*module, llvmContext, prefix);
  if (!lowered.module)
    return reportedError();
  return lowered;
}

Expected<std::string> describePipeline(const CompileOptions &options) {
  Expected<Cpu> cpu = findCpu(options.cpu);
  if (!cpu)
    return cpu.takeError();
  mlir::OpPassManager passes(mlir::ModuleOp::getOperationName(),
                             mlir::OpPassManager::Nesting::Implicit);
  if (Error error = addPasses(passes, options, *cpu))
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
