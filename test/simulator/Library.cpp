// The host code of an image, loaded into this process.

#include "Library.h"

#include "Failure.h"

#include <cstring>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

namespace nekc::simulator {

static std::string_view chooseCode(const char *image, int architecture) {
  std::string_view code;
  for (ImageHeader header; !header.isLast; image += header.libraryBytes) {
    std::memcpy(&header, image, sizeof header);
    require(header.magic == ImageHeader::kMagic, Result::InvalidImage,
            "the image is not from nekc-sim");
    image += sizeof header;
    if (header.architecture <= architecture)
      code = {image, static_cast<size_t>(header.libraryBytes)};
  }
  require(!code.empty(), Result::NoBinaryForGpu);
  return code;
}

template <typename Type>
Type *Library::find(const char *symbol) const {
  return static_cast<Type *>(dlsym(handle, symbol));
}

Library::Library(const void *image, int architecture, const Hooks &hooks) {
  std::string_view code =
      chooseCode(static_cast<const char *>(image), architecture);
  // The file stays open, since dlopen knows a library by its path.
  file = memfd_create("kernels", MFD_CLOEXEC);
  const bool isWritten =
      write(file, code.data(), code.size()) == std::ssize(code);
  if (isWritten)
    handle =
        dlopen(("/proc/self/fd/" + std::to_string(file)).c_str(), RTLD_NOW);
  if (!handle) {
    const char *reason = isWritten ? dlerror() : std::strerror(errno);
    close(file);
    throw Failure{Result::InvalidImage, reason};
  }
  *find<Hooks>(kHooksSymbol) = hooks;
  tables = {find<Table>(kTablesSymbol), *find<size_t>(kTableCountSymbol)};
}

Library::~Library() {
  dlclose(handle);
  close(file);
}

const Kernel *Library::findKernel(const char *name) const {
  return find<Kernel>(name);
}

} // namespace nekc::simulator
