// The constant `nek_module` through which libnek drives an object.

#ifndef NEKC_DRIVER_DESCRIPTOR_H
#define NEKC_DRIVER_DESCRIPTOR_H

#include "driver/Abi.h"

namespace llvm {
class Module;
} // namespace llvm

namespace nekc {

/// Defines the descriptor in the module that holds the kernels.
llvm::Error addDescriptor(const Abi &abi, llvm::Module &module);

} // namespace nekc

#endif // NEKC_DRIVER_DESCRIPTOR_H
