// The constant `nek_module` through which libnek drives an object.

#ifndef NEKC_DRIVER_DESCRIPTOR_H
#define NEKC_DRIVER_DESCRIPTOR_H

#include "driver/Abi.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nekc {

/// Defines the descriptor of each CPU's variant, exports the first, and
/// declares the kernels that they point to.
void addDescriptor(llvm::ArrayRef<Abi> variants, llvm::Module &module);

} // namespace nekc

#endif // NEKC_DRIVER_DESCRIPTOR_H
