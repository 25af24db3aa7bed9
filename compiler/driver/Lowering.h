// Runs the MLIR part of a compilation.

#ifndef NEKC_DRIVER_LOWERING_H
#define NEKC_DRIVER_LOWERING_H

#include "dialect/KernelInfo.h"
#include "driver/Targets.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace nekc {

/// The code for one processor.
struct Lowered {
  std::vector<nir::KernelInfo> kernels;
  /// The IR, if the options ask for one of MLIR's levels.
  std::string text;
  /// Its translation otherwise, in a context of its own.
  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
};

/// Starts from `program`, or if that is null from the options' .mlir file.
/// Gives a result for each pipeline of `choosePipelines`.
llvm::Expected<std::vector<Lowered>> lower(const Program *program,
                                           llvm::StringRef prefix,
                                           const CompileOptions &options,
                                           const Targets &targets,
                                           llvm::raw_ostream &diagnostics);

/// The passes that `lower` would run, as `passPipeline` takes them.
llvm::Expected<std::string> describePipeline(const CompileOptions &options);

/// Reads MLIR's own flags, such as --mlir-timing, into its global variables.
llvm::Error parseMlirFlags(llvm::ArrayRef<std::string> flags,
                           llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_DRIVER_LOWERING_H
