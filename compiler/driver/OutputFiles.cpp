// Writes several files so that all of them appear, whole, or none does.

#include "driver/OutputFiles.h"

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
  return path == "-" || (!fs::is_other(path, isOther) && isOther);
}

static Error cannotWrite(StringRef path, const Twine &reason) {
  return createStringError("cannot write `" + path + "`: " + reason);
}

/// The file that a write to `path` reaches, through any symbolic links.
static std::string resolve(const std::string &path) {
  std::error_code error;
  std::filesystem::path resolved = std::filesystem::weakly_canonical(
      std::filesystem::absolute(path, error), error);
  return error ? path : resolved.string();
}

static Error checkPaths(ArrayRef<OutputFile> files,
                        ArrayRef<std::string> inputs) {
  StringSet<> seen;
  for (const OutputFile &file : files) {
    if (isStream(file.path))
      continue;
    if (fs::is_directory(file.path))
      return cannotWrite(file.path, "it is a folder");
    if (!seen.insert(resolve(file.path)).second)
      return cannotWrite(file.path, "two outputs would have this name");
    for (const std::string &input : inputs)
      if (fs::equivalent(file.path, input))
        return cannotWrite(file.path, "it is an input");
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
  raw_fd_ostream out(file.path, error);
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

static Error writeDraft(const OutputFile &file, Draft &draft) {
  draft.path = file.path;
  draft.destination = resolve(file.path);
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
