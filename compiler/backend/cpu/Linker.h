// From an object to a shared library.

#ifndef NEKC_BACKEND_CPU_LINKER_H
#define NEKC_BACKEND_CPU_LINKER_H

#include "backend/cpu/Cpu.h"

namespace nekc {

/// Runs the system's `cc`, or GNU's cross compiler for another architecture.
/// Takes and gives the files' bytes.
llvm::Expected<std::string> linkSharedLibrary(llvm::StringRef object,
                                              const Cpu &cpu);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_LINKER_H
