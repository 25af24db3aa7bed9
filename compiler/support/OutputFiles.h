// Writes several files so that all of them appear, whole, or none does.

#ifndef NEKC_SUPPORT_OUTPUTFILES_H
#define NEKC_SUPPORT_OUTPUTFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace nekc {

struct OutputFile {
  std::string path;
  llvm::StringRef contents;
  bool isExecutable = false;
  /// Leaves a file with these contents alone, and so keeps its date.
  bool keepIfUnchanged = false;
  /// Whether a file with this text may be replaced. Without it, any may.
  std::function<bool(llvm::StringRef)> mayReplace = nullptr;
};

/// The file that a write to `path` reaches through any symbolic links, whether
/// or not it exists.
std::string resolveLinks(const std::string &path);

/// Whether the path is "-", a device, a pipe or an open descriptor, and so is
/// written in place.
bool isStream(llvm::StringRef path);

/// For a stream, or a file that nothing reads yet. Unlike `writeFiles`, it
/// leaves the signal handlers of the process alone.
llvm::Error writeInPlace(const OutputFile &file);

/// Refuses to write one file twice, or to overwrite one of `inputs`. A file
/// that is replaced keeps its mode and its group.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> files,
                       llvm::ArrayRef<std::string> inputs = {});

} // namespace nekc

#endif // NEKC_SUPPORT_OUTPUTFILES_H
