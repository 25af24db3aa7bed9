// A whole compilation: from a source file to bytes, and to files.

#include "driver/Compile.h"

#include "abi/Descriptor.h"
#include "abi/Fortran.h"
#include "abi/Header.h"
#include "backend/Machine.h"
#include "backend/cpu/Codegen.h"
#include "backend/cpu/Linker.h"
#include "backend/cuda/Ptx.h"
#include "driver/Authorship.h"
#include "driver/Depfile.h"
#include "driver/KernelChoices.h"
#include "driver/Lowering.h"
#include "forms/ReadProgram.h"
#include "program/Print.h"
#include "support/Errors.h"
#include "support/OutputFiles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/ThreadPool.h"

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace path = llvm::sys::path;

namespace nekc {

static bool isHandWritten(const CompileOptions &options) {
  return path::extension(options.source.path) == ".mlir";
}

static CpuCode cpuCodeFor(Emit emit) {
  if (emit > Emit::Assembly)
    return CpuCode::Object;
  return emit == Emit::LLVM ? CpuCode::LLVM : CpuCode::Assembly;
}

static Error needsSource(StringRef what) {
  return createStringError(what + " needs a .nek file, not NektarIR");
}

static Error checkHandWritten(const CompileOptions &options) {
  if (options.emit < Emit::Forms)
    return needsSource(("--emit " + describe(options.emit).name).str());
  if (!options.source.defines.empty())
    return needsSource("-D");
  if (!options.source.only.empty())
    return needsSource("--only");
  if (options.tuningPath)
    return needsSource("--tuning");
  if (options.prefix)
    return needsSource("--prefix");
  if (options.cpu && StringRef(*options.cpu).contains(','))
    return needsSource("--cpu with several names");
  if (options.forCuda)
    return createStringError(
        "--target cuda needs a .nek file: hand-written NektarIR exports "
        "functions on the host's memory, and describes no kernels to launch");
  if (options.singlePrecision)
    return createStringError("--precision f32 needs a .nek file: hand-written "
                             "NektarIR states its own types");
  return Error::success();
}

static Expected<std::string> emitGpuText(llvm::Module &module, const Gpu &gpu,
                                         const CompileOptions &options) {
  Expected<Toolkit> toolkit = findToolkit(options.cuda.toolkitFolder);
  if (!toolkit)
    return toolkit.takeError();
  if (Error error = optimize(module, gpu, *toolkit))
    return error;
  return options.emit == Emit::LLVM ? print(module) : emitPtx(module, gpu);
}

static bool launchAlike(const nir::KernelInfo &a, const nir::KernelInfo &b) {
  auto launch = [](const nir::KernelInfo &kernel) {
    return std::tie(kernel.symbol, kernel.width, kernel.threads,
                    kernel.sharedBytes, kernel.scratchBytes,
                    kernel.storedValues);
  };
  return launch(a) == launch(b);
}

/// `lowered` has an entry for each of the ABI's GPUs.
static Error addGpuCode(llvm::ArrayRef<Lowered> lowered,
                        const CudaOptions &options,
                        llvm::ThreadPoolInterface &threads, Abi &abi) {
  abi.targets.push_back(Target::Cuda);
  abi.gpuKernels = lowered.front().kernels;
  std::vector<GpuModule> modules;
  for (auto [gpu, code] : llvm::zip_equal(abi.gpus, lowered)) {
    // One descriptor serves them all.
    if (!std::ranges::equal(code.kernels, abi.gpuKernels, launchAlike))
      return createStringError("the passes scheduled " + gpu.name() + " and " +
                               abi.gpus.front().name() + " differently");
    modules.push_back({gpu, code.units.front().module.get()});
  }
  return options.backEnd(modules, options.toolkitFolder, threads)
      .moveInto(abi.gpuImage);
}

/// Only a pipeline of the user's own can lose a kernel.
static Error checkKernels(const Abi &abi) {
  for (auto [index, op] : llvm::enumerate(abi.program.operators))
    for (size_t part : llvm::seq(op.parts.size()))
      for (Target target : abi.targets)
        if (!abi.findKernelOfPart(target, nir::KernelRole::Apply, index, part))
          return createStringError("the passes left no kernel for operator `" +
                                   op.name + "`");
  return Error::success();
}

static Expected<std::vector<Abi>>
describeVariants(const std::string &prefix, Program program,
                 const CompileOptions &options, const Targets &targets,
                 llvm::ArrayRef<Lowered> lowered,
                 llvm::ThreadPoolInterface &threads) {
  Abi common;
  common.prefix = prefix;
  common.program = std::move(program);
  common.singlePrecision = options.singlePrecision;
  common.gpus = targets.gpus;
  if (options.forCpu)
    common.targets.push_back(Target::Cpu);
  if (options.forCuda)
    if (Error error = addGpuCode(lowered.drop_front(targets.cpus.size()),
                                 options.cuda, threads, common))
      return error;

  std::vector<Abi> variants(targets.cpus.size(), common);
  for (auto [abi, cpu, code] : llvm::zip(variants, targets.cpus, lowered)) {
    abi.cpu = cpu;
    llvm::copy_if(code.kernels, std::back_inserter(abi.cpuKernels),
                  belongsToOperator);
    llvm::copy_if(lowered.front().kernels, std::back_inserter(abi.cpuKernels),
                  std::not_fn(belongsToOperator));
    if (Error error = checkKernels(abi))
      return error;
  }
  return variants;
}

/// Joins the kernels of all the CPUs, and the descriptor if there is one.
static Error emitForCpus(llvm::ArrayRef<Lowered> lowered,
                         llvm::ArrayRef<Cpu> cpus,
                         const CompileOptions &options,
                         llvm::ThreadPoolInterface &threads,
                         Compilation &result) {
  std::vector<CpuModule> modules;
  for (auto [cpu, code] : llvm::zip(cpus, lowered))
    for (const Unit &unit : code.units)
      modules.push_back({cpu, unit.module.get()});
  Unit descriptor;
  if (!result.variants.empty()) {
    descriptor.module = std::make_unique<llvm::Module>(
        result.variants.front().prefix, *descriptor.context);
    addDescriptor(result.variants, *descriptor.module);
    modules.push_back({cpus.front(), descriptor.module.get()});
  }
  if (Error error =
          emitCpuCode(modules, cpuCodeFor(options.emit), threads,
                      options.reportRegisters ? &result.registers : nullptr)
              .moveInto(result.output))
    return error;
  if (options.emit != Emit::Shared)
    return Error::success();
  return linkSharedLibrary(result.output, cpus.front()).moveInto(result.output);
}

/// Does without the tuning file where its choices no longer compile.
static Expected<std::vector<Lowered>>
lowerWithChoices(const Program *program, StringRef prefix,
                 const CompileOptions &options, const Targets &targets,
                 llvm::ThreadPoolInterface &threads,
                 llvm::raw_ostream &diagnostics) {
  auto lowerWith = [&](const TuningEntries *tuning, llvm::raw_ostream &out) {
    std::vector<Variant> variants = chooseVariants(options, targets);
    if (program)
      assignChoices(*program, options, tuning, variants, out);
    return lower(program, prefix, options, variants, threads, out);
  };
  if (!options.tuningPath)
    return lowerWith(nullptr, diagnostics);
  Expected<TuningEntries> tuning =
      readTuningFile(*options.tuningPath, *options.source.files);
  if (!tuning)
    return tuning.takeError();
  if (!options.optimize)
    return lowerWith(nullptr, diagnostics);

  std::string messages;
  llvm::raw_string_ostream held(messages);
  Expected<std::vector<Lowered>> tuned = lowerWith(&*tuning, held);
  if (tuned) {
    diagnostics << messages;
    return tuned;
  }
  llvm::consumeError(tuned.takeError());
  Expected<std::vector<Lowered>> untuned = lowerWith(nullptr, diagnostics);
  if (untuned)
    warn(*options.tuningPath +
             ": its choices do not compile with these flags "
             "and this nekc, so none is used; run `nekc tune` again",
         diagnostics);
  return untuned;
}

/// Fills in `result` from `program`, or without one from the .mlir file.
static Error generateCode(std::optional<Program> program,
                          const CompileOptions &options, const Targets &targets,
                          Compilation &result, llvm::raw_ostream &diagnostics) {
  std::string prefix = "nektarir";
  if (program)
    if (Error error =
            choosePrefix(options.prefix, options.source.path).moveInto(prefix))
      return error;

  llvm::DefaultThreadPool threads(llvm::hardware_concurrency(options.jobs));
  Expected<std::vector<Lowered>> lowered =
      lowerWithChoices(program ? &*program : nullptr, prefix, options, targets,
                       threads, diagnostics);
  if (!lowered)
    return lowered.takeError();
  Lowered &first = lowered->front();
  if (options.emit <= Emit::LLVMDialect) {
    result.output = std::move(first.text);
    return Error::success();
  }
  if (emitsOneGpu(options))
    return emitGpuText(*first.units.front().module, targets.gpus.front(),
                       options)
        .moveInto(result.output);

  if (program) {
    if (Error error = describeVariants(prefix, std::move(*program), options,
                                       targets, *lowered, threads)
                          .moveInto(result.variants))
      return error;
    if (Error error =
            generateHeader(result.variants, *options.source.files, diagnostics)
                .moveInto(result.header))
      return error;
  }
  if (options.emit != Emit::Fatbin)
    return emitForCpus(*lowered, targets.cpus, options, threads, result);
  result.output = result.variants.front().gpuImage.bytes;
  return Error::success();
}

Expected<Compilation> compile(const CompileOptions &options,
                              llvm::raw_ostream &diagnostics) {
  Expected<Targets> targets = findTargets(options);
  if (!targets)
    return targets.takeError();
  Compilation result;

  std::optional<Program> program;
  if (isHandWritten(options)) {
    if (Error error = checkHandWritten(options))
      return error;
    result.inputs = {options.source.path};
  } else if (options.emit == Emit::SyntaxTree) {
    llvm::raw_string_ostream out(result.output);
    if (!printSyntaxTree(options.source, out, diagnostics))
      return reportedError();
    result.inputs = {options.source.path};
    return result;
  } else {
    SourceOptions source = options.source;
    source.singlePrecision = options.singlePrecision;
    program = readProgram(source, diagnostics, result.inputs);
    if (!program)
      return reportedError();
    if (options.emit == Emit::Program) {
      llvm::raw_string_ostream out(result.output);
      print(*program, out);
      return result;
    }
    if (options.tuningPath)
      result.inputs.push_back(*options.tuningPath);
  }

  if (Error error = generateCode(std::move(program), options, *targets, result,
                                 diagnostics))
    return error;
  return result;
}

Expected<Compilation> compileProgram(CompileOptions options,
                                     llvm::raw_ostream &diagnostics) {
  if (isHandWritten(options))
    return needsSource("this command");
  options.emit = Emit::Object;
  return compile(options, diagnostics);
}

static std::string defaultOutputPath(const CompileOptions &options) {
  return (path::stem(options.source.path) + describe(options.emit).extension)
      .str();
}

static std::string withExtension(StringRef file, StringRef extension) {
  llvm::SmallString<128> changed = file;
  path::replace_extension(changed, extension);
  return std::string(changed);
}

/// A file that the user names is replaced, as by any compiler, unless that
/// looks like a slip.
static OutputFile mainOutput(const std::string &target, bool isNamed, Emit emit,
                             const Compilation &compiled) {
  return {.path = target,
          .contents = compiled.output,
          .isExecutable = emit == Emit::Shared,
          .mayReplace = [=, &compiled](StringRef old) {
            if (isNamed)
              return !namesSource(resolveLinks(target));
            return couldBeOutput(old, emit, !compiled.variants.empty());
          }};
}

static Error addHeaders(StringRef object, StringRef header,
                        std::vector<OutputFile> &files) {
  const std::string own = withExtension(object, "h");
  if (hidesIncludedHeader(path::filename(own)))
    return createStringError("the header `" + own +
                             "` would hide the C library's or libnek's header "
                             "of that name; choose another name with -o");
  files.push_back(
      {.path = own, .contents = header, .mayReplace = isGeneratedSource});

  llvm::SmallString<128> common = path::parent_path(object);
  path::append(common, kRuntimeHeaderName);
  // A new date would rebuild the users of every module in the folder.
  files.push_back({.path = std::string(common),
                   .contents = runtimeHeader(),
                   .keepIfUnchanged = true,
                   .mayReplace = isRuntimeHeader});
  return Error::success();
}

Error compileToFiles(const CompileOptions &options, const OutputOptions &output,
                     llvm::raw_ostream &diagnostics) {
  std::string target = output.path.value_or(defaultOutputPath(options));
  bool wantsDepfile = output.writeDepfile || output.depfilePath;
  if (target.empty() || output.depfilePath == "")
    return createStringError("the name of an output is empty");
  if (wantsDepfile && isStream(target))
    return createStringError("a depfile needs an output file, which `" +
                             target + "` is not");

  Expected<Compilation> compiled = compile(options, diagnostics);
  if (!compiled)
    return compiled.takeError();

  std::vector<OutputFile> files = {
      mainOutput(target, output.path.has_value(), options.emit, *compiled)};
  if (!compiled->variants.empty() && options.emit >= Emit::Fatbin &&
      !isStream(target))
    if (Error error = addHeaders(target, compiled->header, files))
      return error;
  std::string fortran;
  if (output.writeFortran) {
    if (files.size() == 1)
      return createStringError("--fortran needs a .nek file, and an object or "
                               "a library written to a file");
    if (Error error = generateFortran(compiled->variants, *options.source.files,
                                      diagnostics)
                          .moveInto(fortran))
      return error;
    files.push_back({.path = withExtension(target, "") + "_kernels.f90",
                     .contents = fortran,
                     .mayReplace = isGeneratedSource});
  }
  std::string depfile;
  if (wantsDepfile) {
    if (Error error =
            generateDepfile(target, compiled->inputs).moveInto(depfile))
      return error;
    files.push_back(
        {.path = output.depfilePath.value_or(withExtension(target, "d")),
         .contents = depfile,
         .mayReplace = [&](StringRef old) {
           return isOwnDepfile(old, options.source.path);
         }});
  }
  return writeFiles(files, compiled->inputs);
}

} // namespace nekc
