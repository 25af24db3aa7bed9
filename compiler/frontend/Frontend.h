// From a .nek file to a checked program.

#ifndef NEKC_FRONTEND_FRONTEND_H
#define NEKC_FRONTEND_FRONTEND_H

#include "frontend/Program.h"

#include "llvm/Support/VirtualFileSystem.h"
#include "llvm/Support/raw_ostream.h"

namespace nekc {

struct FrontendOptions {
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

/// Reads, parses and checks. Errors go to `errors`, with their source lines.
/// `dependencies` receives the path of each file that was read.
std::optional<Program> readProgram(const FrontendOptions &options,
                                   llvm::raw_ostream &errors,
                                   std::vector<std::string> &dependencies);

/// Parses one file and prints its syntax tree. Returns whether it parsed.
bool printSyntaxTree(const FrontendOptions &options, llvm::raw_ostream &out,
                     llvm::raw_ostream &errors);

} // namespace nekc

#endif // NEKC_FRONTEND_FRONTEND_H
