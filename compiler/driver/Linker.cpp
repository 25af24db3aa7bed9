// From an object to a shared library.

#include "driver/Linker.h"

#include "driver/OutputFiles.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace nekc {

Expected<std::string> linkSharedLibrary(StringRef object) {
  ErrorOr<std::string> cc = sys::findProgramByName("cc");
  if (!cc)
    return createStringError(
        "--emit shared links with `cc`, which is not on the PATH");

  SmallString<128> folder;
  if (std::error_code error = sys::fs::createUniqueDirectory("nekc", folder))
    return createStringError("cannot make a temporary folder: " +
                             error.message());
  scope_exit removeFolder(
      [&] { std::ignore = sys::fs::remove_directories(folder); });
  std::string objectPath = (folder + "/module.o").str();
  std::string libraryPath = (folder + "/module.so").str();
  if (Error error = writeFiles({OutputFile{objectPath, object}}))
    return error;

  // Bound here, or the descriptor could reach the kernels of another library
  // with the same prefix.
  if (sys::ExecuteAndWait(*cc, {*cc, "-shared", "-Wl,-Bsymbolic-functions",
                                "-o", libraryPath, objectPath, "-lm"}) != 0)
    return createStringError("`" + *cc + "` failed to link the library");
  auto library = MemoryBuffer::getFile(libraryPath);
  if (!library)
    return createFileError(libraryPath, library.getError());
  return (*library)->getBuffer().str();
}

} // namespace nekc
