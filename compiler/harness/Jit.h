// Compiles a .nek file, and loads the object into this process.

#ifndef NEKC_HARNESS_JIT_H
#define NEKC_HARNESS_JIT_H

#include "driver/Compile.h"

#include "nek_module.h"

namespace nekc::harness {

/// The variant that libnek would run. Valid during a call of
/// `withLoadedModule`.
struct LoadedModule {
  const nek_module &descriptor;
  const Abi &abi;
  const Cpu &cpu;
  /// Wall-clock time from the source to the object.
  double compileSeconds = 0;
};

/// As `nek_create` takes it.
inline const char *deviceName(Target target) { return name(target); }

/// Turns the exceptions that `use` throws into errors.
llvm::Error
withLoadedModule(const CompileOptions &options, llvm::raw_ostream &diagnostics,
                 llvm::function_ref<llvm::Error(const LoadedModule &)> use);

/// The same, for a result of `compileProgram`.
llvm::Error
withLoadedModule(const Compilation &compiled,
                 llvm::function_ref<llvm::Error(const LoadedModule &)> use);

} // namespace nekc::harness

#endif // NEKC_HARNESS_JIT_H
