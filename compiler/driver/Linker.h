// From an object to a shared library.

#ifndef NEKC_DRIVER_LINKER_H
#define NEKC_DRIVER_LINKER_H

#include "llvm/Support/Error.h"

namespace nekc {

/// Runs the system's `cc`. Takes and gives the files' bytes.
llvm::Expected<std::string> linkSharedLibrary(llvm::StringRef object);

} // namespace nekc

#endif // NEKC_DRIVER_LINKER_H
