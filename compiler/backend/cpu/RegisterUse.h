// What LLVM's register allocator made of each function.

#ifndef NEKC_BACKEND_CPU_REGISTERUSE_H
#define NEKC_BACKEND_CPU_REGISTERUSE_H

#include "llvm/ADT/StringMap.h"

namespace llvm {
class LLVMContext;
} // namespace llvm

namespace nekc {

struct RegisterUse {
  int vectorRegisters = 0;
  /// Instructions in the code, however often they run, and for any register.
  int64_t spills = 0;
  int64_t reloads = 0;
  int64_t stackBytes = 0;
};

/// Fills `byFunction` whenever machine code is emitted in this context.
void recordRegisterUse(llvm::LLVMContext &context,
                       llvm::StringMap<RegisterUse> &byFunction);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_REGISTERUSE_H
