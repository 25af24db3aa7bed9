// Which source to read, and how.

#ifndef NEKC_SYNTAX_SOURCEOPTIONS_H
#define NEKC_SYNTAX_SOURCEOPTIONS_H

#include "llvm/Support/VirtualFileSystem.h"

#include <string>
#include <vector>

namespace nekc {

struct SourceOptions {
  std::string path;
  /// Each is NAME=VALUE.
  std::vector<std::string> defines;
  std::vector<std::string> includeDirectories;
  /// The operators to check and compile; all of them if empty.
  std::vector<std::string> only;
  /// Whether what elements exchange is rounded to f32.
  bool singlePrecision = false;
  /// Every input of a compilation is looked for, and read, through this.
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files =
      llvm::vfs::getRealFileSystem();
};

} // namespace nekc

#endif // NEKC_SYNTAX_SOURCEOPTIONS_H
