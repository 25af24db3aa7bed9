// A whole compilation: from a source file to bytes, and to files.

#ifndef NEKC_DRIVER_COMPILE_H
#define NEKC_DRIVER_COMPILE_H

#include "abi/Abi.h"
#include "backend/cpu/RegisterUse.h"
#include "driver/Options.h"

namespace nekc {

struct Compilation {
  /// What the options' `emit` asks for.
  std::string output;
  /// The files that were read, the main one first.
  std::vector<std::string> inputs;
  /// These two exist for a .nek file, unless the output is MLIR or one GPU's
  /// code. There is an ABI for each CPU, in the order of `findCpus`.
  std::vector<Abi> variants;
  std::string header;
  /// Of the CPU's kernels by symbol, if the options ask for it.
  llvm::StringMap<RegisterUse> registers;
};

/// Writes no file.
llvm::Expected<Compilation> compile(const CompileOptions &options,
                                    llvm::raw_ostream &diagnostics);

/// To an object with an ABI, so not from a .mlir file.
llvm::Expected<Compilation> compileProgram(CompileOptions options,
                                           llvm::raw_ostream &diagnostics);

/// Writes the output, and the headers and depfile that go with it.
llvm::Error compileToFiles(const CompileOptions &options,
                           const OutputOptions &output,
                           llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_DRIVER_COMPILE_H
