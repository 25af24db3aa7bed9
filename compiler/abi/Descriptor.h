// The constant `nek_module` through which libnek drives an object.

#ifndef NEKC_ABI_DESCRIPTOR_H
#define NEKC_ABI_DESCRIPTOR_H

#include "abi/Abi.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nekc {

/// Defines the descriptor of each CPU's variant, exports the first, and
/// declares the kernels that they point to.
void addDescriptor(llvm::ArrayRef<Abi> variants, llvm::Module &module);

} // namespace nekc

#endif // NEKC_ABI_DESCRIPTOR_H
