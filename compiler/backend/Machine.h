// The steps that are the same for all of LLVM's targets.

#ifndef NEKC_BACKEND_MACHINE_H
#define NEKC_BACKEND_MACHINE_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CodeGen.h"

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace nekc {

/// Lets each product in the module fuse with a sum that follows it.
void allowContraction(llvm::Module &module);

/// `pipeline` is as `opt` takes it. Its default pipelines neither unroll nor
/// vectorise, since the schedules have decided on both.
void runPasses(llvm::Module &module, llvm::TargetMachine &machine,
               llvm::StringRef pipeline);

std::string print(const llvm::Module &module);

/// The bytes of an object, or assembly text. The module is of no use after.
std::string emitCode(llvm::Module &module, llvm::TargetMachine &machine,
                     llvm::CodeGenFileType type);

} // namespace nekc

#endif // NEKC_BACKEND_MACHINE_H
