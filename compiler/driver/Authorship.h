// Tells the files that some version of nekc wrote from those of other authors,
// by their contents.

#ifndef NEKC_DRIVER_AUTHORSHIP_H
#define NEKC_DRIVER_AUTHORSHIP_H

#include "driver/Options.h"

namespace nekc {

/// A module's header, or its Fortran module.
bool isGeneratedSource(llvm::StringRef contents);

bool isRuntimeHeader(llvm::StringRef contents);

/// Whether it starts with a rule for a source of nekc's, or for `source`.
bool isOwnDepfile(llvm::StringRef contents, llvm::StringRef source);

/// Whether a file with the default name for `emit` could be an earlier output.
/// Only the object of a .nek file `hasDescriptor`.
bool couldBeOutput(llvm::StringRef contents, Emit emit, bool hasDescriptor);

/// Whether the extension is that of a language that people write programs in.
bool namesSource(llvm::StringRef path);

} // namespace nekc

#endif // NEKC_DRIVER_AUTHORSHIP_H
