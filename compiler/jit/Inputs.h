// The files as a compilation sees them, with a record of what it saw.

#ifndef NEKC_JIT_INPUTS_H
#define NEKC_JIT_INPUTS_H

#include "llvm/Support/VirtualFileSystem.h"

#include <map>
#include <mutex>

namespace nekc::jit {

/// By path, a digest of the bytes that were read. It is empty where no file was
/// found, since a new file there would hide the one that was.
using Observations = std::map<std::string, std::string>;

class Inputs : public llvm::vfs::ProxyFileSystem {
public:
  /// The disk, except that the file at `mainPath` holds `mainText` if there is
  /// one. The text must outlive this.
  Inputs(std::string mainPath, std::optional<llvm::StringRef> mainText);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
  openFileForRead(const llvm::Twine &path) override;

  const Observations &observations() const { return observed; }

  /// What would be observed at `path` now. This records nothing.
  std::string inspect(const std::string &path);

  /// Whether a compilation would see the same again.
  bool areUnchanged(const Observations &earlier);

private:
  llvm::ErrorOr<llvm::vfs::Status> find(const std::string &path);
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
  read(const std::string &path);
  void record(const std::string &path, const std::string &digest);

  std::string mainPath;
  std::optional<llvm::StringRef> mainText;
  std::mutex mutex;
  Observations observed;
};

} // namespace nekc::jit

#endif // NEKC_JIT_INPUTS_H
