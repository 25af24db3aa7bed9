// Writes several files so that all of them appear, whole, or none does.

#ifndef NEKC_DRIVER_OUTPUTFILES_H
#define NEKC_DRIVER_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace nekc {

struct OutputFile {
  std::string path;
  llvm::StringRef contents;
  bool isExecutable = false;
  /// Leaves a file with these contents alone, and so keeps its date.
  bool keepIfUnchanged = false;
};

/// Whether the path is "-", a device or a pipe, and so is written in place.
bool isStream(llvm::StringRef path);

/// For a stream, or a file that nothing reads yet. Unlike `writeFiles`, it
/// leaves the signal handlers of the process alone.
llvm::Error writeInPlace(const OutputFile &file);

/// Refuses to write one file twice, or to overwrite one of `inputs`.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files,
                       llvm::ArrayRef<std::string> inputs = {});

} // namespace nekc

#endif // NEKC_DRIVER_OUTPUTFILES_H
