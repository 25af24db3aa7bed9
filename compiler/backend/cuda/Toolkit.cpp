// The parts of the CUDA toolkit that nekc uses, found at run time.

#include "backend/cuda/Toolkit.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace nekc {
namespace {

struct Location {
  std::string folder;
  /// Why this folder, for a message.
  std::string origin;
};

} // namespace

static Location locate(const std::optional<std::string> &requested) {
  if (requested)
    return {*requested, "from --cuda-path"};
  for (std::string variable : {"CUDA_HOME", "CUDA_PATH"})
    if (auto folder = sys::Process::GetEnv(variable);
        folder && !folder->empty())
      return {*folder, "from " + variable};

  SmallString<128> ptxas;
  if (ErrorOr<std::string> found = sys::findProgramByName("ptxas");
      found && !sys::fs::real_path(*found, ptxas))
    return {sys::path::parent_path(sys::path::parent_path(ptxas)).str(),
            "from the ptxas on the PATH"};
  return {"/usr/local/cuda", "the default"};
}

Expected<Toolkit> findToolkit(const std::optional<std::string> &folder) {
  const Location location = locate(folder);
  Toolkit toolkit;
  for (auto [path, part] :
       {std::pair(&toolkit.ptxas, "bin/ptxas"),
        std::pair(&toolkit.fatbinary, "bin/fatbinary"),
        std::pair(&toolkit.libdevice, "nvvm/libdevice/libdevice.10.bc")}) {
    *path = location.folder + "/" + part;
    if (!sys::fs::is_regular_file(*path))
      return createStringError(
          formatv("--target cuda needs the CUDA toolkit, and `{0}` ({1}) has "
                  "no {2}; give the toolkit's folder with --cuda-path",
                  location.folder, location.origin, part));
  }
  return toolkit;
}

} // namespace nekc
