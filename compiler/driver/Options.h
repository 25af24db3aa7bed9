// What a caller can ask of the compiler.

#ifndef NEKC_DRIVER_OPTIONS_H
#define NEKC_DRIVER_OPTIONS_H

#include "backend/cuda/GpuImage.h"
#include "syntax/SourceOptions.h"
#include "tuning/Knobs.h"

namespace nekc {

/// What a compilation gives, from the top of the pipeline down.
enum class Emit : uint8_t {
  SyntaxTree,
  Program,
  Forms,
  Blocks,
  Elements,
  Sweeps,
  Loops,
  LLVMDialect,
  LLVM,
  Ptx,
  Assembly,
  Fatbin,
  Object,
  Shared,
};

struct EmitKind {
  Emit emit;
  /// As the command line spells it.
  llvm::StringLiteral name;
  /// Of the output file, by default.
  llvm::StringLiteral extension;
};

/// In the order of `Emit`.
inline constexpr EmitKind kEmitKinds[] = {
    {Emit::SyntaxTree, "ast", ".ast"},
    {Emit::Program, "program", ".program"},
    {Emit::Forms, "forms", ".forms.mlir"},
    {Emit::Blocks, "nir", ".nir.mlir"},
    {Emit::Elements, "elements", ".elements.mlir"},
    {Emit::Sweeps, "sweeps", ".sweeps.mlir"},
    {Emit::Loops, "loops", ".loops.mlir"},
    {Emit::LLVMDialect, "llvm-dialect", ".llvm-dialect.mlir"},
    {Emit::LLVM, "llvm", ".ll"},
    {Emit::Ptx, "ptx", ".ptx"},
    {Emit::Assembly, "asm", ".s"},
    {Emit::Fatbin, "fatbin", ".fatbin"},
    {Emit::Object, "obj", ".o"},
    {Emit::Shared, "shared", ".so"},
};

inline const EmitKind &describe(Emit emit) {
  return kEmitKinds[static_cast<size_t>(emit)];
}

inline bool isGpuCode(Emit emit) {
  return emit == Emit::Ptx || emit == Emit::Fatbin;
}

struct CudaOptions {
  std::vector<std::string> architectures = {"sm_80", "sm_90"};
  /// By default, `findToolkit` searches.
  std::optional<std::string> toolkitFolder;
  GpuBackEnd *backEnd = buildFatbin;
};

struct CompileOptions {
  /// A path that ends in .mlir is read as NektarIR.
  SourceOptions source;
  Emit emit = Emit::Object;
  /// Of the exported names; by default the file's stem, made an identifier.
  std::optional<std::string> prefix;
  /// Where the operators run: on one of these at least.
  bool forCpu = true;
  bool forCuda = false;
  /// As `findCpus` takes them. By default it is native, or the host's baseline
  /// if the operators are only for CUDA.
  std::optional<std::string> cpu;
  CudaOptions cuda;
  /// These two are as in `PipelineOptions`.
  bool singlePrecision = false;
  bool optimize = true;
  /// For every kernel. Each must be one that its knob accepts.
  Choices choices;
  /// A tuning file, for the choices that `choices` does not make.
  std::optional<std::string> tuningPath;
  /// What `nekc tune` tries in place of that, by operator and block.
  std::map<std::pair<std::string, std::string>, Choices> trials;
  /// In MLIR's syntax; replaces the default passes.
  std::optional<std::string> passPipeline;
  /// Whether to obey the flags that `parseMlirFlags` was given.
  bool useMlirFlags = false;
  bool reportRegisters = false;
  /// The most threads to compile on; 0 is one for each processor.
  unsigned jobs = 0;
};

struct OutputOptions {
  /// "-" is standard output. By default, the input's stem and an extension.
  std::optional<std::string> path;
  bool writeFortran = false;
  bool writeDepfile = false;
  /// Implies `writeDepfile`. By default, the output with the extension .d.
  std::optional<std::string> depfilePath;
};

} // namespace nekc

#endif // NEKC_DRIVER_OPTIONS_H
