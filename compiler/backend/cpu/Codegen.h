// LLVM's back end for the CPU: from LLVM IR to machine code.

#ifndef NEKC_BACKEND_CPU_CODEGEN_H
#define NEKC_BACKEND_CPU_CODEGEN_H

#include "backend/cpu/Cpu.h"
#include "backend/cpu/RegisterUse.h"

#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"

namespace nekc {

enum class CpuCode : uint8_t { LLVM, Assembly, Object };

/// A part of an object, in an LLVM context that no other module is in.
struct CpuModule {
  Cpu cpu;
  llvm::Module *module = nullptr;
};

/// Compiles the modules into one text of LLVM IR or assembly, or one object,
/// which is the same for any number of threads. They are of no use after.
/// For an object, fills `registers` unless that is null.
llvm::Expected<std::string>
emitCpuCode(llvm::ArrayRef<CpuModule> modules, CpuCode kind,
            llvm::ThreadPoolInterface &threads,
            llvm::StringMap<RegisterUse> *registers);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_CODEGEN_H
