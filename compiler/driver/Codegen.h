// LLVM's back end: from LLVM IR to machine code.

#ifndef NEKC_DRIVER_CODEGEN_H
#define NEKC_DRIVER_CODEGEN_H

#include "driver/Cpu.h"

#include "llvm/Support/CodeGen.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nekc {

/// Binds the module to the CPU, and tidies it for instruction selection.
void optimize(llvm::Module &module, const Cpu &cpu);

/// The bytes of an object, or assembly text. The module is of no use after.
std::string emitMachineCode(llvm::Module &module, const Cpu &cpu,
                            llvm::CodeGenFileType type);

} // namespace nekc

#endif // NEKC_DRIVER_CODEGEN_H
