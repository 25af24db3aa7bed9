// Compiled objects on disk, shared by threads and processes.

#ifndef NEKC_JIT_CACHE_H
#define NEKC_JIT_CACHE_H

#include "jit/Inputs.h"

#include <filesystem>

namespace nekc::jit {

struct CacheEntry {
  std::string object;
  /// The symbol of the `nek_module`; empty for NektarIR.
  std::string descriptor;
  std::string warnings;
  Observations inputs;
};

/// A checksum that includes the key, and then each string after its length.
std::string serialize(llvm::StringRef key, const CacheEntry &entry);
/// Nothing, if the bytes are damaged or for another key.
std::optional<CacheEntry> parse(llvm::StringRef key, llvm::StringRef bytes);

/// A folder with a file for each key. A file appears whole, by being renamed,
/// and has a checksum, so readers take no lock.
class Cache {
public:
  /// Without a folder it is NEK_JIT_CACHE, or else in the user's caches.
  static llvm::Expected<Cache> open(const std::optional<std::string> &folder);

  /// Nothing, if the entry is missing or damaged.
  std::optional<CacheEntry> read(llvm::StringRef key) const;
  llvm::Error write(llvm::StringRef key, const CacheEntry &entry) const;

  /// Runs `work` while no one else does for this key, so that many processes
  /// compile once. That only saves time: where nothing can be locked, it runs
  /// all the same.
  void takeTurn(llvm::StringRef key, llvm::function_ref<void()> work) const;

  /// Removes the least recently used entries, until the rest take fewer bytes
  /// than `limit`.
  llvm::Error shrinkBelow(uint64_t limit) const;

private:
  explicit Cache(std::filesystem::path folder) : folder(std::move(folder)) {}

  std::filesystem::path pathOf(const llvm::Twine &name) const;
  std::error_code createFolder() const;

  std::filesystem::path folder;
};

} // namespace nekc::jit

#endif // NEKC_JIT_CACHE_H
