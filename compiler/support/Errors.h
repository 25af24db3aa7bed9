// How the driver fails.

#ifndef NEKC_SUPPORT_ERRORS_H
#define NEKC_SUPPORT_ERRORS_H

#include "program/Program.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace nekc {

/// A failure whose diagnostics have been printed.
llvm::Error reportedError();

/// Prints an error with its source line, and returns `reportedError()`.
llvm::Error reportAt(const SourcePosition &position, const llvm::Twine &message,
                     llvm::vfs::FileSystem &files,
                     llvm::raw_ostream &diagnostics);

void warn(const llvm::Twine &message, llvm::raw_ostream &diagnostics);

/// Prints the error, unless that has been done.
void report(llvm::Error error, llvm::raw_ostream &diagnostics);

} // namespace nekc

#endif // NEKC_SUPPORT_ERRORS_H
