// Runs the MLIR part of a compilation.

#include "driver/Lowering.h"

#include "abi/Abi.h"
#include "driver/Pipeline.h"
#include "irgen/IRGen.h"
#include "support/Errors.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Support/Timing.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/ADT/StringExtras.h"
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
  case Emit::Program:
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
                       const CompileOptions &options, const Variant &variant) {
  if (options.passPipeline && variant.hasOperators)
    return parsePasses(passes, *options.passPipeline);
  buildPipeline(passes, variant.pipeline, lastLevel(options.emit));
  return Error::success();
}

using Kernels =
    llvm::SmallVector<std::pair<mlir::Operation *, nir::KernelInfo>, 0>;

static Kernels kernelsIn(mlir::ModuleOp module) {
  Kernels kernels;
  for (mlir::Operation &op : module.getOps())
    if (std::optional<nir::KernelInfo> kernel = nir::getKernelInfo(&op))
      kernels.emplace_back(&op, std::move(*kernel));
  return kernels;
}

static void setChoices(mlir::Operation *function, const Choices &choices) {
  mlir::Builder builder(function);
  for (const auto &[name, value] : choices) {
    const std::string attribute = findKnob(name)->attribute();
    if (int64_t number = 0; llvm::to_integer(value, number, 10))
      function->setAttr(attribute, builder.getI64IntegerAttr(number));
    else if (value != kAuto)
      function->setAttr(attribute, builder.getStringAttr(value));
  }
}

/// Keeps the variant's kernels, and gives them its choices.
static void prepareKernels(mlir::ModuleOp module, const Variant &variant) {
  for (const auto &[op, kernel] : kernelsIn(module)) {
    if (!(belongsToOperator(kernel) ? variant.hasOperators
                                    : variant.hasGeometry)) {
      op->erase();
    } else if (belongsToOperator(kernel)) {
      const auto &[choices, note] =
          variant.choices.at({kernel.subject, kernel.block});
      setChoices(op, choices);
      if (!note.empty())
        nir::addNote(op, "tuning", note);
    }
  }
}

/// Replaces each module inside `outer` by one for each of its kernels, with a
/// copy of all else that was there: tables, and functions to call.
static void separateKernels(mlir::ModuleOp outer) {
  for (mlir::ModuleOp module :
       llvm::to_vector(outer.getOps<mlir::ModuleOp>())) {
    const Kernels kernels = kernelsIn(module);
    for (const auto &[op, kernel] : kernels)
      op->remove();
    mlir::OpBuilder builder(module);
    for (const auto &[op, kernel] : kernels)
      llvm::cast<mlir::ModuleOp>(builder.clone(*module)).push_back(op);
    module.erase();
  }
}

/// With `isNested`, the passes run on each module inside this one.
static Error runPipeline(mlir::ModuleOp module, bool isNested,
                         const CompileOptions &options, const Variant &variant,
                         mlir::TimingScope &timing) {
  auto passes = mlir::PassManager::on<mlir::ModuleOp>(
      module.getContext(), mlir::PassManager::Nesting::Implicit);
  if (Error error = addPasses(isNested ? passes.nest<mlir::ModuleOp>() : passes,
                              options, variant))
    return error;
  if (options.useMlirFlags &&
      mlir::failed(mlir::applyPassManagerCLOptions(passes)))
    return reportedError();
  passes.enableTiming(timing);
  return mlir::failed(passes.run(module)) ? reportedError() : Error::success();
}

static mlir::LogicalResult translate(mlir::ModuleOp module, StringRef prefix,
                                     Unit &unit) {
  // The module's name reaches the object, so it must not be a path.
  unit.module = mlir::translateModuleToLLVMIR(module, *unit.context, prefix);
  if (!unit.module)
    return mlir::failure();
  // These run once for a mesh, and can be as long as an operator's kernels.
  for (const auto &[op, kernel] : kernelsIn(module))
    if (llvm::Function *function = unit.module->getFunction(kernel.symbol);
        function && !belongsToOperator(kernel)) {
      function->addFnAttr(llvm::Attribute::OptimizeNone);
      function->addFnAttr(llvm::Attribute::NoInline);
    }
  return mlir::success();
}

