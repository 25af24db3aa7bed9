// Writes several files so that all of them appear, whole, or none does.

#include "support/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <filesystem>

using namespace llvm;
namespace fs = llvm::sys::fs;

namespace nekc {

bool isStream(StringRef path) {
  bool isOther = false;
  // The shell may have pointed a descriptor at a regular file.
  return is_contained({"-", "/dev/stdout", "/dev/stderr"}, path) ||
         path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/") ||
         (!fs::is_other(path, isOther) && isOther);
}

static Error cannotWrite(StringRef path, const Twine &reason) {
  return createStringError("cannot write `" + path + "`: " + reason);
}

std::string resolveLinks(const std::string &path) {
  // Linux follows no more.
  constexpr int kMostLinks = 40;
  std::error_code error;
  std::filesystem::path file = std::filesystem::absolute(path, error);
  for (int links = 0;
       links < kMostLinks && std::filesystem::is_symlink(file, error); ++links)
    file = file.parent_path() / std::filesystem::read_symlink(file, error);
  file = std::filesystem::weakly_canonical(file, error);
  return error ? path : file.string();
}

/// Refuses to lose what is at the file's path.
static Error checkExisting(const OutputFile &file) {
  fs::file_status status;
  if (std::error_code error = fs::status(file.path, status))
    return error == std::errc::no_such_file_or_directory
               ? Error::success()
               : cannotWrite(file.path, error.message());
  if (fs::is_directory(status))
    return cannotWrite(file.path, "it is a folder");
  if (!file.mayReplace || status.getSize() == 0)
    return Error::success();
  auto existing = MemoryBuffer::getFile(file.path);
  if (!existing)
    return cannotWrite(file.path, existing.getError().message());
  if (!file.mayReplace((*existing)->getBuffer()))
    return cannotWrite(file.path, "it exists, and nekc did not write it; "
                                  "move it, or put the output elsewhere");
  return Error::success();
}

static Error checkPaths(ArrayRef<OutputFile> files,
                        ArrayRef<std::string> inputs) {
  StringSet<> seen;
  for (const OutputFile &file : files) {
    if (isStream(file.path))
      continue;
    if (!seen.insert(resolveLinks(file.path)).second)
      return cannotWrite(file.path, "two outputs would have this name");
    for (const std::string &input : inputs)
      if (fs::equivalent(file.path, input))
        return cannotWrite(file.path, "it is an input");
    if (Error error = checkExisting(file))
      return error;
  }
  return Error::success();
}

static bool canBeKept(const OutputFile &file) {
  if (!file.keepIfUnchanged)
    return false;
  auto existing = MemoryBuffer::getFile(file.path);
  return existing && (*existing)->getBuffer() == file.contents;
}

static Error finish(raw_fd_ostream &out, const OutputFile &file) {
  out << file.contents;
  out.flush();
  std::error_code error = out.error();
  out.clear_error();
  return error ? cannotWrite(file.path, error.message()) : Error::success();
}

Error writeInPlace(const OutputFile &file) {
  std::error_code error;
  // /dev/stdout may be a file that has other output in it already.
  raw_fd_ostream out(file.path, error,
                     isStream(file.path) ? fs::OF_Append : fs::OF_None);
  return error ? cannotWrite(file.path, error.message()) : finish(out, file);
}

namespace {

/// A file's contents, under a temporary name in the folder where they go.
struct Draft {
  StringRef path;
  std::string destination;
  SmallString<128> temporary;
};

} // namespace

/// As far as the file system and the user's groups allow.
static void copyAccess(const OutputFile &file, int descriptor) {
  fs::file_status old;
  if (fs::status(file.path, old))
    return;
  std::ignore =
      fs::changeFileOwnership(descriptor, /*Owner=*/-1U, old.getGroup());
  unsigned mode = old.permissions() & fs::all_all;
  // Whoever may read a library may run it.
  if (file.isExecutable)
    mode |= (mode & fs::all_read) >> 2U;
  std::ignore = fs::setPermissions(descriptor, static_cast<fs::perms>(mode));
}

static Error writeDraft(const OutputFile &file, Draft &draft) {
  draft.path = file.path;
  draft.destination = resolveLinks(file.path);
  // The name is made alone, since a % in the folder would be replaced too.
  SmallString<128> name;
  fs::createUniquePath("nekc-%%%%%%%%%%%%.tmp", name, /*MakeAbsolute=*/false);
  draft.temporary = sys::path::parent_path(draft.destination);
  sys::path::append(draft.temporary, name);
  sys::RemoveFileOnSignal(draft.temporary);

  int descriptor = -1;
  unsigned mode =
      file.isExecutable ? fs::all_all : fs::all_read | fs::all_write;
  if (std::error_code error = fs::openFileForWrite(
          draft.temporary, descriptor, fs::CD_CreateNew, fs::OF_None, mode))
    return cannotWrite(file.path, error.message());
  copyAccess(file, descriptor);
  raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  return finish(out, file);
}

Error writeFiles(ArrayRef<OutputFile> files, ArrayRef<std::string> inputs) {
  if (Error error = checkPaths(files, inputs))
    return error;

  std::vector<Draft> drafts;
  scope_exit removeDrafts([&] {
    for (const Draft &draft : drafts) {
      std::ignore = fs::remove(draft.temporary);
      sys::DontRemoveFileOnSignal(draft.temporary);
    }
  });
  for (const OutputFile &file : files)
    if (!isStream(file.path) && !canBeKept(file))
      if (Error error = writeDraft(file, drafts.emplace_back()))
        return error;
  for (const OutputFile &file : files)
    if (isStream(file.path))
      if (Error error = writeInPlace(file))
        return error;

  for (auto [index, draft] : enumerate(drafts)) {
    if (std::error_code error =
            fs::rename(draft.temporary, draft.destination)) {
      for (const Draft &done : ArrayRef(drafts).take_front(index))
        std::ignore = fs::remove(done.destination);
      return cannotWrite(draft.path, error.message());
    }
  }
  return Error::success();
}

} // namespace nekc
