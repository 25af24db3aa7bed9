// A temporary folder in which other programs are run.

#include "support/Workspace.h"

#include "support/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <atomic>

using namespace llvm;

namespace nekc {

Expected<std::string>
Workspace::with(function_ref<Expected<std::string>(const Workspace &)> use) {
  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("nekc", folder))
    return createStringError("cannot make a temporary folder: " +
                             error.message());
  scope_exit removeFolder(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  return use(Workspace(folder));
}

std::string Workspace::path(StringRef name) const {
  return (folder + "/" + name).str();
}

Error Workspace::write(StringRef name, StringRef contents) const {
  return writeInPlace({path(name), contents});
}

Expected<std::string> Workspace::read(StringRef name) const {
  auto file = MemoryBuffer::getFile(path(name));
  if (!file)
    return createFileError(path(name), file.getError());
  return (*file)->getBuffer().str();
}

Expected<std::string> Workspace::run(ArrayRef<std::string> command,
                                     const Twine &purpose) const {
  static std::atomic<int> runs;
  const std::string logName = std::to_string(runs++) + ".log";
  const std::string logPath = path(logName);
  if (Error error = write(logName, ""))
    return error;

  std::string failure;
  const int status = sys::ExecuteAndWait(
      command.front(), SmallVector<StringRef>(command), std::nullopt,
      {StringRef(""), StringRef(logPath), StringRef(logPath)},
      /*SecondsToWait=*/0, /*MemoryLimit=*/0, &failure);
  Expected<std::string> log = read(logName);
  if (status == 0 || !log)
    return log;

  std::string message;
  raw_string_ostream out(message);
  out << "`" << command.front() << "` failed to " << purpose << "\n ";
  for (const std::string &word : command)
    sys::printArg(out << " ", word, /*Quote=*/false);
  out << "\n" << *log << failure;
  return createStringError(StringRef(message).rtrim());
}

} // namespace nekc
