// A temporary folder in which other programs are run.

#ifndef NEKC_SUPPORT_WORKSPACE_H
#define NEKC_SUPPORT_WORKSPACE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace nekc {

/// Files are named relative to the folder. Threads may share a workspace.
class Workspace {
public:
  /// The folder is removed, with its contents, when `use` returns.
  static llvm::Expected<std::string>
  with(llvm::function_ref<llvm::Expected<std::string>(const Workspace &)> use);

  std::string path(llvm::StringRef name) const;
  llvm::Error write(llvm::StringRef name, llvm::StringRef contents) const;
  llvm::Expected<std::string> read(llvm::StringRef name) const;

  /// Runs a program without a shell, and returns what it printed. The error of
  /// a failure shows that, the command, and its `purpose`: "link the library".
  llvm::Expected<std::string> run(llvm::ArrayRef<std::string> command,
                                  const llvm::Twine &purpose) const;

private:
  explicit Workspace(llvm::StringRef folder) : folder(folder) {}

  std::string folder;
};

} // namespace nekc

#endif // NEKC_SUPPORT_WORKSPACE_H
