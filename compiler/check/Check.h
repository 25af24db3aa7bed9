// `nekc check`: compiled kernels against a dense evaluation.

#ifndef NEKC_CHECK_CHECK_H
#define NEKC_CHECK_CHECK_H

#include "driver/Options.h"

#include "llvm/Support/Error.h"

namespace nekc::harness {

struct LoadedModule;

/// Checks one operator. The error of a failure has the verdict.
llvm::Error checkNumbers(const LoadedModule &module, Target target,
                         size_t index);

/// Prints a line for each operator and target, and fails unless all of them
/// agree.
llvm::Error check(const CompileOptions &options, llvm::raw_ostream &out,
                  llvm::raw_ostream &diagnostics);

} // namespace nekc::harness

#endif // NEKC_CHECK_CHECK_H
