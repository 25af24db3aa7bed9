// From an object to a shared library.

#include "backend/cpu/Linker.h"

#include "support/Workspace.h"

#include "llvm/Support/Program.h"

using namespace llvm;

namespace nekc {

Expected<std::string> linkSharedLibrary(StringRef object, const Cpu &cpu) {
  const std::string name =
      cpu.isLikeHost() ? "cc" : cpu.triple().str() + "-gcc";
  ErrorOr<std::string> cc = sys::findProgramByName(name);
  if (!cc)
    return createStringError("--emit shared links with `" + name +
                             "`, which is not on the PATH");

  return Workspace::with([&](const Workspace &files) -> Expected<std::string> {
    if (Error error = files.write("module.o", object))
      return error;
    // Bound here, or the descriptor could reach the kernels of another library
    // with the same prefix.
    Expected<std::string> log =
        files.run({*cc, "-shared", "-Wl,-Bsymbolic-functions", "-o",
                   files.path("module.so"), files.path("module.o"), "-lm"},
                  "link the library");
    if (!log)
      return log.takeError();
    return files.read("module.so");
  });
}

} // namespace nekc
