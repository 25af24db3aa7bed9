// LLVM's back end for the CPU: from LLVM IR to machine code.

#ifndef NEKC_DRIVER_CODEGEN_H
#define NEKC_DRIVER_CODEGEN_H

#include "driver/Cpu.h"
#include "driver/Options.h"
#include "driver/RegisterUse.h"

namespace nekc {

/// A part of an object, in an LLVM context that no other module is in.
struct CpuModule {
  Cpu cpu;
  llvm::Module *module = nullptr;
};

/// Compiles the modules into one text of LLVM IR or assembly, or one object,
/// which is the same for any number of threads. They are of no use after.
/// For an object, fills `registers` unless that is null.
llvm::Expected<std::string>
emitCpuCode(llvm::ArrayRef<CpuModule> modules, Emit emit,
            llvm::ThreadPoolInterface &threads,
            llvm::StringMap<RegisterUse> *registers);

} // namespace nekc

#endif // NEKC_DRIVER_CODEGEN_H
