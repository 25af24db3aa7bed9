// Runs the MLIR part of a compilation.

#ifndef NEKC_DRIVER_LOWERING_H
#define NEKC_DRIVER_LOWERING_H

#include "dialect/KernelInfo.h"
#include "driver/Targets.h"
#include "program/Program.h"

#include "llvm/IR/LLVMContext.h"
#include "llvm/IR/Module.h"

namespace nekc {

/// LLVM IR in a context of its own, so that any thread can take it further.
struct Unit {
  std::unique_ptr<llvm::LLVMContext> context =
      std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
};

/// The code for one processor.
struct Lowered {
  std::vector<nir::KernelInfo> kernels;
  /// The IR, if the options ask for one of MLIR's levels.
  std::string text;
  /// Its translation otherwise: a unit for each of a program's kernels on a
  /// CPU, or else one for all.
  std::vector<Unit> units;
};

/// Starts from `program`, or if that is null from the options' .mlir file.
/// Gives a result for each variant.
llvm::Expected<std::vector<Lowered>>
lower(const Program *program, llvm::StringRef prefix,
      const CompileOptions &options, llvm::ArrayRef<Variant> variants,
      llvm::ThreadPoolInterface &threads, llvm::raw_ostream &diagnostics);

/// The passes that `lower` would run, as `passPipeline` takes them.
llvm::Expected<std::string> describePipeline(const CompileOptions &options);

/// Reads MLIR's own flags, such as --mlir-timing, into its global variables.
llvm::Error parseMlirFlags(llvm::ArrayRef<std::string> flags,
                           llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_DRIVER_LOWERING_H