static Expected<Lowered> lowerVariant(mlir::ModuleOp source, bool isProgram,
                                      StringRef prefix,
                                      const CompileOptions &options,
                                      const Variant &variant,
                                      mlir::TimingScope &timing) {
  mlir::OwningOpRef<mlir::ModuleOp> module = source.clone();
  if (isProgram)
    prepareKernels(*module, variant);
  else
    for (auto function : module->getOps<mlir::FunctionOpInterface>())
      setChoices(function, options.choices);
  // MLIR runs sibling modules in parallel. A GPU's kernels make one image, and
  // hand-written functions may call one another.
  const bool isNested =
      isProgram && !variant.pipeline.gpu && options.emit > Emit::LLVMDialect;
  if (isNested) {
    mlir::ModuleOp inner = module.release();
    module = mlir::ModuleOp::create(inner.getLoc());
    module->push_back(inner);
    separateKernels(*module);
  }
  if (Error error = runPipeline(*module, isNested, options, variant, timing))
    return error;

  mlir::TimingScope output = timing.nest("Output");
  llvm::SmallVector<mlir::ModuleOp> pieces = {*module};
  if (isNested) {
    // Set-up kernels are new.
    separateKernels(*module);
    pieces = llvm::to_vector(module->getOps<mlir::ModuleOp>());
    for (mlir::ModuleOp piece : pieces)
      for (const auto &[op, kernel] : kernelsIn(piece))
        if (belongsToOperator(kernel))
          mlir::SymbolTable::setSymbolName(op, kernel.symbol + variant.suffix);
  }

  Lowered lowered;
  lowered.kernels = nir::collectKernels(*module);
  if (options.emit <= Emit::LLVMDialect) {
    llvm::raw_string_ostream out(lowered.text);
    module->print(out);
    return lowered;
  }
  lowered.units.resize(pieces.size());
  if (mlir::failed(mlir::failableParallelForEachN(
          source.getContext(), 0, pieces.size(), [&](size_t index) {
            return translate(pieces[index], prefix, lowered.units[index]);
          })))
    return reportedError();
  return lowered;
}

Expected<std::vector<Lowered>> lower(const Program *program, StringRef prefix,
                                     const CompileOptions &options,
                                     llvm::ArrayRef<Variant> variants,
                                     llvm::ThreadPoolInterface &threads,
                                     llvm::raw_ostream &diagnostics) {
  mlir::DialectRegistry registry;
  registerDialects(registry);
  mlir::MLIRContext context(registry, mlir::MLIRContext::Threading::DISABLED);
  if (threads.getMaxConcurrency() > 1)
    context.setThreadPool(threads);
  // Users wrote the source, not the IR.
  context.printOpOnDiagnostic(false);

  llvm::SourceMgr sources(options.source.files);
  if (!program) {
    auto file = options.source.files->getBufferForFile(options.source.path);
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
  for (const Variant &variant : variants)
    if (Error error = lowerVariant(*source, program != nullptr, prefix, options,
                                   variant, total)
                          .moveInto(results.emplace_back()))
      return error;
  return results;
}

Expected<std::string> describePipeline(const CompileOptions &options) {
  Expected<Targets> targets = findTargets(options);
  if (!targets)
    return targets.takeError();
  const std::vector<Variant> variants = chooseVariants(options, *targets);
  const Variant &variant =
      *std::ranges::find_if(variants, &Variant::hasOperators);
  mlir::OpPassManager passes(mlir::ModuleOp::getOperationName(),
                             mlir::OpPassManager::Nesting::Implicit);
  if (Error error = addPasses(passes, options, variant))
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
