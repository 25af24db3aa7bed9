// Several relocatable objects as one, without a linker.

#ifndef NEKC_BACKEND_CPU_MERGEOBJECTS_H
#define NEKC_BACKEND_CPU_MERGEOBJECTS_H

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace nekc {

/// Does what `ld -r` does, for objects that LLVM made of kernels and constants:
/// 64-bit little-endian ELF for one machine, with no variables and no groups.
std::string mergeObjects(llvm::ArrayRef<std::string> objects);

} // namespace nekc

#endif // NEKC_BACKEND_CPU_MERGEOBJECTS_H
