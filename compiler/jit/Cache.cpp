// Compiled objects on disk, shared by threads and processes.

#include "jit/Cache.h"

#include "jit/Digest.h"
#include "support/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/DataExtractor.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <random>

using namespace llvm;
namespace fs = std::filesystem;

namespace nekc::jit {

/// Drafts have it too, so those of a killed process go like any old entry.
static constexpr const char *kExtension = ".nekjit";

static std::string checksum(StringRef key, StringRef body) {
  return (Digest() << key << body).str();
}

std::string serialize(StringRef key, const CacheEntry &entry) {
  std::vector<StringRef> strings = {entry.object, entry.descriptor,
                                    entry.warnings};
  for (const auto &[path, digest] : entry.inputs)
    append_values(strings, path, digest);
  std::string body;
  raw_string_ostream out(body);
  for (StringRef string : strings) {
    encodeULEB128(string.size(), out);
    out << string;
  }
  return checksum(key, body) + body;
}

std::optional<CacheEntry> parse(StringRef key, StringRef bytes) {
  const StringRef body = bytes.substr(Digest::kLength);
  if (!bytes.starts_with(checksum(key, body)))
    return std::nullopt;
  DataExtractor data(body, /*IsLittleEndian=*/true, /*AddressSize=*/0);
  DataExtractor::Cursor cursor(0);
  auto next = [&] { return data.getBytes(cursor, data.getULEB128(cursor)); };
  CacheEntry entry = {next().str(), next().str(), next().str(), {}};
  while (cursor && !data.eof(cursor)) {
    const StringRef path = next();
    entry.inputs.emplace(path, next());
  }
  if (errorToBool(cursor.takeError()))
    return std::nullopt;
  return entry;
}

Expected<Cache> Cache::open(const std::optional<std::string> &folder) {
  if (folder && folder->empty())
    return createStringError("the name of the cache's folder is empty");
  if (folder)
    return Cache(*folder);
  if (auto named = sys::Process::GetEnv("NEK_JIT_CACHE");
      named && !named->empty())
    return Cache(*named);
  // The XDG specification says to ignore a path that is empty or relative.
  if (auto caches = sys::Process::GetEnv("XDG_CACHE_HOME");
      caches && sys::path::is_absolute(*caches))
    return Cache(fs::path(*caches) / "nekc");
  SmallString<128> home;
  if (!sys::path::home_directory(home) || !sys::path::is_absolute(home))
    return createStringError("there is no folder for the cache; set "
                             "NEK_JIT_CACHE, or give --no-cache");
  return Cache(fs::path(home.c_str()) / ".cache" / "nekc");
}

fs::path Cache::pathOf(const Twine &name) const {
  return folder / (name + kExtension).str();
}

/// It holds code that will run, so it is for its owner alone.
std::error_code Cache::createFolder() const {
  return sys::fs::create_directories(folder.string(), /*IgnoreExisting=*/true,
                                     sys::fs::owner_all);
}

std::optional<CacheEntry> Cache::read(StringRef key) const {
  const fs::path path = pathOf(key);
  // Not mapped, since a mapping faults if the file is then cut short.
  auto file = MemoryBuffer::getFile(path.string(), /*IsText=*/false,
                                    /*RequiresNullTerminator=*/false,
                                    /*IsVolatile=*/true);
  if (!file)
    return std::nullopt;
  // The date is that of the last use, unless the cache is read-only.
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return parse(key, (*file)->getBuffer());
}

Error Cache::write(StringRef key, const CacheEntry &entry) const {
  if (std::error_code error = createFolder())
    return createFileError(folder.string(), error);
  std::random_device random;
  const fs::path draft =
      pathOf(key + "-" + utohexstr(random()) + utohexstr(random()));
  scope_exit removeDraft([&] { unlink(draft.c_str()); });
  if (Error error = writeInPlace({draft.string(), serialize(key, entry)}))
    return error;
  const std::error_code error =
      sys::fs::rename(draft.string(), pathOf(key).string());
  // Whoever clears the cache takes drafts too.
  if (error && error != std::errc::no_such_file_or_directory)
    return createFileError(pathOf(key).string(), error);
  return Error::success();
}

void Cache::takeTurn(StringRef key, function_ref<void()> work) const {
  // The lock is on the entry's own file, which is empty until it is replaced.
  // The system releases it when its holder is killed.
  const fs::path path = pathOf(key);
  const int file = createFolder()
                       ? -1
                       : ::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC,
                                sys::fs::all_read | sys::fs::all_write);
  if (file < 0)
    return work();
  sys::RetryAfterSignal(-1, flock, file, LOCK_EX);
  scope_exit release([&] {
    if (std::error_code ignored; fs::file_size(path, ignored) == 0)
      unlink(path.c_str());
    // Closing would not do, if the process has forked since.
    flock(file, LOCK_UN);
    close(file);
  });
  work();
}

Error Cache::shrinkBelow(uint64_t limit) const {
  struct File {
    sys::TimePoint<> used;
    uint64_t bytes;
    std::string path;
  };
  std::vector<File> files;
  std::error_code error;
  for (sys::fs::directory_iterator file(folder.string(), error), end;
       !error && file != end; file.increment(error))
    if (StringRef(file->path()).ends_with(kExtension))
      if (auto status = file->status())
        files.push_back({status->getLastModificationTime(), status->getSize(),
                         file->path()});
  if (error && error != std::errc::no_such_file_or_directory)
    return createFileError(folder.string(), error);

  std::ranges::sort(files, std::greater(), &File::used);
  uint64_t total = 0;
  for (const File &file : files) {
    total += file.bytes;
    if (total >= limit)
      if (std::error_code failure = sys::fs::remove(file.path))
        return createFileError(file.path, failure);
  }
  return Error::success();
}

} // namespace nekc::jit
