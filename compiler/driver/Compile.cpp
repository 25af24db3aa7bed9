// A whole compilation: from a source file to bytes, and to files.

#include "driver/Compile.h"

#include "driver/Codegen.h"
#include "driver/Depfile.h"
#include "driver/Descriptor.h"
#include "driver/Errors.h"
#include "driver/Header.h"
#include "driver/Linker.h"
#include "driver/Lowering.h"
#include "driver/OutputFiles.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/Path.h"

using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
using llvm::StringRef;
namespace path = llvm::sys::path;

namespace nekc {

static bool isHandWritten(const CompileOptions &options) {
  return path::extension(options.source.path) == ".mlir";
}

static Error needsSource(StringRef what) {
  return createStringError(what + " needs a .nek file, not NektarIR");
}

static Error checkHandWritten(const CompileOptions &options) {
  if (options.emit == Emit::SyntaxTree)
    return needsSource("--emit ast");
  if (!options.source.defines.empty())
    return needsSource("-D");
  if (!options.source.only.empty())
    return needsSource("--only");
  if (options.prefix)
    return needsSource("--prefix");
  return Error::success();
}

static Expected<std::string> runBackEnd(llvm::Module &module, const Cpu &cpu,
                                        Emit emit) {
  optimize(module, cpu);
  if (emit == Emit::LLVM) {
    std::string text;
    llvm::raw_string_ostream(text) << module;
    return text;
  }
  if (emit == Emit::Assembly)
    return emitMachineCode(module, cpu, llvm::CodeGenFileType::AssemblyFile);
  std::string object =
      emitMachineCode(module, cpu, llvm::CodeGenFileType::ObjectFile);
  return emit == Emit::Shared ? linkSharedLibrary(object) : object;
}

/// Fills in `result` from `program`, or without one from the .mlir file.
static Error generateCode(std::optional<Program> program,
                          const CompileOptions &options, Compilation &result,
                          llvm::raw_ostream &diagnostics) {
  std::string prefix = "nektarir";
  if (program)
    if (Error error =
            choosePrefix(options.prefix, options.source.path).moveInto(prefix))
      return error;

  llvm::LLVMContext context;
  Expected<Lowered> lowered = lower(program ? &*program : nullptr, prefix,
                                    options, result.cpu, context, diagnostics);
  if (!lowered)
    return lowered.takeError();
  if (!lowered->module) {
    result.output = std::move(lowered->text);
    return Error::success();
  }

  if (program) {
    const Abi &abi = result.abi.emplace(Abi{prefix, std::move(*program),
                                            std::move(lowered->kernels),
                                            result.cpu.features});
    if (Error error = addDescriptor(abi, *lowered->module))
      return error;
    if (Error error = generateHeader(abi, diagnostics).moveInto(result.header))
      return error;
  }
  if (options.reportRegisters)
    recordRegisterUse(context, result.registers);
  return runBackEnd(*lowered->module, result.cpu, options.emit)
      .moveInto(result.output);
}

Expected<Compilation> compile(const CompileOptions &options,
                              llvm::raw_ostream &diagnostics) {
  Compilation result;
  if (Error error = findCpu(options.cpu).moveInto(result.cpu))
    return error;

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
    program = readProgram(options.source, diagnostics, result.inputs);
    if (!program)
      return reportedError();
  }

  if (Error error =
          generateCode(std::move(program), options, result, diagnostics))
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
  const EmitKind *kind = llvm::find_if(kEmitKinds, [&](const EmitKind &kind) {
    return kind.emit == options.emit;
  });
  return (path::stem(options.source.path) + kind->extension).str();
}

static std::string withExtension(StringRef file, StringRef extension) {
  llvm::SmallString<128> changed = file;
  path::replace_extension(changed, extension);
  return std::string(changed);
}

static void addHeaders(StringRef object, StringRef header,
                       std::vector<OutputFile> &files) {
  files.push_back({withExtension(object, "h"), header});

  llvm::SmallString<128> common = path::parent_path(object);
  path::append(common, kRuntimeHeaderName);
  files.push_back({std::string(common), runtimeHeader()});
  // A new date would rebuild the users of every module in the folder.
  files.back().keepIfUnchanged = true;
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
      {target, compiled->output, options.emit == Emit::Shared}};
  if (compiled->abi && options.emit >= Emit::Object && !isStream(target))
    addHeaders(target, compiled->header, files);
  std::string depfile;
  if (wantsDepfile) {
    if (Error error =
            generateDepfile(target, compiled->inputs).moveInto(depfile))
      return error;
    files.push_back(
        {output.depfilePath.value_or(withExtension(target, "d")), depfile});
  }
  return writeFiles(files, compiled->inputs);
}

} // namespace nekc
