// The name of a compilation in the cache.

#include "jit/Key.h"

#include "backend/cuda/Toolkit.h"
#include "jit/Digest.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <link.h>

using namespace llvm;

namespace nekc::jit {

/// Adds the notes of a loaded library, if it is part of the compiler. They hold
/// its build ID, which the linker derives from all its bytes.
static int addBuild(dl_phdr_info *library, size_t, void *digest) {
  const StringRef name = sys::path::filename(library->dlpi_name);
  const ArrayRef segments(library->dlpi_phdr, library->dlpi_phnum);
  const auto here = reinterpret_cast<uintptr_t>(&addBuild) - library->dlpi_addr;
  const bool isThis = any_of(segments, [&](const ElfW(Phdr) & segment) {
    return here - segment.p_vaddr < segment.p_memsz;
  });
  if (!isThis && !name.starts_with("libLLVM") && !name.starts_with("libMLIR"))
    return 0;
  for (const ElfW(Phdr) &segment : segments)
    if (segment.p_type == PT_NOTE)
      *static_cast<Digest *>(digest) << StringRef(
          // NOLINTNEXTLINE(performance-no-int-to-ptr)
          reinterpret_cast<const char *>(library->dlpi_addr + segment.p_vaddr),
          segment.p_memsz);
  return 0;
}

/// Its programs are too large to read, so their sizes and dates stand for them.
static void addToolkit(const CudaOptions &options, Digest &digest) {
  Expected<Toolkit> toolkit = findToolkit(options.toolkitFolder);
  // The compilation will report this.
  if (!toolkit)
    return consumeError(toolkit.takeError());
  for (const std::string &path :
       {toolkit->ptxas, toolkit->fatbinary, toolkit->libdevice})
    if (sys::fs::file_status status; !sys::fs::status(path, status))
      digest
          << path << utostr(status.getSize())
          << itostr(
                 status.getLastModificationTime().time_since_epoch().count());
}

std::string keyOf(const Request &request, const Targets &targets,
                  Inputs &inputs) {
  Digest digest;
  const std::string &path = request.compile.source.path;
  digest << path << inputs.inspect(path);
  for (const auto &[name, values] : request.significant)
    for (const std::string &value : values)
      digest << name << value;
  for (const Cpu &cpu : targets.cpus)
    digest << cpu.name << join(cpu.features, ",");
  dl_iterate_phdr(addBuild, &digest);
  if (request.compile.forCuda)
    addToolkit(request.compile.cuda, digest);
  return digest.str();
}

} // namespace nekc::jit
